"""Small operations on tables that several models share."""

import numpy as np


def centred(table: np.ndarray) -> np.ndarray:
    """Each row less its mean. For a table of runs, what is left is how the algorithms differ."""
    return table - table.mean(axis=1, keepdims=True)


def known_mean(table: np.ndarray, axis: int, default: float = 0.0) -> np.ndarray:
    """The mean of the cells that are not NaN, or the default where there are none."""
    count = (~np.isnan(table)).sum(axis)
    return np.where(count > 0, np.nansum(table, axis) / np.maximum(count, 1), default)


def clearly_best(losses: list[np.ndarray], errors: float = 1.5) -> int:
    """Which losses beat the first by most, once some standard errors of the paired difference are held against them."""
    gains = losses[0] - np.array(losses)
    return int(np.argmax(gains.mean(axis=1) - errors * gains.std(axis=1) / np.sqrt(gains.shape[1])))


def clipped_slope(predicted: np.ndarray, actual: np.ndarray) -> float:
    """The factor from 0 to 1 that brings the predictions nearest to the actual values."""
    return float(np.clip((predicted * actual).sum() / ((predicted**2).sum() or 1), 0, 1))


def outer_rows(rows: np.ndarray) -> np.ndarray:
    """Each row's outer product with itself."""
    return rows[:, :, None] * rows[:, None, :]


def flat(matrices: np.ndarray) -> np.ndarray:
    """A stack of matrices as a table with one of them in each row."""
    return matrices.reshape(len(matrices), -1)


def low_rank(table: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """U and V with `table ≈ U @ V.T`; V is orthonormal, so distances between rows of U are those in the table.

    This is the truncated SVD, computed from the Gram matrix of the shorter side.
    """
    rank = min(rank, *table.shape)
    if table.shape[1] <= table.shape[0]:
        right = _leading_eigenvectors(table.T @ table, rank)
    else:
        right = np.linalg.qr(table.T @ _leading_eigenvectors(table @ table.T, rank)).Q
    left = table @ right
    signs = np.where((left**3).sum(axis=0) < 0, -1, 1)  # LAPACK's signs are arbitrary.
    return left * signs, right * signs


def _leading_eigenvectors(gram: np.ndarray, count: int) -> np.ndarray:
    return np.linalg.eigh(gram).eigenvectors[:, ::-1][:, :count]


def systematic_sample(weights: np.ndarray, size: int) -> np.ndarray:
    """Positions, each repeated in proportion to its weight. The weights sum to one, and nothing is random."""
    return np.searchsorted(np.cumsum(weights), (np.arange(size) + 0.5) / size).clip(max=len(weights) - 1)
