"""Selectors that learn from a table of errors which algorithm to run for a rating."""

import warnings
from abc import ABC, abstractmethod
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LinearRegression

from alors import Alors, Scenario
from alors.coldstart import Forest
from alors.errors import DataWarning, InputError, listing
from alors.ratings.features import of_the_paper
from alors.ratings.many_rows import expected_losses
from alors.ratings.table import ErrorTable

# The weights of the prior that BestPerGroup tries, in ratings. The strongest come first, so that they win ties.
_PRIORS = [np.inf, 1000.0, 300.0, 100.0, 30.0, 10.0, 1.0]


class RatingSelector(ABC, BaseEstimator):
    """What a selector must do: subclass it with `fit` and `predict` to put your own in a study or a recommender."""

    level = "rating"

    @abstractmethod
    def fit(self, table: ErrorTable) -> Self:
        """Learn from the table's errors and features."""

    @abstractmethod
    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        """Pairs × algorithms: the squared error to expect, up to a constant for each pair."""

    def choose(self, features: pd.DataFrame, k: int = 1) -> pd.DataFrame:
        """Pairs × ranks 1 to k: the names of the most promising algorithms."""
        expected = self.predict(features)
        names = expected.columns.to_numpy()[top(expected.to_numpy(), k)]
        return pd.DataFrame(names, features.index, pd.RangeIndex(1, k + 1, name="rank"))


class LinearMetaLearner(RatingSelector):
    """The learner of Collins, Tkaczyk and Beel (2018).

    For each algorithm, least squares predicts its signed error from the content features and the ten statistics.
    The pick is the algorithm whose predicted error is nearest to zero. A missing feature counts as its training mean.

    Attributes
    ----------
    coef_ : DataFrame
        Algorithms × features.
    intercept_ : Series
        Each algorithm's predicted error where all features are at their means.
    """

    def fit(self, table: ErrorTable) -> Self:
        self.means_ = of_the_paper(table.features).mean().fillna(0.0)
        self.coef_, self.intercept_ = self._regress(table)
        return self

    def add(self, table: ErrorTable) -> Self:
        """Let the algorithms of this table join the pool; the others' models stay as they are."""
        known = self.coef_.index.intersection(table.errors.columns)
        if len(known):
            raise InputError(f"the selector already knows {listing(known)}")
        coef, intercept = self._regress(table)
        self.coef_ = pd.concat([self.coef_, coef])
        self.intercept_ = pd.concat([self.intercept_, intercept])
        return self

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        return (self._centred(features) @ self.coef_.T + self.intercept_) ** 2

    def _regress(self, table: ErrorTable) -> tuple[pd.DataFrame, pd.Series]:
        # Least squares with several targets is one independent model for each.
        model = LinearRegression().fit(self._centred(table.features).to_numpy(), table.errors)
        names = table.errors.columns
        return pd.DataFrame(model.coef_, names, self.means_.index), pd.Series(model.intercept_, names)

    def _centred(self, features: pd.DataFrame) -> pd.DataFrame:
        return (features.reindex(columns=self.means_.index) - self.means_).fillna(0.0)


class AlorsPerRating(RatingSelector):
    """`Alors` on the matrix of squared errors, with a rating as an instance.

    Each row is centred first. How surprising a rating is to all algorithms says nothing about which to choose, and
    it would drown the small differences between them.

    Parameters
    ----------
    model : Alors, optional
        By default, one whose forest suits many noisy rows: 40 trees, each on at most 50,000, with leaves of 20 or more.
    random_state : int
        Seeds the default model.
    """

    def __init__(self, model: BaseEstimator | None = None, *, random_state: int | None = 0) -> None:
        self.model = model
        self.random_state = random_state

    def fit(self, table: ErrorTable) -> Self:
        # One rating's squared error is mostly noise, so leaves must be large; a bounded sample fixes a tree's cost.
        default = Alors(cold_start=Forest(n_trees=40, min_leaf=20, max_samples=50_000), random_state=self.random_state)
        scenario = table.scenario()
        centred = scenario.performance.sub(scenario.performance.mean(axis=1), axis=0)
        self.model_ = clone(default if self.model is None else self.model).fit(Scenario(centred, scenario.features))
        return self

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        if not len(features):
            return pd.DataFrame(index=features.index, columns=self.model_.algorithms_, dtype=float)
        with warnings.catch_warnings(action="ignore", category=DataWarning):  # They would name rows by position.
            return expected_losses(self.model_, features.reset_index(drop=True)).set_axis(features.index)


class BestPerGroup(RatingSelector):
    """One algorithm for all the ratings of a user, an item or a group, by its record on that group.

    A short record is mostly luck, so it is shrunk toward the record on all ratings, which counts as
    `prior_` ratings. That number is chosen by leave-one-out.

    Parameters
    ----------
    level : str
        "user", "item", or a content feature such as "occupation".
    """

    def __init__(self, level: str = "user") -> None:
        self.level = level

    def fit(self, table: ErrorTable) -> Self:
        loss = table.errors**2
        self.history_ = table.history
        self.overall_ = loss.mean()
        codes, groups = self.history_.groups(loss.index, self.level).factorize()
        excess = (loss - self.overall_).groupby(codes).sum().to_numpy()
        sizes = np.bincount(codes)[:, None]
        self.prior_ = _best_prior(loss.to_numpy(), excess[codes], sizes[codes])
        self.offsets_ = pd.DataFrame(excess / (sizes + self.prior_), groups, loss.columns)
        return self

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        groups = self.history_.groups(features.index, self.level)
        return self.offsets_.reindex(groups, fill_value=0.0).set_axis(features.index) + self.overall_


def _best_prior(loss: np.ndarray, excess: np.ndarray, sizes: np.ndarray) -> float:
    """The prior whose picks do best when each rating is left out of its own group's record.

    For each rating, `excess` is its group's total loss above the overall mean, and `sizes` is that group's size.
    """
    overall = loss.mean(axis=0)
    excess_of_others = excess - (loss - overall)

    def total_loss(prior: float) -> float:
        picks = (overall + excess_of_others / (sizes - 1 + prior)).argmin(axis=1)
        return loss[np.arange(len(loss)), picks].sum()

    return min(_PRIORS, key=total_loss)


def top(expected: np.ndarray, k: int) -> np.ndarray:
    """The columns of the k smallest values in each row, smallest first."""
    check_top(k, expected.shape[1])
    return np.argsort(expected, axis=1, kind="stable")[:, :k]


def check_top(k: int, algorithms: int) -> None:
    if not 1 <= k <= algorithms:
        raise InputError(f"the number of algorithms to blend must be from 1 to {algorithms}, not {k}")
