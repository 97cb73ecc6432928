"""A Gaussian factor model of how groups of instances respond to configurations.

The score of configuration c in group g is

    f(g, c) = Σ_r loadings[g, r] · factor_r(c) + own_g(c).

All groups share the factors. Each factor, and each group's own part, is a Gaussian process over the parameters. So a
configuration that was never run is predicted from similar ones, and a group from all others. Given the factors the
groups are independent, which keeps every matrix as small as the number of configurations.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

_USUAL_VARIANCES = np.array([1.0, 0.03, 0.5, 0.02, 1.0])  # a group's smooth and rough part, a factor's, a level
_PRIOR_SPREAD = 1.5  # of the logarithms of variances and relevances
_STEP = 0.4


class Means(NamedTuple):
    """Measurements of f, at most one for each group and configuration, sorted by group."""

    group: np.ndarray
    column: np.ndarray
    value: np.ndarray
    precision: np.ndarray


class Similarity:
    """How alike configurations are. It learns which of their coordinates matter."""

    def __init__(self, usual_relevance: np.ndarray) -> None:
        self._usual = np.log(np.concatenate([_USUAL_VARIANCES, usual_relevance]))
        self._logs = self._usual.copy()
        self._steps = np.full(len(self._logs), _STEP)
        self._direction = np.zeros(len(self._logs))

    @property
    def variances(self) -> np.ndarray:
        return np.exp(self._logs[:5])

    @property
    def relevance(self) -> np.ndarray:
        return np.exp(self._logs[5:])

    def likeness(self, points: np.ndarray) -> np.ndarray:
        """exp(−Σ relevance · difference²) for each pair of points."""
        varies = points.any(axis=0)
        scaled = points[:, varies] * np.sqrt(self.relevance[varies])
        squares = (scaled**2).sum(axis=1)
        return np.exp(2 * scaled @ scaled.T - squares - squares[:, None])

    def covariances(self, likeness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of a group's own part, and of a factor."""
        own_smooth, own_rough, smooth, rough, level = self.variances
        same = np.eye(len(likeness))
        return level + own_smooth * likeness + own_rough * same, 1 + smooth * likeness + rough * same

    def learn(self, points: np.ndarray, likeness: np.ndarray, own_slope: np.ndarray, slope: np.ndarray) -> None:
        """One bounded step up the log posterior, given the likelihood's gradients in the two covariances.

        As in Rprop, a coordinate's steps shrink while its direction keeps changing.
        """
        variances = self.variances
        by_variance = [
            (own_slope * likeness).sum(),
            own_slope.trace(),
            (slope * likeness).sum(),
            slope.trace(),
            own_slope.sum(),
        ]
        weights = (variances[0] * own_slope + variances[2] * slope) * likeness
        by_relevance = 2 * (points * (weights @ points - weights.sum(axis=1)[:, None] * points)).sum(axis=0)
        gradient = np.exp(self._logs) * np.concatenate([by_variance, by_relevance])
        gradient -= (self._logs - self._usual) / _PRIOR_SPREAD**2
        direction = gradient / (1 + np.abs(gradient))
        self._steps = (self._steps * np.where(direction * self._direction < 0, 0.5, 1.3)).clip(_STEP / 8, _STEP)
        self._direction = direction
        self._logs += self._steps * direction


@dataclass
class _Block:
    """The groups that have the same number of measurements. Each array has a row for each of them."""

    groups: np.ndarray
    positions: np.ndarray
    columns: np.ndarray
    inverse: np.ndarray
    residuals: np.ndarray

    @property
    def weights(self) -> np.ndarray:
        return (self.inverse @ self.residuals[..., None])[..., 0]

    def part_of(self, matrix: np.ndarray) -> np.ndarray:
        return matrix[self.columns[:, :, None], self.columns[:, None, :]]

    def summed(self, matrices: np.ndarray, size: int) -> np.ndarray:
        """The reverse of `part_of`: the groups' matrices, added up in one over all columns."""
        places = self.columns[:, :, None] * size + self.columns[:, None, :]
        return np.bincount(places.ravel(), matrices.ravel(), size**2).reshape(size, size)


class Posterior:
    """What some measurements tell of f.

    Attributes
    ----------
    mean, variance : ndarray
        Those of f at the measurements.
    own_slope, slope : ndarray
        The gradients of the log likelihood in the covariances of a group's own part and of a factor.
    """

    def __init__(self, means: Means, loadings: np.ndarray, own: np.ndarray, shared: np.ndarray) -> None:
        self._size = len(own)
        self._loadings = loadings
        self._blocks = list(_blocks(means, own))
        factors = [self._take_out_factor(loading, shared) for loading in loadings.T]
        self._factor_weights = np.array([weights for weights, _ in factors])
        self._factor_gain = np.tensordot((loadings**2).mean(axis=0), [gain for _, gain in factors], 1)
        self.slope = (self._factor_weights.T @ self._factor_weights - sum(gain for _, gain in factors)) / 2
        self.own_slope = np.zeros_like(own)
        self.mean, self.variance = np.empty((2, len(means.value)))
        doubt = self._doubt(shared)
        for block in self._blocks:
            self._finish(block, means, doubt)

    def extrapolated(self, own: np.ndarray, shared: np.ndarray) -> "Extrapolation":
        """For more configurations than were measured. Those that were come first in the covariances."""
        shared_mean = self._loadings @ self._factor_weights @ shared[: self._size]
        return Extrapolation(self._blocks, shared_mean, own, self._doubt(shared))

    def _take_out_factor(self, loading: np.ndarray, shared: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fit a factor to the residuals, and subtract it.

        With its prior covariance K, its posterior has the mean K · weights and the covariance K − K · gain · K.
        """
        precision, pull = np.zeros_like(shared), np.zeros(self._size)
        for block in self._blocks:
            loads = loading[block.groups, None]
            precision += block.summed(loads[..., None] ** 2 * block.inverse, self._size)
            pull += np.bincount(block.columns.ravel(), (loads * block.weights).ravel(), self._size)
        solution = np.linalg.solve(np.eye(self._size) + precision @ shared, np.column_stack([pull, precision]))
        factor = shared @ solution[:, 0]
        for block in self._blocks:
            block.residuals -= loading[block.groups, None] * factor[block.columns]
        return solution[:, 0], solution[:, 1:]

    def _doubt(self, shared: np.ndarray) -> np.ndarray:
        """The posterior covariance of the factors' sum, for a group with typical loadings."""
        measured = shared[: self._size]
        return (self._loadings**2).mean(axis=0).sum() * shared - measured.T @ self._factor_gain @ measured

    def _finish(self, block: _Block, means: Means, doubt: np.ndarray) -> None:
        inverse = block.inverse - block.inverse @ block.part_of(doubt) @ block.inverse
        weights, noise = block.weights, 1 / means.precision[block.positions]
        self.mean[block.positions] = means.value[block.positions] - noise * weights
        self.variance[block.positions] = noise - noise**2 * np.diagonal(inverse, axis1=1, axis2=2)
        self.own_slope += block.summed(weights[:, :, None] * weights[:, None, :] - inverse, self._size) / 2


class Extrapolation:
    """The distribution of f. `mean` has a row for each group, and a column for each configuration."""

    def __init__(self, blocks: list[_Block], shared_mean: np.ndarray, own: np.ndarray, doubt: np.ndarray) -> None:
        self._blocks = blocks
        self._own = own
        self._doubt = doubt
        weights = np.zeros_like(shared_mean)
        for block in blocks:
            weights[block.groups[:, None], block.columns] = block.weights
        self.mean = shared_mean + weights @ own

    def variance(self) -> np.ndarray:
        variance = np.tile(np.diagonal(self._own + self._doubt), (len(self.mean), 1))
        for block in self._blocks:
            gain = block.inverse @ self._own[block.columns]
            explained = self._own[block.columns] + 2 * self._doubt[block.columns] - block.part_of(self._doubt) @ gain
            variance[block.groups] -= (gain * explained).sum(axis=1)
        return variance.clip(1e-8)

    def covariance(self, group: int, columns: np.ndarray) -> np.ndarray:
        """That of these configurations within one group."""
        picked = np.eye(len(self._own))[columns]
        for block in self._blocks:
            for place in np.flatnonzero(block.groups == group):
                measured = block.columns[place]
                picked[:, measured] -= self._own[np.ix_(columns, measured)] @ block.inverse[place]
        return picked @ self._own[:, columns] + picked @ self._doubt @ picked.T


def _blocks(means: Means, own: np.ndarray) -> list[_Block]:
    groups, starts, counts = np.unique(means.group, return_index=True, return_counts=True)
    blocks = []
    for count in np.unique(counts):
        positions = starts[counts == count, None] + np.arange(count)
        columns = means.column[positions]
        covariance = own[columns[:, :, None], columns[:, None, :]] + np.eye(count) / means.precision[positions, None]
        inverse = np.linalg.inv(covariance)
        blocks.append(_Block(groups[counts == count], positions, columns, inverse, means.value[positions]))
    return blocks
