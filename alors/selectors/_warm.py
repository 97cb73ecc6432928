"""Warm start: what a few runs on an instance say about its other runs.

The instance is taken to be a blurred copy of one training instance. Its features say which ones are likely; each run
then reweights them by how well they foresaw it, and moves each along the directions in which instances vary:
harder or easier, the same differences between algorithms but stronger or weaker, and the leading factors.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from alors.inference.belief import Belief
from alors.support.numerics import centred, evidence, low_rank, outer_rows

_BLUR = 0.35
_LEVEL_BLUR = 0.5
_CONTRAST_BLUR = 0.4
_NOISE = 0.03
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

    def around(self, contrasts: np.ndarray, columns: slice) -> np.ndarray:
        """Rows × columns × directions: the shared loadings, and each row's own contrast between the algorithms."""
        shared = np.broadcast_to(self.loadings[columns], (len(contrasts), *self.loadings[columns].shape))
        return np.concatenate([shared, _CONTRAST_BLUR * contrasts[:, columns, None]], axis=2)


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
    k, scores, contrasts = kernel.loadings.shape[1] + 1, scale.score(loss, failed), centred(mean)
    shift, cov, log_weights = np.zeros((len(rows), k)), np.tile(np.eye(k), (len(rows), 1, 1)), np.log(weights)
    for j in np.flatnonzero(~np.isnan(loss)):  # a Kalman update for all components at once
        loading = kernel.around(contrasts, slice(j, j + 1))[:, 0]
        link = np.einsum("ikl,il->ik", cov, loading)
        foreseen, variance = mean[:, j] + (shift * loading).sum(axis=1), (link * loading).sum(axis=1) + noise[:, j]
        log_chance, slope, curvature = evidence(np.minimum(scores[j], scale.limit), failed[j], foreseen, variance)
        log_weights += log_chance
        shift += link * slope[:, None]
        cov -= outer_rows(link) * curvature[:, None, None]
    kept, weights = _thinned(softmax(log_weights), _KEPT_COMPONENTS)
    loadings = kernel.around(contrasts[kept], slice(None))
    moved = mean[kept] + np.einsum("ijk,ik->ij", loadings, shift[kept])
    variance = np.einsum("ijk,ijk->ij", loadings @ cov[kept], loadings) + noise[kept]
    known = np.where(failed, max(scale.penalty, loss[np.isfinite(loss)].max(initial=-np.inf)), loss)
    runs = Belief(scale, np.tile(known, (len(kept), 1)), np.tile(scores, (len(kept), 1)), np.zeros_like(variance))
    return Mixture(weights, runs.guessing(moved, np.sqrt(variance)))


def _thinned(weights: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """At most `size` rows and weights that stand for all, by systematic resampling."""
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    rows = np.searchsorted(np.cumsum(weights), (np.arange(size) + 0.5) / size).clip(max=len(weights) - 1)
    rows, counts = np.unique(rows, return_counts=True)
    return rows, counts / size
