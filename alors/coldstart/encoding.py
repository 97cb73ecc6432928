"""Features as a matrix of numbers without holes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from alors.data.frames import as_ids, numeric

_MOST_CATEGORIES = 50
_FLOAT32_RANGE = 1e30


@dataclass(frozen=True)
class Encoder:
    """Centres and scales numbers, and gives each frequent category a column.

    A missing number goes just below the feature's range, where a tree can split it off. If the feature was never
    missing in training, nothing is known about such instances, and it goes to the median.
    """

    numbers: list[str]
    median: np.ndarray
    spread: np.ndarray
    missing: np.ndarray
    categories: dict[str, list[str]]

    @classmethod
    def of(cls, features: pd.DataFrame) -> "Encoder":
        numbers = features.select_dtypes("number")
        words = features.drop(columns=numbers.columns)
        numbers = numbers.loc[:, (numbers.max() > numbers.min()) | (numbers.isna().any() & numbers.notna().any())]
        values = numbers.to_numpy(float)
        median = numbers.median().to_numpy(float)
        distance = pd.DataFrame(np.abs(values - median))
        spread = distance[distance > 0].median().fillna(1.0).to_numpy(float)
        low, high = ((bound.to_numpy(float) - median) / spread for bound in (numbers.min(), numbers.max()))
        missing = np.where(np.isnan(values).any(axis=0), low - 0.1 * np.maximum(high - low, 1), 0.0)
        categories = {str(name): _frequent(column) for name, column in words.items() if column.nunique(False) > 1}
        return cls(list(numbers.columns), median, spread, missing, categories)

    @property
    def names(self) -> list[str]:
        """The features that vary in training, which are all that it reads."""
        return [*self.numbers, *self.categories]

    def __call__(self, features: pd.DataFrame) -> np.ndarray:
        values = (numeric(features[self.numbers], "numeric features").to_numpy() - self.median) / self.spread
        columns = [np.where(np.isfinite(values), values, self.missing).clip(-_FLOAT32_RANGE, _FLOAT32_RANGE)]
        for name, categories in self.categories.items():
            columns.append(pd.Index(categories).get_indexer(as_ids(features[name]))[:, None] == range(len(categories)))
        return np.ascontiguousarray(np.hstack(columns), dtype=np.float32)


def _frequent(column: pd.Series) -> list[str]:
    return sorted(column.value_counts().sort_index().nlargest(_MOST_CATEGORIES).index)


def tamed(encoded: np.ndarray) -> np.ndarray:
    """Encoded features with their heavy tails pulled in, for models that measure distances or add them up."""
    return np.arcsinh(encoded.astype(float))
