"""Spend a budget on runs that a function of the caller makes."""

import math
import time
from collections.abc import Callable
from numbers import Real
from typing import Any

import pandas as pd

from alors.collecting.rounds import next_runs
from alors.collecting.suggestions import _given_times as given_costs
from alors.data.run_tables import long_runs
from alors.data.scenario import Scenario
from alors.errors import InputError

Run = Callable[[str, str, float], float]


def collect(
    run: Run,
    scenario: Scenario,
    *,
    budget: float,
    costs: pd.Series | pd.DataFrame | None = None,
    random_state: int | None = 0,
) -> Scenario:
    """Make the runs that teach a selector most within a budget, each under a time limit of its own.

    Parameters
    ----------
    run : callable
        `run(instance, algorithm, limit)` returns the value, or infinity if the run did not finish within the limit.
        A run costs the smaller of its time and its limit, and a rerun starts from the beginning.
    scenario : Scenario
        The instances and algorithms, with any runs that were made before. It is not changed.
    budget : float
        The time for the new runs.
    costs : Series or DataFrame, optional
        For a quality measure: the time that a run takes, by algorithm or by instance and algorithm. Without it, each
        call of `run` is timed, so that the choice of runs is not reproducible. In both cases `limit` is all the time
        that is left.

    Returns
    -------
    Scenario
        The same scenario with the new runs added. If `run` raises an exception or is interrupted, that exception
        carries the runs so far in its attribute `scenario`.
    """
    if not isinstance(scenario, Scenario):
        raise InputError("collect needs a Scenario, whose table of runs may be all NaN")
    if not (isinstance(budget, Real) and budget >= 0):
        raise InputError(f"the budget must be a time of zero or more, not {budget!r}")
    account = _Account(scenario, budget, costs)
    try:
        while account.make_round(run, random_state):
            pass
    except BaseException as error:
        error.scenario = account.scenario()  # type: ignore[attr-defined]
        raise
    return account.scenario()


class _Account:
    """The runs that were made, and what they cost."""

    def __init__(self, start: Scenario, budget: float, costs: Any) -> None:
        self.start = start
        self.objective = start.objective
        self.budget = budget
        self.spent = 0.0
        self.made: list[tuple[str, str, float, float]] = []
        self.timings: list[tuple[str, float]] = []
        self.costs = None
        if costs is not None:
            table = given_costs(costs, start.instances, start.algorithms)
            self.costs = start.performance.isna() * 0.0 + table

    @property
    def left(self) -> float:
        return self.budget - self.spent

    def scenario(self) -> Scenario:
        made = pd.DataFrame(self.made, columns=["instance", "algorithm", "value", "limit"])
        return self.start.with_runs(self.start.runs.joined(long_runs(made, self.objective)))

    def make_round(self, run: Run, random_state: int | None) -> bool:
        """Make those runs of the next round that fit, and tell whether there were any."""
        made_before = len(self.made)
        costs = self._expected_costs()
        runs = next_runs(self.scenario(), self.left, spent=self.spent, costs=costs, random_state=random_state)
        for instance, algorithm, limit, expected_time in runs.itertuples(index=False):
            if self.objective.is_runtime and limit <= self.left:
                self._make_timed(run, instance, algorithm, limit)
            elif not self.objective.is_runtime and expected_time <= self.left and self.left > 0:
                self._make_scored(run, instance, algorithm)
        return len(self.made) > made_before

    def _make_timed(self, run: Run, instance: str, algorithm: str, limit: float) -> None:
        value = float(run(instance, algorithm, limit))
        self.spent += min(value, limit)
        self.made.append((instance, algorithm, value, limit))

    def _make_scored(self, run: Run, instance: str, algorithm: str) -> None:
        limit = self.left
        started = time.perf_counter()
        value = float(run(instance, algorithm, limit))
        cost = time.perf_counter() - started if self.costs is None else self.costs.at[instance, algorithm]
        self.spent += cost
        self.timings.append((algorithm, cost))
        if math.isfinite(value) or cost <= limit:  # A run that was stopped tells nothing of a quality.
            self.made.append((instance, algorithm, value, math.nan))

    def _expected_costs(self) -> Any:
        """The given costs, or else each algorithm's mean time so far."""
        if self.costs is not None or self.objective.is_runtime:
            return self.costs
        timings = pd.DataFrame(self.timings, columns=["algorithm", "time"]).astype({"time": float})
        return timings.groupby("algorithm")["time"].mean().reindex(self.start.algorithms).fillna(0.0)
