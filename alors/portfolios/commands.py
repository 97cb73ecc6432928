"""The commands of a portfolio file. They are lists of words, and never pass through a shell."""

import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from alors.errors import InputError

_PLACEHOLDER = re.compile(r"(?<!\$)\{([\w.:/@-]+)\}")
_SHELL_OPERATORS = {"|", "||", "&", "&&", "<", ">", ">>", "2>", "2>&1", ">/dev/null", "2>/dev/null", "<{instance}"}
_SCRIPT_SUFFIXES = (".py", ".sh", ".pl", ".rb", ".js", ".jl", ".R", ".jar")
_SHELLS = {"sh", "bash", "dash", "zsh"}
# These only start another program. So they are not the solver, and a new version of them changes no run.
_LAUNCHERS = _SHELLS | {"env", "exec", "ionice", "nice", "nohup", "setsid", "stdbuf", "taskset", "time", "timeout"}


class Command(NamedTuple):
    """A program and its arguments, in which relative paths start from `folder`."""

    words: tuple[str, ...]
    folder: Path

    @classmethod
    def parse(cls, written: object, folder: Path, placeholders: Collection[str]) -> "Command":
        """From a line, which is split as a shell would split it, or from a list of words."""
        if isinstance(written, str) and "\N{NO-BREAK SPACE}" in written:
            raise InputError(f"{written!r} has a no-break space, which does not separate words; type a plain one")
        try:
            words = shlex.split(written) if isinstance(written, str) else written
        except ValueError as error:
            raise InputError(f"{written!r} cannot be split into words: {str(error).lower()}") from None
        if not isinstance(words, list) or not words or not all(type(w) is str and "\0" not in w for w in words):
            raise InputError(f'a command such as "minisat {{instance}}" is needed, not {written!r}')
        if isinstance(written, str) and (operators := [word for word in words if word in _SHELL_OPERATORS]):
            raise InputError(f"commands run without a shell, so {operators[0]!r} cannot work; put it in a script")
        for word in words:
            _refuse_misspelt_placeholder(word, [f"{{{name}}}" for name in placeholders])
        return cls(tuple(words), folder)

    def has(self, placeholder: str) -> bool:
        return any(placeholder in _PLACEHOLDER.findall(word) for word in self.words)

    @property
    def program(self) -> str:
        """The name of the program that does the work, behind any launcher and its options."""
        names = (os.path.basename(word) for word in self.words if not re.match(r"-|\d|\w+=", word))
        return next((name for name in names if name not in _LAUNCHERS), "")

    def filled(self, values: Mapping[str, str | list[str] | None]) -> list[str]:
        """The words for one run. A value stays within its word, and a list gives words of its own.

        A word whose value is None, as for an inactive parameter, is left out together with an option that takes it.
        """
        filled: list[str] = []
        for previous, word in zip(("", *self.words), self.words, strict=False):
            own = [values[name] for name in _PLACEHOLDER.findall(word) if name in values]
            is_whole = bool(_PLACEHOLDER.fullmatch(word))
            if None in own:
                if is_whole and re.fullmatch(r"--?[A-Za-z][\w.-]*", previous):
                    filled.pop()
            elif is_whole and own and isinstance(own[0], list):
                filled += own[0]
            else:
                filled.append(_PLACEHOLDER.sub(lambda name: _text(values.get(name[1], name[0])), self._anchored(word)))
        return filled

    def files(self) -> dict[str, Path]:
        """The programs and other files that the command names and that exist here, by the names that it gives them."""
        places = {name: self._place(name) for name in self._names() if os.path.basename(name) not in _LAUNCHERS}
        return {name: place for name, place in places.items() if place}

    def fault(self) -> str | None:
        """Why the command cannot be started on this machine, if that can be told without trying."""
        program = self.words[0]
        if "/" not in program and not shutil.which(program):
            hint = f"; write ./{program} for the file in {self.folder}" if self._path(program).is_file() else ""
            return f"the program {program!r} is not on the PATH{hint}"
        if "/" in program and not self._path(program).is_file():
            return f"the program {self._path(program)} does not exist"
        if "/" in program and not os.access(self._path(program), os.X_OK):
            return f"the program {self._path(program)} is not executable; try chmod +x"
        script = self.words[1] if len(self.words) > 1 else ""
        if is_script(script) and not self._path(script).exists() and not shutil.which(script):
            return f"the script {self._path(script)} does not exist"
        return None

    def _names(self) -> Iterator[str]:
        """Each word, the value of each option such as --options=FILE, and the words of a line for a shell."""
        is_for_shell = any(os.path.basename(word) in _SHELLS for word in self.words)
        for previous, word in zip(("", *self.words), self.words, strict=False):
            if is_for_shell and previous == "-c":
                yield from re.findall(r"(?:^|[|;&(]|exec) *([\w.+-]+)", word)
                yield from (part for part in re.findall(r"[\w~./+-]+", word) if "/" in part or "." in part)
            else:
                yield from (word, word.partition("=")[2], word.removeprefix("@"))

    def _place(self, name: str) -> Path | None:
        """As the program, a bare name is looked up on the PATH. As an argument it is first a file of the folder."""
        path = self._path(name)
        if not name or name.startswith(("-", "/proc/", "/dev/", "/sys/")):
            return None
        if os.path.isfile(path) and (name != self.words[0] or "/" in name):
            return path
        program = "/" not in name and shutil.which(name)
        return Path(program) if program else None

    def _anchored(self, word: str) -> str:
        """A path that leaves the folder means the same from a run's own folder."""
        return re.sub(r"(^|=)(?=\.\./)", lambda start: f"{start[0]}{self.folder}/", _from_home(word))

    def _path(self, word: str) -> Path:
        return self.folder / _from_home(word)


def is_script(word: str) -> bool:
    return word.endswith(_SCRIPT_SUFFIXES) and not word.startswith("-") and "{" not in word


def _text(value: str | list[str] | None) -> str:
    return shlex.join(value) if isinstance(value, list) else value or ""


def _from_home(word: str) -> str:
    return os.path.expanduser(word) if word.startswith("~/") else word


def _refuse_misspelt_placeholder(word: str, placeholders: list[str]) -> None:
    """Other text in braces stays as it is, since it may be part of a program's source."""
    for found in re.findall(r"(?<!\$)\{ *\w+ *\}", word):
        is_value = re.fullmatch(rf"(-[\w.-]+=?)?{re.escape(found)}", word)
        if found not in placeholders and (is_value or _resembles(found, placeholders)):
            raise InputError(f"{found} is no placeholder; there are {', '.join(placeholders)}")


def _resembles(text: str, placeholders: list[str]) -> bool:
    import difflib  # Slow to import, and rarely needed.

    return bool(difflib.get_close_matches(text.lower(), placeholders, cutoff=0.8))
