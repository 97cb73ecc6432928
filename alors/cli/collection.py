"""What `alors collect` tells while it works, and when it is done."""

import math
import sys
import time
from collections import Counter
from collections.abc import Sequence

from tqdm import tqdm

from alors.cli.messages import note, show_warning
from alors.portfolios.history import FEATURES, History
from alors.portfolios.records import RunRecord, StepRecord
from alors.portfolios.verdicts import last_words
from alors.running.units import format_time

_SECONDS_BETWEEN_REWRITES = 0.2
_SECONDS_BETWEEN_LOG_LINES = 10
_FAULTS = ("memout", "crash", "other")
_FAULTS_BEFORE_ALARM = 3
_STATUS_WORDS = {
    "ok": "solved",
    "timeout": "timed out",
    "stopped": "stopped early",
    "memout": "out of memory",
    "crash": "crashed",
    "other": "ended without an answer",
    "wrong": "wrong",
}

Entry = RunRecord | StepRecord


class ProgressLine:
    """The CPU time spent and left: one line that is rewritten on a terminal, and a line now and then in a log.

    Attributes
    ----------
    estimates : list
        The seconds spent and the estimated mean loss, after each round of a search.
    """

    def __init__(self, history: History, budget: float | None) -> None:
        self.estimates: list[list[float]] = list(history.search.get("progress", []))
        self._history = history
        self._budget = budget
        missing = history.missing()
        self._solver_runs = sum(request.origin != FEATURES for request in missing)
        steps = sum(len(history.missing_steps(instance, math.inf)) for instance in history.instances.files)
        self._total = self._solver_runs + steps
        self._line = tqdm(bar_format="{desc}", leave=False, disable=not sys.stderr.isatty())
        self._shown = -math.inf
        self._checked = 0
        self._faults: Counter[str] = Counter()
        earlier: list[Entry] = [*history.step_runs, *history.runs]
        self._working = {_name(entry) for entry in earlier if entry.status == "ok"}

    def show(self, made: Sequence[Entry]) -> None:
        for entry in made[self._checked :]:
            self._check(entry)
        self._checked = len(made)
        pause = _SECONDS_BETWEEN_LOG_LINES if self._line.disable else _SECONDS_BETWEEN_REWRITES
        if time.monotonic() > self._shown + pause:
            write = note if self._line.disable else self._line.set_description_str
            write(self._text(made))
            self._shown = time.monotonic()

    def close(self) -> None:
        self._line.close()

    def _check(self, entry: Entry) -> None:
        """Tell at once of a command that only fails, so that a mistake in the file does not use up the budget."""
        if entry.status == "ok":
            self._working.add(_name(entry))
        elif entry.status in _FAULTS and _name(entry) not in self._working and not _is_tuned(entry, self._history):
            self._faults[_name(entry)] += 1
            if self._faults[_name(entry)] == _FAULTS_BEFORE_ALARM:
                self._line.clear()
                show_warning(_alarm(entry))

    def _text(self, made: Sequence[Entry]) -> str:
        count = f"{len(made):,}" if self._budget else f"{len(made):,} of {self._total:,}"
        text = f"Runs made: {count}. CPU time: {format_time(self._history.spent)} spent, {self._left(made)} left."
        return text + (f" Best so far: {self._best()}." if self.estimates and self._budget else "")

    def _best(self) -> str:
        quality = self._history.portfolio.quality
        sign = -1 if quality and quality.maximize else 1
        first, latest = (sign * loss for _, loss in (self.estimates[0], self.estimates[-1]))
        return f"{'a mean value' if quality else 'a PAR10'} of about {latest:.4g}, from {first:.4g}"

    def _left(self, made: Sequence[Entry]) -> str:
        if self._budget:
            return format_time(max(self._budget - self._history.spent, 0))
        costs = [entry.cost for entry in made if isinstance(entry, RunRecord)]
        if not costs:
            return f"at most {format_time(self._solver_runs * self._history.portfolio.cutoff)}"
        return f"about {format_time((self._solver_runs - len(costs)) * sum(costs) / len(costs))}"


def _name(entry: Entry) -> str:
    return entry.algorithm if isinstance(entry, RunRecord) else entry.step


def _is_tuned(entry: Entry, history: History) -> bool:
    return isinstance(entry, RunRecord) and entry.algorithm not in history.portfolio.members


def _alarm(entry: Entry) -> str:
    return (
        f"{_name(entry)} has failed {_FAULTS_BEFORE_ALARM} times and never succeeded: "
        f"{entry.reason}{last_words(entry.output)}. If that is a mistake, press Ctrl-C, correct it and start again."
    )


def summary(history: History) -> dict[str, dict[str, int]]:
    """For each member, how many of its runs ended in each way."""
    counts: dict[str, Counter[str]] = {name: Counter() for name in history.portfolio.members}
    for run in history.runs:
        is_stopped = run.status == "timeout" and run.limit < history.portfolio.cutoff
        counts[history.member_of(run.algorithm).name]["stopped" if is_stopped else run.status] += 1
    return {name: {status: found[status] for status in _STATUS_WORDS} for name, found in counts.items()}


def summary_text(counts: dict[str, dict[str, int]]) -> str:
    width = max(map(len, counts))
    return "\n".join(f"{name:<{width}}  {_counts_text(found)}" for name, found in counts.items())


def _counts_text(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {_STATUS_WORDS[status]}" for status, count in counts.items() if count) or "no runs"


def failure_notes(history: History) -> list[str]:
    """An example of each command's failures, other than a solver's ordinary timeouts and wrong answers."""
    failed: list[Entry] = [entry for entry in history.step_runs if entry.status != "ok"]
    failed += [run for run in history.runs if run.status in _FAULTS]
    names = [_described(entry, history) for entry in failed]
    examples = dict(zip(reversed(names), reversed(failed), strict=True))
    return [_failure_note(name, examples[name], count) for name, count in Counter(names).items()]


def _described(entry: Entry, history: History) -> str:
    name = _name(entry)
    return f"a tuned configuration of {history.member_of(name).name}" if _is_tuned(entry, history) else name


def _failure_note(name: str, entry: Entry, count: int) -> str:
    more = f" (and in {count - 1:,} more runs)" if count > 1 else ""
    return f"{name} failed on {entry.instance}{more}: {entry.reason}{last_words(entry.output)}"
