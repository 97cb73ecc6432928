"""How well an instance's latent neighbours tell its features (Mısır and Sebag 2017, section 6.4.2)."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.neighbors import NearestNeighbors

from alors.data.frames import feature_table, labelled, numeric, refuse_cells, rows_for
from alors.diagnostics.latent import as_ranks, unit_columns
from alors.errors import InputError
from alors.support.numerics import known_mean

_RIDGE = 0.1  # Without it, more neighbours than factors leave the weights undetermined.
_SHUFFLES = 30  # They give the spread of a shuffled feature's distortion to within about an eighth.


def distortion(factors: pd.DataFrame, features: pd.DataFrame, *, n_neighbours: int = 10) -> pd.DataFrame:
    """For each instance and feature, how far the feature is from what the instance's latent neighbours suggest.

    Each instance's factors are written as a weighted sum of its nearest neighbours'. The same weights are applied to
    their features, scaled to [0, 1]. A missing value has no distortion, and counts as the mean in a neighbour.

    Parameters
    ----------
    factors : DataFrame
        Instances × latent factors, such as `model.completion_.instance_factors_`.
    features : DataFrame
        Instances × features, joined by name.
    """
    factors = numeric(labelled(factors, "the table of factors"), "the table of factors")
    refuse_cells(factors, ~np.isfinite(factors.to_numpy()), "factors must be finite")
    features = rows_for(feature_table(features, "the feature table"), factors.index, "the feature table")
    weights = neighbour_weights(factors.to_numpy(), n_neighbours)
    columns = {name: _distortions(weights, unit_columns(column)) for name, column in features.items()}
    return pd.DataFrame(columns, factors.index)


def neighbour_weights(factors: np.ndarray, n_neighbours: int = 10) -> csr_array:
    """The weights of locally linear embedding (Roweis and Saul 2000): they sum to one, and a ridge evens them."""
    instances = len(factors)
    neighbours = min(n_neighbours, instances - 1)
    if neighbours < 1:
        raise InputError("distortion needs at least two instances, and one neighbour for each")
    nearest = NearestNeighbors(n_neighbors=neighbours).fit(factors).kneighbors(return_distance=False)
    offsets = factors[nearest] - factors[:, None]
    gram = offsets @ offsets.transpose(0, 2, 1)
    trace = np.trace(gram, axis1=1, axis2=2)[:, None, None]
    regularised = gram / np.where(trace > 0, trace, 1) + _RIDGE * np.eye(neighbours)
    weights = np.linalg.solve(regularised, np.ones((instances, neighbours, 1)))[..., 0]
    weights /= weights.sum(axis=1, keepdims=True)
    row_starts = np.arange(instances + 1) * neighbours
    return csr_array((weights.ravel(), nearest.ravel(), row_starts), shape=(instances, instances))


class ShuffleTest(NamedTuple):
    """The distortions of a feature's known values: as they are, and in a row for each time that they were shuffled."""

    own: np.ndarray
    shuffled: np.ndarray

    @classmethod
    def of(cls, weights: csr_array, column: pd.Series, seed: int | None) -> "ShuffleTest":
        if column.nunique() < 2:
            return cls(np.full(1, np.nan), np.full((_SHUFFLES, 1), np.nan))
        values = unit_columns(column)
        known = column.notna().to_numpy()
        own = _distortions(weights, values)[known]
        rng = np.random.default_rng(seed)
        shuffled = np.empty((_SHUFFLES, len(own)))
        for trial in range(_SHUFFLES):
            values[known] = rng.permutation(values[known])
            shuffled[trial] = _distortions(weights, values)[known]
        return cls(own, shuffled)

    @property
    def agreement(self) -> float:
        """0 if the feature is no less distorted than its shuffled copies, and 1 if it has no distortion."""
        return 1 - self.own.mean() / self.shuffled.mean()

    @property
    def error(self) -> float:
        """The standard deviation of the shuffled copies' agreement."""
        return self.shuffled.mean(axis=1).std(ddof=1) / self.shuffled.mean()


class RankDistortions(NamedTuple):
    """Two tables with a column per feature: the distortions of its ranks, and those of all its shuffled copies."""

    own: pd.DataFrame
    shuffled: pd.DataFrame

    @classmethod
    def of(cls, factors: np.ndarray, features: pd.DataFrame, seed: int | None) -> "RankDistortions":
        weights = neighbour_weights(factors)
        tests = {name: ShuffleTest.of(weights, as_ranks(column), seed) for name, column in features.items()}
        own = pd.DataFrame({name: pd.Series(test.own) for name, test in tests.items()})
        shuffled = pd.DataFrame({name: pd.Series(test.shuffled.ravel()) for name, test in tests.items()})
        return cls(own, shuffled)


def _distortions(weights: csr_array, values: np.ndarray) -> np.ndarray:
    filled = np.where(np.isnan(values), known_mean(values, 0), values)
    return np.abs(weights @ filled - values).sum(axis=1)
