"""What an adapter says about its solver."""

import math
import re
import signal
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
GAP = 1e-4  # The relative gap at which every solver that optimises calls a solution optimal.
_INFINITY = 1e20  # Solvers print this or more in place of a value that they lack.


class Invocation(NamedTuple):
    """The words after the program, and the files (name to text) that must be in its working folder."""

    arguments: list[str]
    files: dict[str, str]


class Finding(NamedTuple):
    """What a run's output says.

    Attributes
    ----------
    answer
        "optimum", "sat", "unsat" (also for infeasible) or "unbounded". It is None if the run proved nothing.
    value
        The objective of the best solution. A run that was stopped can have one without an answer.
    reason
        Why there is no answer.
    """

    answer: str | None = None
    value: float | None = None
    reason: str = ""


class KnownSolver(ABC):
    """How to call one solver on one thread, and how to read its output.

    Attributes
    ----------
    program
        The usual name of the executable.
    evidence
        A regular expression, with ``re.MULTILINE``, for the lines of standard output that `read` needs.
    prints_solution
        Whether the standard output is the solution. If not, the solver writes the output file itself.
    stop_signal
        The signal after which it prints its best value.
    probe
        For each feature of a brief run, a regular expression with one group. Its last match is the number.
    parameters
        The built-in space, as a portfolio file would give it. Its defaults are the solver's own.
    """

    program: ClassVar[str]
    evidence: ClassVar[str]
    prints_solution: ClassVar[bool] = False
    stop_signal: ClassVar[int] = signal.SIGTERM
    probe: ClassVar[Mapping[str, str]]
    parameters: ClassVar[Mapping[str, Any]]

    @abstractmethod
    def invocation(
        self, instance: str, output: str | None, parameters: Mapping[str, Any], seed: int, probe: bool = False
    ) -> Invocation:
        """How to solve an instance.

        Parameters
        ----------
        instance, output
            Absolute paths; `refusal` has accepted the instance. With no output, no solution is asked for.
        parameters
            Values for any of the solver's options, under its own names.
        seed
            0 leaves the solver its own seed.
        probe
            Whether to stop after a little work, and print what the patterns of `probe` read.
        """

    @abstractmethod
    def read(self, exit_code: int | None, lines: str) -> Finding:
        """Interpret the lines that match `evidence`. The exit code is None if the run was stopped at a limit."""

    def refusal(self, instance: str) -> str | None:
        """Why the solver must not get this file: it would answer another problem than the one that was meant."""
        return None

    def time_limit(self, seconds: float) -> dict[str, Any]:
        """Its own limit on the clock, as parameters, if any signal would end it before it has written its solution."""
        return {}

    def changed(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """Without the built-in defaults: naming one has side effects in some solvers, and fails in older ones."""
        defaults = {name: entry["default"] for name, entry in self.parameters.items() if name != "forbidden"}
        return {name: value for name, value in parameters.items() if value != defaults.get(name)}


def choice(default: object, *others: object, **more: object) -> dict[str, Any]:
    """An entry of a built-in space."""
    return {"choices": [default, *others], "default": default, **more}


def flag(default: bool, **more: object) -> dict[str, Any]:
    return choice(default, not default, **more)


def between(low: float, high: float, default: float, **more: object) -> dict[str, Any]:
    return {"range": [low, high], "default": default, **more}


def word(value: object) -> str:
    """A value as a solver reads it. Booleans are written as in TOML."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def assignments(options: Mapping[str, Any]) -> str:
    """The text of a file of options."""
    return "".join(f"{name} = {word(value)}\n" for name, value in options.items())


def switches(options: Mapping[str, Any], dashes: str) -> list[str]:
    """Options in the style of ``--on``, ``--no-off`` and ``--name=value``."""
    return [
        dashes + (name if value is True else f"no-{name}" if value is False else f"{name}={value}")
        for name, value in options.items()
    ]


def last(pattern: str, lines: str) -> str | None:
    """The group of the last match."""
    matches = re.findall(pattern, lines, re.MULTILINE)
    return matches[-1] if matches else None


def last_value(pattern: str, lines: str) -> float | None:
    """The number in the group of the last match, unless it stands for infinity."""
    value = float(last(pattern, lines) or math.inf)
    return value + 0.0 if abs(value) < _INFINITY else None  # The sum turns −0 into 0.


def no_answer(exit_code: int | None, said: str | None = None, value: float | None = None) -> Finding:
    """A run without an answer, explained in the solver's words if there are any."""
    ending = "it was stopped" if exit_code is None else f"it gave no answer, and exit code {exit_code}"
    return Finding(None, value, " ".join(said.split()) if said else ending)
