"""Which runs to make next."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from alors.completion.bayesian import Bayesian
from alors.data.frames import labelled, numeric, refuse_cells
from alors.data.scenario import Scenario
from alors.errors import InputError, listing, require_counts
from alors.inference.belief import Belief

_QUANTILES = 12
_JITTER = 0.5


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
        The time that a run takes, by algorithm or by instance and algorithm; a cell that is absent takes its
        algorithm's mean. A budget needs it with a quality measure.

    Returns
    -------
    DataFrame
        The columns instance, algorithm and expected_time, most useful first.
    """
    scenario, rng = scenario.sorted_by_name(), np.random.default_rng(random_state)
    known = scenario.performance.notna().to_numpy()
    belief = Bayesian(random_state=random_state).fit(scenario).belief_ if known.any() else None
    times = _times(belief, scenario.cutoff, costs, scenario.instances, scenario.algorithms)
    _check_limits(n, budget, times)
    worth = _in_rotation(known.shape, rng) if belief is None else _knowledge_gradient(belief, rng)
    worth = worth / (1 if budget is None else times + times.mean() / 10 + 1e-12)
    order = np.argsort(-_spread_out(worth, known), axis=None, kind="stable")[: (~known).sum()]
    if budget is not None:
        order = order[_affordable(times.ravel()[order], budget)]
    rows, columns = np.unravel_index(order[:n], known.shape)
    return _listed(scenario.instances[rows], scenario.algorithms[columns], times[rows, columns])


def _in_rotation(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """With nothing known: a worth that takes the instances in turn, each with the next algorithm."""
    rows, columns = rng.permutation(shape[0])[:, None], rng.permutation(shape[1])
    return 1 / (1 + (rows - columns) % shape[1] + rows / shape[0])


def _knowledge_gradient(belief: Belief, rng: np.random.Generator) -> np.ndarray:
    """How much each run is expected to lower the risk of its instance's best pick (Frazier et al. 2008).

    The runs of one batch cannot learn from each other, so noise keeps them from all making the same bet.
    """
    risk, quantiles = belief.risk(), ndtri((np.arange(_QUANTILES) + 0.5) / _QUANTILES)
    variance = sum((belief.penalised(belief.quantile(ndtr(z))) - belief.loss) ** 2 for z in quantiles) / _QUANTILES
    sd = np.sqrt(variance) + 1e-9 * (np.ptp(risk) or 1)
    leaders = np.sort(risk, axis=1)[:, :2]
    z = -np.abs(risk - np.where(risk <= leaders[:, :1], leaders[:, -1:], leaders[:, :1])) / sd
    gain = sd * (z * ndtr(z) + np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) + 1e-9)
    return gain * rng.lognormal(sigma=_JITTER, size=gain.shape)


def _spread_out(worth: np.ndarray, known: np.ndarray) -> np.ndarray:
    """An instance's k-th run, made or suggested, counts for a k-th of its worth."""
    worth = np.where(known, -np.inf, worth)
    return worth / (1 + (-worth).argsort(axis=1).argsort(axis=1) + known.sum(axis=1, keepdims=True))


def next_for_instance(
    sample: Belief, ranks: pd.Series, n: int | None, budget: float | None, costs: Any
) -> pd.DataFrame:
    """Greedily, the run that most lowers the expected best loss over a sample of what the instance's row may be.

    `ranks` is named after the instance. It settles ties, and the first run when there are none and time is free.
    """
    times = _times(sample, sample.scale.objective.cutoff, costs, pd.Index([ranks.name]), ranks.index)[0]
    _check_limits(n, budget, times)
    rows, open_ = sample.penalised(sample.quantile(0.5)), sample.unknown[0]
    best = rows[:, ~open_].min(axis=1, initial=max(rows.max(), sample.scale.objective.penalty))
    order, chosen, left = ranks.to_numpy().argsort(), list[int](), budget
    while len(chosen) != n and (fits := open_ & (left is None or times <= left)).any():
        gains = np.maximum(best[:, None] - rows, 0).mean(axis=0) / (1 if left is None else times + left / 10 + 1e-12)
        pick = order[0 if left is None and open_.all() else np.where(fits, gains, -1)[order].argmax()]
        best, open_[pick], left = np.minimum(best, rows[:, pick]), False, None if left is None else left - times[pick]
        chosen.append(pick)
    return _listed([ranks.name] * len(chosen), ranks.index[chosen], times[chosen])


def _times(belief: Belief | None, cutoff: float | None, costs: Any, instances: pd.Index, algorithms: pd.Index) -> Any:
    """How long each run is expected to take; NaN if there is no telling."""
    shape = len(instances), len(algorithms)
    if costs is not None:
        return np.broadcast_to(_given_times(costs, instances, algorithms), shape)
    if belief is None or cutoff is None:
        return np.full(shape, cutoff or np.nan)
    times = belief.expected() - (belief.scale.objective.penalty - cutoff) * (1 - belief.chance)
    return (times if times.shape == shape else times.mean(axis=0, keepdims=True)).clip(0, cutoff)


def _given_times(costs: Any, instances: pd.Index, algorithms: pd.Index) -> np.ndarray:
    what = "the table of costs"
    if isinstance(costs, pd.DataFrame):
        table = numeric(labelled(costs, what), what)
        table = table.reindex(instances).fillna(table.mean())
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
    require_counts(n=n or 1)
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
