"""Make runs, within a budget if there is one, and write each to the journal as it ends."""

import math
import random
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from alors.errors import InputError
from alors.running.jobs import Outcome
from alors.running.journal import Entry, Journal
from alors.running.records import Records, Request
from alors.running.verdicts import judge_features, judge_run
from alors.running.workers import Workers

# Seconds by which a run may pass its limit before the supervisor has measured and killed it.
_OVERRUN = 0.03
# Features may take half of a budget, so that runs get the rest, and one instance's features a tenth.
_FEATURE_SHARE = 0.5
_ONE_INSTANCE_SHARE = 0.1
_TICK = 1.0

# Given the seconds that are left, the next round of runs in order of worth.
Chooser = Callable[[float], list[Request]]


class Collector:
    """Hands runs to the workers.

    Attributes
    ----------
    made : list of Entry
        What this collector has added to the journal.
    """

    def __init__(
        self, journal: Journal, records: Records, workers: Workers, on_progress: Callable[[list[Entry]], None]
    ) -> None:
        self.made: list[Entry] = []
        self._journal = journal
        self._records = records
        self._portfolio = records.portfolio
        self._workers = workers
        self._on_progress = on_progress
        self._under_way: dict[Future[Outcome], Request] = {}

    def fill(self) -> None:
        """Make every run that is missing."""
        self._make(self._records.missing(), math.inf)

    def spend(self, budget: float, choose: Chooser, seed: int) -> None:
        """Compute features and then make the chosen runs, until the journal's runs have cost `budget` in all."""
        features = self._records.missing_features(min(self._portfolio.feature_cutoff, _ONE_INSTANCE_SHARE * budget))
        random.Random(seed).shuffle(features)  # If not all fit, then those that do are a fair sample.
        on_runs = self._records.spent - sum(entry.cost for entry in self._records.feature_runs)
        self._make(features, min(on_runs + _FEATURE_SHARE * budget, budget))
        while (left := budget - self._records.spent - _OVERRUN) > 0:
            made_before = len(self.made)
            self._make(filter(self._records.is_needed, choose(left)), budget)
            if len(self.made) == made_before:
                return

    def _make(self, requests: Iterable[Request], budget: float) -> None:
        """Start each run in turn if it fits the budget, with the runs under way counted at their limits."""
        waiting = deque(requests)
        while waiting or self._under_way:
            if waiting and len(self._under_way) < self._workers.slots and self._fits(waiting[0], budget):
                self._start(waiting.popleft())
            elif self._under_way:
                self._record_ended()
            else:
                waiting.popleft()

    def _fits(self, request: Request, budget: float) -> bool:
        reserved = sum(run.limit + _OVERRUN for run in (request, *self._under_way.values()))
        return self._records.spent + reserved <= budget or math.isclose(self._records.spent + reserved, budget)

    def _start(self, request: Request) -> None:
        instance = self._records.instances[request.instance]
        self._under_way[self._workers.submit(self._portfolio, request, instance)] = request

    def _record_ended(self) -> None:
        for future in wait(self._under_way, _TICK, FIRST_COMPLETED).done:
            entry = self._entry(self._under_way.pop(future), future.result())
            self._journal.append(entry)
            self._records.add(entry)
            self.made.append(entry)
        self._on_progress(self.made)

    def _entry(self, request: Request, outcome: Outcome) -> Entry:
        if outcome.end == "error":  # That says nothing of the algorithm, and must not be stored as its failure.
            raise InputError(
                f"{self._portfolio.path}: {request.algorithm or 'features'} cannot be run: {outcome.stderr}"
            )
        if request.algorithm is None:
            verdict, features = judge_features(outcome)
        else:
            verdict = judge_run(outcome, self._portfolio)
            features = {}
        return Entry(
            **request._asdict(),
            **verdict._asdict(),
            **self._records.provenance(request),
            time=round(outcome.time, 6),
            wall=round(outcome.wall, 6),
            exit_code=outcome.exit_code,
            memory=outcome.memory,
            memory_limit=self._portfolio.memory,
            features=features,
            output="" if verdict.status == "ok" else outcome.output,
        )
