"""Cross-validation of selectors and references on one table of errors."""

import time
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import LinearRegression

from alors.errors import InputError, warn
from alors.ratings.data import Ratings
from alors.ratings.pool import Pool
from alors.ratings.selectors import RatingSelector, top
from alors.ratings.stacking import stacking_errors
from alors.ratings.table import ErrorTable
from alors.support.parallel import run_all

FOLDS = 5
_RESAMPLES = 2000  # Fifty of them lie beyond each end of a 95% interval.


class MethodErrors(NamedTuple):
    """What one method did on the ratings that it had not seen."""

    errors: np.ndarray
    algorithms_run: int
    seconds: float = 0.0


def cross_validate(
    table: ErrorTable, selectors: Mapping[str, RatingSelector], k: int, seed: int, n_jobs: int | None
) -> dict[str, MethodErrors]:
    """The outcome of each selector and reference on every rating of the table, from the fold that held it out."""
    if len(table) < FOLDS:
        raise InputError(f"{FOLDS}-fold cross-validation needs at least {FOLDS} predicted ratings, not {len(table)}")
    blend = bool((table.errors < 0).any(axis=None))
    if not blend:
        warn("no error is negative; blends need signed errors, prediction − rating, so they are left out")
    folds = _folds(table, seed)
    with_features = table.subset(np.full(len(table), True))  # This computes the features, once for all folds.
    jobs = [(with_features, folds == fold, selectors, k, blend) for fold in range(FOLDS)]
    by_fold = run_all(_fold_outcomes, jobs, n_jobs, "Selecting")
    return {name: _joined([outcomes[name] for outcomes in by_fold], folds) for name in by_fold[0]}


def retrained(pool: Pool, ratings: Ratings, table: ErrorTable, seed: int) -> MethodErrors:
    """The errors of a pool of one algorithm that trains, for each fold, on every rating that the selectors saw."""
    folds = _folds(table, seed)
    errors = np.empty(len(table))
    for fold in range(FOLDS):
        held_out = ratings.pairs.isin(table.errors.index[folds == fold])
        fold_table = pool.errors(ratings.subset(~held_out), ratings.subset(held_out))
        errors[folds == fold] = fold_table.errors.iloc[:, 0]
    return MethodErrors(errors, algorithms_run=1)


def _folds(table: ErrorTable, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(len(table)) % FOLDS


def _joined(by_fold: list[MethodErrors], folds: np.ndarray) -> MethodErrors:
    """One method's outcomes in all folds, with the errors in the order of the table."""
    errors = np.empty(len(folds))
    for fold, outcome in enumerate(by_fold):
        errors[folds == fold] = outcome.errors
    return MethodErrors(errors, by_fold[0].algorithms_run, sum(outcome.seconds for outcome in by_fold))


def _fold_outcomes(
    table: ErrorTable, held_out: np.ndarray, selectors: Mapping[str, RatingSelector], k: int, blend: bool
) -> dict[str, MethodErrors]:
    train = table.subset(~held_out)
    test = table.subset(held_out)
    errors = test.errors.to_numpy()
    pool_size = errors.shape[1]
    outcomes = {"single_best": MethodErrors(test.errors[single_best(train)].to_numpy(), 1)}
    for name, selector in selectors.items():
        start = time.thread_time()
        chosen = _errors_of_top(selector, train, test, k)
        outcomes[name] = MethodErrors(chosen[:, 0], 1, time.thread_time() - start)
        if blend and k > 1 and selector.level == "rating":
            outcomes[f"{name}_top_{k}"] = MethodErrors(chosen.mean(axis=1), k)
    if blend:
        outcomes["mean_of_all"] = MethodErrors(errors.mean(axis=1), pool_size)
        outcomes["stacking"] = MethodErrors(stacking_errors(train, test, LinearRegression()), pool_size)
    outcomes["oracle"] = MethodErrors(np.abs(errors).min(axis=1), pool_size)
    return outcomes


def _errors_of_top(selector: RatingSelector, train: ErrorTable, test: ErrorTable, k: int) -> np.ndarray:
    """Test ratings × k: the errors of the selector's first choice, its second, and so on."""
    expected = clone(selector).fit(train).predict(test.features)[test.errors.columns]
    return np.take_along_axis(test.errors.to_numpy(), top(expected.to_numpy(), k), axis=1)


def single_best(table: ErrorTable) -> str:
    """The algorithm with the lowest RMSE."""
    return (table.errors**2).mean().idxmin()


def gains(errors: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each column's RMSE, the share by which it is below the single best's, and a paired 95% interval for that.

    The bootstrap draws whole users, since one user's errors are not independent.
    """
    by_user = (errors**2).groupby(level="user").sum().to_numpy()
    reference = errors.columns.get_loc("single_best")
    totals = by_user.sum(axis=0)
    low, high = np.quantile(_gain(_resampled_totals(by_user, seed), reference), [0.025, 0.975], axis=0)
    columns = {"rmse": np.sqrt(totals / len(errors)), "gain": _gain(totals, reference), "low": low, "high": high}
    return pd.DataFrame(columns, errors.columns)


def _resampled_totals(by_user: np.ndarray, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    users = len(by_user)
    times_drawn = (np.bincount(rng.integers(users, size=users), minlength=users) for _ in range(_RESAMPLES))
    return np.array([weights @ by_user for weights in times_drawn])


def _gain(totals: np.ndarray, reference: int) -> np.ndarray:
    """From the methods' total squared errors, along the last axis, to their gains in RMSE over one of them."""
    base = totals[..., [reference]]
    return 1 - np.sqrt(np.divide(totals, base, out=np.ones_like(totals), where=base > 0))
