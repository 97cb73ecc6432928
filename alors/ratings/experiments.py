"""The two experiments of Collins, Tkaczyk and Beel (2018), with more selectors."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from alors.errors import InputError, listing
from alors.ratings.comparison import FOLDS, MethodErrors, cross_validate, gains, retrained, single_best
from alors.ratings.data import PAIR, Ratings, content_of
from alors.ratings.features import MOST_CATEGORIES
from alors.ratings.pool import Pool
from alors.ratings.selectors import AlorsPerRating, BestPerGroup, LinearMetaLearner, RatingSelector, check_top
from alors.ratings.table import ErrorTable

# The methods that are no selectors, and the level at which each chooses an algorithm.
_REFERENCES = {
    "single_best": "global",
    "retrained": "global",
    "mean_of_all": "none",
    "stacking": "none",
    "oracle": "rating",
}
# The shares of the ratings that train the pool in the paper's two experiments.
_FIRST_SHARE = 0.7
_SECOND_SHARE = 0.5
_FORMATS = {
    "rmse": "{:.4f}".format,
    "best": "{:.1%}".format,
    "gain": "{:+.2%}".format,
    "low": "{:+.2%}".format,
    "high": "{:+.2%}".format,
}


@dataclass(frozen=True)
class Study:
    """The result of `study`; it prints as two tables and a verdict.

    Attributes
    ----------
    algorithms : DataFrame
        The first experiment: each algorithm's `rmse`, and the share of ratings where it is `best`; ties are shared.
    oracle : float
        The RMSE there of each rating's best algorithm.
    methods : DataFrame
        The second experiment: each method's `level` of selection, `algorithms_run` for a rating, `rmse`, and `gain`:
        the share by which that is below the single best's, with a paired 95% interval from `low` to `high`.
    ranks : DataFrame
        Selectors × ranks: how often the pick was the best algorithm, the second best, and so on.
    single_best : str
        The algorithm with the lowest RMSE in the second experiment.
    seconds : Series
        CPU time in the second experiment: of the pool, even if it was cached, and of each selector over all folds.
    table : ErrorTable
        The errors of the second experiment.
    """

    algorithms: pd.DataFrame
    oracle: float
    methods: pd.DataFrame
    ranks: pd.DataFrame
    single_best: str
    seconds: pd.Series
    table: ErrorTable

    @property
    def verdict(self) -> str:
        """One sentence on whether selecting one algorithm for each rating beats the single best."""
        gain, low, high = self.methods.loc["alors", ["gain", "low", "high"]]
        if low > 0:
            outcome = "beats"
        elif high < 0:
            outcome = "loses to"
        else:
            outcome = "is not clearly different from"
        return (
            f"Running one algorithm per rating, Alors {outcome} the single best, {self.single_best}: "
            f"a gain in RMSE of {gain:.2%} (95% interval {low:.2%} to {high:.2%})."
        )

    def to_dict(self) -> dict[str, Any]:
        """Everything as plain values; `rmse` maps each method of the second experiment to its RMSE."""
        return {
            "name": self.table.history.name,
            "rmse": self.methods["rmse"].to_dict(),
            "methods": self.methods.to_dict("index"),
            "single_best": self.single_best,
            "verdict": self.verdict,
            "first_experiment": {"algorithms": self.algorithms.to_dict("index"), "oracle": self.oracle},
            "ranks": {name: list(shares) for name, shares in self.ranks.iterrows()},
            "cpu_seconds": self.seconds.to_dict(),
        }

    def __str__(self) -> str:
        oracle = pd.DataFrame({"rmse": [self.oracle], "best": [1.0]}, ["(oracle)"])
        first = _as_text(pd.concat([self.algorithms, oracle]))
        second = _as_text(self.methods)
        return (
            f"1. Each algorithm, and how often it is the best for a rating\n\n{first}\n\n"
            f"2. Selection, by {FOLDS}-fold cross-validation; the gain is over the single best\n\n{second}\n\n"
            f"{self.verdict}"
        )


def study(
    source: Ratings | ErrorTable,
    pool: Pool | None = None,
    *,
    k: int | None = None,
    selectors: Mapping[str, RatingSelector] | None = None,
    retrain: bool = False,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> Study:
    """Measure what selecting an algorithm for each rating could gain, and what it does gain.

    Parameters
    ----------
    source : Ratings or ErrorTable
        With ratings, the pool trains on 70% for the first experiment and on 50% for the second, and predicts the rest.
        A table of errors serves for both.
    pool : Pool, optional
        By default, all nine algorithms, uncached.
    k : int, optional
        The size of blends. By default, two.
    selectors : mapping of str to RatingSelector, optional
        More selectors to compare. Those always there are `linear`, `alors`, and the best algorithm per user, per item
        and per value of each categorical content feature.
    retrain : bool
        Selectors learn from ratings that the pool has not seen. This adds the method `retrained`: the single best,
        trained again for each fold with those ratings too. It can take longer than all the rest.
    random_state : int
        Seeds the splits, the folds, the intervals, Alors and the default pool.
    n_jobs : int, optional
        Folds, and algorithms of the default pool, to run at once.
    """
    pool = pool or Pool(random_state=random_state, n_jobs=n_jobs)
    k = _blend_size(k, source.errors.shape[1] if isinstance(source, ErrorTable) else len(pool.algorithms))
    if retrain and isinstance(source, ErrorTable):
        raise InputError("only an algorithm of the pool can be retrained, not one from a table")
    first = _error_table(source, pool, _FIRST_SHARE, random_state)
    second = _error_table(source, pool, _SECOND_SHARE, random_state)
    all_selectors = _selectors(second.history, selectors or {}, random_state)
    best = single_best(second)
    outcomes = cross_validate(second, all_selectors, k, random_state, n_jobs)
    if retrain and isinstance(source, Ratings):
        outcomes["retrained"] = retrained(replace(pool, algorithms=[best]), source, second, random_state)
    of_selectors = {name: outcomes[name] for name in all_selectors}
    return Study(
        algorithms=_algorithms(first.errors),
        oracle=float(np.sqrt((first.errors**2).min(axis=1).mean())),
        methods=_methods(outcomes, all_selectors, second.errors.index, random_state),
        ranks=_ranks(of_selectors, second.errors),
        single_best=best,
        seconds=_seconds(of_selectors, second),
        table=second,
    )


def _blend_size(k: int | None, algorithms: int) -> int:
    size = min(2, algorithms) if k is None else k
    check_top(size, algorithms)
    return size


def _error_table(source: Ratings | ErrorTable, pool: Pool, train_share: float, seed: int) -> ErrorTable:
    if isinstance(source, ErrorTable):
        return source
    train, test = source.split(train_share, seed)
    return pool.errors(train, test)


def _selectors(ratings: Ratings, extra: Mapping[str, RatingSelector], seed: int) -> dict[str, RatingSelector]:
    """The selectors of every study, and then the user's."""
    reserved = extra.keys() & _REFERENCES.keys()
    if reserved:
        raise InputError(f"a selector cannot be named {listing(reserved)}")
    per_group = {f"per_{level}": BestPerGroup(level) for level in [*_categorical_features(ratings), *PAIR]}
    return {**per_group, "linear": LinearMetaLearner(), "alors": AlorsPerRating(random_state=seed), **extra}


def _categorical_features(ratings: Ratings) -> list[str]:
    """The content features that divide the users or the items into a few groups."""
    names: list[str] = []
    for side in PAIR:
        counts = content_of(ratings, side).select_dtypes(exclude="number").nunique()
        names.extend(counts.index[counts.between(2, MOST_CATEGORIES)])
    return names


def _algorithms(errors: pd.DataFrame) -> pd.DataFrame:
    loss = errors**2
    wins = loss.eq(loss.min(axis=1), axis=0)
    shared_wins = wins.div(wins.sum(axis=1), axis=0)
    table = pd.DataFrame({"rmse": np.sqrt(loss.mean()), "best": shared_wins.mean()})
    return table.sort_values("rmse", kind="stable")


def _methods(
    outcomes: dict[str, MethodErrors], selectors: dict[str, RatingSelector], pairs: pd.MultiIndex, seed: int
) -> pd.DataFrame:
    known_levels = _REFERENCES | {name: selector.level for name, selector in selectors.items()}
    levels = {name: known_levels.get(name, "rating") for name in outcomes}  # The others are blends per rating.
    runs = {name: outcome.algorithms_run for name, outcome in outcomes.items()}
    errors = pd.DataFrame({name: outcome.errors for name, outcome in outcomes.items()}, pairs)
    table = pd.DataFrame({"level": levels, "algorithms_run": runs}).join(gains(errors, seed))
    return table.sort_values("algorithms_run", kind="stable").rename_axis("method")


def _ranks(outcomes: dict[str, MethodErrors], errors: pd.DataFrame) -> pd.DataFrame:
    """A pick that ties with others counts in equal parts for each rank that they share."""
    absolute = errors.abs().to_numpy()
    ranks = np.arange(1, errors.shape[1] + 1)
    shares = {}
    for name, outcome in outcomes.items():
        picked = np.abs(outcome.errors)[:, None]
        better = (absolute < picked).sum(axis=1, keepdims=True)
        tied = (absolute == picked).sum(axis=1, keepdims=True)
        holds_rank = (ranks > better) & (ranks <= better + tied)
        shares[name] = (holds_rank / tied).mean(axis=0)
    return pd.DataFrame(shares, pd.Index(ranks, name="rank")).T


def _seconds(outcomes: dict[str, MethodErrors], table: ErrorTable) -> pd.Series:
    of_pool = {} if table.seconds is None else table.seconds.sum().add_prefix("pool_").to_dict()
    return pd.Series(of_pool | {name: outcome.seconds for name, outcome in outcomes.items()})


def _as_text(table: pd.DataFrame) -> str:
    return table.rename_axis(None).to_string(formatters=_FORMATS, col_space=8)
