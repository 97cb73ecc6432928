"""What the end of a process means: a success with its answer, or which kind of failure."""

import math
import signal
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from alors.running.features import Features, read_features
from alors.running.jobs import Outcome
from alors.running.journal import Entry
from alors.running.portfolio import Portfolio

_AT_A_LIMIT = {
    "cpu": ("timeout", "it used up its time"),
    "wall": ("timeout", "it slept through its time"),
    "memory": ("memout", "it passed the memory limit"),
}
# A shell script reports its solver's death by signal N as the exit code 128 + N.
_FAULT_SIGNALS = (signal.SIGILL, signal.SIGABRT, signal.SIGFPE, signal.SIGSEGV)
_SIGNALS_BY_EXIT_CODE = {128 + number: number for number in _FAULT_SIGNALS}


class Verdict(NamedTuple):
    """A status as in the journal, with the reason for a failure, or what a success gave."""

    status: str
    reason: str = ""
    answer: str | None = None
    value: float | None = None


def judge_run(outcome: Outcome, portfolio: Portfolio) -> Verdict:
    if outcome.exit_code is None:
        return _without_exit(outcome)
    return judge_exit(outcome.exit_code, _finite(outcome.match), portfolio)


def judge_exit(exit_code: int, value: float | None, portfolio: Portfolio) -> Verdict:
    """The verdict on a solver that ended by itself, and printed this value of the quality."""
    if exit_code not in portfolio.solved:
        return _failed_exit(exit_code, f"its exit code {exit_code} is not listed in 'solved'")._replace(value=value)
    if portfolio.quality and value is None:
        return Verdict("other", "it printed no number that matches the pattern of 'quality'")
    return Verdict("ok", answer=portfolio.solved[exit_code], value=value)


def judge_features(outcome: Outcome) -> tuple[Verdict, Features]:
    """The verdict on a feature command, and the features that it printed."""
    if outcome.exit_code is None:
        return _without_exit(outcome), {}
    if outcome.exit_code != 0:
        return _failed_exit(outcome.exit_code, f"its exit code was {outcome.exit_code}"), {}
    try:
        return Verdict("ok"), read_features(outcome.stdout)
    except ValueError as error:
        return Verdict("other", str(error)), {}


def _without_exit(outcome: Outcome) -> Verdict:
    status, reason = _AT_A_LIMIT.get(outcome.end, ("crash", outcome.stderr))
    return Verdict(status, reason)


def _failed_exit(exit_code: int, reason: str) -> Verdict:
    if number := -exit_code if exit_code < 0 else _SIGNALS_BY_EXIT_CODE.get(exit_code):
        return Verdict("crash", f"it died of signal {number} ({signal.strsignal(number)})")
    return Verdict("other", reason)


def _finite(text: str | None) -> float | None:
    try:
        value = float(text or "")
    except ValueError:
        return None
    return value if math.isfinite(value) else None


class Dispute(NamedTuple):
    """An instance with different answers: who gave each, and the answer of the majority if there is one."""

    instance: str
    algorithms: dict[str, list[str]]
    accepted: str | None

    def __str__(self) -> str:
        sides = "; ".join(f"{answer} from {', '.join(names)}" for answer, names in self.algorithms.items())
        if self.accepted is None:
            return f"solvers disagree on {self.instance}: {sides}. Without a majority, all these runs count as wrong"
        return f"solvers disagree on {self.instance}: {sides}. Answers other than {self.accepted} count as wrong"


def find_disputes(runs: Iterable[Entry]) -> list[Dispute]:
    """Each algorithm has one vote for each answer that it gave, however often it was repeated."""
    voters: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for run in runs:
        if run.answer is not None and run.algorithm is not None:
            voters[run.instance][run.answer].add(run.algorithm)
    return [_dispute(instance, sides) for instance, sides in sorted(voters.items()) if len(sides) > 1]


def _dispute(instance: str, sides: dict[str, set[str]]) -> Dispute:
    (leader, most), (_, second_most) = Counter({answer: len(names) for answer, names in sides.items()}).most_common(2)
    algorithms = {answer: sorted(names) for answer, names in sorted(sides.items())}
    return Dispute(instance, algorithms, leader if most > second_most else None)


def with_wrong_answers(runs: list[Entry]) -> list[Entry]:
    """The same runs, with the status "wrong" for each answer that lost a dispute."""
    accepted = {dispute.instance: dispute.accepted for dispute in find_disputes(runs)}

    def is_wrong(run: Entry) -> bool:
        return run.answer is not None and run.answer != accepted.get(run.instance, run.answer)

    return [replace(run, status="wrong", reason="other solvers disagree") if is_wrong(run) else run for run in runs]
