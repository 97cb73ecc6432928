"""Numbers that sum up many values, whatever their order."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from typing import TypeVar

import numpy as np

Name = TypeVar("Name", bound=Hashable)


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
        different, numbers = np.unique(labels, return_inverse=True)
        return numbers, len(different)
    ranks = np.cumsum(np.bincount(labels) > 0)
    return ranks[labels] - 1, int(ranks[-1])


def numbered(names: Iterable[Name]) -> tuple[np.ndarray, list[Name]]:
    """A number for each name, and the different names in the order of their numbers."""
    numbers: dict[Name, int] = defaultdict(count().__next__)
    return np.fromiter(map(numbers.__getitem__, names), np.int64), list(numbers)


def distinct(values: np.ndarray) -> np.ndarray:
    """The different values, in order. It spares the import of `numpy.ma` that `np.unique` makes."""
    ordered = np.sort(values)
    return ordered[np.append(True, ordered[1:] != ordered[:-1])] if len(ordered) else ordered


def distinct_share(values: np.ndarray) -> float:
    return ratio(len(distinct(values)), len(values))


def orders_of_magnitude(values: np.ndarray) -> float:
    """The decimal logarithm of the ratio of the greatest to the least magnitude that is not zero."""
    magnitudes = np.abs(values[values != 0])
    return math.log10(magnitudes.max()) - math.log10(magnitudes.min()) if len(magnitudes) else 0.0
