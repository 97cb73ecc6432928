"""Warm start: what a few runs on an instance say about its other runs.

The instance is taken to be one of the training instances plus a Gaussian deviation. Its features say which ones are
likely. Each run then reweights them by how well they foresaw it, and moves each by a Kalman update.
"""

from dataclasses import dataclass

import numpy as np

from alors.inference.belief import Belief
from alors.inference.normal import evidence
from alors.support.numerics import centred, outer_rows, systematic_sample

# These two bound the time of an update, whatever the size of the training table.
_MOST_CANDIDATES = 1000
_MOST_KEPT = 200


@dataclass(frozen=True, eq=False, repr=False)
class Deviation:
    """How an instance's normal scores differ from those of the training instance that it resembles.

    Attributes
    ----------
    loadings : ndarray
        Algorithms × directions in which they vary together: harder or easier, and the table's leading factors.
    contrast : float
        The standard deviation of the factor by which the differences between algorithms are stronger or weaker.
    noise : ndarray
        The variance that each algorithm has on its own.
    """

    loadings: np.ndarray
    contrast: float
    noise: np.ndarray

    def directions(self, contrasts: np.ndarray, columns: slice) -> np.ndarray:
        """Rows × columns × directions: the shared loadings, and each row's own differences between the algorithms."""
        shared = np.broadcast_to(self.loadings[columns], (len(contrasts), *self.loadings[columns].shape))
        return np.concatenate([shared, self.contrast * contrasts[:, columns, None]], axis=2)


def condition(training: Belief, deviation: Deviation, weights: np.ndarray, runs: Belief) -> tuple[Belief, np.ndarray]:
    """The rows that one instance may have, and their weights, after its runs.

    `weights` are those on the training rows before the runs, and `runs` is a row with the known and stopped cells.
    """
    scale = training.scale
    candidates, weights = _thinned(weights, _MOST_CANDIDATES)
    mean = training.mean[candidates]
    noise = training.sd[candidates] ** 2 + deviation.noise
    contrasts = centred(mean)

    # Each candidate's deviation is a Gaussian over the directions, with this mean and covariance.
    k = deviation.loadings.shape[1] + 1
    shift = np.zeros((len(candidates), k))
    cov = np.tile(np.eye(k), (len(candidates), 1, 1))
    log_weights = np.log(weights)
    scores = np.where(runs.unknown, runs.floor, np.minimum(runs.mean, scale.failure_score))
    censored = runs.unknown | (runs.mean > scale.failure_score)
    for j in np.flatnonzero(~runs.never_run):
        loading = deviation.directions(contrasts, slice(j, j + 1))[:, 0]
        covariance = np.einsum("ikl,il->ik", cov, loading)
        foreseen = mean[:, j] + (shift * loading).sum(axis=1)
        variance = (covariance * loading).sum(axis=1) + noise[:, j]
        log_chance, slope, curvature = evidence(scores[j], censored[j], foreseen, variance)
        log_weights += log_chance
        shift += covariance * slope[:, None]
        cov -= outer_rows(covariance) * curvature[:, None, None]

    weights = np.exp(log_weights - log_weights.max())
    kept, weights = _thinned(weights / weights.sum(), _MOST_KEPT)
    directions = deviation.directions(contrasts[kept], slice(None))
    moved = mean[kept] + np.einsum("ijk,ik->ij", directions, shift[kept])
    variance = np.einsum("ijk,ijk->ij", directions @ cov[kept], directions) + noise[kept]
    rows = Belief.gaussian(scale, moved, np.sqrt(variance), runs.floor)
    return rows.where(np.broadcast_to(runs.unknown, moved.shape), runs), weights


def _thinned(weights: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """At most `size` positions, and weights with which they stand for all."""
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    positions, counts = np.unique(systematic_sample(weights, size), return_counts=True)
    return positions, counts / size
