"""How well an instance's latent neighbours tell its features (Mısır and Sebag 2017, section 6.4.2)."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.neighbors import NearestNeighbors

from alors.data.frames import feature_table, labelled, numeric, refuse_cells, rows_for
from alors.diagnostics._latent import unit_columns
from alors.errors import InputError
from alors.support.numerics import known_mean

_RIDGE = 0.1
_SHUFFLES = 20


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
    columns = {name: _distorted(weights, unit_columns(column)) for name, column in features.items()}
    return pd.DataFrame(columns, factors.index)


def neighbour_weights(factors: np.ndarray, n_neighbours: int = 10) -> csr_array:
    """The weights of locally linear embedding (Roweis and Saul 2000): they sum to one, and a ridge evens them."""
    n, r = len(factors), min(n_neighbours, len(factors) - 1)
    if r < 1:
        raise InputError("distortion needs at least two instances, and one neighbour for each")
    nearest = NearestNeighbors(n_neighbors=r).fit(factors).kneighbors(return_distance=False)
    offsets = factors[nearest] - factors[:, None]
    gram = offsets @ offsets.transpose(0, 2, 1)
    trace = np.trace(gram, axis1=1, axis2=2)[:, None, None]
    weights = np.linalg.solve(gram / np.where(trace > 0, trace, 1) + _RIDGE * np.eye(r), np.ones((n, r, 1)))[..., 0]
    weights /= weights.sum(axis=1, keepdims=True)
    return csr_array((weights.ravel(), nearest.ravel(), np.arange(n + 1) * r), shape=(n, n))


def _distorted(weights: csr_array, values: np.ndarray) -> np.ndarray:
    return np.abs(weights @ np.where(np.isnan(values), known_mean(values, 0), values) - values).sum(axis=1)


def against_shuffles(weights: csr_array, column: pd.Series, seed: int | None) -> dict[str, float]:
    """A feature's mean distortion, that of its known values shuffled, and whether it is clearly the lower."""
    values, known, rng = unit_columns(column), column.notna().to_numpy(), np.random.default_rng(seed)
    if column.nunique() < 2:
        return {"agreement": np.nan, "distortion": np.nan, "shuffled": np.nan, "clear": False}
    own, shuffled = _distorted(weights, values)[known].mean(), np.empty(_SHUFFLES)
    for trial in range(_SHUFFLES):
        values[known] = rng.permutation(values[known])
        shuffled[trial] = _distorted(weights, values)[known].mean()
    clear = own < min(shuffled.min(), shuffled.mean() - 3 * shuffled.std())
    return {"agreement": 1 - own / shuffled.mean(), "distortion": own, "shuffled": shuffled.mean(), "clear": clear}
