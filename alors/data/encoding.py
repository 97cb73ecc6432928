"""Fitting an `Encoder` to a table of features, and applying it to one."""

import numpy as np
import pandas as pd

from alors.data.encoder import LARGEST_FEATURE, Encoder, usual_range
from alors.data.frames import as_ids, numeric
from alors.errors import listing, warn

_MOST_CATEGORIES = 50  # Each costs a column, and rarer ones are too rare to learn from.
_FEWEST_FOR_A_RANGE = 20  # Fewer instances say little about which values are usual.
_ABSURD = 1000  # usual ranges outside the usual range
_MISSING_MARGIN = 0.1  # of a feature's range: how far below it a missing value lies


def encoder_of(features: pd.DataFrame) -> Encoder:
    """The encoder for these training features. It leaves out those that are the same for all instances."""
    numbers = features.select_dtypes("number")
    words = features.drop(columns=numbers.columns)
    values = numbers.to_numpy(float).clip(-LARGEST_FEATURE, LARGEST_FEATURE)
    lowest = np.fmin.reduce(values, axis=0, initial=np.inf)
    highest = np.fmax.reduce(values, axis=0, initial=-np.inf)
    has_holes = np.isnan(values).any(axis=0)
    varies = (highest > lowest) | (has_holes & (highest == lowest))

    values = values[:, varies]
    median = _medians(values)
    distance = np.abs(values - median)
    spread = np.nan_to_num(_medians(np.where(distance > 0, distance, np.nan)), nan=1.0)
    low, high = (np.array(usual_range(values)) - median) / spread
    missing = np.where(has_holes[varies], low - _MISSING_MARGIN * np.maximum(high - low, 1), 0.0)
    unsure = 0 if len(values) >= _FEWEST_FOR_A_RANGE else np.inf
    categories = {str(name): _frequent(column) for name, column in words.items() if column.nunique(dropna=False) > 1}
    return Encoder(
        list(numbers.columns[varies]),
        median,
        spread,
        missing.clip(-LARGEST_FEATURE),
        lowest[varies] - unsure,
        highest[varies] + unsure,
        categories,
    )


def _medians(values: np.ndarray) -> np.ndarray:
    """Each column's median over the values that are not NaN, or NaN if there are none."""
    ordered = np.sort(values, axis=0)
    counts = (~np.isnan(values)).sum(axis=0)
    middles = np.array([(counts - 1) // 2, counts // 2])
    return np.take_along_axis(ordered, middles, axis=0).mean(axis=0)


def _frequent(column: pd.Series) -> list[str]:
    return sorted(column.value_counts().sort_index().nlargest(_MOST_CATEGORIES).index)


def warn_of_outliers(features: pd.DataFrame) -> None:
    """Name the instances of which most features are absurd beside those of the others."""
    values = features.select_dtypes("number").to_numpy(float).clip(-LARGEST_FEATURE, LARGEST_FEATURE)
    low, high = usual_range(values)
    absurd = np.maximum(low - values, values - high) > _ABSURD * (high - low)
    outliers = features.index[2 * absurd.sum(axis=1) > (high > low).sum()]
    if len(outliers) and len(values) >= _FEWEST_FOR_A_RANGE:
        warn(f"most features of {listing(outliers)} lie absurdly far from those of the other instances; check them")


def numbers_and_words(encoder: Encoder, features: pd.DataFrame) -> tuple[np.ndarray, dict[str, list[str | None]]]:
    """The columns that the encoder reads, as `Encoder.encode` takes them."""
    numbers = numeric(features[encoder.numbers], "numeric features").to_numpy()
    return numbers, {name: _words(features[name]) for name in encoder.categories}


def _words(column: pd.Series) -> list[str | None]:
    return [None if is_missing else word for word, is_missing in zip(as_ids(column), column.isna(), strict=True)]


def encoded(encoder: Encoder, features: pd.DataFrame) -> np.ndarray:
    return encoder.encode(*numbers_and_words(encoder, features))
