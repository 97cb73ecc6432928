"""The commands of a portfolio file. They are lists of words, and never pass through a shell."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from alors.errors import InputError

_PLACEHOLDERS = ("{instance}", "{seed}")
_SHELL_OPERATORS = {"|", "||", "&", "&&", "<", ">", ">>", "2>", "2>&1", ">/dev/null", "2>/dev/null", "<{instance}"}
_SCRIPT_SUFFIXES = (".py", ".sh", ".pl", ".rb", ".js", ".jl", ".R", ".jar")


@dataclass(frozen=True)
class Command:
    """A program and its arguments, to be run in the portfolio's folder."""

    words: tuple[str, ...]
    folder: Path

    @classmethod
    def parse(cls, written: object, folder: Path) -> "Command":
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
            _refuse_misspelt_placeholder(word)
        return cls(tuple(words), folder)

    @property
    def reads_stdin(self) -> bool:
        """A command that does not name the instance gets it as its standard input."""
        return not any("{instance}" in word for word in self.words)

    def filled(self, instance: Path, seed: int) -> list[str]:
        """The words for one run. The instance's path is absolute, so that no name looks like an option."""
        words = (_from_home(word).replace("{seed}", str(seed)) for word in self.words)
        return [word.replace("{instance}", str(instance.absolute())) for word in words]

    def own_files(self) -> list[Path]:
        """The scripts that the command names or, without any, its program if that is given by a path."""
        scripts = [self._path(word) for word in self.words if _is_script(word)]
        return scripts or ([self._path(self.words[0])] if "/" in self.words[0] else [])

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
        if _is_script(script) and not self._path(script).exists() and not shutil.which(script):
            return f"the script {self._path(script)} does not exist"
        return None

    def _path(self, word: str) -> Path:
        return self.folder / _from_home(word)


def _from_home(word: str) -> str:
    return os.path.expanduser(word) if word.startswith("~/") else word


def _is_script(word: str) -> bool:
    return word.endswith(_SCRIPT_SUFFIXES) and not word.startswith("-") and "{" not in word


def _refuse_misspelt_placeholder(word: str) -> None:
    """Other text in braces stays as it is, since it may be part of a program's source."""
    for found in re.findall(r"(?<!\$)\{ *\w+ *\}", word):
        if found not in _PLACEHOLDERS and (found == word or _resembles_placeholder(found)):
            raise InputError(f"{found} is no placeholder; there are {' and '.join(_PLACEHOLDERS)}")


def _resembles_placeholder(text: str) -> bool:
    import difflib  # Slow to import, and rarely needed.

    return bool(difflib.get_close_matches(text.lower(), _PLACEHOLDERS, cutoff=0.75))
