"""Strategies that plan a round of runs at a time, and the plainest of them, which spends a budget on a table."""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from alors.collecting.costs import Costs
from alors.collecting.rounds import next_runs
from alors.collecting.run_log import RunLog
from alors.collecting.strategy import Request, Result
from alors.data.scenario import Scenario


@dataclass(frozen=True)
class Allowance:
    """What a strategy may spend.

    Attributes
    ----------
    budget : float
        The budget of the loop.
    shortest : float
        The shortest limit that the runner can keep to.
    longest : float
        For a quality measure, the limit of every run. With infinity, a run gets all the time that is left.
    costs : Series or DataFrame, optional
        For a quality measure, the times that runs take. By default they are learnt from the results.
    """

    budget: float
    shortest: float = 0.0
    longest: float = math.inf
    costs: Costs = None


class InRounds(ABC):
    """A strategy that plans a round of runs, and the next one as soon as all have started."""

    def __init__(self, scenario: Scenario, allowance: Allowance, random_state: int | None) -> None:
        self.log = RunLog(scenario)
        self.allowance = allowance
        self.random_state = random_state
        self.spent = 0.0
        self._waiting: deque[Request] = deque()
        self._most_under_way = math.inf

    @abstractmethod
    def plan(self, left: float) -> list[Request]:
        """The next round, with the most useful run first. Runs that are not needed, or do not fit, are left out."""

    def ask(self, left: float) -> Request | None:
        under_way = self.log.under_way
        budget = self.allowance.budget
        self.spent = max(budget - left - self.reserved, 0.0) if math.isfinite(budget) else 0.0
        request = self._next_waiting(left)
        if request is None and not self._waiting and len(under_way) <= self._most_under_way:
            self._waiting.extend(self.plan(left))
            request = self._next_waiting(left)
            # Planning takes time. If it was in vain, it is tried again only when half of these runs have ended.
            self._most_under_way = math.inf if request or self._waiting else len(under_way) // 2
        if request is not None:
            under_way[request.key] = request
        return request

    def tell(self, result: Result) -> None:
        """A run of an algorithm that the strategy could not ask for, such as an outdated configuration, is ignored."""
        if self.knows(result.request.algorithm):
            self.log.add(result)

    def knows(self, algorithm: str) -> bool:
        return algorithm in self.log.start.algorithms

    @property
    def reserved(self) -> float:
        return sum(request.limit for request in self.log.under_way.values())

    def request(self, instance: str, algorithm: str, limit: float, origin: str, repetition: int = 1) -> Request:
        """A request under the nearest limit that is possible. A run for a quality is never stopped early."""
        objective = self.log.objective
        if not objective.is_runtime:
            return Request(instance, algorithm, self.allowance.longest, repetition, origin)
        limit = min(max(float(limit), self.allowance.shortest), objective.time_limit)
        return Request(instance, algorithm, limit, repetition, origin)

    def fits(self, request: Request, left: float) -> bool:
        return (self.run_time() if math.isinf(request.limit) else request.limit) <= left

    def run_time(self) -> float:
        """The mean time of a run for a quality."""
        costs = self.log.mean_times() if self.allowance.costs is None else self.allowance.costs
        return float(np.nan_to_num(pd.DataFrame(costs).mean(axis=None))) or 1e-9

    def teaching_runs(self, algorithms: Sequence[str], left: float, spent: float, origin: str) -> list[Request]:
        """The next round of those runs of these algorithms that teach a selector most."""
        scenario = self.log.scenario(algorithms)
        costs = self.allowance.costs
        is_quality = not scenario.objective.is_runtime
        if costs is None and is_quality:
            costs = self.log.mean_times().fillna(0)  # What was never timed counts as free, and so gets its turn.
        runs = next_runs(scenario, left, spent=spent, costs=costs, random_state=self.random_state)
        cells = zip(runs["instance"], runs["algorithm"], runs["limit"], strict=True)
        requests = (self.request(*cell, origin) for cell in cells)
        return [each for each in requests if self.log.is_needed(each) and (is_quality or each.limit <= left)]

    def _next_waiting(self, left: float) -> Request | None:
        while self._waiting:
            request = self._waiting.popleft()
            if math.isinf(request.limit):
                request = request._replace(limit=left)
            if not self.log.is_needed(request):
                continue
            if request.limit <= left:
                return request
            if self.log.under_way:  # They may end early, and so leave enough.
                self._waiting.appendleft(request)
                return None
        return None


class Spending(InRounds):
    """Spends the budget on the runs of the scenario's table that teach a selector most."""

    def plan(self, left: float) -> list[Request]:
        return self.teaching_runs(self.log.algorithms, left, self.spent, "budget")
