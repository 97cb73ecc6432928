"""Measures of a selector, each usable alone.

`loss` is a table of instances × algorithms where lower is better and NaN is unknown, such as `Scenario.loss`.
DataFrames and Series are joined by name, and arrays by position.
"""

from typing import Any

import numpy as np
import pandas as pd

from alors.data.frames import as_ids, labelled, rows_for
from alors.data.objective import DEFAULT_PAR
from alors.errors import require_known

__all__ = ["kendall_tau", "ndcg", "par", "pick_rank", "regret", "remaining_gap", "share_solved"]


def par(times: Any, cutoff: float, k: float = DEFAULT_PAR) -> float:
    """The mean time, with k cutoffs for each run past the cutoff: PAR10 by default. NaN is left out."""
    times = np.asarray(times, float)
    return float(np.nanmean(np.where(times > cutoff, k * cutoff, times)))


def share_solved(times: Any, cutoff: float) -> float:
    """The share of runs within the cutoff. NaN is left out."""
    times = np.asarray(times, float)
    return float(np.mean(times[~np.isnan(times)] <= cutoff))


def remaining_gap(ours: Any, single_best: Any, virtual_best: Any) -> float:
    """(ours − virtual best) / (single best − virtual best) of the means: 0 is perfect, 1 no gain, NaN no room."""
    ours, single_best, virtual_best = (float(np.mean(values)) for values in (ours, single_best, virtual_best))
    return (ours - virtual_best) / (single_best - virtual_best) if single_best != virtual_best else np.nan


def regret(loss: Any, picks: Any) -> pd.Series:
    """For each instance, the pick's loss above the best."""
    table, picked = _picked(loss, picks)
    return (picked - table.min(axis=1)).rename("regret")


def pick_rank(loss: Any, picks: Any) -> pd.Series:
    """For each instance, the pick's true rank: one more than the number of algorithms that beat it."""
    table, picked = _picked(loss, picks)
    return (table.lt(picked, axis=0).sum(axis=1) + 1).where(picked.notna()).rename("rank")


def ndcg(loss: Any, predicted: Any, k: int | None = None) -> pd.Series:
    """For each instance, the NDCG of the first k algorithms in the predicted order (lower first).

    An algorithm's gain is the number of algorithms that it beats, and the discount is 1 / log₂(1 + place). Algorithms
    that are predicted to tie share their gains. An instance on which all algorithms tie has no NDCG.
    """
    table, predicted = _paired(loss, predicted)
    gains = table.rank(axis=1, method="min", ascending=False) - 1
    discounts = 1 / np.log2(2 + np.arange(table.shape[1]))
    totals = np.append(0, np.cumsum(discounts * (np.arange(len(discounts)) < (k or len(discounts)))))

    def dcg(order: pd.DataFrame) -> pd.Series:
        first, last = (order.rank(axis=1, method=end).fillna(1).to_numpy(int) for end in ("min", "max"))
        return (gains * (totals[last] - totals[first - 1]) / (last - first + 1)).sum(axis=1)

    return (dcg(predicted) / dcg(table)).rename("ndcg")


def kendall_tau(loss: Any, predicted: Any) -> pd.Series:
    """For each instance, Kendall's tau-b between the true and the predicted order; NaN where either is one tie."""
    table, predicted = _paired(loss, predicted)
    x, y, sums = table.to_numpy(), predicted.to_numpy(), np.zeros((3, len(table)))
    for j in range(x.shape[1] - 1):
        a, b = ((t[:, [j]] > t[:, j + 1 :]).astype(np.int8) - (t[:, [j]] < t[:, j + 1 :]) for t in (x, y))
        sums += [(a * b).sum(axis=1), (a * a).sum(axis=1), (b * b).sum(axis=1)]
    return pd.Series(sums[0], table.index, name="kendall_tau") / np.sqrt(sums[1] * sums[2])


def _picked(loss: Any, picks: Any) -> tuple[pd.DataFrame, pd.Series]:
    table = labelled(loss, "the table of losses")
    if isinstance(picks, pd.Series) and isinstance(loss, pd.DataFrame):
        picks = rows_for(picks.set_axis(as_ids(picks.index)), table.index, "the list of picks")
    require_known(names := as_ids(picks), table.columns, "algorithm")
    return table, pd.Series(table.to_numpy(float)[np.arange(len(table)), table.columns.get_indexer(names)], table.index)


def _paired(loss: Any, predicted: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables with the same labels, and NaN wherever either has it."""
    table, other = labelled(loss, "the table of losses").astype(float), labelled(predicted, "the prediction")
    if isinstance(loss, pd.DataFrame) and isinstance(predicted, pd.DataFrame):
        require_known(table.columns, other.columns, "algorithm")
        other = rows_for(other, table.index, "the prediction")[table.columns]
    other = pd.DataFrame(other.to_numpy(float), table.index, table.columns)
    return table.where(other.notna()), other.where(table.notna())
