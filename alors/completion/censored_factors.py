"""Bayesian factor analysis of a table with unknown and censored cells.

    y_ij = offset_ij + θ_j · (1, u_i) + ε_ij,    u_i ~ N(0, I),    θ_j ~ N(μ, diag(α)),    ε_ij ~ N(0, σ_j²)

Rows and columns are updated in turn by variational Bayes (Ilin and Raiko 2010). A censored cell enters as a Gaussian
stand-in that expectation propagation (Minka 2001) refits in each sweep. The variances α and σ² are learnt, and a factor
whose α falls to nothing is switched off. That chooses both the rank and the regularisation.
"""

import numpy as np

from alors.inference.normal import evidence
from alors.support.numerics import flat, known_mean, low_rank, outer_rows

_FIRST_NOISE = 0.2  # a start only: a fifth of the scores' variance
_LEAST_NOISE = 1e-6  # It keeps the updates stable when two algorithms are identical.
_NOISE_PRIOR_CELLS = 10  # A column's noise is shrunk toward that of all columns, as if by this many more cells.
_DAMPING = 0.7  # Censored cells of one row move together, and would overshoot with full steps.


class CensoredFactors:
    """The posterior of the model above.

    Parameters
    ----------
    scores : ndarray
        The table, with NaN for a cell without a run, and a first guess for a censored one.
    bounds : ndarray
        For each censored cell, the score that it lies above; NaN for the others.
    rank : int
        The most factors.
    """

    def __init__(self, scores: np.ndarray, bounds: np.ndarray, rank: int) -> None:
        self.shape = scores.shape
        self.cells = np.nonzero(~np.isnan(scores))
        self.censored = ~np.isnan(bounds[self.cells])
        self.values = np.where(self.censored, bounds[self.cells], scores[self.cells])
        self.offset = np.zeros(self.shape)

        means = known_mean(scores, 0)
        left, right = low_rank(np.nan_to_num(scores - means), rank)
        loadings = right * left.std(axis=0) / np.sqrt(len(self.values) / scores.size)
        self.columns = np.column_stack([means, loadings])
        self.column_cov = np.zeros_like(outer_rows(self.columns))
        self.noise = np.full(len(means), _FIRST_NOISE)
        # Each cell's Gaussian message, in natural parameters: its precision, and its precision times its mean.
        self.precision = 1 / self.noise[self.cells[1]]
        self.weighted_mean = self.precision * scores[self.cells]

    def run(self, sweeps: int) -> None:
        for _ in range(sweeps):
            self._update_rows()
            self._update_cells()
            self._update_columns()
        self._update_rows()

    def _messages(self) -> tuple[np.ndarray, np.ndarray]:
        """The cells' messages about θ_j · (1, u_i), as two tables with zeros where there is no run."""
        precision = np.zeros(self.shape)
        precision[self.cells] = self.precision
        weighted_mean = np.zeros(self.shape)
        weighted_mean[self.cells] = self.weighted_mean - self.precision * self.offset[self.cells]
        return precision, weighted_mean

    def _update_rows(self) -> None:
        precision, weighted_mean = self._messages()
        k = self.columns.shape[1]
        gram = (precision @ flat(outer_rows(self.columns) + self.column_cov)).reshape(-1, k, k)
        self.row_cov = np.zeros_like(gram)
        self.row_cov[:, 1:, 1:] = np.linalg.inv(gram[:, 1:, 1:] + np.eye(k - 1))
        self.rows = np.einsum("ikl,il->ik", self.row_cov, weighted_mean @ self.columns - gram[:, 0])
        self.rows[:, 0] = 1

    def _update_columns(self) -> None:
        precision, weighted_mean = self._messages()
        k = self.columns.shape[1]
        has_runs = np.bincount(self.cells[1], minlength=self.shape[1]) > 0
        prior_mean = self.columns[has_runs].mean(axis=0)
        second_moments = (self.columns - prior_mean) ** 2 + np.einsum("jkk->jk", self.column_cov)
        prior_variance = second_moments[has_runs].mean(axis=0) + 1e-6
        gram = (precision.T @ flat(outer_rows(self.rows) + self.row_cov)).reshape(-1, k, k)
        self.column_cov = np.linalg.inv(gram + np.diag(1 / prior_variance))
        self.columns = np.einsum(
            "jkl,jl->jk", self.column_cov, weighted_mean.T @ self.rows + prior_mean / prior_variance
        )

    def _update_cells(self) -> None:
        column = self.cells[1]
        mean, variance = self._cavity()
        _, slope, curvature = evidence(self.values, self.censored, mean, variance + self.noise[column])
        self._update_noise(slope**2 - curvature)
        _, slope, curvature = evidence(self.values, self.censored, mean, variance + self.noise[column])
        remaining = 1 - curvature * variance
        step = np.where(self.censored, _DAMPING, 1.0)
        self.precision += step * (curvature / remaining - self.precision)
        self.weighted_mean += step * ((slope + curvature * mean) / remaining - self.weighted_mean)

    def _update_noise(self, gradient: np.ndarray) -> None:
        """Set each column's noise to its expected squared error; `gradient` is that of twice the log evidence in it."""
        column = self.cells[1]
        noise = self.noise[column]
        errors = noise + noise**2 * gradient + self._column_variance()[self.cells] * self.precision * noise
        totals = np.bincount(column, errors, self.shape[1]) + _NOISE_PRIOR_CELLS * errors.mean()
        counts = np.bincount(column, minlength=self.shape[1]) + _NOISE_PRIOR_CELLS
        self.noise = np.maximum(totals / counts, _LEAST_NOISE)

    def _row_variance(self) -> np.ndarray:
        return flat(self.row_cov) @ flat(outer_rows(self.columns)).T

    def _column_variance(self) -> np.ndarray:
        return flat(outer_rows(self.rows) + self.row_cov) @ flat(self.column_cov).T

    def _mean(self) -> np.ndarray:
        return self.offset + self.rows @ self.columns.T

    def _cavity(self) -> tuple[np.ndarray, np.ndarray]:
        """The noiseless mean and variance of each cell with a run, given only the other cells of its row."""
        mean = self._mean()[self.cells]
        variance = self._row_variance()[self.cells]
        remaining = np.maximum(1 - variance * self.precision, 1e-4)
        return (mean - variance * self.weighted_mean) / remaining, variance / remaining

    def predictive(self) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's mean and standard deviation, given all runs but its own."""
        mean = self._mean()
        variance = self._row_variance()
        mean[self.cells], variance[self.cells] = self._cavity()
        return mean, np.sqrt(variance + self._column_variance() + self.noise)

    def residual_sd(self) -> np.ndarray:
        """How far each run should lie from its predictive mean; NaN without a run.

        The run has helped to fit its column, so the column's uncertainty does not show in that distance.
        """
        sd = np.full(self.shape, np.nan)
        sd[self.cells] = np.sqrt(self._cavity()[1] + self.noise[self.cells[1]])
        return sd

    def filled(self) -> np.ndarray:
        """Every cell's posterior mean: a known score itself, and for a censored one how far past its bound it lies."""
        table = self._mean()
        mean, variance = self._cavity()
        variance += self.noise[self.cells[1]]
        table[self.cells] = mean + variance * evidence(self.values, self.censored, mean, variance)[1]
        return table
