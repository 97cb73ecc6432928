"""Memory-based completion."""

import numpy as np

from alors.completion.base import Completion
from alors.errors import require_counts
from alors.support.numerics import known_mean, low_rank

_CHUNK_CELLS = 10_000_000


class Neighbours(Completion):
    """Fill each rank from the most similar instances that have it; the factors are the SVD of the filled table.

    Similarity is the cosine between two instances' ranks on the algorithms that they share (Mısır and Sebag 2017).
    Time grows with the square of the number of instances.
    """

    def __init__(self, *, n_neighbours: int = 30, n_factors: int = 10) -> None:
        self.n_neighbours = n_neighbours
        self.n_factors = n_factors

    def factorize(self, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        require_counts(n_neighbours=self.n_neighbours, n_factors=self.n_factors)
        filled = ranks.copy()
        partial = np.flatnonzero(np.isnan(ranks).any(axis=1))
        for rows in np.array_split(partial, len(partial) * len(ranks) // _CHUNK_CELLS + 1):
            filled[rows] = np.where(np.isnan(ranks[rows]), self._guess(ranks, rows), ranks[rows])
        return low_rank(filled, self.n_factors)

    def _guess(self, ranks: np.ndarray, rows: np.ndarray) -> np.ndarray:
        weights = shared_cosine(ranks[rows], ranks).clip(0).round(9)
        weights[np.arange(len(rows)), rows] = 0
        last = min(self.n_neighbours, len(ranks))
        weights *= weights >= np.partition(weights, -last, axis=1)[:, [-last]]
        # The column mean counts as one more neighbour, so a cell that no neighbour has still gets a value.
        return (weights @ np.nan_to_num(ranks) + known_mean(ranks, 0)) / (weights @ ~np.isnan(ranks) + 1)


def shared_cosine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The cosine between each pair of rows, on the columns that both have."""
    a = np.nan_to_num(first)
    b = np.nan_to_num(second)
    norms = np.sqrt((a**2 @ ~np.isnan(second).T) * (~np.isnan(first) @ (b**2).T))
    return a @ b.T / np.maximum(norms, 1e-12)
