"""Fitting the kernel that smooths a forest's weights on small tables."""

from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from alors.inference.kernel import Kernel, as_distributions, similarity

MOST_INSTANCES = 1500  # Time grows with the cube of their number, and trees alone have little variance beyond it.
_RIDGE = 0.3  # the noise of a row, as a share of the kernel's own variance


def fit_kernel(features: np.ndarray, importances: np.ndarray, groups: np.ndarray) -> tuple[Kernel, np.ndarray]:
    """The kernel, and each training instance's weights on those outside its group.

    A feature counts in the distance by its importance in the forest. The bandwidth is the mean distance.
    """
    kernel = Kernel(features, importances / (importances.max() or 1), inverse=np.empty(0))
    distances = kernel.distances(features)
    bandwidth = distances.mean() or 1.0
    inverse = _inverse(similarity(distances / bandwidth) + _RIDGE * np.eye(len(features)))
    kernel = replace(kernel, relevance=kernel.relevance / bandwidth, inverse=inverse.astype(np.float32))
    return kernel, _held_out_weights(inverse, groups)


def _inverse(matrix: np.ndarray) -> np.ndarray:
    """The inverse of a positive definite matrix, in a third of the time that a general one takes."""
    lower = np.tril(lapack.dpotri(lapack.dpotrf(matrix, lower=True)[0], lower=True)[0])
    return lower + np.tril(lower, -1).T


def _held_out_weights(inverse: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Leaving out the rows g gives them the weights −(P_gg)⁻¹ P_g on the others, where P is the inverse."""
    weights = -inverse / np.diag(inverse)[:, None]
    for group in np.flatnonzero(np.bincount(groups) > 1):
        rows = np.flatnonzero(groups == group)
        weights[rows] = -np.linalg.solve(inverse[np.ix_(rows, rows)], inverse[rows])
    weights[groups[:, None] == groups] = 0
    return as_distributions(weights)
