"""Spend a budget on runs that a function of the caller makes."""

import math
import time
from numbers import Real
from statistics import fmean

import pandas as pd

from alors.collecting.costs import Costs, given_costs
from alors.collecting.rounds import next_runs
from alors.collecting.search import Run
from alors.data.run_tables import LARGEST_VALUE, long_runs
from alors.data.scenario import Scenario
from alors.errors import InputError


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
        The time for the new runs. It is never passed, as long as `run` keeps to its limits.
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
    if not callable(run):
        raise InputError("the first argument must be a function run(instance, algorithm, limit)")
    if costs is not None and scenario.objective.is_runtime:
        raise InputError("costs are for a quality measure; a runtime is its own cost")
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

    def __init__(self, start: Scenario, budget: float, costs: Costs) -> None:
        self.start = start
        self.objective = start.objective
        self.budget = budget
        self.costs = costs
        if costs is not None:
            given_costs(costs, start.instances, start.algorithms)  # A mistake in them should show before any run.
        self.spent = 0.0
        self.runs = start.runs
        self.made: list[tuple[str, str, float, float]] = []
        self.timings: dict[str, list[float]] = {algorithm: [] for algorithm in start.algorithms}

    @property
    def left(self) -> float:
        # The margin keeps the caller's own sum within the budget, whatever the rounding.
        return self.budget * (1 - 1e-12) - self.spent if self.objective.is_runtime else self.budget - self.spent

    def scenario(self) -> Scenario:
        """The scenario with all runs so far. The new ones move into it, so that each is converted only once."""
        if self.made:
            made = pd.DataFrame(self.made, columns=["instance", "algorithm", "value", "limit"])
            self.runs = self.runs.joined(long_runs(made, self.objective))
            self.made = []
        return self.start.with_runs(self.runs)

    def make_round(self, run: Run, random_state: int | None) -> bool:
        """Make those runs of the next round that fit, and tell whether there were any."""
        costs = self._mean_timings() if self.costs is None else self.costs
        runs = next_runs(self.scenario(), self.left, spent=self.spent, costs=costs, random_state=random_state)
        for instance, algorithm, expected_time, limit in runs.itertuples(index=False):
            if self.objective.is_runtime and limit <= self.left:
                self._make_timed(run, instance, algorithm, limit)
            elif not self.objective.is_runtime and expected_time <= self.left and self.left > 0:
                self._make_scored(run, instance, algorithm, expected_time)
        return bool(self.made)

    def _make_timed(self, run: Run, instance: str, algorithm: str, limit: float) -> None:
        value = _checked(run(instance, algorithm, limit), instance, algorithm, least=0)
        self.spent += min(value, limit)
        self.made.append((instance, algorithm, value, limit))

    def _make_scored(self, run: Run, instance: str, algorithm: str, expected_time: float) -> None:
        limit = self.left
        started = time.perf_counter()
        value = _checked(run(instance, algorithm, limit), instance, algorithm, least=-LARGEST_VALUE)
        cost = time.perf_counter() - started if self.costs is None else expected_time
        self.spent += cost
        self.timings[algorithm].append(cost)
        if math.isfinite(value) or cost <= limit:  # A run that the budget stopped tells nothing of a quality.
            self.made.append((instance, algorithm, value, math.nan))

    def _mean_timings(self) -> pd.Series:
        """An algorithm that was never timed counts as free, so that it gets its turn."""
        return pd.Series({algorithm: fmean(times or [0]) for algorithm, times in self.timings.items()})


def _checked(answer: object, instance: str, algorithm: str, least: float) -> float:
    """A bad answer is refused at once, before it can spoil the account of the time or the table of earlier runs."""
    if not (isinstance(answer, Real) and (math.isinf(answer) or least <= float(answer) <= LARGEST_VALUE)):
        raise InputError(
            f"run must return the measured value, or infinity if it did not finish, but for {algorithm!r} on "
            f"{instance!r} it returned {answer!r}"
        )
    return math.inf if math.isinf(answer) else float(answer)
