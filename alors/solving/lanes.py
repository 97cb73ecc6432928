"""Play a plan on one instance with real processes: a slot for each lane, and a thread for each but the first."""

import math
import os
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from alors.errors import listing, warn
from alors.features import Features
from alors.portfolios.steps import Step
from alors.portfolios.trust import REJECTED, lacks_answer
from alors.portfolios.verdicts import last_words
from alors.scheduling.plan import Action
from alors.scheduling.player import play
from alors.solving.line_up import LineUp
from alors.solving.planners import Planner
from alors.solving.slots import Attempt, Slot, Task

# Features get at most this share of a lane's remaining time, so that a solver still has a chance if they hang.
_FEATURE_SHARE = 0.5
_SHORTEST_RUN = 0.001  # No program starts sooner, and rounding can leave less than this of a cutoff that is used up.


class Success(NamedTuple):
    algorithm: str
    attempt: Attempt


class Race:
    """One solve. Its task's limit is the cutoff, and its cancellation ends all lanes.

    Attributes
    ----------
    runs, steps : list of tuple
        Each attempt that was made, with its algorithm or its step.
    """

    def __init__(
        self, line_up: LineUp, planner: Planner, barred: Collection[str], task: Task, tell: Callable[[str], None]
    ) -> None:
        assert task.cancellation
        self.runs: list[tuple[str, Attempt]] = []
        self.steps: list[tuple[Step, Attempt]] = []
        self._line_up = line_up
        self._quality = line_up.portfolio.quality
        self._planner = planner
        self._task = task
        self._over = task.cancellation
        self._tell = tell
        self._started = time.monotonic()
        self._first_plan = self._plan = planner.plan({})
        self._features: Features = {}
        self._feature_time: float | None = None
        self._feature_lock = threading.Lock()
        self._longest_limits = dict.fromkeys(barred, math.inf)
        self._claim_lock = threading.Lock()
        self._successes: list[Success] = []
        self._errors: list[BaseException] = []

    @property
    def lanes(self) -> int:
        return len(self._first_plan.per_core)

    def run(self, slots: Sequence[Slot]) -> Success | None:
        """The first success or, for a quality, the best. Every solver is gone when it returns."""
        self._tell(f"Plan: {self._plan}")
        threads = [threading.Thread(target=self._play, args=lane) for lane in enumerate(slots)][1:]
        try:
            for thread in threads:
                thread.start()
            self._play(0, slots[0])
            _join(threads)
        finally:
            self._over.set()
            _join(threads)
        if self._errors:
            raise self._errors[0]
        return self._best()

    def _play(self, number: int, slot: Slot) -> None:
        """With a quality each run has the cutoff to itself, and with a runtime the whole lane shares it."""
        cutoff = math.inf if self._quality else self._task.limit
        try:
            with suppress(InterruptedError):
                play(self._actions(number), lambda action, limit: self._attempt(slot, action, float(limit)), cutoff)
        except BaseException as error:
            self._errors.append(error)
            self._over.set()

    def _actions(self, number: int) -> Iterator[Action]:
        """What comes before the features is the same for every instance; what follows is read once they are known."""
        lane = self._first_plan.per_core[number]
        yield from (Action(name, seconds) for name, seconds in lane.presolve)
        if lane.steps:
            yield Action(lane.steps, is_step=True)
            lanes = self._plan.per_core
            lane = lanes[number] if number < len(lanes) else lane
        yield from (Action(name, seconds) for name, seconds in lane.hedges)
        yield Action(lane.main)
        others = {other.main for position, other in enumerate(self._plan.per_core[: self.lanes]) if position != number}
        yield from (Action(name) for name in self._planner.ranking(self._features) if name not in others)

    def _attempt(self, slot: Slot, action: Action, limit: float) -> tuple[bool, float]:
        limit = min(limit, self._task.limit)
        if action.is_step:
            return False, self._await_features(slot, _FEATURE_SHARE * limit)
        task = self._task_under(limit)
        if limit < _SHORTEST_RUN or not self._claim(action.name, limit):
            return False, 0.0
        configuration = self._line_up.configurations[action.name]
        attempt = slot.attempt(self._line_up.member_of(action.name), configuration.parameters, task)
        self.runs.append((action.name, attempt))
        return self._settle(action.name, attempt), _charge(attempt)

    def _task_under(self, limit: float) -> Task:
        """Raise InterruptedError if nothing more may start."""
        task = self._task
        deadline = None if task.deadline is None else task.deadline - (time.monotonic() - self._started)
        if self._over.is_set or (deadline is not None and deadline < _SHORTEST_RUN):
            raise InterruptedError
        return task._replace(limit=limit, deadline=deadline)

    def _claim(self, algorithm: str, limit: float) -> bool:
        """Whether the run is worth making. It is not if the algorithm has failed, or has had as much time before."""
        with self._claim_lock:
            if limit <= self._longest_limits.get(algorithm, 0.0):
                return False
            self._longest_limits[algorithm] = limit
            return True

    def _settle(self, algorithm: str, attempt: Attempt) -> bool:
        """Whether the run is a success that can be trusted. For a runtime, that ends the race."""
        status = attempt.verdict.status
        if status == "timeout" or self._over.is_set:
            self._tell(f"{algorithm}: stopped after {attempt.outcome.time:.3g} s")
            return False
        if objection := self._objection(algorithm, attempt):
            self._claim(algorithm, math.inf)
            warn(f"{algorithm} failed: {objection}{last_words((attempt.check or attempt.outcome).output)}")
            return False
        self._tell(f"{algorithm}: ok after {attempt.outcome.time:.3g} s")
        self._successes.append(Success(algorithm, attempt))
        if not self._quality:
            self._over.set()
        return True

    def _objection(self, algorithm: str, attempt: Attempt) -> str | None:
        line_up = self._line_up
        answer = attempt.verdict.answer
        if attempt.verdict.status != "ok":
            return attempt.verdict.reason
        if attempt.check:
            return {True: None, False: REJECTED, None: "the check came to no verdict"}[attempt.accepted]
        if algorithm in line_up.needing_check:
            return "it has answered wrongly before, and this answer cannot be checked"
        if lacks_answer(line_up.member_of(algorithm), answer, attempt.is_silent, line_up.learnt.answering):
            return "it printed no answer"
        needs_file = self._task.solution_ending is not None and not attempt.has_nothing_to_write
        return "it wrote no solution" if needs_file and not os.path.isfile(attempt.solution) else None

    def _await_features(self, slot: Slot, limit: float) -> float:
        """The first lane to get here computes the features, and the others wait. Return the time that they took."""
        with self._feature_lock:
            if self._feature_time is None:
                self._feature_time = 0.0
                for step in self._line_up.steps:
                    self._feature_time += self._compute(slot, step, limit - self._feature_time)
                self._plan_with_features()
            return self._feature_time

    def _compute(self, slot: Slot, step: Step, left: float) -> float:
        limit = min(left, self._line_up.portfolio.limit_of(step))
        if limit < _SHORTEST_RUN:
            return 0.0
        attempt = slot.compute(step, self._task_under(limit))
        self.steps.append((step, attempt))
        self._tell(f"{step.name}: {attempt.verdict.status} after {attempt.outcome.time:.3g} s")
        prober = step.probe.member.name if step.probe else ""
        if attempt.presolves(step) and prober in self._line_up.configurations and self._settle(prober, attempt):
            self._over.set()
        elif attempt.features is None and not self._over.is_set:
            warn(f"the feature step {step.name!r} failed: {attempt.verdict.reason}{last_words(attempt.outcome.output)}")
        for name, value in (attempt.features or {}).items():
            self._features.setdefault(name, value)
            self._features[f"{step.name}.{name}"] = value  # Its name in the model, if an earlier step has it too.
        return _charge(attempt)

    def _plan_with_features(self) -> None:
        if self._over.is_set or not self._features:
            return
        absent = [name for name in self._line_up.model.encoder.numbers if name not in self._features]
        if absent and all(attempt.features is not None for _, attempt in self.steps):
            warn(f"the model knows the features {listing(absent)}, which no step has given")
        self._plan = self._planner.plan(self._features)
        self._tell(f"Plan with the features: {self._plan}")

    def _best(self) -> Success | None:
        if not self._successes or self._quality is None:
            return next(iter(self._successes), None)
        best = max if self._quality.maximize else min
        by_name = sorted(self._successes, key=lambda success: success.algorithm)
        return best(by_name, key=lambda success: success.attempt.finding.value or 0.0)


def _join(threads: Sequence[threading.Thread]) -> None:
    for thread in threads:
        if thread.ident is not None:
            thread.join()


def _charge(attempt: Attempt) -> float:
    """The time that a run takes from its lane. One that slept through its limit has used it."""
    return attempt.limit if attempt.outcome.end in ("cpu", "sleep") else min(attempt.outcome.time, attempt.limit)
