"""The one paired test behind every verdict: a sign-flip test on the sums of groups of instances.

If two selectors are equally good, then each group's difference in loss is as likely to have the opposite sign. Flipping
the signs of a random half of the groups lowers the total exactly if that half's own sum is positive. The test therefore
asks in how many random halves the sum is not negative, and the quantiles of a ratio over the same halves form the
interval that agrees with it (Hartigan's subsample method). Unlike the bootstrap, this makes no claim from a handful of
instances, however large their differences are: at 95% it needs at least six groups that differ.
"""

import numpy as np
import pandas as pd

from alors.errors import require_level

LEVEL = 0.95
_HALVES = 4000  # The share in a tail of 2.5% is then known to within a tenth of itself.
_HALVES_AT_ONCE = 50  # This bounds the memory.


def clearly_lower(differences: pd.Series, groups: pd.Series | None = None, level: float = LEVEL) -> bool:
    """Whether paired differences in loss are below zero by more than noise.

    Parameters
    ----------
    differences : Series
        For each instance, one selector's loss less the other's.
    groups : Series, optional
        Each instance's group. The instances of a group count as one observation.
    level : float
        The level of the two-sided interval that must lie below zero.
    """
    _, high = paired_interval(differences, differences.abs(), groups, level)
    return high < 0


def paired_interval(
    differences: pd.Series, scale: pd.Series, groups: pd.Series | None = None, level: float = LEVEL
) -> tuple[float, float]:
    """An interval for mean(differences) / mean(scale). It lies below zero exactly if `clearly_lower` holds.

    `scale` is never negative. An end is infinite if too few groups have a scale, and both are NaN if none has.
    """
    require_level(level)
    if not scale.any():
        return np.nan, np.nan
    table = pd.DataFrame({"difference": differences, "scale": scale})
    labels = table.index if groups is None else groups.loc[table.index]
    sums = _sums_of_halves(table.groupby(labels).sum().to_numpy(float))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = sums[:, 0] / sums[:, 1]
    tail = (1 - level) / 2
    undecided = np.isnan(ratios)  # A half that says nothing counts against a claim in either direction.
    low = np.quantile(np.where(undecided, -np.inf, ratios), tail, method="lower")
    high = np.quantile(np.where(undecided, np.inf, ratios), 1 - tail, method="higher")
    return float(low), float(high)


def gap_interval(
    regret: pd.Series, single_best_regret: pd.Series, groups: pd.Series | None = None, level: float = LEVEL
) -> tuple[float, float]:
    """An interval for the remaining gap, from each instance's loss above that of the virtual best."""
    low, high = paired_interval(regret - single_best_regret, single_best_regret, groups, level)
    if low == -np.inf:  # Nothing does better than the virtual best, unless features solve instances by themselves.
        return min(0.0, float(regret.sum() / single_best_regret.sum())), 1 + high
    return 1 + low, 1 + high


def _sums_of_halves(rows: np.ndarray) -> np.ndarray:
    """The column sums of many random subsets, each of which holds a row with a chance of one half."""
    rng = np.random.default_rng(0)
    shape = (_HALVES_AT_ONCE, len(rows))
    batches = [rng.integers(2, size=shape, dtype=bool) @ rows for _ in range(_HALVES // _HALVES_AT_ONCE)]
    return np.concatenate(batches)
