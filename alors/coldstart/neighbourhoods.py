"""Weights of many instances on the training instances, in a form that grows linearly with their number."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

_COLUMNS_AT_ONCE = 64  # It bounds the memory of the leaves' means.


@dataclass(frozen=True)
class Neighbourhoods:
    """Instances × training instances, as the product of instances × leaves and leaves × training instances.

    Each row sums to one, and `neighbourhoods @ table` is each instance's weighted mean of the table's rows. On a small
    table there are no `members`, and `leaves` is a plain array of the weights themselves.
    """

    leaves: csr_array | np.ndarray
    members: csr_array | None = None

    def __getitem__(self, rows: np.ndarray) -> "Neighbourhoods":
        return Neighbourhoods(self.leaves[rows], self.members)

    def __matmul__(self, table: np.ndarray) -> np.ndarray:
        if self.members is None:
            return self.leaves @ table
        blocks = np.array_split(table, table.shape[1] // _COLUMNS_AT_ONCE + 1, axis=1)
        return np.hstack([self.leaves @ (self.members @ block) for block in blocks])

    def weights(self, columns: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The weights on all or some training instances, as a plain array."""
        if self.members is None:
            return self.leaves[:, columns]
        return (self.leaves @ self.members)[:, columns].toarray()

    def stacked(self, below: "Neighbourhoods") -> "Neighbourhoods":
        """These instances and then the other's, which come from the same trees."""
        return Neighbourhoods(vstack([self.leaves, below.leaves], format="csr"), self.members)


def equal_weights(columns: np.ndarray, chosen: np.ndarray, width: int) -> csr_array:
    """A matrix whose rows each spread a weight of one over their chosen columns."""
    counts = chosen.sum(axis=1)
    weights = np.repeat(1 / np.maximum(counts, 1), counts)
    starts = np.append(0, np.cumsum(counts)).astype(np.int32)
    return csr_array((weights, columns[chosen].astype(np.int32), starts), shape=(len(columns), width))
