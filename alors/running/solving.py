"""Play a plan on one instance with real processes: a thread and a supervisor for each lane."""

import math
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from alors.running.features import Features
from alors.running.jobs import Job, Outcome
from alors.running.portfolio import Portfolio
from alors.running.supervisor import Supervisor
from alors.running.verdicts import judge_features, judge_run
from alors.scheduling.plan import Action, Schedule
from alors.scheduling.player import play

# Features get at most this share of a lane's remaining time, so that a solver still has a chance if they hang.
_FEATURE_SHARE = 0.5
_SHORTEST_RUN = 0.001  # No program starts sooner, and rounding can leave less than this of a cutoff that is used up.


class Advice(NamedTuple):
    """A plan, and the algorithms from best to worst, which step in when a lane's last run fails with time left."""

    plan: Schedule
    ranking: Sequence[str]


class Solution(NamedTuple):
    """A successful run, with a file that holds all of its standard output."""

    algorithm: str
    exit_code: int
    value: float | None
    output: IO[bytes]


class Event(NamedTuple):
    """A run of an algorithm, or of the features if that is None, has ended with this status and reason."""

    algorithm: str | None
    status: str
    reason: str
    outcome: Outcome


@contextmanager
def solving(
    portfolio: Portfolio, instance: Path, advise: Callable[[Features], Advice], report: Callable[[Event], None]
) -> Iterator[Solution | None]:
    """The first success or, for a quality, the best. Every solver is gone when it is yielded.

    `advise` is first called with no features, and once more if features are computed.
    """
    shared = _Shared(portfolio, instance, advise, report)
    with ExitStack() as files:
        outputs = [files.enter_context(tempfile.TemporaryFile()) for _ in shared.advice.plan.per_core]
        with ThreadPoolExecutor(len(outputs)) as threads:
            try:
                lanes = [threads.submit(_Lane(shared, number, output).play) for number, output in enumerate(outputs)]
                for lane in as_completed(lanes):
                    lane.result()
            finally:
                shared.is_over.set()
        yield shared.best_solution()


class _Shared:
    """What the lanes have in common."""

    def __init__(
        self,
        portfolio: Portfolio,
        instance: Path,
        advise: Callable[[Features], Advice],
        report: Callable[[Event], None],
    ) -> None:
        self.portfolio = portfolio
        self.instance = instance
        self.report = report
        self.advice = advise({})
        self.first_plan = self.advice.plan
        # Solvers that flood their output must leave half of the free disk space to others.
        self.most_output = shutil.disk_usage(tempfile.gettempdir()).free // (2 * len(self.first_plan.per_core))
        self.is_over = threading.Event()
        self.solutions: list[Solution] = []
        self._advise = advise
        self._feature_time: float | None = None
        self._feature_lock = threading.Lock()
        self._longest_limits: dict[str, float] = {}
        self._claim_lock = threading.Lock()

    def await_features(self, run: Callable[[Job], Outcome], limit: float) -> float:
        """The first lane to get here computes the features, and the others wait. Return the time that they took."""
        with self._feature_lock:
            if self._feature_time is None:
                outcome = run(self.portfolio.job(None, self.instance, limit))
                verdict, features = judge_features(outcome)
                self.report(Event(None, verdict.status, verdict.reason, outcome))
                if verdict.status == "ok":
                    self.advice = self._advise(features)
                self._feature_time = _charge(outcome, limit)
            return self._feature_time

    def claim(self, algorithm: str, limit: float) -> bool:
        """Whether the run is worth making. It is not if the algorithm has failed, or has had as much time before."""
        with self._claim_lock:
            if limit <= self._longest_limits.get(algorithm, 0.0):
                return False
            self._longest_limits[algorithm] = limit
            return True

    def give_up(self, algorithm: str) -> None:
        with self._claim_lock:
            self._longest_limits[algorithm] = math.inf

    def best_solution(self) -> Solution | None:
        quality = self.portfolio.quality
        if not self.solutions:
            return None
        if quality is None:
            return self.solutions[0]
        best = max if quality.maximize else min
        return best(sorted(self.solutions, key=lambda found: found.algorithm), key=lambda found: found.value or 0.0)


class _Lane:
    """One core's part of the plan."""

    def __init__(self, shared: _Shared, number: int, output: IO[bytes]) -> None:
        self._shared = shared
        self._portfolio = shared.portfolio
        self._number = number
        self._output = output

    def play(self) -> None:
        """With a quality each run has the cutoff to itself, and with a runtime the whole lane shares it."""
        cutoff = math.inf if self._portfolio.quality else self._portfolio.cutoff
        with Supervisor() as self._supervisor, suppress(InterruptedError):
            play(self._actions(), self._attempt, cutoff)

    def _actions(self) -> Iterator[Action]:
        """What comes before the features is the same for every instance; what follows is read once they are known."""
        lane = self._shared.first_plan.per_core[self._number]
        yield from (Action(name, seconds) for name, seconds in lane.presolve)
        if lane.steps:
            yield Action(lane.steps, is_step=True)  # One command computes all steps.
            lanes = self._shared.advice.plan.per_core
            lane = lanes[self._number] if self._number < len(lanes) else lane
        yield from (Action(name, seconds) for name, seconds in lane.hedges)
        yield Action(lane.main)
        advice = self._shared.advice
        others = {other.main for number, other in enumerate(advice.plan.per_core) if number != self._number}
        yield from (Action(name) for name in advice.ranking if name not in others)

    def _attempt(self, action: Action, limit: float) -> tuple[bool, float]:
        if self._shared.is_over.is_set():
            raise InterruptedError
        if limit < _SHORTEST_RUN:
            return False, 0.0
        if action.is_step:
            limit = min(_FEATURE_SHARE * float(limit), self._portfolio.feature_cutoff)
            return False, self._shared.await_features(self._run, limit)
        limit = min(float(limit), self._portfolio.cutoff)
        return self._run_algorithm(action.name, limit) if self._shared.claim(action.name, limit) else (False, 0.0)

    def _run_algorithm(self, algorithm: str, limit: float) -> tuple[bool, float]:
        # The file has no name, so not even SIGKILL leaves it behind. The supervisor reaches it through /proc.
        copy = f"/proc/{os.getpid()}/fd/{self._output.fileno()}"
        job = self._portfolio.job(algorithm, self._shared.instance, limit)
        outcome = self._run(job._replace(copy=copy, most_copied=self._shared.most_output))
        verdict = judge_run(outcome, self._portfolio)
        if verdict.status == "ok":
            assert outcome.exit_code is not None
            self._shared.solutions.append(Solution(algorithm, outcome.exit_code, verdict.value, self._output))
            if not self._portfolio.quality:
                self._shared.is_over.set()
        elif verdict.status != "timeout":
            self._shared.give_up(algorithm)
        self._shared.report(Event(algorithm, verdict.status, verdict.reason, outcome))
        return verdict.status == "ok", _charge(outcome, limit)

    def _run(self, job: Job) -> Outcome:
        return self._supervisor.run(job, self._shared.is_over.is_set)


def _charge(outcome: Outcome, limit: float) -> float:
    """The time that a run takes from its lane. One that slept through its limit has used it."""
    return limit if outcome.end in ("cpu", "wall") else min(outcome.time, limit)
