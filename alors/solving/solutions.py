"""What a solve hands to its caller."""

import shutil
from pathlib import Path
from typing import NamedTuple

from alors.errors import warn
from alors.portfolios.members import Member
from alors.portfolios.programs import FunctionProgram
from alors.solving.slots import Attempt
from alors.support.files import PathLike, atomic


class Solution(NamedTuple):
    """The result of one solve.

    Attributes
    ----------
    solved : bool
        Whether a solver succeeded. If not, all else but `time` is None or empty.
    algorithm : str
        The one that succeeded.
    answer : str or None
        Such as "sat", "unsat" or "optimum". For a function that follows no convention, it is what that returned.
    value : float or None
        The objective value or quality.
    time : float
        The seconds on the clock that the call took.
    exit_code : int
        That of the solver.
    stdout_bytes : bytes
        Its standard output, which `stdout` gives as text.
    """

    solved: bool
    time: float
    algorithm: str | None = None
    answer: str | None = None
    value: float | None = None
    exit_code: int | None = None
    stdout_bytes: bytes = b""

    @property
    def stdout(self) -> str:
        return self.stdout_bytes.decode(errors="replace")


def solution_of(algorithm: str, member: Member, attempt: Attempt) -> Solution:
    """From a successful run, while its files last. The time is still to be filled in."""
    stdout = Path(attempt.stdout).read_bytes()
    answer = attempt.verdict.answer
    if answer is None and isinstance(member.program, FunctionProgram):
        answer = stdout.decode(errors="replace").strip() or None
    return Solution(True, 0.0, algorithm, answer, attempt.finding.value, attempt.outcome.exit_code or 0, stdout)


def write_output(algorithm: str, attempt: Attempt, output: PathLike) -> None:
    if attempt.has_nothing_to_write:
        return
    if attempt.outcome.is_cut_off and not attempt.accepted:
        warn(f"{algorithm} was killed and its solution may be incomplete, so no output is written")
        return
    with atomic(output) as scratch:
        shutil.copyfile(attempt.solution, scratch)
