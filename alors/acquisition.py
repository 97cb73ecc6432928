"""Which runs to make next."""

from typing import Any

import numpy as np
import pandas as pd

from alors._belief import Belief
from alors._frames import labelled, numeric, refuse_cells, rows_for
from alors._ordering import by_name
from alors.completion.bayesian import Bayesian
from alors.errors import InputError, listing
from alors.scenario import Scenario

_DRAWS = 12


def suggest(
    scenario: Scenario,
    n: int | None = None,
    *,
    budget: float | None = None,
    costs: pd.Series | pd.DataFrame | None = None,
    random_state: int | None = 0,
) -> pd.DataFrame:
    """The runs that teach a selector most, for a training table that is partly filled or empty.

    Make them, add them to the table and ask again: several small rounds do better than one large one. To find the
    best algorithm for one new instance, use `Alors.suggest`.

    Parameters
    ----------
    n, budget
        The most runs, and the most time that they are expected to take together. Give either or both.
    costs : Series or DataFrame, optional
        The time that a run takes, by algorithm or by instance and algorithm. A budget needs it with a quality measure.

    Returns
    -------
    DataFrame
        The columns instance, algorithm and expected_time, most useful first.
    """
    scenario, rng = by_name(scenario), np.random.default_rng(random_state)
    known = scenario.performance.notna().to_numpy()
    belief = Bayesian(random_state=random_state).fit(scenario).belief_ if known.any() else None
    times = _times(belief, scenario.cutoff, costs, scenario.instances, scenario.algorithms)
    _check_limits(n, budget, times)
    worth = _worth(belief, known, rng) / (1 if budget is None else times + times.mean() / 10 + 1e-12)
    order = np.argsort(-_spread_out(worth, known), axis=None, kind="stable")[: (~known).sum()]
    if budget is not None:
        order = order[_affordable(times.ravel()[order], budget)]
    rows, columns = np.unravel_index(order[:n], known.shape)
    return _listed(scenario.instances[rows], scenario.algorithms[columns], times[rows, columns])


def _worth(belief: Belief | None, known: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.random(known.shape)


def _spread_out(worth: np.ndarray, known: np.ndarray) -> np.ndarray:
    return np.where(known, -np.inf, worth)


def next_for_instance(
    sample: Belief, instance: str, algorithms: pd.Index, n: int | None, budget: float | None, costs: Any
) -> pd.DataFrame:
    """Greedily, the run that most lowers the expected best loss over a sample of what the instance's row may be."""
    times = _times(sample, sample.scale.cutoff, costs, pd.Index([instance]), algorithms)[0]
    _check_limits(n, budget, times)
    draws, open_ = sample.at(np.random.default_rng(0).standard_normal(sample.mean.shape)), sample.unknown[0]
    best = draws[:, ~open_].min(axis=1, initial=draws.max())
    by_mean, chosen, left = np.argsort(draws.mean(axis=0), kind="stable"), list[int](), budget
    while len(chosen) != n and (fits := open_ & (left is None or times <= left)).any():
        gains = np.maximum(best[:, None] - draws, 0).mean(axis=0) / (1 if left is None else times + left / 10 + 1e-12)
        chosen.append(pick := by_mean[np.where(fits, gains, -1)[by_mean].argmax()])
        best, open_[pick], left = np.minimum(best, draws[:, pick]), False, None if left is None else left - times[pick]
    return _listed([instance] * len(chosen), algorithms[chosen], times[chosen])


def _times(belief: Belief | None, cutoff: float | None, costs: Any, instances: pd.Index, algorithms: pd.Index) -> Any:
    """How long each run is expected to take; NaN if there is no telling."""
    shape = len(instances), len(algorithms)
    if costs is not None:
        return np.broadcast_to(_given_times(costs, instances, algorithms), shape)
    if belief is None or cutoff is None:
        return np.full(shape, cutoff or np.nan)
    times = belief.expected() - (belief.scale.penalty - cutoff) * (1 - belief.chance())
    return (times if times.shape == shape else times.mean(axis=0, keepdims=True)).clip(0, cutoff)


def _given_times(costs: Any, instances: pd.Index, algorithms: pd.Index) -> np.ndarray:
    what = "the table of costs"
    if isinstance(costs, pd.DataFrame):
        table = rows_for(labelled(costs, what), instances, what)
    else:
        table = labelled(pd.Series(costs).to_frame("every instance").T, what)
    if len(absent := algorithms.difference(table.columns)):
        raise InputError(f"{what} lacks {listing(absent)}")
    table = numeric(table[algorithms], what)
    refuse_cells(table, ~(np.isfinite(table) & (table >= 0)).to_numpy(), "a cost must be zero or more")
    return table.to_numpy()


def _check_limits(n: int | None, budget: float | None, times: np.ndarray) -> None:
    if n is None and budget is None:
        raise InputError("give a number of runs or a time budget")
    if not all(limit is None or limit > 0 for limit in (n, budget)):
        raise InputError("the number of runs and the time budget must be positive")
    if budget is not None and np.isnan(times).any():
        raise InputError("with a quality measure, a time budget needs the costs of the runs")


def _affordable(times: np.ndarray, budget: float) -> list[int]:
    """Going down the list, every run that still fits."""
    taken = []
    for place, time in enumerate(times):
        if time <= budget:
            taken.append(place)
            budget -= time
    return taken


def _listed(instances: Any, algorithms: pd.Index, times: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"instance": instances, "algorithm": algorithms, "expected_time": times})
