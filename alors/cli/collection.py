"""What `alors collect` tells while it works, and when it is done."""

import math
import sys
import time
from collections import Counter

from tqdm import tqdm

from alors.cli.messages import last_words, note, show_warning
from alors.running.journal import Entry
from alors.running.records import Records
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
    "other": "ended with an unknown exit code or no value",
    "wrong": "wrong",
}


class Progress:
    """The CPU time spent and left: one line that is rewritten on a terminal, and a line now and then in a log."""

    def __init__(self, records: Records, budget: float | None) -> None:
        self._records = records
        self._budget = budget
        missing = records.missing()
        self._total = len(missing)
        self._solver_runs = sum(request.algorithm is not None for request in missing)
        self._line = tqdm(bar_format="{desc}", leave=False, disable=not sys.stderr.isatty())
        self._shown = -math.inf
        self._checked = 0
        self._faults: Counter[str | None] = Counter()
        self._working = {entry.algorithm for entry in (*records.feature_runs, *records.runs) if entry.status == "ok"}

    def show(self, made: list[Entry]) -> None:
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
            self._working.add(entry.algorithm)
        elif entry.status in _FAULTS and entry.algorithm not in self._working:
            self._faults[entry.algorithm] += 1
            if self._faults[entry.algorithm] == _FAULTS_BEFORE_ALARM:
                self._line.clear()
                show_warning(_alarm(entry))

    def _text(self, made: list[Entry]) -> str:
        count = f"{len(made):,}" if self._budget else f"{len(made):,} of {self._total:,}"
        return f"Runs made: {count}. CPU time: {format_time(self._records.spent)} spent, {self._left(made)} left."

    def _left(self, made: list[Entry]) -> str:
        if self._budget:
            return format_time(max(self._budget - self._records.spent, 0))
        costs = [entry.cost for entry in made if entry.algorithm is not None]
        if not costs:
            return f"at most {format_time(self._solver_runs * self._records.portfolio.cutoff)}"
        return f"about {format_time((self._solver_runs - len(costs)) * sum(costs) / len(costs))}"


def _alarm(entry: Entry) -> str:
    return (
        f"{entry.algorithm or 'the feature command'} has failed {_FAULTS_BEFORE_ALARM} times and never succeeded: "
        f"{entry.reason}{last_words(entry.output)}. If that is a mistake, press Ctrl-C, correct it and start again."
    )


def summary(records: Records) -> dict[str, dict[str, int]]:
    """For each algorithm, how many of its runs ended in each way."""
    counts: dict[str, Counter[str]] = {name: Counter() for name in records.portfolio.algorithms}
    for run in records.runs:
        is_stopped = run.status == "timeout" and run.limit < records.portfolio.cutoff
        counts[str(run.algorithm)]["stopped" if is_stopped else run.status] += 1
    return {name: {status: found[status] for status in _STATUS_WORDS} for name, found in counts.items()}


def summary_text(counts: dict[str, dict[str, int]]) -> str:
    width = max(map(len, counts))
    return "\n".join(f"{name:<{width}}  {_counts_text(found)}" for name, found in counts.items())


def _counts_text(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {_STATUS_WORDS[status]}" for status, count in counts.items() if count) or "no runs"


def failure_notes(records: Records) -> list[str]:
    """An example of each command's failures, other than a solver's ordinary timeouts and wrong answers."""
    failed = [entry for entry in records.feature_runs if entry.status != "ok"]
    failed += [run for run in records.runs if run.status in _FAULTS]
    counts = Counter(entry.algorithm for entry in failed)
    examples = {entry.algorithm: entry for entry in reversed(failed)}
    return [_failure_note(examples[name], count) for name, count in counts.items()]


def _failure_note(entry: Entry, count: int) -> str:
    more = f" (and in {count - 1:,} more runs)" if count > 1 else ""
    return f"{entry.algorithm or 'features'} failed on {entry.instance}{more}: {entry.reason}{last_words(entry.output)}"
