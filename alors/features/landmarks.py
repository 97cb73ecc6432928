"""Landmarks: three simple classifiers whose error rates describe a data set.

All three take numerical and categorical attributes together, and missing values.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import minmax_scale

_FOLDS = 5
# Naive Bayes adds this to each variance, so that an attribute that is constant in a class has a density.
# It is the square of a thousandth of the attribute's range.
_LEAST_VARIANCE = 1e-6


class Examples(NamedTuple):
    """Labelled examples as arrays without gaps."""

    numbers: np.ndarray  # Scaled to lie between 0 and 1. A missing number is its column's mean.
    categories: np.ndarray  # Numbered from 1. A missing category is 0.
    classes: np.ndarray  # Numbered from 0.

    @classmethod
    def encode(cls, numbers: pd.DataFrame, categories: pd.DataFrame, classes: np.ndarray) -> Self:
        filled = numbers.fillna(numbers.mean()).fillna(0.0).to_numpy(dtype=float)
        codes = np.empty(categories.shape, int)
        for position, (_, column) in enumerate(categories.items()):
            codes[:, position] = column.factorize()[0] + 1
        return cls(minmax_scale(filled) if filled.size else filled, codes, classes)

    def rows(self, mask: np.ndarray) -> "Examples":
        return Examples(self.numbers[mask], self.categories[mask], self.classes[mask])


def landmark_errors(examples: Examples) -> dict[str, float]:
    """The cross-validated error rate of each landmark, on examples that are in random order."""
    return {
        "naive_bayes_error": _error_rate(_naive_bayes, examples),
        "nearest_neighbour_error": _error_rate(_nearest_neighbour, examples),
        "one_rule_error": _error_rate(_one_rule, examples),
    }


def _error_rate(classify: Callable[[Examples, Examples], np.ndarray], examples: Examples) -> float:
    # Dealing the examples out class by class stratifies the folds, and allows classes with a single example.
    folds = stats.rankdata(examples.classes, method="ordinal") % _FOLDS
    mistakes = 0
    for fold in np.unique(folds):
        train = examples.rows(folds != fold)
        test = examples.rows(folds == fold)
        mistakes += np.sum(classify(train, test) != test.classes)
    return mistakes / len(folds)


def _naive_bayes(train: Examples, test: Examples) -> np.ndarray:
    """Normal densities for numbers, and frequencies with Laplace's correction for categories."""
    classes = np.unique(train.classes)
    values_per_category = train.categories.max(axis=0) + 1
    scores = []
    for label in classes:
        members = train.rows(train.classes == label)
        size = len(members.classes)
        variances = members.numbers.var(axis=0) + _LEAST_VARIANCE
        squares = (test.numbers - members.numbers.mean(axis=0)) ** 2
        log_densities = -0.5 * (np.log(variances) + squares / variances)
        matches = _matches(members.categories, test.categories)
        log_frequencies = np.log((matches + 1) / (size + values_per_category))
        scores.append(np.log(size) + log_densities.sum(axis=1) + log_frequencies.sum(axis=1))
    return classes[np.argmax(scores, axis=0)]


def _matches(known: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """For each cell of `asked`, how often its category occurs in the same column of `known`."""
    columns = np.arange(known.shape[1])
    counts = np.zeros((max(known.max(initial=0), asked.max(initial=0)) + 1, len(columns)))
    np.add.at(counts, (known, columns), 1)
    return counts[asked, columns]


def _nearest_neighbour(train: Examples, test: Examples) -> np.ndarray:
    """Two different categories are as far apart as the two ends of a numerical attribute's range."""
    squared_distances = np.zeros((len(test.classes), len(train.classes)))
    if train.numbers.size:
        squared_distances += euclidean_distances(test.numbers, train.numbers, squared=True)
    if train.categories.size:
        squared_distances += train.categories.shape[1] * cdist(test.categories, train.categories, "hamming")
    return train.classes[squared_distances.argmin(axis=1)]


def _one_rule(train: Examples, test: Examples) -> np.ndarray:
    """Holte's 1R: the most frequent class for each value of the one attribute where that works best.

    A numerical attribute is cut into √n intervals that hold equally many of the n training examples.
    """
    intervals = int(np.sqrt(len(train.classes)))
    edges = np.quantile(train.numbers, np.arange(1, intervals) / intervals, axis=0)
    train_values = _discretised(train, edges)
    test_values = _discretised(test, edges)
    shape = (max(train_values.max(), test_values.max()) + 1, train.classes.max() + 1)

    def class_counts(attribute: int) -> np.ndarray:
        counts = np.zeros(shape)
        np.add.at(counts, (train_values[:, attribute], train.classes), 1)
        return counts

    def accuracy(attribute: int) -> float:
        # A value that occurs once earns nothing, or else a column of ids would look like a perfect rule.
        return np.maximum(class_counts(attribute).max(axis=1) - 1, 0).sum()

    best = max(range(train_values.shape[1]), key=accuracy)
    counts = class_counts(best)
    # The classes' overall shares are below 1, so they decide only ties and values that were never seen.
    rule = (counts + counts.sum(axis=0) / counts.sum()).argmax(axis=1)
    return rule[test_values[:, best]]


def _discretised(examples: Examples, edges: np.ndarray) -> np.ndarray:
    """All attributes as whole numbers: the interval of each number, and then the categories."""
    intervals = [np.searchsorted(cuts, column) for cuts, column in zip(edges.T, examples.numbers.T, strict=True)]
    return np.column_stack([*intervals, examples.categories])
