"""The three things that a member can run: a command, a known solver, or a Python function."""

import importlib.util
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from alors.errors import InputError
from alors.portfolios.commands import Command
from alors.portfolios.known import KnownSolver
from alors.portfolios.spaces import Parameters, word
from alors.running.jobs import Call, Job

PLACEHOLDERS = ("instance", "output", "seed", "parameters")


class Inputs(NamedTuple):
    """What one run is given.

    Attributes
    ----------
    instance, output : str
        Absolute paths, so that no name looks like an option.
    values : mapping
        The active parameters.
    wants_solution : bool
        Whether anything will read the solution.
    """

    instance: str
    output: str
    values: Mapping[str, Any]
    repetition: int = 1
    wants_solution: bool = False
    is_probe: bool = False


class Program(Protocol):
    @property
    def words(self) -> tuple[str, ...]:
        """What the portfolio file says of it. Runs hold only while this stays the same."""

    @property
    def writes_solution(self) -> bool:
        """Whether the solution is a file. If not, it is the standard output."""

    @property
    def setup(self) -> Call | None:
        """For a function, the call that imports it."""

    def job(self, job: Job, inputs: Inputs) -> Job:
        """The job, with what to run filled in."""

    def files(self) -> dict[str, Path]:
        """The files that it is made of, as far as they are on this machine."""

    def fault(self) -> str | None:
        """Why it cannot be started on this machine, if that can be told without trying."""


class CommandProgram(NamedTuple):
    command: Command
    space: Parameters | None = None

    @property
    def words(self) -> tuple[str, ...]:
        return self.command.words

    @property
    def writes_solution(self) -> bool:
        return self.command.has("output")

    @property
    def setup(self) -> None:
        return None

    def job(self, job: Job, inputs: Inputs) -> Job:
        """A command that does not name the instance gets it as its standard input."""
        values: dict[str, str | list[str] | None] = dict.fromkeys(self.space.names if self.space else ())
        values |= {name: word(value) for name, value in inputs.values.items()}
        values |= {"instance": inputs.instance, "output": inputs.output, "seed": str(inputs.repetition)}
        values["parameters"] = self._unplaced(inputs.values)
        stdin = None if self.command.has("instance") else inputs.instance
        return job._replace(words=self.command.filled(values), stdin=stdin)

    def files(self) -> dict[str, Path]:
        return self.command.files()

    def fault(self) -> str | None:
        return self.command.fault()

    def _unplaced(self, values: Mapping[str, Any]) -> list[str]:
        """The words for the parameters that have no placeholder of their own."""
        unplaced = {name: value for name, value in values.items() if not self.command.has(name)}
        searched = self.space.names if self.space else ()
        fixed = [f"--{name}={word(value)}" for name, value in unplaced.items() if name not in searched]
        return [*(self.space.words(unplaced) if self.space else ()), *fixed]


class KnownProgram(NamedTuple):
    name: str
    solver: KnownSolver
    executable: Command

    @property
    def words(self) -> tuple[str, ...]:
        return ("solver", self.name, *self.executable.words)

    @property
    def writes_solution(self) -> bool:
        return not self.solver.prints_solution

    @property
    def setup(self) -> None:
        return None

    def job(self, job: Job, inputs: Inputs) -> Job:
        """It needs none of the portfolio's files, unless its program is one of them."""
        output = inputs.output if inputs.wants_solution else None
        seed = inputs.repetition - 1
        is_anytime = output and job.grace and not inputs.is_probe
        own_limit = self.solver.time_limit(min(job.limit, job.deadline or job.limit)) if is_anytime else {}
        values = {**own_limit, **inputs.values}
        arguments, files = self.solver.invocation(inputs.instance, output, values, seed, inputs.is_probe)
        is_plain = len(self.executable.words) == 1 and "/" not in self.executable.words[0]
        return job._replace(
            words=[*self.executable.filled({}), *arguments],
            files=files,
            working_folder="empty" if is_plain else "mirror",
            stop_signal=0 if own_limit else job.stop_signal,  # Signal 0 leaves it alone in its grace.
        )

    def files(self) -> dict[str, Path]:
        return self.executable.files()

    def fault(self) -> str | None:
        return self.executable.fault()


class FunctionProgram(NamedTuple):
    name: str
    folder: Path

    @classmethod
    def parse(cls, written: object, folder: Path) -> "FunctionProgram":
        if not isinstance(written, str) or not re.fullmatch(r"[\w.-]+:[\w.]+", written):
            raise InputError(f'a function is written as in "my_module:solve", not as {written!r}')
        return cls(written.replace(".py:", ":"), folder)

    @property
    def words(self) -> tuple[str, ...]:
        return ("function", self.name)

    @property
    def writes_solution(self) -> bool:
        return False

    @property
    def setup(self) -> Call:
        return "alors.running.calls:load_function", self.name, {"folder": str(self.folder)}

    def job(self, job: Job, inputs: Inputs) -> Job:
        return job._replace(call=(self.name, inputs.instance, dict(inputs.values)))

    def files(self) -> dict[str, Path]:
        """The module's file is found without importing it."""
        stem = self._module.replace(".", "/")
        roots = [str(self.folder), *sys.path]
        places = (Path(root, stem + ending) for root in roots for ending in (".py", "/__init__.py"))
        file = next((place for place in places if place.is_file()), None)
        return {self._module: file} if file else {}

    def fault(self) -> str | None:
        if self.files() or importlib.util.find_spec(self._module.partition(".")[0]):
            return None
        return f"the module {self._module!r} is neither in {self.folder} nor installed"

    @property
    def _module(self) -> str:
        return self.name.partition(":")[0]
