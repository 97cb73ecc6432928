"""Small pieces of mathematics that several models share."""

import numpy as np
from scipy.special import log_ndtr
from sklearn.utils.extmath import randomized_svd


def centred(table: np.ndarray) -> np.ndarray:
    """Each row less its mean: what is left is how the algorithms differ."""
    return table - table.mean(axis=1, keepdims=True)


def known_mean(table: np.ndarray, axis: int, default: float = 0.0) -> np.ndarray:
    """The mean of the cells that are not NaN, or the default where there are none."""
    count = (~np.isnan(table)).sum(axis)
    return np.where(count > 0, np.nansum(table, axis) / np.maximum(count, 1), default)


def clearly_best(losses: list[np.ndarray], errors: float = 1.5) -> int:
    """Which losses beat the first by most, once some standard errors of the paired difference are held against them."""
    gains = losses[0] - np.array(losses)
    return int(np.argmax(gains.mean(axis=1) - errors * gains.std(axis=1) / np.sqrt(gains.shape[1])))


def outer_rows(rows: np.ndarray) -> np.ndarray:
    """Each row's outer product with itself."""
    return rows[:, :, None] * rows[:, None, :]


def flat(matrices: np.ndarray) -> np.ndarray:
    return matrices.reshape(len(matrices), -1)


def low_rank(table: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """U and V with `table ≈ U @ V.T`; V is orthonormal, so distances between rows of U are those in the table."""
    left, strengths, right = randomized_svd(table, min(rank, *table.shape), random_state=0)
    return left * strengths, right.T


def evidence(
    value: np.ndarray, censored: np.ndarray, mean: np.ndarray, variance: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The log chance that a Gaussian equals `value` (or exceeds it, where censored), its slope and its curvature.

    The derivatives are in the mean, and the curvature's sign is flipped. They give the posterior of anything that has
    covariance c with the Gaussian: its mean moves by c × slope, and its variance falls by c² × curvature.
    """
    sd = np.sqrt(variance)
    z = (value - mean) / sd
    log_chance, slope, curvature = -(z**2) / 2 - np.log(sd) - np.log(2 * np.pi) / 2, z / sd, 1 / variance
    censored = np.broadcast_to(censored, z.shape)
    z, sd = z[censored], sd[censored]
    log_chance[censored] = tail = log_ndtr(-z)
    hazard = np.exp(-(z**2) / 2 - tail) / np.sqrt(2 * np.pi)
    slope[censored], curvature[censored] = hazard / sd, np.clip(hazard * (hazard - z), 0, 1) / sd**2
    return log_chance, slope, curvature
