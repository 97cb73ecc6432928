"""A recommender that runs, for each pair, only the algorithms that its selector chooses."""

from collections.abc import Iterable
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from alors.errors import InputError
from alors.ratings.data import PAIR, Ratings, as_pairs
from alors.ratings.distillation import training_table
from alors.ratings.features import PairFeatures
from alors.ratings.pool import Pool, TrainedPool
from alors.ratings.selectors import AlorsPerRating, RatingSelector, check_top

Pairs: TypeAlias = pd.DataFrame | pd.MultiIndex | Iterable[tuple[Any, Any]] | tuple[Any, Any]

# Algorithms rank differently with less data, so stacking must be fitted to a pool that has most of the ratings.
_POOL_SHARE = 0.8


class Recommender(BaseEstimator):
    """Predicts a rating as the mean of the k algorithms that a selector expects to do best on it.

    The pool is trained on all the ratings. A second copy of it is trained on 80% of them, and the other 20% fit a
    stacked model, which predicts a rating from all algorithms. The selector learns, on pairs that have no rating,
    which algorithm comes nearest to that model. After `fit`, neither the copy nor the stacked model is needed.

    Parameters
    ----------
    pool : Pool, optional
        By default, all nine algorithms.
    selector : RatingSelector, optional
        By default, `AlorsPerRating`.
    k : int
        The number of algorithms to run for each pair.
    random_state : int
        Seeds the split, the unrated pairs, and the default pool and selector.
    """

    def __init__(
        self, pool: Pool | None = None, selector: RatingSelector | None = None, *, k: int = 1, random_state: int = 0
    ) -> None:
        self.pool = pool
        self.selector = selector
        self.k = k
        self.random_state = random_state

    def fit(self, ratings: Ratings) -> Self:
        """Train the selector and the pool."""
        pool = self.pool or Pool(random_state=self.random_state)
        selector = self.selector or AlorsPerRating(random_state=self.random_state)
        check_top(self.k, len(pool.algorithms))
        self.pool_ = TrainedPool(pool, ratings)  # First, since it takes the most memory and may be refused.
        held_out = pool.errors(*ratings.split(_POOL_SHARE, self.random_state))
        self.selector_ = clone(selector).fit(training_table(held_out, self.pool_, ratings, self.random_state))
        self.features_ = PairFeatures(ratings)
        return self

    def choose(self, pairs: Pairs) -> pd.DataFrame:
        """Pairs × ranks 1 to k: the algorithms that `predict` runs."""
        check_is_fitted(self)
        return self.selector_.choose(self.features_(_as_index(pairs)), self.k)

    def predict(self, pairs: Pairs) -> pd.Series:
        """The predicted ratings of one (user, item) tuple, many, or a table with those columns; ids may be new."""
        chosen = self.choose(pairs)
        total = np.zeros(len(chosen))
        for name in self.pool_.models:
            rows = (chosen == name).any(axis=1).to_numpy()
            if rows.any():
                total[rows] += self.pool_.predict(name, chosen.index[rows])
        return pd.Series(total / self.k, chosen.index, name="prediction")


def _as_index(pairs: Pairs) -> pd.MultiIndex:
    if not isinstance(pairs, pd.DataFrame | pd.MultiIndex):
        rows = np.array([pairs] if _is_single(pairs) else list(pairs), object)
        if rows.size and rows.shape[1:] != (2,):
            raise InputError("each pair must be a user and an item, as in [(7, 12), (7, 13)]")
        pairs = pd.DataFrame(rows.reshape(-1, 2), columns=PAIR)
    return as_pairs(pairs, "the table of pairs")


def _is_single(pairs: Any) -> bool:
    """Whether this is one pair, or one stray value, and not a collection of pairs."""
    if isinstance(pairs, tuple):
        return not any(is_list_like(member) for member in pairs)
    return not is_list_like(pairs)
