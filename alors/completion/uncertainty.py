"""A belief as users see it, and the calibration of its intervals."""

from dataclasses import replace

import numpy as np
import pandas as pd

from alors.errors import require_level
from alors.inference.belief import Belief

_LEVEL = 0.8
_MOST_CELLS = 3000  # They give the coverage to within a point.
_WIDENINGS = 2 ** np.linspace(-1, 2, 25)  # A step changes the coverage by about three points.


def uncertainty_tables(belief: Belief, level: float) -> dict[str, np.ndarray]:
    """Each cell's expected value, its chance of finishing, and the ends of its interval, in the user's units."""
    require_level(level)
    objective = belief.scale.objective
    ends = objective.value(np.array(belief.interval(level)))
    return {
        "expected": objective.value(belief.loss),
        "chance": belief.chance,
        "low": ends.min(axis=0),
        "high": ends.max(axis=0),
    }


def row_per_cell(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Tables of one shape as the columns of a table with a row per (instance, algorithm)."""
    first = next(iter(tables.values()))
    cells = pd.MultiIndex.from_product([first.index, first.columns], names=["instance", "algorithm"])
    return pd.DataFrame({name: table.to_numpy().ravel() for name, table in tables.items()}, cells)


def calibrated_widening(held_out: Belief, loss: np.ndarray) -> float:
    """The factor on these cells' spread with which their 80% intervals cover 80% of the true losses.

    An interval that holds failure alone cannot shrink. It is left out, or the others would have to make up for it.
    """
    sample = slice(None, None, len(loss) // _MOST_CELLS + 1)
    held_out = held_out[sample]
    loss = loss[sample]
    misses = []
    for widening in _WIDENINGS:
        low, high = replace(held_out, widening=widening).interval(_LEVEL)
        covered = ((low <= loss) & (loss <= high))[low < held_out.scale.objective.penalty]
        misses.append(abs(covered.sum() - _LEVEL * len(covered)) / (len(covered) + 1))
    # Of factors that cover about equally well, the one nearest to 1 is taken.
    return float(_WIDENINGS[np.argmin(misses + np.abs(np.log(_WIDENINGS)) / 100)])
