"""The nine algorithms of scikit-surprise, with their default settings, on any rating scale."""

from typing import Any

import numpy as np
import pandas as pd

from alors.errors import InputError, import_extra
from alors.ratings._batches import BATCHED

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
        self.name, self.low, self.high = name, ratings.min(), ratings.max()
        self.star = (self.high - self.low) / 4 or 1.0
        self.unit = _TINY_UNIT if name in _TRUNCATING else 1.0
        stars = np.round((1 + (ratings - self.low) / self.star) / _TINY_UNIT) * _TINY_UNIT
        rows = pd.DataFrame({"user": users, "item": items, "rating": stars / self.unit})
        shuffled = rows.iloc[np.random.default_rng(seed).permutation(len(rows))]
        trainset = surprise.Dataset.load_from_df(shuffled, surprise.Reader()).build_full_trainset()
        self.model = getattr(surprise, name.replace("++", "pp"))(**_settings(name, seed)).fit(trainset)
        self.users = np.array([trainset.to_inner_uid(user) for user in range(trainset.n_users)])
        self.items = np.array([trainset.to_inner_iid(item) for item in range(trainset.n_items)])

    def predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        stars = self.unit * self._estimates(users, items)
        if not np.isfinite(stars).all():
            raise InputError(f"{self.name} diverged on these ratings: drop it from the pool")
        return np.clip(self.low + (stars - 1) * self.star, self.low, self.high)

    def _estimates(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        estimates, batched = np.empty(len(users)), (users >= 0) & (items >= 0) & (self.name in BATCHED)
        if batched.any():
            estimates[batched] = BATCHED[self.name](self.model, self.users[users[batched]], self.items[items[batched]])
        others = zip(users[~batched].tolist(), items[~batched].tolist(), strict=True)
        # Surprise's own clipping would turn NaN into the highest rating.
        estimates[~batched] = [self.model.predict(user, item, clip=False).est for user, item in others]
        return estimates


def _settings(name: str, seed: int | None) -> dict[str, Any]:
    if name.startswith("KNN"):
        return {"verbose": False, "sim_options": {}}  # Surprise's default dict is shared between models.
    special: dict[str, dict[str, Any]] = {
        "SVD++": {"random_state": seed, "cache_ratings": True},
        "SlopeOne": {},
        "BaselineOnly": {"verbose": False},
    }
    return special.get(name, {"random_state": seed})


def memory_use(name: str, users: int, items: int, ratings: int) -> tuple[int, int]:
    """The bytes taken while training, and afterwards: tables of users or items, and Python objects for each rating."""
    if name.startswith("KNN"):
        peak, kept = 24 * users**2, 8 * users**2
    else:
        peak = kept = 16 * items**2 if name == "SlopeOne" else 800 * (users + items)
    return peak + 500 * ratings, kept + 200 * ratings
