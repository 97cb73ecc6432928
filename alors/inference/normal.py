"""The standard normal distribution in NumPy, since SciPy takes longer to import than a model takes to answer."""

import functools
import math

import numpy as np

_STEP = 1 / 256
_REACH = 37.0  # The tail beyond this is too small for a double.
_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


@functools.cache
def _table() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A grid of z, and on it the logarithm of the tail P(Z > z) and the hazard, which is minus its slope."""
    grid = np.arange(-_REACH, _REACH + _STEP, _STEP)
    smaller_tail = np.fromiter(map(math.erfc, (np.abs(grid) / math.sqrt(2)).tolist()), float) / 2
    log_tails = np.where(grid > 0, np.log(smaller_tail), np.log1p(-smaller_tail))
    return grid, log_tails, np.exp(log_density(grid) - log_tails)


def log_density(z: np.ndarray) -> np.ndarray:
    return -(z**2) / 2 - _LOG_ROOT_TWO_PI


def log_tail(z: np.ndarray) -> np.ndarray:
    """log P(Z > z), by a Taylor step from the nearest point of the grid. The error is below 1e-9."""
    grid, log_tails, hazards = _table()
    z = np.clip(z, -_REACH, 1e6)
    nearest = np.minimum(np.rint((z + _REACH) / _STEP), len(grid) - 1).astype(np.intp)
    point = grid[nearest]
    hazard = hazards[nearest]
    step = z - point
    return log_tails[nearest] - hazard * step * (1 + (hazard - point) * step / 2)


def cdf(z: np.ndarray) -> np.ndarray:
    """P(Z ≤ z)."""
    return -np.expm1(log_tail(z))


def from_log_tail(log_tails: np.ndarray) -> np.ndarray:
    """The z with this log P(Z > z)."""
    grid, known, _ = _table()
    return np.interp(-log_tails, -known, grid)


def quantile(share: np.ndarray | float) -> np.ndarray:
    """The z with P(Z ≤ z) = share, for a share strictly between 0 and 1. One step of Newton's method refines it."""
    z = from_log_tail(np.log1p(-np.asarray(share)))
    return z - (cdf(z) - share) / np.exp(log_density(z))


def truncated_quantile(share: np.ndarray | float, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The quantile of Z given that it lies between `low` and `high`."""
    mirrored = low < -high  # Tails are accurate on the right, so an interval on the left is mirrored.
    near = np.where(mirrored, -high, low)
    far = np.where(mirrored, -low, high)
    share = np.clip(np.where(mirrored, 1 - share, share), 0, 1 - 1e-12)
    log_near = log_tail(near)
    z = from_log_tail(log_near + np.log1p(share * np.expm1(log_tail(far) - log_near)))
    z = np.clip(z, near, far)
    return np.where(mirrored, -z, z)


def evidence(
    value: np.ndarray, censored: np.ndarray, mean: np.ndarray, variance: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The log chance that a Gaussian equals `value` (or exceeds it, where censored), its slope and its curvature.

    The derivatives are in the mean, and the curvature's sign is flipped. They give the posterior of anything that has
    covariance c with the Gaussian: its mean moves by c × slope, and its variance falls by c² × curvature.
    """
    sd = np.sqrt(variance)
    z = (value - mean) / sd
    log_chance = log_density(z) - np.log(sd)
    slope = z / sd
    curvature = 1 / variance

    censored = np.broadcast_to(censored, z.shape)
    z = z[censored]
    sd = sd[censored]
    log_chance[censored] = log_tail(z)
    hazard = np.where(z < _REACH, np.exp(np.minimum(log_density(z) - log_chance[censored], _REACH)), z + 1 / _REACH)
    slope[censored] = hazard / sd
    curvature[censored] = np.clip(hazard * (hazard - z), 0, 1) / sd**2
    return log_chance, slope, curvature
