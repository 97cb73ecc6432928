"""A portfolio's feature steps: built-in ones, the user's commands, and brief runs of a member."""

import json
import math
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from alors.errors import InputError, listing, require_known
from alors.features import KINDS, Features, missing_library, steps_of
from alors.portfolios.commands import Command, is_script
from alors.portfolios.keys import read_pattern
from alors.portfolios.members import Member
from alors.portfolios.programs import CommandProgram, Inputs, KnownProgram, Program
from alors.running.jobs import Call, Job
from alors.running.units import parse_time

LONGEST_OUTPUT = 1 << 20
_PROBE_SHARE = 0.02  # Of the cutoff, unless the file gives a time.


class Probe(NamedTuple):
    """A brief run of a member, and the pattern of each number to read from its output."""

    member: Member
    time: float
    patterns: Mapping[str, str]


class Step(NamedTuple):
    """Features that are computed together: by a program that prints them, or by a probe."""

    name: str
    program: Program
    requires: tuple[str, ...] = ()
    probe: Probe | None = None

    @property
    def definition(self) -> list[str]:
        """Values hold only while this stays the same."""
        if self.probe is None:
            return list(self.program.words)
        member = self.probe.member
        return [*member.definition(member.defaults()), json.dumps([self.probe.time, dict(self.probe.patterns)])]


class BuiltInProgram(NamedTuple):
    """A step of `alors.features`, which runs as a function in a worker."""

    kind: str
    step: str
    version: int

    @property
    def words(self) -> tuple[str, ...]:
        return self.step, str(self.version)

    @property
    def writes_solution(self) -> bool:
        return False

    @property
    def setup(self) -> Call:
        return "alors.features:preload", self.kind, {}

    def job(self, job: Job, inputs: Inputs) -> Job:
        call = ("alors.features:compute", self.step, {"path": inputs.instance})
        return job._replace(call=call, working_folder="empty")

    def files(self) -> dict[str, Path]:
        return {}

    def fault(self) -> str | None:
        return missing_library(self.kind)


def built_in_steps(kind: str) -> list[Step]:
    return [Step(step.name, BuiltInProgram(kind, step.name, step.version), step.requires) for step in steps_of(kind)]


def read_steps(written: object, members: Mapping[str, Member], cutoff: float, folder: Path) -> dict[str, Step]:
    """The value of the key `features`: one entry, or a list of them."""
    entries = written if isinstance(written, list) and not _is_one_command(written, folder) else [written]
    steps: dict[str, Step] = {}
    for entry in entries:
        for step in _steps(entry, members, cutoff, folder, is_alone=len(entries) == 1):
            if step.name in steps and step.definition == steps[step.name].definition:
                raise InputError(f"the step {step.name!r} is listed twice")
            name = f"{step.name}.{len(steps) + 1}" if step.name in steps else step.name
            steps[name] = step._replace(name=name)
    return steps


def _is_one_command(words: list[Any], folder: Path) -> bool:
    """A list of words starts with a program. A list of steps starts with a built-in name, a table or a whole line."""
    if not words or not all(isinstance(word, str) for word in words) or words[0].lower() in KINDS:
        return False
    return " " not in words[0] or os.path.isfile(folder / words[0])


def _steps(entry: Any, members: Mapping[str, Member], cutoff: float, folder: Path, *, is_alone: bool) -> list[Step]:
    if isinstance(entry, str) and entry.lower() in KINDS:
        return built_in_steps(entry.lower())
    if isinstance(entry, str) and entry.isalnum() and not shutil.which(entry):
        raise InputError(f"{entry!r} is no program, and none of the built-in names {listing(KINDS, len(KINDS))}")
    keys = entry if isinstance(entry, dict) else {"command": entry}
    if "probe" in keys:
        probe = _probe(keys, members, cutoff)
        return [Step(str(keys.get("name", f"probe.{probe.member.name}")), probe.member.program, probe=probe)]
    require_known(keys, ("command", "name", "probe"), "key of a step")
    command = Command.parse(keys.get("command"), folder, ("instance", "seed"))
    name = "features" if is_alone else Path(next(filter(is_script, command.words), command.program)).stem
    return [Step(str(keys.get("name", name)), CommandProgram(command))]


def _probe(keys: dict[str, Any], members: Mapping[str, Member], cutoff: float) -> Probe:
    require_known(keys, ("probe", "time", "read", "name"), "key of a probe")
    require_known([str(keys["probe"])], members, "algorithm to probe:")
    member = members[keys["probe"]]
    own = member.program.solver.probe if isinstance(member.program, KnownProgram) else {}
    written = keys.get("read", {})
    if not isinstance(written, dict) or not (own or written):
        raise InputError(rf"say what the probe of {member.name} reads, as in read = {{ nodes = 'nodes: (\d+)' }}")
    patterns = {name: read_pattern(pattern, repr(name), has_number=True) for name, pattern in written.items()}
    time = parse_time(keys.get("time", _PROBE_SHARE * cutoff), "the time of a probe")
    return Probe(member, time, {**own, **patterns})


def read_features(text: str) -> Features:
    """The JSON object that a feature command printed. Raise ValueError, with the reason, if it printed anything else.

    A value that is null, NaN or infinite is missing, and true and false are 1 and 0.
    """
    if len(text) >= LONGEST_OUTPUT:
        raise ValueError("it printed more than 1 MB")
    try:
        features = json.loads(text, parse_int=float)
    except (ValueError, RecursionError):
        features = None
    if not isinstance(features, dict):
        raise ValueError("it did not print exactly one JSON object")
    return {name: _number(name, value) for name, value in features.items()}


def _number(name: str, value: object) -> float | None:
    if not name.strip():
        raise ValueError("a feature has no name")
    if value is None:
        return None
    if not isinstance(value, float | bool):
        raise ValueError(f"the feature {name!r} is not a number")
    return float(value) if math.isfinite(value) else None
