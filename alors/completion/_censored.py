"""Bayesian factor analysis of a table with unknown and censored cells.

    y_ij = offset_ij + θ_j · (1, u_i) + ε_ij,    u_i ~ N(0, I),    θ_j ~ N(μ, diag(α)),    ε_ij ~ N(0, σ_j²)

Rows and columns are updated in turn by variational Bayes (Ilin and Raiko 2010). A censored cell enters as a Gaussian
stand-in that expectation propagation (Minka 2001) refits in each sweep. The variances α and σ² are learnt, and a factor
whose α falls to nothing is switched off: that chooses both the rank and the regularisation.
"""

import numpy as np

from alors.support.numerics import evidence, flat, known_mean, low_rank, outer_rows

_NOISE_FLOOR = 1e-3
_NOISE_PRIOR_CELLS = 10


class CensoredFactors:
    """The posterior for a table of `scores`, NaN where unknown; those above `limit` are only known to be above it."""

    def __init__(self, scores: np.ndarray, limit: float, rank: int) -> None:
        self.shape, self.cells = scores.shape, np.nonzero(~np.isnan(scores))
        self.censored = scores[self.cells] > limit
        self.values = np.minimum(scores[self.cells], limit)
        self.offset = np.zeros(self.shape)

        means = known_mean(scores, 0)
        left, right = low_rank(np.nan_to_num(scores - means), rank)
        loadings = right * left.std(axis=0) / np.sqrt(len(self.values) / scores.size)
        self.columns = np.column_stack([means, loadings])
        self.column_cov = np.zeros_like(outer_rows(self.columns))
        self.noise = np.full(len(means), 0.2)
        self.precision = 1 / self.noise[self.cells[1]]
        self.pull = self.precision * scores[self.cells]

    def run(self, sweeps: int) -> None:
        for _ in range(sweeps):
            self._update_rows()
            self._update_cells()
            self._update_columns()
        self._update_rows()

    def _tables(self) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's Gaussian message about θ_j · (1, u_i): its precision, and precision × mean."""
        precision, pull = np.zeros(self.shape), np.zeros(self.shape)
        precision[self.cells], pull[self.cells] = self.precision, self.pull - self.precision * self.offset[self.cells]
        return precision, pull

    def _update_rows(self) -> None:
        (precision, pull), k = self._tables(), self.columns.shape[1]
        gram = (precision @ flat(outer_rows(self.columns) + self.column_cov)).reshape(-1, k, k)
        self.row_cov = np.zeros_like(gram)
        self.row_cov[:, 1:, 1:] = np.linalg.inv(gram[:, 1:, 1:] + np.eye(k - 1))
        self.rows = np.einsum("ikl,il->ik", self.row_cov, pull @ self.columns - gram[:, 0])
        self.rows[:, 0] = 1

    def _update_columns(self) -> None:
        (precision, pull), k = self._tables(), self.columns.shape[1]
        run = np.bincount(self.cells[1], minlength=self.shape[1]) > 0
        prior = self.columns[run].mean(axis=0)
        spread = ((self.columns - prior) ** 2 + np.einsum("jkk->jk", self.column_cov))[run].mean(axis=0) + 1e-6
        gram = (precision.T @ flat(outer_rows(self.rows) + self.row_cov)).reshape(-1, k, k)
        self.column_cov = np.linalg.inv(gram + np.diag(1 / spread))
        self.columns = np.einsum("jkl,jl->jk", self.column_cov, pull.T @ self.rows + prior / spread)

    def _update_cells(self) -> None:
        column = self.cells[1]
        mean, variance = self._left_out()
        _, slope, curvature = evidence(self.values, self.censored, mean, variance + self.noise[column])
        self._update_noise(slope**2 - curvature)
        _, slope, curvature = evidence(self.values, self.censored, mean, variance + self.noise[column])
        kept = 1 - curvature * variance
        step = np.where(self.censored, 0.7, 1.0)  # censored cells of one row move together, and would overshoot
        self.precision += step * (curvature / kept - self.precision)
        self.pull += step * ((slope + curvature * mean) / kept - self.pull)

    def _update_noise(self, surprise: np.ndarray) -> None:
        """Each column's expected squared error, shrunk toward that of all columns."""
        column, m = self.cells[1], self.shape[1]
        noise = self.noise[column]
        errors = noise + noise**2 * surprise + self._column_variance()[self.cells] * self.precision * noise
        total = np.bincount(column, errors, m) + _NOISE_PRIOR_CELLS * errors.mean()
        self.noise = np.maximum(total / (np.bincount(column, minlength=m) + _NOISE_PRIOR_CELLS), _NOISE_FLOOR)

    def _row_variance(self) -> np.ndarray:
        return flat(self.row_cov) @ flat(outer_rows(self.columns)).T

    def _column_variance(self) -> np.ndarray:
        return flat(outer_rows(self.rows) + self.row_cov) @ flat(self.column_cov).T

    def mean(self) -> np.ndarray:
        return self.offset + self.rows @ self.columns.T

    def variance(self) -> np.ndarray:
        """The variance of a new run in each cell."""
        return self._row_variance() + self._column_variance() + self.noise

    def _left_out(self) -> tuple[np.ndarray, np.ndarray]:
        """The noiseless mean and variance of each known cell, given the other cells of its row alone."""
        mean, variance = self.mean()[self.cells], self._row_variance()[self.cells]
        kept = np.maximum(1 - variance * self.precision, 1e-4)
        return (mean - variance * self.pull) / kept, variance / kept

    def held_out(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and standard deviation that each known cell would have if it were hidden."""
        mean, variance = self._left_out()
        return mean, np.sqrt(variance + self.noise[self.cells[1]])

    def filled(self) -> np.ndarray:
        """Every cell's posterior mean: a known score itself, and for a censored one how far past the limit it is."""
        table, (mean, sd) = self.mean(), self.held_out()
        table[self.cells] = mean + sd**2 * evidence(self.values, self.censored, mean, sd**2)[1]
        return table
