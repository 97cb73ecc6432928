"""Weights on the training instances from kernel ridge regression, and their blend with those of trees.

Trees cut the feature space into boxes, and a kernel is smooth. Their errors differ, so their mean errs less.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alors.inference.locators import Trees


@dataclass(frozen=True, eq=False, repr=False)
class Kernel:
    """A Laplace kernel on the ranks of the features, plus a constant.

    Attributes
    ----------
    features : ndarray
        The training instances' encoded features.
    relevance : ndarray
        The factor on each feature's rank, which includes the kernel's bandwidth.
    inverse : ndarray
        The inverse of the training instances' kernel matrix with its ridge.
    """

    features: np.ndarray
    relevance: np.ndarray
    inverse: np.ndarray

    def distances(self, features: np.ndarray) -> np.ndarray:
        """Instances × training instances."""
        points = self._points(features)
        training = self._training_points
        squares = (points**2).sum(axis=1)[:, None] + (training**2).sum(axis=1) - 2 * points @ training.T
        return np.sqrt(np.round(squares, 12).clip(0))  # The root would magnify a rounding error near zero.

    def weights(self, features: np.ndarray) -> np.ndarray:
        return as_distributions(similarity(self.distances(features)) @ self.inverse)

    def _points(self, features: np.ndarray) -> np.ndarray:
        ranks = np.empty(features.shape)
        for j, column in enumerate(self._sorted_columns):
            values = features[:, j]
            ranks[:, j] = np.searchsorted(column, values, "left") + np.searchsorted(column, values, "right")
        return ranks * self.relevance / (2 * len(self.features))

    @cached_property
    def _sorted_columns(self) -> np.ndarray:
        return np.sort(self.features.T, axis=1)

    @cached_property
    def _training_points(self) -> np.ndarray:
        return self._points(self.features)


def similarity(distances: np.ndarray) -> np.ndarray:
    return np.exp(-distances) + 1


def as_distributions(weights: np.ndarray) -> np.ndarray:
    """Kernel regression gives some instances small negative weights, which no distribution over rows can have."""
    weights = weights.clip(0) + 1e-12
    return weights / weights.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False, repr=False)
class Blend:
    """Trees and a kernel, with an equal say in the weights."""

    trees: Trees
    kernel: Kernel

    def factors(self, features: np.ndarray) -> np.ndarray:
        return self.trees.factors(features)

    def weights(self, features: np.ndarray) -> np.ndarray:
        return (self.trees.weights(features) + self.kernel.weights(features)) / 2
