"""Features as a matrix of numbers without holes. `alors.data.encoding` fits an encoder and applies it to DataFrames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

# Trees work in single precision, so larger values count as this one.
LARGEST_FEATURE = 1e30


@dataclass(frozen=True, eq=False, repr=False)
class Encoder:
    """Centres and scales numbers, and gives each frequent category a column.

    Attributes
    ----------
    numbers : list of str
        The numeric features that vary in training.
    median, spread : ndarray
        Their medians, and their typical distances from them.
    missing : ndarray
        The code of a missing number. It lies just below the feature's range, where a tree can split it off. If the
        feature was never missing in training, nothing is known about such instances, and it is the median.
    lowest, highest : ndarray
        Their range in training.
    categories : dict of str to list of str
        The categorical features that vary in training, each with the categories that have a column.
    """

    numbers: list[str]
    median: np.ndarray
    spread: np.ndarray
    missing: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    categories: dict[str, list[str]]

    @property
    def names(self) -> list[str]:
        """The features that it reads."""
        return [*self.numbers, *self.categories]

    def encode(self, numbers: np.ndarray, words: Mapping[str, Sequence[str | None]]) -> np.ndarray:
        """Encode instances × `self.numbers`, and a column of words for each of `self.categories`."""
        with np.errstate(over="ignore"):
            scaled = ((numbers - self.median) / self.spread).clip(-LARGEST_FEATURE, LARGEST_FEATURE)
        columns = [np.where(np.isfinite(numbers), scaled, self.missing)]
        for name, categories in self.categories.items():
            columns.append(np.asarray(words[name], object)[:, None] == np.asarray(categories, object))
        return np.ascontiguousarray(np.hstack(columns), dtype=np.float32)

    def far_outside(self, numbers: np.ndarray) -> np.ndarray:
        """The values that make an instance unlike all training instances, by how far they lie outside their range.

        Among many heavy-tailed features, one a little outside is common. So an instance counts as unlike them if a
        fifth of its features are a whole range outside, or if one is a hundred ranges outside.
        """
        widths = self.highest - self.lowest
        usable = (widths > 0) & np.isfinite(widths)
        numbers = np.where(np.isfinite(numbers), numbers, np.nan).clip(-LARGEST_FEATURE, LARGEST_FEATURE)
        distances = np.maximum(self.lowest - numbers, numbers - self.highest) / np.where(usable, widths, 1)
        outside = usable & (distances > 1)
        many = 5 * outside.sum(axis=1, keepdims=True) >= len(self.numbers)
        return outside & (many | (distances > 100))


def usual_range(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's range without absurd values. It may reach beyond the middle 98% by no more than their own width.

    At least the one most extreme value on each side is not among those 98%. NaN is ignored.
    """
    ordered = np.sort(values, axis=0)
    last = np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0)
    tail = np.minimum(np.maximum(last // 100, 1), last // 2)
    lowest, low, high, highest = np.take_along_axis(ordered, np.array([0 * last, tail, last - tail, last]), axis=0)
    width = np.where(high > low, high - low, np.inf)
    return np.maximum(lowest, low - width), np.minimum(highest, high + width)


def compressed(encoded: np.ndarray) -> np.ndarray:
    """Encoded features with their heavy tails pulled in, for models that measure distances or add features up."""
    return np.arcsinh(encoded.astype(float))
