"""Generated ratings, and errors with a planted best algorithm."""

import numpy as np
import pandas as pd

from alors.ratings import ErrorTable, Ratings


def rating_rows(users=40, items=25, share=0.6, seed=0):
    rng = np.random.default_rng(seed)
    liking = rng.normal(size=(users, 2)) @ rng.normal(size=(2, items)) / 2 + rng.normal(3.3, 0.6, items)
    user, item = np.nonzero(rng.random(liking.shape) < share)
    stars = np.clip(np.round(liking[user, item] + rng.normal(0, 0.4, len(user))), 1, 5)
    return pd.DataFrame({"user": [f"u{u}" for u in user], "item": [f"i{i}" for i in item], "rating": stars})


def user_rows(users=40):
    table = pd.DataFrame({"side": ["left", "right"] * (users // 2), "age": np.arange(users) % 7 + 20.0})
    return table.rename("u{}".format)


def made_ratings(**options):
    return Ratings(rating_rows(**options), user_rows(options.get("users", 40)), name="made")


def planted_rows(seed=0):
    """The training ratings, and errors on the others: each side's namesake is good for it, and `steady` for neither."""
    train, test = made_ratings(users=60, items=40, seed=seed).split(0.4, seed)
    left = np.asarray(train.groups(test.pairs, "side") == "left")
    scales = {"left": np.where(left, 0.2, 1.5), "right": np.where(left, 1.5, 0.2), "steady": 0.8}
    rng = np.random.default_rng(seed)
    errors = {name: scale * rng.normal(size=len(test)) for name, scale in scales.items()}
    return train, test.values.reset_index().assign(**errors)


def planted(seed=0):
    train, rows = planted_rows(seed)
    return ErrorTable(rows, train)
