"""The nine algorithms of scikit-surprise, with their default settings, on any rating scale."""

from typing import Any

import numpy as np
import pandas as pd

from alors.errors import InputError, import_extra
from alors.ratings.batches import BATCHED

# From the slowest to the quickest, which is the order that keeps parallel workers busy.
ALGORITHMS = (
    "SVD++",
    "KNNBaseline",
    "KNNWithMeans",
    "KNNBasic",
    "SlopeOne",
    "NMF",
    "SVD",
    "CoClustering",
    "BaselineOnly",
)

# These two cut ratings to integers while they fit. Both commute with a change of unit, so they count in a tiny one.
_TRUNCATING = ("SlopeOne", "CoClustering")
_TINY_UNIT = 2.0**-20


class Trained:
    """One algorithm, trained on columns of users, items and ratings; ids count from 0, and -1 is an unknown one.

    Surprise's learning rates suit one to five stars, and diverge on a scale such as 100 to 500.
    So ratings are mapped to those stars, and predictions mapped back.
    """

    def __init__(self, name: str, users: np.ndarray, items: np.ndarray, ratings: np.ndarray, seed: int | None) -> None:
        surprise = import_extra("surprise", "ratings")
        self.name = name
        self.low = ratings.min()
        self.high = ratings.max()
        self.star = (self.high - self.low) / 4 or 1.0  # One star on the given scale.
        self.unit = _TINY_UNIT if name in _TRUNCATING else 1.0
        rows = pd.DataFrame({"user": users, "item": items, "rating": self._stars(ratings) / self.unit})
        shuffled = rows.iloc[np.random.default_rng(seed).permutation(len(rows))]
        trainset = surprise.Dataset.load_from_df(shuffled, surprise.Reader()).build_full_trainset()
        algorithm = getattr(surprise, name.replace("++", "pp"))
        self.model = algorithm(**_settings(name, seed)).fit(trainset)
        # Surprise numbers users and items anew, in the order in which it meets them.
        self.users = np.array([trainset.to_inner_uid(user) for user in range(trainset.n_users)])
        self.items = np.array([trainset.to_inner_iid(item) for item in range(trainset.n_items)])

    def predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """The predicted ratings, within the range of those that it trained on."""
        stars = self.unit * self._estimates(users, items)
        if not np.isfinite(stars).all():
            raise InputError(f"{self.name} diverged on these ratings: drop it from the pool")
        return np.clip(self.low + (stars - 1) * self.star, self.low, self.high)

    def _stars(self, ratings: np.ndarray) -> np.ndarray:
        """The ratings from one to five, rounded so that floating-point error cannot tip a truncation."""
        stars = 1 + (ratings - self.low) / self.star
        return np.round(stars / _TINY_UNIT) * _TINY_UNIT

    def _estimates(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        estimates = np.empty(len(users))
        batched = (users >= 0) & (items >= 0) & (self.name in BATCHED)
        if batched.any():
            estimates[batched] = BATCHED[self.name](self.model, self.users[users[batched]], self.items[items[batched]])
        others = zip(users[~batched].tolist(), items[~batched].tolist(), strict=True)
        # Surprise's own clipping would turn NaN into the highest rating.
        estimates[~batched] = [self.model.predict(user, item, clip=False).est for user, item in others]
        return estimates


def _settings(name: str, seed: int | None) -> dict[str, Any]:
    """The arguments that make an algorithm quiet, quick and repeatable; none of them changes its model."""
    if name.startswith("KNN"):
        return {"verbose": False, "sim_options": {}}  # Surprise's default dict is shared between models.
    if name == "SVD++":
        return {"random_state": seed, "cache_ratings": True}
    if name == "BaselineOnly":
        return {"verbose": False}
    if name == "SlopeOne":
        return {}
    return {"random_state": seed}


def memory_use(name: str, users: int, items: int, ratings: int) -> tuple[int, int]:
    """The bytes that an algorithm takes at the peak of training, and those that it keeps afterwards."""
    if name.startswith("KNN"):
        # Three tables of users × users make the similarities, and one of them is kept.
        peak = 3 * 8 * users**2
        kept = 8 * users**2
    elif name == "SlopeOne":
        peak = kept = 2 * 8 * items**2  # A table of counts, and one of deviations.
    else:
        peak = kept = 100 * 8 * (users + items)  # SVD has the most factors, 100.
    # Surprise also holds each rating as Python objects.
    return peak + 500 * ratings, kept + 200 * ratings
