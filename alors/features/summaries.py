"""Numbers that sum up many values, whatever their order."""

import math

import numpy as np


def ratio(part: float, whole: float) -> float:
    """Zero where there is no whole, so that an instance without some part has no missing features."""
    return part / whole if whole else 0.0


def share(mask: np.ndarray) -> float:
    return ratio(int(np.count_nonzero(mask)), len(mask))


def spread(name: str, values: np.ndarray) -> dict[str, float]:
    """The mean, the coefficient of variation, the least and the greatest of values that are not negative."""
    ordered = np.sort(values).astype(float) if len(values) else np.zeros(1)  # Sorted, so that sums round alike.
    mean = float(ordered.sum()) / len(ordered)
    deviation = math.sqrt(np.square(ordered - mean).sum() / len(ordered))
    return {
        f"{name}_mean": mean,
        f"{name}_variation": ratio(deviation, mean) if ordered[0] < ordered[-1] else 0.0,
        f"{name}_min": ordered[0],
        f"{name}_max": ordered[-1],
    }


def renumbered(labels: np.ndarray) -> tuple[np.ndarray, int]:
    """Whole numbers of zero or more, numbered again from 0 without gaps; and how many different ones there are."""
    if not len(labels) or labels.max() > 8 * len(labels):
        distinct, numbers = np.unique(labels, return_inverse=True)
        return numbers, len(distinct)
    ranks = np.cumsum(np.bincount(labels) > 0)
    return ranks[labels] - 1, int(ranks[-1])
