"""The two experiments of Collins, Tkaczyk and Beel (2018), with more selectors."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from alors.errors import InputError, listing
from alors.ratings._comparison import FOLDS, Outcome, cross_validate, gains, retrained
from alors.ratings._data import PAIR, Ratings, content_of
from alors.ratings._pool import Pool
from alors.ratings._selectors import AlorsPerRating, BestPerGroup, LinearMetaLearner, RatingSelector, check_top
from alors.ratings._table import ErrorTable

_REFERENCES = {
    "single_best": "global",
    "retrained": "global",
    "mean_of_all": "none",
    "stacking": "none",
    "oracle": "rating",
}
_MOST_GROUPS = 30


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
        one = self.methods.loc["alors"]
        outcome = "beats" if one.low > 0 else "loses to" if one.high < 0 else "is not clearly different from"
        return (
            f"Running one algorithm per rating, Alors {outcome} the single best, {self.single_best}: "
            f"a gain in RMSE of {one.gain:.2%} (95% interval {one.low:.2%} to {one.high:.2%})."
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
        share = "{:+.2%}".format
        formats = {"rmse": "{:.4f}".format, "best": "{:.1%}".format, "gain": share, "low": share, "high": share}
        first, second = (
            table.rename_axis(None).to_string(formatters=formats, col_space=8)
            for table in (pd.concat([self.algorithms, oracle]), self.methods)
        )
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
    if isinstance(source, ErrorTable):
        if retrain:
            raise InputError("only an algorithm of the pool can be retrained, not one from a table")
        k, first, second = _blend_size(k, source.errors.shape[1]), source, source
    else:
        k = _blend_size(k, len(pool.algorithms))
        first, second = (pool.errors(*source.split(share, random_state)) for share in (0.7, 0.5))
    chosen, best = _selectors(second.history, selectors or {}, random_state), (second.errors**2).mean().idxmin()
    outcomes = cross_validate(second, chosen, k, random_state, n_jobs)
    if retrain and isinstance(source, Ratings):
        outcomes["retrained"] = retrained(replace(pool, algorithms=[best]), source, second, random_state)
    return Study(
        algorithms=_algorithms(first.errors),
        oracle=float(np.sqrt((first.errors**2).min(axis=1).mean())),
        methods=_methods(outcomes, chosen, second.errors.index, random_state),
        ranks=_ranks({name: outcomes[name] for name in chosen}, second.errors),
        single_best=best,
        seconds=_seconds({name: outcomes[name] for name in chosen}, second),
        table=second,
    )


def _blend_size(k: int | None, algorithms: int) -> int:
    check_top(k := min(2, algorithms) if k is None else k, algorithms)
    return k


def _selectors(ratings: Ratings, extra: Mapping[str, RatingSelector], seed: int) -> dict[str, RatingSelector]:
    categories = [content_of(ratings, side).select_dtypes(exclude="number").nunique() for side in PAIR]
    levels = [name for counts in categories for name in counts.index[counts.between(2, _MOST_GROUPS)]]
    usual: dict[str, RatingSelector] = {f"per_{level}": BestPerGroup(level) for level in [*levels, *PAIR]}
    if reserved := extra.keys() & _REFERENCES.keys():
        raise InputError(f"a selector cannot be named {listing(reserved)}")
    return usual | {"linear": LinearMetaLearner(), "alors": AlorsPerRating(random_state=seed)} | dict(extra)


def _algorithms(errors: pd.DataFrame) -> pd.DataFrame:
    loss = errors**2
    wins = loss.eq(loss.min(axis=1), axis=0)
    table = pd.DataFrame({"rmse": np.sqrt(loss.mean()), "best": wins.div(wins.sum(axis=1), axis=0).mean()})
    return table.sort_values("rmse", kind="stable")


def _methods(
    outcomes: dict[str, Outcome], selectors: dict[str, RatingSelector], pairs: pd.MultiIndex, seed: int
) -> pd.DataFrame:
    levels = {name: _REFERENCES.get(name) or getattr(selectors.get(name), "level", "rating") for name in outcomes}
    runs = {name: outcome.algorithms_run for name, outcome in outcomes.items()}
    errors = pd.DataFrame({name: outcome.errors for name, outcome in outcomes.items()}, pairs)
    table = pd.DataFrame({"level": levels, "algorithms_run": runs}).join(gains(errors, seed))
    return table.sort_values("algorithms_run", kind="stable").rename_axis("method")


def _ranks(outcomes: dict[str, Outcome], errors: pd.DataFrame) -> pd.DataFrame:
    """A pick that ties with others counts in equal parts for each rank that they share."""
    sizes, ranks, shares = errors.abs().to_numpy(), np.arange(1, errors.shape[1] + 1), {}
    for name, outcome in outcomes.items():
        own = np.abs(outcome.errors)[:, None]
        better, tied = (sizes < own).sum(axis=1, keepdims=True), (sizes == own).sum(axis=1, keepdims=True)
        shares[name] = (((ranks > better) & (ranks <= better + tied)) / tied).mean(axis=0)
    return pd.DataFrame(shares, pd.Index(ranks, name="rank")).T


def _seconds(outcomes: dict[str, Outcome], table: ErrorTable) -> pd.Series:
    pool = {} if table.seconds is None else table.seconds.sum().add_prefix("pool_").to_dict()
    return pd.Series(pool | {name: outcome.seconds for name, outcome in outcomes.items()})
