"""A factorisation that optimises NDCG."""

import numpy as np
from scipy.optimize import minimize
from scipy.stats import rankdata

from alors.completion.base import Completion
from alors.completion.least_squares import average_where_empty, balanced_start
from alors.errors import require_amounts, require_counts


class Ranking(Completion):
    """Minimise a convex bound on each instance's 1 − NDCG, plus penalty (‖U − Ū‖² + ‖V‖²) / 2, in CofiRank's manner.

    As in Weimer et al. (2007), the bound is max over orders π of [1 − NDCG(π) + ⟨c, f_π − f⟩], with f the predicted
    merits in the true order and c decreasing. Here c is the NDCG discount itself, so that the worst order comes from
    a sort and not from an assignment problem, and both factors are optimised together by L-BFGS. Ū is the mean
    instance, as in `LeastSquares`.
    """

    def __init__(self, *, n_factors: int = 10, penalty: float = 2.0, n_iterations: int = 40) -> None:
        self.n_factors = n_factors
        self.penalty = penalty
        self.n_iterations = n_iterations

    def factorize(self, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        require_counts(n_factors=self.n_factors, n_iterations=self.n_iterations)
        require_amounts(penalty=self.penalty)
        start = np.vstack(balanced_start(ranks, self.n_factors))
        bound = NdcgBound(ranks)
        n = len(ranks)

        def objective(vector: np.ndarray) -> tuple[float, np.ndarray]:
            instances, algorithms = np.split(vector.reshape(start.shape), [n])
            value, slope = bound(instances @ algorithms.T)
            gradient = np.vstack([slope @ algorithms, slope.T @ instances]).ravel()
            penalised = np.vstack([instances - instances.mean(axis=0), algorithms]).ravel()
            return value + self.penalty * (penalised @ penalised) / 2, gradient + self.penalty * penalised

        best = minimize(objective, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": self.n_iterations})
        factors = best.x.reshape(start.shape)
        return average_where_empty(factors[:n], ranks), factors[n:]


class NdcgBound:
    """The bound, summed over instances, and its subgradient in the predicted ranks."""

    def __init__(self, ranks: np.ndarray) -> None:
        self.known = ~np.isnan(ranks)
        gains = np.nan_to_num(2 ** (2 * (1 - ranks)) - 1)  # relevance runs from 0 to 4
        self.ideal = self.known * _shared_discounts(np.where(self.known, ranks, np.inf))
        self.gains = gains / np.maximum((gains * self.ideal).sum(axis=1, keepdims=True), 1e-12)

    def _discounts(self, merits: np.ndarray) -> np.ndarray:
        order = np.argsort(np.where(self.known, -merits, np.inf), axis=1, kind="stable")
        return self.known / np.log2(2 + np.argsort(order, axis=1))

    def __call__(self, predicted: np.ndarray) -> tuple[float, np.ndarray]:
        margins = -predicted - self.gains
        excess = self._discounts(margins) - self.ideal
        return float((excess * margins).sum()), -excess


def _shared_discounts(ranks: np.ndarray) -> np.ndarray:
    """The discounts of the true order. Ties, such as timeouts, share theirs, or the model would learn their names."""
    totals = np.append(0, np.cumsum(1 / np.log2(2 + np.arange(ranks.shape[1]))))
    first, last = (rankdata(ranks, method, axis=1).astype(int) for method in ("min", "max"))
    return (totals[last] - totals[first - 1]) / (last - first + 1)
