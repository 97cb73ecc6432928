"""Each algorithm's error on each rating, and the way from there to a `Scenario`."""

import copy
from functools import cached_property

import numpy as np
import pandas as pd

from alors.data.scenario import Scenario
from alors.errors import InputError, listing, require_known, warn
from alors.ratings.data import PAIR, Ratings, by_pair
from alors.ratings.features import PairFeatures


class ErrorTable:
    """The signed error, prediction − rating, of each algorithm on each rating. It needs no Surprise.

    Parameters
    ----------
    table : DataFrame
        The columns user and item, optionally rating, and one of errors for each algorithm.
    ratings : Ratings, optional
        The data set. Its ratings of other pairs than the table's are the history from which features are computed.
        If there are none, and the table's ratings are known, half of its rows become the history instead.

    Attributes
    ----------
    errors : DataFrame
        Pairs of user and item × algorithms.
    truth : Series or None
        The ratings that were predicted, if known.
    history : Ratings
        It never holds a pair of `errors`, so that no feature depends on a rating that is being predicted.
    seconds : DataFrame or None
        The CPU time that each algorithm of a `Pool` took to train and to predict.
    """

    def __init__(self, table: pd.DataFrame, ratings: Ratings | None = None) -> None:
        self.errors, self.truth = _separate(table, ratings, "the table of errors")
        self.seconds: pd.DataFrame | None = None
        given = ratings or Ratings(self.errors.index.to_frame(index=False).assign(rating=0.0))
        self.history = given.subset(~given.pairs.isin(self.errors.index))
        if not len(self.history) and self.truth is not None and len(self.truth) > 1:
            self._set_history_aside(self.truth)

    def _set_history_aside(self, truth: pd.Series) -> None:
        warn("there are no ratings besides the predicted ones, so half of these are set aside to compute features")
        self.history.values = truth.sample(frac=0.5, random_state=0).sort_index()
        self.errors = self.errors.drop(self.history.pairs)
        self.truth = truth.drop(self.history.pairs)

    @classmethod
    def from_predictions(cls, table: pd.DataFrame, ratings: Ratings | None = None) -> "ErrorTable":
        """Take predictions in place of errors; the true ratings are in the column rating, or else in `ratings`."""
        predictions, truth = _separate(table, ratings, "the table of predictions")
        if truth is None:
            absent = predictions.index if ratings is None else predictions.index.difference(ratings.pairs)
            raise InputError(f"the predictions have no column 'rating', and no rating is given for {listing(absent)}")
        return cls(predictions.sub(truth, axis=0).assign(rating=truth).reset_index(), ratings)

    @cached_property
    def features(self) -> pd.DataFrame:
        """Pairs × features: content, the ten statistics of Collins et al., counts, biases and affinities."""
        return PairFeatures(self.history)(self.errors.index)

    def subset(self, mask: np.ndarray) -> "ErrorTable":
        """The rows where the mask is true, with the same history."""
        features = self.features  # Computed before the copy, so that all subsets share the work.
        part = copy.copy(self)
        part.errors = self.errors[mask]
        part.features = features[mask]
        part.truth = None if self.truth is None else self.truth[mask]
        return part

    def scenario(self, level: str = "rating") -> Scenario:
        """The selection problem, with squared error as its measure.

        An instance is a "rating", named USER:ITEM, or a "user", an "item", or a value of a content feature such as
        "occupation". Such a group has the mean squared error and the mean features of its ratings.
        """
        loss = self.errors**2
        if level == "rating":
            names = _rating_names(self.errors.index)
            loss = loss.set_axis(names)
            features = self.features.set_axis(names)
        else:
            groups = self.history.groups(self.errors.index, level)
            loss = loss.groupby(groups).mean()
            features = self.features.groupby(groups).mean()
        return Scenario(loss, features, name=f"{self.history.name} per {level}".strip(), measure="squared_error")

    def __len__(self) -> int:
        return len(self.errors)

    def __repr__(self) -> str:
        return f"<ErrorTable {self.history.name!r}: {len(self):,} ratings × {self.errors.shape[1]} algorithms>"


def _rating_names(pairs: pd.MultiIndex) -> pd.Index:
    # Users are escaped, so that users "a:b" and "a" with items "c" and "b:c" stay apart.
    users = pairs.get_level_values("user").str.replace("%", "%25").str.replace(":", "%3A")
    return users + ":" + pairs.get_level_values("item")


def _separate(table: pd.DataFrame, ratings: Ratings | None, what: str) -> tuple[pd.DataFrame, pd.Series | None]:
    """The algorithms' columns, and the true ratings if all are known."""
    require_known(PAIR, list(table.columns), f"column of {what}")
    values = by_pair(table, what)
    truth = None
    if "rating" in values:
        truth = values.pop("rating")
    elif ratings is not None and values.index.isin(ratings.pairs).all():
        truth = ratings.values.reindex(values.index)
    if values.columns.empty:
        raise InputError(f"{what} needs a column for each algorithm, and has none")
    return values.rename(columns=str).rename_axis(columns="algorithm"), truth
