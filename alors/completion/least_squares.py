"""Regularised least-squares factorisation."""

import numpy as np

from alors.completion.base import Completion
from alors.errors import require_amounts, require_counts
from alors.support.numerics import flat, low_rank, outer_rows


class LeastSquares(Completion):
    """Minimise Σ (rᵢⱼ − uᵢ·vⱼ)² + penalty (‖U − Ū‖² + ‖V‖²) over the known ranks, by alternating ridge regressions.

    Ū is the mean instance, so that one with few runs falls back on the average order and not on none.
    """

    def __init__(self, *, n_factors: int = 10, penalty: float = 2.0, n_iterations: int = 30) -> None:
        self.n_factors = n_factors
        self.penalty = penalty
        self.n_iterations = n_iterations

    def factorize(self, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        require_counts(n_factors=self.n_factors, n_iterations=self.n_iterations)
        require_amounts(penalty=self.penalty)
        instances, algorithms = balanced_start(ranks, self.n_factors)
        for _ in range(self.n_iterations):
            average = instances.mean(axis=0)
            instances = average + fold_in(ranks - algorithms @ average, algorithms, self.penalty)
            algorithms = fold_in(ranks.T, instances, self.penalty)
        return average_where_empty(instances, ranks), algorithms


def balanced_start(ranks: np.ndarray, n_factors: int) -> tuple[np.ndarray, np.ndarray]:
    """The SVD with unknown ranks at the middle, its strengths shared between both sides."""
    instances, algorithms = low_rank(np.nan_to_num(ranks), n_factors)
    balance = np.sqrt(np.linalg.norm(instances, axis=0) + 1e-12)
    return instances / balance, algorithms * balance


def average_where_empty(instances: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """An instance without runs is the average one; the penalty only draws it there slowly."""
    run = ~np.isnan(ranks).all(axis=1)
    return np.where(run[:, None], instances, instances[run].mean(axis=0))


def fold_in(table: np.ndarray, factors: np.ndarray, penalty: float) -> np.ndarray:
    """Each row's ridge regression on the factors of the columns that it has."""
    k = factors.shape[1]
    grams = (~np.isnan(table) @ flat(outer_rows(factors))).reshape(-1, k, k) + max(penalty, 1e-9) * np.eye(k)
    return np.linalg.solve(grams, (np.nan_to_num(table) @ factors)[..., None])[..., 0]
