"""The portfolio file: which instances there are, how to run each algorithm, and under which limits."""

import glob
import os
import re
import shutil
import tomllib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from alors.errors import InputError, listing, require_known
from alors.running.commands import Command
from alors.running.features import BUILT_IN, LONGEST_OUTPUT, BuiltIn
from alors.running.jobs import KEPT_BYTES, Job
from alors.running.units import parse_memory, parse_time
from alors.support.files import PathLike

JOURNAL_SUFFIX = ".journal.jsonl"
_REQUIRED = {"cutoff": "cutoff = 60", "algorithms": '[algorithms] and then minisat = "minisat {instance}"'}
_KEYS = (
    "instances",
    "cutoff",
    "features",
    "solved",
    "algorithms",
    "memory",
    "repetitions",
    "feature_cutoff",
    "quality",
)
_MOST_REPETITIONS = 1000
_BUILT_IN_SECONDS = 30  # Built-in features may load libraries, which can take longer than a short cutoff.


@dataclass(frozen=True)
class Quality:
    """A measure that is read from the solvers' output: the group of the last match of `pattern`."""

    pattern: str
    maximize: bool


@dataclass(frozen=True)
class Portfolio:
    """What a portfolio file says; docs/portfolio-file.md gives the meaning of each key."""

    path: Path
    folder: Path
    patterns: tuple[str, ...]
    cutoff: float
    algorithms: dict[str, Command]
    features: Command | BuiltIn
    feature_cutoff: float
    solved: dict[int, str | None]
    memory: int | None
    repetitions: int
    quality: Quality | None

    @property
    def journal_path(self) -> Path:
        return self.path.with_suffix(JOURNAL_SUFFIX)

    def without(self, algorithms: Collection[str]) -> "Portfolio":
        kept = {name: command for name, command in self.algorithms.items() if name not in algorithms}
        return replace(self, algorithms=kept)

    def find_instances(self) -> dict[str, Path]:
        """The files that the patterns match. An instance's name is its path from the portfolio's folder."""
        if not self.patterns:
            raise InputError(f"{self.path}: the key 'instances' is missing; write instances = \"instances/*.cnf\"")
        files = sorted({file for pattern in self.patterns for file in self._matching(pattern)})
        return {os.fsencode(file).decode(errors="backslashreplace"): self.folder / file for file in files}

    def _matching(self, pattern: str) -> list[str]:
        own = {self.path.name, self.journal_path.name}
        found = map(Path, glob.glob(os.path.expanduser(pattern), root_dir=self.folder, recursive=True))
        files = [str(file) for file in found if (self.folder / file).is_file() and str(file) not in own]
        if not files:
            hint = f"; for the files in that folder write '{Path(pattern, '*')}'"
            is_folder = os.path.isdir(self.folder / pattern)
            raise InputError(f"{self.path}: {pattern!r} matches no file, starting from {self.folder}{hint * is_folder}")
        return files

    def command(self, algorithm: str | None) -> Command | BuiltIn:
        """An algorithm's command, or for None that of the features."""
        return self.features if algorithm is None else self.algorithms[algorithm]

    def require_programs(self, algorithms: Iterable[str | None]) -> None:
        """Refuse, in one message, all those commands that cannot be started on this machine."""
        faults = {name: self.command(name).fault() for name in algorithms}
        if found := [f"{name or 'features'}: {fault}" for name, fault in faults.items() if fault]:
            raise InputError(f"{self.path}: {'; '.join(found)}")

    def job(self, algorithm: str | None, instance: Path, limit: float, repetition: int = 1) -> Job:
        """The job that runs an algorithm, or for None computes the features."""
        command = self.command(algorithm)
        return Job(
            command.filled(instance, repetition),
            str(self.folder),
            limit,
            self.memory,
            stdin=str(instance.absolute()) if command.reads_stdin else None,
            kept=LONGEST_OUTPUT if algorithm is None else KEPT_BYTES,
            pattern=self.quality.pattern if self.quality and algorithm is not None else None,
        )


def is_portfolio(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".toml"


def read_portfolio(path: PathLike) -> Portfolio:
    """Read and check the file. Neither its instances nor its programs need to exist yet."""
    path = Path(path)
    with _within(str(path)):
        try:
            keys = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise InputError(f"a portfolio file is TOML in UTF-8, and this is not: {error}") from None
        return _portfolio(keys, path)


@contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _portfolio(keys: dict[str, Any], path: Path) -> Portfolio:
    _check_keys(keys)
    folder = path.absolute().parent
    cutoff = parse_time(keys["cutoff"], "cutoff")
    features = _features(keys.get("features", "file"), folder)
    feature_cutoff = max(cutoff, _BUILT_IN_SECONDS) if isinstance(features, BuiltIn) else cutoff
    return Portfolio(
        path=path,
        folder=folder,
        patterns=_patterns(keys.get("instances", [])),
        cutoff=cutoff,
        algorithms=_algorithms(keys["algorithms"], folder),
        features=features,
        feature_cutoff=parse_time(keys.get("feature_cutoff", feature_cutoff), "feature_cutoff"),
        solved=_solved(keys.get("solved", [0])),
        memory=parse_memory(keys["memory"], "memory") if "memory" in keys else None,
        repetitions=_repetitions(keys.get("repetitions", 1)),
        quality=_quality(keys["quality"]) if "quality" in keys else None,
    )


def _check_keys(keys: dict[str, Any]) -> None:
    require_known(keys, _KEYS, "key")
    algorithms = keys.get("algorithms")
    if isinstance(algorithms, dict) and (misplaced := [name for name in algorithms if name in _KEYS]):
        raise InputError(f"the key {misplaced[0]!r} stands among the algorithms; move it above [algorithms]")
    for key, example in _REQUIRED.items():
        if key not in keys:
            raise InputError(f"the key {key!r} is missing; write {example}")


def _patterns(written: object) -> tuple[str, ...]:
    patterns: list[Any] = written if isinstance(written, list) else [written]
    if not all(isinstance(pattern, str) and "\0" not in pattern for pattern in patterns):
        raise InputError(f'instances must be a pattern such as "instances/*.cnf", or a list of them, not {written!r}')
    return tuple(patterns)


def _algorithms(written: object, folder: Path) -> dict[str, Command]:
    if not isinstance(written, dict) or not written:
        raise InputError(f"name at least one algorithm; write {_REQUIRED['algorithms']}")
    commands = {}
    for name, command in written.items():
        if not name or name != name.strip():
            raise InputError(f"an algorithm's name cannot be empty, or start or end with a space, as {name!r} does")
        with _within(name):
            if isinstance(command, dict):
                raise InputError('a command is needed here. A name with a dot needs quotes, as in "minisat-2.2" = ...')
            commands[name] = Command.parse(command, folder)
    return commands


def _features(written: object, folder: Path) -> Command | BuiltIn:
    if isinstance(written, str) and written in BUILT_IN:
        return BuiltIn(written)
    if isinstance(written, str) and written.isalnum() and not shutil.which(written):
        raise InputError(f"features: {written!r} is no program, and none of the built-in names {listing(BUILT_IN)}")
    with _within("features"):
        return Command.parse(written, folder)


def _solved(written: object) -> dict[int, str | None]:
    """Exit codes and their answers, from a table of them, or from exit codes alone."""
    if isinstance(written, dict):
        answers: dict[str, str | None] = {code: str(answer) for code, answer in written.items()}
    else:
        answers = dict.fromkeys(map(str, written if isinstance(written, list) else [written]))
    if not answers or not all(code.isdecimal() and int(code) < 256 for code in answers):
        raise InputError(f'solved must give exit codes from 0 to 255, as in {{ 10 = "sat" }} or [0], not {written!r}')
    return {int(code): answer for code, answer in answers.items()}


def _repetitions(written: object) -> int:
    if type(written) is not int or not 1 <= written <= _MOST_REPETITIONS:
        raise InputError(f"repetitions must be a whole number from 1 to {_MOST_REPETITIONS}, not {written!r}")
    return written


def _quality(written: object) -> Quality:
    example = r"quality = { pattern = 'cost (\S+)', maximize = false }"
    keys = written if isinstance(written, dict) else {}
    require_known(keys, ["pattern", "maximize"], "key of quality")
    if not isinstance(keys.get("pattern"), str) or not isinstance(keys.get("maximize"), bool):
        raise InputError(f"quality needs a pattern and a direction, as in {example}")
    try:
        groups = re.compile(keys["pattern"]).groups
    except re.error as error:
        raise InputError(f"the pattern of quality is no regular expression: {error}") from None
    if groups != 1:
        raise InputError(f"the pattern of quality needs exactly one group, around the number, as in {example}")
    return Quality(keys["pattern"], keys["maximize"])
