"""The best subsets of a portfolio, for a selector that is always right."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd

from alors.data.objective import Objective

Subset = tuple[int, ...]

NEGLIGIBLE_GAP = 0.02  # A gap moves by more than this with the seed alone.
_FEWEST_SIZES = 5
_MOST_SIZES = 40  # The search by exchanges grows with the square of the size.
_MOST_SEARCHED = 1e8  # cells that an exhaustive search may read, which takes about a tenth of a second


def best_subsets(loss: pd.DataFrame, single_best: str, wins: pd.Series, objective: Objective) -> pd.DataFrame:
    """The single best, then the best subset of each size until one suffices. Members keep the order of the columns."""
    table = np.asfortranarray(loss)  # The search reads whole columns.
    virtual_best = table.min(axis=1).mean()
    chosen: Subset = (loss.columns.get_loc(single_best),)
    possible_gain = _score(table, chosen) - virtual_best
    rows = {}
    found = False
    for size in range(1, min(_MOST_SIZES, table.shape[1]) + 1):
        chosen, exhaustive = _next_subset(table, chosen) if size > 1 else (chosen, True)
        score = _score(table, chosen)
        members = list(loss.columns[sorted(chosen)])
        gap = (score - virtual_best) / (possible_gain or np.nan)
        rows[size] = {"algorithms": members, "performance": objective.value(score), "gap": gap}
        rows[size]["exhaustive"] = exhaustive
        found = found or suffices(members, gap, wins)
        if found and size >= _FEWEST_SIZES:
            break
    return pd.DataFrame.from_dict(rows, "index").rename_axis("size")


def suffices(members: list[str], gap: float, wins: pd.Series) -> bool:
    """Whether a subset leaves no gap that matters, and each member is the best somewhere.

    A gap of NaN means that there is nothing to gain, so that any best subset suffices.
    """
    return bool(np.isnan(gap) or (gap <= NEGLIGIBLE_GAP and wins[members].all()))


def _next_subset(loss: np.ndarray, smaller: Subset) -> tuple[Subset, bool]:
    """The best subset with one more member, and whether the search was exhaustive."""
    algorithms = range(loss.shape[1])
    if comb(len(algorithms), len(smaller)) * loss.size <= _MOST_SEARCHED:
        return _best_extension(loss, list(combinations(algorithms, len(smaller)))), True
    return _improved_by_exchanges(loss, _best_extension(loss, [smaller])), False


def _score(loss: np.ndarray, chosen: Subset) -> float:
    return float(loss[:, chosen].min(axis=1).mean())


def _best_extension(loss: np.ndarray, starts: list[Subset]) -> Subset:
    """The best set that one more algorithm makes of any of these."""
    scores = np.empty((len(starts), loss.shape[1]))
    for row, start in enumerate(starts):
        best_so_far = loss[:, start].min(axis=1, initial=np.inf, keepdims=True)
        scores[row] = np.minimum(best_so_far, loss).mean(axis=0)
        scores[row, start] = np.inf
    row, added = divmod(int(scores.argmin()), loss.shape[1])
    return (*starts[row], added)


def _improved_by_exchanges(loss: np.ndarray, chosen: Subset) -> Subset:
    """Exchange one algorithm at a time while that helps."""
    while True:
        exchanged = _best_extension(loss, list(combinations(chosen, len(chosen) - 1)))
        if _score(loss, exchanged) >= _score(loss, chosen):
            return chosen
        chosen = exchanged
