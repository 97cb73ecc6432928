"""What the SAT solvers share: the DIMACS format."""

import os
import re
from collections.abc import Mapping
from typing import Any

from alors.portfolios.known.adapter import Finding, Invocation, KnownSolver, word
from alors.portfolios.known.conventions import COMPETITION_EVIDENCE, read_competition
from alors.portfolios.known.instances import handed_over, is_packed, text_of

PROBED_CONFLICTS = 2000
_TAIL = 64  # Bytes in which SATLIB's trailer stands.


class CompetitionSolver(KnownSolver):
    """A solver with the output of the SAT competition, that unpacks files and refuses one that lacks a clause."""

    evidence = COMPETITION_EVIDENCE
    prints_solution = True
    probe_arguments: tuple[str, ...]

    def invocation(
        self, instance: str, output: str | None, parameters: Mapping[str, Any], seed: int, probe: bool = False
    ) -> Invocation:
        path, files = handed_over(instance, clauses_of(instance)) if _has_trailer(instance) else (instance, {})
        options = [f"--{name}={word(value)}" for name, value in {"seed": seed, **self.changed(parameters)}.items()]
        return Invocation([*options, *(self.probe_arguments if probe else ["-q"]), path], files)

    def read(self, exit_code: int | None, lines: str) -> Finding:
        return read_competition(exit_code, lines)


def clauses_of(instance: str) -> str:
    """The text without the lines ``%`` and ``0`` that end SATLIB's files, and that the solvers do not take."""
    text = text_of(instance)
    trailer = text.rfind("\n%", -_TAIL)
    return text[: trailer + 1] if trailer > 0 else text


def statistic(name: str) -> str:
    """The pattern of a line of the final statistics."""
    return rf"^(?:c )?{re.escape(name)} *: +(\d+)"


def _has_trailer(instance: str) -> bool:
    if is_packed(instance) or not os.path.isfile(instance):
        return False
    with open(instance, "rb") as file:
        file.seek(max(0, os.path.getsize(instance) - _TAIL))
        return b"\n%" in file.read()
