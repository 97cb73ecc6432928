"""The next runs under a budget of time: one round for a caller that will ask again, or all that the budget pays for."""

from functools import partial

import numpy as np
import pandas as pd

from alors.collecting.costs import Costs, affordable, run_list
from alors.collecting.gradient import whole_runs
from alors.collecting.hopeless import hopeless_instances
from alors.collecting.limits import Allocation, Candidates
from alors.collecting.state import TableState
from alors.data.scenario import Scenario

_FIRST_SHARE = 0.15  # The first runs of all cells together may take this share of the whole budget.
_ROUNDS = 12  # More rounds react sooner to what the runs show, and cost more time to decide.
_COMPARISON_SHARE = 0.5  # What a comparison typically costs, as a share of the limit of the search before it.
# The known runs may all be easy ones, and a list cannot react. So each run counts as at least this share of its limit.
_LEAST_LISTED_SHARE = 2 / 3


def next_runs(
    scenario: Scenario, budget: float, *, spent: float, costs: Costs = None, random_state: int | None = 0
) -> pd.DataFrame:
    """The next round of runs, most useful first, or an empty table if no useful run fits.

    The caller makes them in order, leaves out any whose limit exceeds the time that is left, and asks again.

    Parameters
    ----------
    budget, spent : float
        The time that is left, and the time that earlier rounds took.
    costs : Series or DataFrame
        What the runs take, if the measure is a quality. Such runs are made to their end, and their limit is NaN.

    Returns
    -------
    DataFrame
        The columns instance, algorithm, expected_time and limit.
    """
    scenario = scenario.sorted_by_name()
    if budget <= 0:
        return run_list([], [], None, np.empty(0))
    if not scenario.objective.is_runtime:
        # Each round adds half as many runs again, so that the model is fitted only a few times.
        size = max(*scenario.performance.shape, int(scenario.performance.count().sum())) // 2 + 1
        return whole_runs(scenario, size, budget if np.isfinite(budget) else None, costs, random_state)
    return _named(scenario, next_round(_allocation(scenario, random_state), budget, budget + spent))


def runs_within(scenario: Scenario, n: int | None, budget: float, random_state: int | None) -> pd.DataFrame:
    """At most `n` runs that are expected to take the budget together, for a table of runtimes."""
    allocation = _allocation(scenario, random_state)

    def listed(runs: Candidates, most: int | None = n) -> Candidates:
        runs = runs._replace(expected_times=np.maximum(runs.expected_times, _LEAST_LISTED_SHARE * runs.limits))
        return runs.taking(np.argsort(_places(runs), kind="stable")[:most])

    runs = allocation.everything()
    if listed(runs, None).expected_times.sum() > budget:
        runs = allocation.due(allocation.effort_for(budget, lambda due: listed(due).expected_times.sum()))
    runs = listed(runs)
    return _named(scenario, runs.taking(affordable(runs.expected_times, budget)))


def next_round(allocation: Allocation, left: float, total: float) -> Candidates:
    """First a short run of every cell. Then comparisons where they are due, and one more try of each search."""
    state = allocation.state
    everything = allocation.everything()
    if everything.limits.sum() <= left:
        return everything
    first_limit = min(_FIRST_SHARE * total / state.times.size, state.cutoff, left)
    runs = allocation.first_runs(first_limit)
    if len(runs.rows):
        return runs

    if everything.expected_times.sum() <= left:
        runs = everything
    else:
        runs = allocation.due(allocation.effort_for(left, partial(_cost_with_sequels, state, first_limit)))
    is_comparison = state.solved[runs.rows]
    order = np.argsort(~is_comparison, kind="stable")
    runs = runs.taking(order[((is_comparison | (_places(runs) == 0)) & (runs.limits <= left))[order]])
    return runs.taking(runs.expected_times.cumsum() - runs.expected_times < total / _ROUNDS)


def _cost_with_sequels(state: TableState, first_limit: float, runs: Candidates) -> float:
    """What these runs are expected to take, with the comparisons that will follow where a new search succeeds."""
    is_untouched = ~state.solved & (state.longest <= first_limit * (1 + 1e-6))
    successes = (state.solved & (state.best > first_limit)).sum()
    failures = (~state.solved & ~is_untouched).sum()
    chance = (successes + 2) / (successes + failures + 4)
    is_new_search = is_untouched[runs.rows]
    sequels = _COMPARISON_SHARE * (state.times.shape[1] - 1) * runs.limits[is_new_search & (_places(runs) == 0)].sum()
    # A search that succeeds is spared about half of its tries.
    spared = runs.expected_times[is_new_search].sum() / 2
    return float(runs.expected_times.sum() + chance * (sequels - spared))


def _places(runs: Candidates) -> np.ndarray:
    """Each run's position among those of its instance, which stand together in the list."""
    positions = np.arange(len(runs.rows))
    starts = np.where(np.diff(runs.rows, prepend=-1) != 0, positions, 0)
    return positions - np.maximum.accumulate(starts)


def _allocation(scenario: Scenario, random_state: int | None) -> Allocation:
    rng = np.random.default_rng(random_state)
    state = TableState.of(scenario)
    return Allocation(state, hopeless_instances(state, scenario.features, int(rng.integers(2**31))), rng)


def _named(scenario: Scenario, runs: Candidates) -> pd.DataFrame:
    return run_list(scenario.instances[runs.rows], scenario.algorithms[runs.columns], runs.limits, runs.expected_times)
