"""The portfolio file: which instances there are, how to run each algorithm, and under which limits."""

import glob
import os
import tomllib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from alors.errors import InputError, listing, require_known
from alors.portfolios.commands import Command
from alors.portfolios.keys import (
    QUALITY_EXAMPLE,
    Quality,
    read_answers,
    read_flag,
    read_quality,
    read_solved,
    within,
)
from alors.portfolios.members import Member, read_member
from alors.portfolios.programs import CommandProgram
from alors.portfolios.steps import BuiltInProgram, Step, read_steps
from alors.portfolios.verdicts import Judge
from alors.running.jobs import Job
from alors.running.units import parse_memory, parse_time
from alors.support.files import PathLike

JOURNAL_SUFFIX = ".journal.jsonl"
_REQUIRED = {"cutoff": "cutoff = 60", "algorithms": '[algorithms] and then minisat = "minisat {instance}"'}
_KEYS = (
    *("instances", "cutoff", "features", "solved", "algorithms", "memory", "repetitions", "feature_cutoff", "quality"),
    *("answers", "check", "deadline", "shared_folder"),
)
_MOST_REPETITIONS = 1000
_LEAST_OWN_SECONDS = 30  # For built-in features and the check, which should not fail for a short cutoff.


class PortfolioFile(NamedTuple):
    """What a portfolio file says; docs/portfolio-file.md gives the meaning of each key.

    Attributes
    ----------
    steps : dict of str to Step, optional
        None if the file leaves the features to the instances' endings.
    quality : Quality, optional
        None if the measure is the time.
    """

    path: Path
    folder: Path
    patterns: tuple[str, ...]
    cutoff: float
    deadline: float | None
    members: dict[str, Member]
    steps: dict[str, Step] | None
    feature_cutoff: float | None
    check: CommandProgram | None
    memory: int | None
    repetitions: int
    quality: Quality | None
    shared_folder: bool

    @property
    def journal_path(self) -> Path:
        return self.path.with_suffix(JOURNAL_SUFFIX)

    @property
    def check_limit(self) -> float:
        return max(self.cutoff, _LEAST_OWN_SECONDS)

    def without(self, names: Collection[str]) -> "PortfolioFile":
        return self._replace(members={name: member for name, member in self.members.items() if name not in names})

    def limit_of(self, step: Step) -> float:
        if step.probe:
            return step.probe.time
        is_built_in = isinstance(step.program, BuiltInProgram)
        return self.feature_cutoff or (max(self.cutoff, _LEAST_OWN_SECONDS) if is_built_in else self.cutoff)

    def job(self, limit: float) -> Job:
        """A job in this portfolio's folder and under its limits, with nothing to run yet."""
        return Job(
            str(self.folder),
            limit,
            working_folder="shared" if self.shared_folder else "mirror",
            linked=(*self.patterns, f"*{JOURNAL_SUFFIX}"),
            deadline=self.deadline,
            memory=self.memory,
        )

    def find_instances(self) -> dict[str, Path]:
        """The files that the patterns match. An instance's name is its path from the portfolio's folder."""
        if not self.patterns:
            raise InputError(f"{self.path}: the key 'instances' is missing; write instances = \"instances/*.cnf\"")
        files = sorted({file for pattern in self.patterns for file in self._required(pattern)})
        return {instance_name(file): self.folder / file for file in files}

    def named_files(self) -> list[Path]:
        """This file, its journal, and all else that it names but for the instances."""
        programs = [member.program for member in self.members.values()]
        programs += [step.program for step in (self.steps or {}).values()]
        programs += [self.check] if self.check else []
        files = [file for program in programs for file in program.files().values()]
        spaces = [member.parameters.file for member in self.members.values() if member.parameters]
        return [self.path, self.journal_path, *files, *filter(None, spaces)]

    def refuse_output(self, output: PathLike, others: Iterable[PathLike] = ()) -> None:
        """Refuse an output that would replace a file of the portfolio, or one of these others."""
        is_taken = os.path.realpath(output).endswith(JOURNAL_SUFFIX)
        if os.path.isfile(output):
            instances = [self.folder / file for pattern in self.patterns for file in self._matching(pattern)]
            files = filter(os.path.exists, (*others, *self.named_files(), *instances))
            is_taken = any(os.path.samefile(output, file) for file in files)
        if is_taken:
            raise InputError(f"{output} is a file that {self.path} needs; give the output another name")

    def require_programs(self, steps: Iterable[Step] = ()) -> None:
        """Refuse, in one message, all those members and steps that cannot be started on this machine."""
        faults = {name: member.program.fault() for name, member in self.members.items()}
        faults["features"] = next(filter(None, (step.program.fault() for step in steps)), None)
        faults["check"] = self.check.fault() if self.check else None
        if found := [f"{name}: {fault}" for name, fault in faults.items() if fault]:
            raise InputError(f"{self.path}: {'; '.join(found)}")

    def _matching(self, pattern: str) -> list[str]:
        own = {self.path.name, self.journal_path.name}
        found = map(Path, glob.glob(os.path.expanduser(pattern), root_dir=self.folder, recursive=True))
        return [str(file) for file in found if (self.folder / file).is_file() and str(file) not in own]

    def _required(self, pattern: str) -> list[str]:
        if files := self._matching(pattern):
            return files
        hint = f"; for the files in that folder write '{Path(pattern, '*')}'"
        is_folder = os.path.isdir(self.folder / pattern)
        raise InputError(f"{self.path}: {pattern!r} matches no file, starting from {self.folder}{hint * is_folder}")


def instance_name(path: PathLike) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def is_portfolio(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".toml"


def read_portfolio(path: PathLike) -> PortfolioFile:
    """Read and check the file. Neither its instances nor its programs need to exist yet."""
    path = Path(path)
    with within(str(path)):
        try:
            keys = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise InputError(f"a portfolio file is TOML in UTF-8, and this is not: {error}") from None
        return _portfolio(keys, path)


def _portfolio(keys: dict[str, Any], path: Path) -> PortfolioFile:
    _check_keys(keys)
    folder = path.absolute().parent
    cutoff = parse_time(keys["cutoff"], "cutoff")
    quality = _measure(keys)
    members = _members(keys, quality, folder)
    with within("features"):
        steps = read_steps(keys["features"], members, cutoff, folder) if "features" in keys else None
    with within("check"):
        check = Command.parse(keys["check"], folder, ("instance", "output", "answer")) if "check" in keys else None
    return PortfolioFile(
        path=path,
        folder=folder,
        patterns=_patterns(keys.get("instances", [])),
        cutoff=cutoff,
        deadline=parse_time(keys["deadline"], "deadline") if "deadline" in keys else None,
        members=members,
        steps=steps,
        feature_cutoff=parse_time(keys["feature_cutoff"], "feature_cutoff") if "feature_cutoff" in keys else None,
        check=CommandProgram(check) if check else None,
        memory=parse_memory(keys["memory"], "memory") if "memory" in keys else None,
        repetitions=_repetitions(keys.get("repetitions", 1)),
        quality=quality,
        shared_folder=read_flag(keys.get("shared_folder", False), "shared_folder"),
    )


def _check_keys(keys: dict[str, Any]) -> None:
    require_known(keys, _KEYS, "key")
    algorithms = keys.get("algorithms")
    if isinstance(algorithms, dict) and (misplaced := [name for name in algorithms if name in _KEYS]):
        raise InputError(f"the key {misplaced[0]!r} stands among the algorithms; move it above [algorithms]")
    for key, example in _REQUIRED.items():
        if key not in keys:
            raise InputError(f"the key {key!r} is missing; write {example}")
    if not isinstance(algorithms, dict) or not algorithms:
        raise InputError(f"name at least one algorithm; write {_REQUIRED['algorithms']}")


def _patterns(written: object) -> tuple[str, ...]:
    patterns: list[Any] = written if isinstance(written, list) else [written]
    if not all(isinstance(pattern, str) and "\0" not in pattern for pattern in patterns):
        raise InputError(f'instances must be a pattern such as "instances/*.cnf", or a list of them, not {written!r}')
    return tuple(patterns)


def _measure(keys: dict[str, Any]) -> Quality | None:
    """The measure is a quality if the file, or any member, gives a direction."""
    common = read_quality(keys.get("quality", {}))
    own = {name: table["quality"] for name, table in keys["algorithms"].items() if _has_quality(table)}
    directions = {read_quality(written).maximize for written in own.values()} | {common.maximize}
    directions.discard(None)
    if len(directions) > 1:
        raise InputError(f"one quality cannot be both maximised and minimised; see {listing(own)}")
    if "quality" in keys and not directions:
        raise InputError(f"quality needs a direction, as in {QUALITY_EXAMPLE}")
    return common._replace(maximize=directions.pop()) if directions else None


def _has_quality(member: object) -> bool:
    return isinstance(member, dict) and "quality" in member


def _members(keys: dict[str, Any], quality: Quality | None, folder: Path) -> dict[str, Member]:
    common = Judge(
        solved=read_solved(keys["solved"]) if "solved" in keys else None,
        answers=read_answers(keys["answers"]) if "answers" in keys else {},
        quality=quality.pattern if quality else None,
        solver=None,
        needs_value=quality is not None,
    )
    members = {}
    for name, written in keys["algorithms"].items():
        if not name or name != name.strip():
            raise InputError(f"an algorithm's name cannot be empty, or start or end with a space, as {name!r} does")
        with within(name):
            members[name] = read_member(name, written, folder, common)
    return members


def _repetitions(written: object) -> int:
    if type(written) is not int or not 1 <= written <= _MOST_REPETITIONS:
        raise InputError(f"repetitions must be a whole number from 1 to {_MOST_REPETITIONS}, not {written!r}")
    return written
