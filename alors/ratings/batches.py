"""Surprise's slowest predictions, from its fitted arrays, for all the pairs of one user or item at once.

Each function equals the algorithm's own `estimate` for known users and items, which are Surprise's inner ids.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd


def _svdpp(model: Any, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """The biases, plus the item's factors times the user's, which include the implicit factors of all rated items."""
    estimates = model.trainset.global_mean + model.bu[users] + model.bi[items]
    for user, rows, rated, _ in _groups(users, model.trainset.ur):
        user_factors = model.pu[user] + model.yj[rated].sum(axis=0) / np.sqrt(len(rated))
        estimates[rows] += model.qi[items[rows]] @ user_factors
    return estimates


def _slope_one(model: Any, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    """The user's mean, plus the item's mean deviation from those of the user's items with which it shares a rater."""
    estimates = np.empty(len(users))
    for user, rows, rated, _ in _groups(users, model.trainset.ur):
        cells = np.ix_(items[rows], rated)
        shared = model.freq[cells] > 0
        deviation = model.dev[cells].sum(axis=1, where=shared) / np.maximum(shared.sum(axis=1), 1)
        estimates[rows] = model.user_mean[user] + deviation
    return estimates


def _knn_basic(model: Any, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    return _knn(model, users, items, np.full(model.n_x, model.trainset.global_mean), np.zeros(model.n_y))


def _knn_with_means(model: Any, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    return _knn(model, users, items, model.means, np.zeros(model.n_y))


def _knn_baseline(model: Any, users: np.ndarray, items: np.ndarray) -> np.ndarray:
    return _knn(model, users, items, model.trainset.global_mean + model.bu, model.bi)


def _knn(model: Any, users: np.ndarray, items: np.ndarray, by_user: np.ndarray, by_item: np.ndarray) -> np.ndarray:
    """A baseline of a user's and an item's part, plus the neighbours' weighted mean deviation from theirs."""
    estimates = by_user[users] + by_item[items]
    for item, rows, raters, ratings in _groups(items, model.trainset.ir):
        weights = _largest(model.sim[np.ix_(users[rows], raters)], model.k)
        deviations = ratings - by_user[raters] - by_item[item]
        total = weights.sum(axis=1)
        estimates[rows] += weights @ deviations / np.where(total > 0, total, 1)
    return estimates


def _largest(weights: np.ndarray, k: int) -> np.ndarray:
    """Zero all but the k largest of each row; of equals, the first are kept, as in Surprise."""
    if weights.shape[1] <= k:
        return weights
    threshold = np.partition(weights, -k, axis=1)[:, [-k]]
    above = weights > threshold
    tied = weights == threshold
    places_left = k - above.sum(axis=1, keepdims=True)
    first_tied = tied & (tied.cumsum(axis=1) <= places_left)
    return weights * (above | first_tied)


def _groups(ids: np.ndarray, rated: dict[int, list]) -> Iterator[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
    """Each user (or item), the rows that ask for it, and the items (or users) and values of its training ratings."""
    for key, rows in pd.Series(ids).groupby(ids).indices.items():
        others, ratings = zip(*rated[key], strict=True)
        yield key, rows, np.array(others), np.array(ratings)


BATCHED: dict[str, Callable[[Any, np.ndarray, np.ndarray], np.ndarray]] = {
    "SVD++": _svdpp,
    "SlopeOne": _slope_one,
    "KNNBasic": _knn_basic,
    "KNNWithMeans": _knn_with_means,
    "KNNBaseline": _knn_baseline,
}
