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
    """(ours − virtual best) / (single best − virtual best) of the means.

    0 is perfect and 1 is no gain. It is NaN if the single best is as good as the virtual best.
    """
    our_regret = float(np.mean(ours)) - float(np.mean(virtual_best))
    single_best_regret = float(np.mean(single_best)) - float(np.mean(virtual_best))
    return our_regret / single_best_regret if single_best_regret else np.nan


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
    places = np.arange(1, table.shape[1] + 1)
    discounts = (places <= (k or len(places))) / np.log2(1 + places)
    cumulative = np.append(0, np.cumsum(discounts))

    def dcg(order: pd.DataFrame) -> pd.Series:
        first = order.rank(axis=1, method="min").fillna(1).to_numpy(int)
        last = order.rank(axis=1, method="max").fillna(1).to_numpy(int)
        mean_discount = (cumulative[last] - cumulative[first - 1]) / (last - first + 1)
        return (gains * mean_discount).sum(axis=1)

    return (dcg(predicted) / dcg(table)).rename("ndcg")


def kendall_tau(loss: Any, predicted: Any) -> pd.Series:
    """For each instance, Kendall's tau-b between the true and the predicted order; NaN where either is one tie."""
    table, predicted = _paired(loss, predicted)
    agreement = np.zeros(len(table))
    true_pairs = np.zeros(len(table))
    predicted_pairs = np.zeros(len(table))
    for column in range(table.shape[1] - 1):
        true_signs = _signs_against_later(table.to_numpy(), column)
        predicted_signs = _signs_against_later(predicted.to_numpy(), column)
        agreement += (true_signs * predicted_signs).sum(axis=1)
        true_pairs += np.count_nonzero(true_signs, axis=1)
        predicted_pairs += np.count_nonzero(predicted_signs, axis=1)
    return pd.Series(agreement, table.index, name="kendall_tau") / np.sqrt(true_pairs * predicted_pairs)


def _signs_against_later(table: np.ndarray, column: int) -> np.ndarray:
    """Whether a column is above (1) or below (-1) each later one; 0 for a tie or NaN."""
    own = table[:, [column]]
    later = table[:, column + 1 :]
    return (own > later).astype(np.int8) - (own < later)


def _picked(loss: Any, picks: Any) -> tuple[pd.DataFrame, pd.Series]:
    """The table of losses, and the loss of each instance's pick."""
    table = labelled(loss, "the table of losses")
    if isinstance(picks, pd.Series) and isinstance(loss, pd.DataFrame):
        picks = rows_for(picks.set_axis(as_ids(picks.index)), table.index, "the list of picks")
    names = as_ids(picks)
    require_known(names, table.columns, "algorithm")
    picked = table.to_numpy(float)[np.arange(len(table)), table.columns.get_indexer(names)]
    return table, pd.Series(picked, table.index)


def _paired(loss: Any, predicted: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both tables with the same labels, and NaN wherever either has it."""
    table = labelled(loss, "the table of losses").astype(float)
    other = labelled(predicted, "the prediction")
    if isinstance(loss, pd.DataFrame) and isinstance(predicted, pd.DataFrame):
        require_known(table.columns, other.columns, "algorithm")
        other = rows_for(other, table.index, "the prediction")[table.columns]
    other = pd.DataFrame(other.to_numpy(float), table.index, table.columns)
    return table.where(other.notna()), other.where(table.notna())
