"""The features of a classification data set, as in the OpenML study of Mısır and Sebag (2017)."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_float_dtype
from scipy import sparse, stats

from alors.errors import InputError
from alors.features.landmarks import Examples, landmark_errors

# With this many examples, an error rate has a standard error of 0.011 at most.
_LANDMARK_SAMPLE = 2000


def dataset_features(X: Any, y: Any, *, random_state: int | None = 0) -> pd.Series:
    """Describe a classification data set by eleven numbers, so that it can be an instance of a scenario.

    Parameters
    ----------
    X : DataFrame or 2-D array
        Examples × attributes. A column is categorical if its type is category or bool, or if it holds text that is
        not a number. NaN, None and infinity are missing values.
    y : Series or 1-D array
        The class of each example, in the order of the rows of `X`. An example without a class counts only in
        `examples` and `missing_values`.
    random_state : int
        Seeds the sample and the folds of the three landmarks.

    Returns
    -------
    Series
        - `examples`, `classes`, and `missing_values`, which counts cells;
        - `attributes`, `categorical_attributes` and `numerical_attributes`, where the target counts as one
          categorical attribute, as it does on OpenML;
        - `class_entropy` in bits, and `default_accuracy`, which is the share of the most frequent class;
        - the landmarks `naive_bayes_error`, `nearest_neighbour_error` and `one_rule_error`: the error rates of three
          simple classifiers in 5-fold cross-validation, on a sample of at most 2,000 examples.
    """
    numbers, categories = _attributes(X)
    classes = _classes(y, len(numbers))
    class_sizes = np.bincount(classes[classes >= 0])
    missing = numbers.isna().to_numpy().sum() + categories.isna().to_numpy().sum() + (classes < 0).sum()
    counts = {
        "examples": len(classes),
        "attributes": numbers.shape[1] + categories.shape[1] + 1,
        "categorical_attributes": categories.shape[1] + 1,
        "numerical_attributes": numbers.shape[1],
        "missing_values": missing,
        "classes": len(class_sizes),
        "class_entropy": stats.entropy(class_sizes, base=2),
        "default_accuracy": class_sizes.max() / class_sizes.sum(),
    }
    labelled = np.flatnonzero(classes >= 0)
    rows = np.random.default_rng(random_state).permutation(labelled)[:_LANDMARK_SAMPLE]
    sample = Examples.encode(numbers.iloc[rows], categories.iloc[rows], classes[rows])
    return pd.Series(counts | landmark_errors(sample), dtype=float)


def _attributes(X: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The numerical columns as floats, and the categorical ones."""
    if sparse.issparse(X):
        raise InputError("X is a sparse matrix; give X.toarray()")
    if np.ndim(X) != 2 or np.shape(X)[1] == 0:
        raise InputError(f"X must be a table of examples × attributes, but its shape is {np.shape(X)}")
    table = pd.DataFrame(X).reset_index(drop=True)
    numbers = {}
    categories = {}
    for position, (_, column) in enumerate(table.items()):
        values = _as_numbers(column)
        if values is None:
            categories[position] = column
        else:
            numbers[position] = values
    return pd.DataFrame(numbers, table.index), pd.DataFrame(categories, table.index)


def _as_numbers(column: pd.Series) -> np.ndarray | None:
    """The column as floats with NaN for a missing value, or None if it is categorical."""
    if infer_dtype(column) in ("categorical", "boolean"):
        return None
    try:
        values = column.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        return None
    return np.where(np.isfinite(values) & column.notna(), values, np.nan)


def _classes(y: Any, examples: int) -> np.ndarray:
    """Each example's class as a number from 0, or -1 where it is missing."""
    if np.shape(y) not in [(examples,), (examples, 1)]:
        raise InputError(f"y must hold one class for each of the {examples} rows of X, but its shape is {np.shape(y)}")
    target = pd.DataFrame(y).iloc[:, 0].infer_objects()
    if target.count() < 2:
        raise InputError("a data set needs at least two examples with a class")
    if is_float_dtype(target) and (target.dropna() % 1 != 0).any():
        raise InputError("y holds fractions, as in regression; if they do name classes, give them as text")
    return target.factorize()[0]
