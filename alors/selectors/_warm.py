"""Warm start: what a few runs on an instance say about its other runs.

The instance is taken to be a blurred copy of one training instance. Its features say which ones are likely; each run
then reweights them by how well they foresaw it, and moves each along the directions in which instances vary.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from alors._belief import Belief
from alors._numerics import centred, evidence, low_rank, outer_rows

_BLUR = 0.5
_LEVEL_BLUR = 0.5
_NOISE = 0.02
_RANK = 20
_MOST_COMPONENTS = 1000
_KEPT_COMPONENTS = 200
BACKGROUND = 0.3


@dataclass(frozen=True)
class Kernel:
    """The blur: a Gaussian on normal scores with covariance `loadings loadingsᵀ + diag(noise)`."""

    loadings: np.ndarray
    noise: np.ndarray

    @classmethod
    def of(cls, belief: Belief) -> "Kernel":
        scores = belief.mean[:: len(belief.mean) // 5000 + 1]
        deviations = scores - scores.mean(axis=0)
        rows, directions = low_rank(centred(deviations), _RANK)
        rest = (centred(deviations) - rows @ directions.T).var(axis=0)
        level = np.full(scores.shape[1], deviations.mean(axis=1).std())
        loadings = np.column_stack([_LEVEL_BLUR * level, _BLUR * directions * rows.std(axis=0)])
        return cls(loadings, _BLUR**2 * rest + _NOISE * centred(deviations).var() + 1e-6)


@dataclass(frozen=True)
class Mixture:
    """One instance's row: `weights` on the rows of `components`."""

    weights: np.ndarray
    components: Belief

    def expected(self) -> np.ndarray:
        return self._average(self.components.expected())

    def chance(self) -> np.ndarray:
        return self._average(self.components.chance())

    def _average(self, table: np.ndarray) -> np.ndarray:
        return np.where(self.components.unknown[0], self.weights @ table, table[0])

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        mean = self.weights @ self.components.mean
        return mean, np.sqrt(self.weights @ ((self.components.mean - mean) ** 2 + self.components.sd**2))

    def sample(self, size: int) -> Belief:
        """Components in proportion to their weights."""
        rows = np.searchsorted(np.cumsum(self.weights), (np.arange(size) + 0.5) / size)
        return self.components[rows.clip(max=len(self.weights) - 1)]


def condition(training: Belief, kernel: Kernel, weights: np.ndarray, loss: np.ndarray) -> Mixture:
    """The mixture after the runs in `loss`, which is NaN where there is none and infinite for a failure."""
    scale, failed = training.scale, np.isinf(loss)
    rows, weights = _thinned(weights, _MOST_COMPONENTS)
    mean, noise = training.mean[rows], training.sd[rows] ** 2 + kernel.noise
    k, scores = kernel.loadings.shape[1], scale.score(loss, failed)
    shift, cov, log_weights = np.zeros((len(rows), k)), np.tile(np.eye(k), (len(rows), 1, 1)), np.log(weights)
    for j in np.flatnonzero(~np.isnan(loss)):  # a Kalman update for all components at once
        loading = kernel.loadings[j]
        link = cov @ loading
        log_chance, slope, curvature = evidence(
            min(scores[j], scale.limit), failed[j], mean[:, j] + shift @ loading, link @ loading + noise[:, j]
        )
        log_weights += log_chance
        shift += link * slope[:, None]
        cov -= outer_rows(link) * curvature[:, None, None]
    kept, weights = _thinned(softmax(log_weights), _KEPT_COMPONENTS)
    variance = ((kernel.loadings @ cov[kept]) * kernel.loadings).sum(axis=2) + noise[kept]
    known = np.where(failed, max(scale.penalty, loss[np.isfinite(loss)].max(initial=-np.inf)), loss)
    runs = Belief(scale, np.tile(known, (len(kept), 1)), np.tile(scores, (len(kept), 1)), np.zeros_like(variance))
    return Mixture(weights, runs.guessing(mean[kept] + shift[kept] @ kernel.loadings.T, np.sqrt(variance)))


def _thinned(weights: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """At most `size` rows and weights that stand for all, by systematic resampling."""
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    rows = np.searchsorted(np.cumsum(weights), (np.arange(size) + 0.5) / size).clip(max=len(weights) - 1)
    rows, counts = np.unique(rows, return_counts=True)
    return rows, counts / size
