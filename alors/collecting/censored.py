"""Fitting the surrogate to runs, many of which were stopped.

A run's score is its instance's level, plus f of its group and configuration, plus noise. Expectation propagation
replaces each lower bound by the normal measurement that moves the posterior in the same way.
"""

import copy

import numpy as np
from scipy.special import log_ndtr

from alors.collecting.scores import Scores
from alors.collecting.surrogate import Extrapolation, Means, Posterior, Similarity

_SWEEPS = 4
_USUAL_NOISE = 0.1  # a variance
_LEAST_NOISE = 0.003
_NOISE_PRIOR_RUNS = 5
_LEVEL_VARIANCE = 4.0  # of the instances within a group
_USUAL_EXCESS = 0.5  # The first guess at a stopped run lies this far above its bound.


class Fit:
    """The surrogate, given scores whose columns are positions in `points`.

    Parameters
    ----------
    groups : ndarray
        Each instance's group.
    loadings : ndarray
        Groups × factors.
    noise : float, optional
        The variance of a repeated run, if each instance is a group of its own. The scores are then taken as they are.

    Attributes
    ----------
    levels : ndarray
        Each instance's level.
    noise : ndarray
        Each group's variance of a run around its level and f.
    """

    def __init__(
        self,
        kernel: Similarity,
        points: np.ndarray,
        scores: Scores,
        groups: np.ndarray,
        loadings: np.ndarray,
        noise: float | None = None,
    ) -> None:
        self._kernel = copy.deepcopy(kernel)  # The posterior holds for this one, however the original learns on.
        self._points = points
        self._scores = scores
        self._groups = groups
        self._has_levels = noise is None
        self.noise = np.full(len(loadings), _USUAL_NOISE if noise is None else max(noise, _LEAST_NOISE))
        self.levels, self._level_variance = np.zeros((2, len(groups)))
        cells, self._cell = np.unique(groups[scores.row] * len(points) + scores.column, return_inverse=True)
        self._value = scores.value + _USUAL_EXCESS * scores.is_bound
        self._precision = 1 / (self._run_noise() + _USUAL_EXCESS * scores.is_bound)

        likeness = kernel.likeness(points)
        covariances = kernel.covariances(likeness)
        f = np.zeros(len(cells))
        for sweep in range(_SWEEPS):
            if self._has_levels:
                self._fit_levels(f[self._cell])
            means = Means(*np.divmod(cells, len(points)), *self._cell_means())
            self._posterior = Posterior(means, loadings, *covariances)
            f = self._posterior.mean
            if sweep < _SWEEPS - 1:
                self._propagate(f[self._cell], self._posterior.variance[self._cell])
        self._likeness = likeness

    def teach(self, kernel: Similarity) -> None:
        """Move the kernel of this fit a step towards the one that explains the scores best."""
        kernel.learn(self._points, self._likeness, self._posterior.own_slope, self._posterior.slope)

    def extrapolated(self, new_points: np.ndarray) -> Extrapolation:
        """For the configurations of the scores, followed by these."""
        likeness = self._kernel.likeness(np.vstack([self._points, new_points]))
        return self._posterior.extrapolated(*self._kernel.covariances(likeness))

    def _run_noise(self) -> np.ndarray:
        return (self.noise[self._groups] + self._level_variance)[self._scores.row]

    def _cell_means(self) -> tuple[np.ndarray, np.ndarray]:
        precision = np.bincount(self._cell, self._precision)
        effects = self._value - self.levels[self._scores.row]
        return np.bincount(self._cell, self._precision * effects) / precision, precision

    def _fit_levels(self, f: np.ndarray) -> None:
        """Each level is shrunk towards its group's mean, which is also what an instance without runs gets."""
        rows, count = self._scores.row, len(self._groups)
        precision = np.bincount(rows, self._precision, count)
        total = np.bincount(rows, self._precision * (self._value - f), count)
        weights = 1 / (1 + _LEVEL_VARIANCE * precision)
        usual = np.bincount(self._groups, weights * total) / np.bincount(self._groups, weights * precision).clip(1e-9)
        self._level_variance = _LEVEL_VARIANCE * weights
        self.levels = self._level_variance * total + weights * usual[self._groups]

    def _propagate(self, mean: np.ndarray, variance: np.ndarray) -> None:
        """Renew each run's measurement, from what all other runs predict for it."""
        scores = self._scores
        level = self.levels[scores.row]
        others = variance / (1 - variance * self._precision).clip(1e-6)
        predicted = level + mean + others * self._precision * (level + mean - self._value)
        total = others + self._run_noise()
        z = (predicted - scores.value) / np.sqrt(total)
        # The first and second derivatives of the run's log likelihood in z are `pull` and −`bend`.
        pull = np.where(scores.is_bound, np.exp(-(z**2) / 2 - log_ndtr(z)) / np.sqrt(2 * np.pi), -z)
        bend = np.where(scores.is_bound, (pull * (z + pull)).clip(1e-4, 1), 1)
        if self._has_levels:
            self._fit_noise(pull**2 / total, bend / total)
        self._value = predicted + np.sqrt(total) * pull / bend
        self._precision = bend / (self._run_noise() + others * (1 - bend))

    def _fit_noise(self, squares: np.ndarray, expected: np.ndarray) -> None:
        """MacKay's update: the variance grows by the ratio of the squared errors to those that it expects."""
        group, count = self._groups[self._scores.row], len(self.noise)
        squares = np.bincount(group, squares, count) * self.noise**2
        runs = np.bincount(group, expected, count) * self.noise
        pooled = (squares.sum() + _USUAL_NOISE) / (runs.sum() + 1)
        self.noise = ((squares + _NOISE_PRIOR_RUNS * pooled) / (runs + _NOISE_PRIOR_RUNS)).clip(_LEAST_NOISE)
