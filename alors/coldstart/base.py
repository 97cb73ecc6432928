"""What every cold start gives: latent factors, and the training instances that lie near them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from sklearn.base import BaseEstimator

_GUESS_WEIGHT = 1 / 3


@dataclass(frozen=True)
class Neighbourhoods:
    """For each instance, weights on the training instances that sum to one.

    They are kept as instances × cells times cells × training instances (a cell is a leaf, for a forest), because the
    product itself would not fit in memory for large tables.
    """

    cells: csr_array
    members: csr_array

    def __getitem__(self, rows: np.ndarray) -> "Neighbourhoods":
        return Neighbourhoods(self.cells[rows], self.members)

    def replacing(self, rows: np.ndarray, other: "Neighbourhoods") -> "Neighbourhoods":
        """These neighbourhoods, but the other's where the mask `rows` holds."""
        cells = hstack([self.cells * ~rows[:, None], other.cells * rows[:, None]], format="csr")
        return Neighbourhoods(cells, vstack([self.members, other.members], format="csr"))

    def given(self, chances: np.ndarray) -> "Neighbourhoods":
        """These neighbourhoods after an event that has this chance on each training instance."""
        members = csr_array(self.members * np.maximum(chances, 1e-6))
        return Neighbourhoods(csr_array(self.cells / (self.cells @ members.sum(axis=1))[:, None]), members)

    def weights(self) -> csr_array:
        return self.cells @ self.members

    def average(self, values: np.ndarray) -> np.ndarray:
        """The weighted mean of the training instances' rows of `values`."""
        if self.cells.nnz < self.members.shape[0]:
            return self.weights() @ values
        blocks = np.array_split(values, values.shape[1] // 64 + 1, axis=1)
        return np.hstack([self.cells @ (self.members @ block) for block in blocks])

    def average_runs(self, table: np.ndarray, guessed: np.ndarray) -> np.ndarray:
        """The same for a completed table of runs: in how algorithms differ, a guess counts for less than a run."""
        if not guessed.any():
            return self.average(table)
        level, weights = table.mean(axis=1, keepdims=True), np.where(guessed, _GUESS_WEIGHT, 1.0)
        return self.average(level) + self.average(weights * (table - level)) / self.average(weights)


def equal_weights(columns: np.ndarray, chosen: np.ndarray, width: int) -> csr_array:
    """A matrix whose rows each spread a weight of one over their chosen columns."""
    counts = chosen.sum(axis=1)
    weights = np.repeat(1 / np.maximum(counts, 1), counts)
    starts = np.append(0, np.cumsum(counts)).astype(np.int32)
    return csr_array((weights, columns[chosen].astype(np.int32), starts), shape=(len(columns), width))


class ColdStart(BaseEstimator, ABC):
    """A regression from encoded features to latent factors."""

    def fit(self, features: np.ndarray, factors: np.ndarray) -> "ColdStart":
        self._fit_held_out(features, factors)
        return self

    @abstractmethod
    def predict(self, features: np.ndarray) -> np.ndarray:
        """The latent factors."""

    @abstractmethod
    def _fit_held_out(self, features: np.ndarray, factors: np.ndarray) -> Neighbourhoods:
        """Fit, and return the training instances' own neighbourhoods, each found without its own factors."""

    @abstractmethod
    def _neighbourhoods(self, features: np.ndarray) -> Neighbourhoods:
        """The training instances that stand for each of these."""
