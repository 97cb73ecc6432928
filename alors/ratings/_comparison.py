"""Cross-validation of selectors and references on one table of errors."""

import time
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import LinearRegression

from alors.errors import InputError, warn
from alors.ratings._data import Ratings
from alors.ratings._pool import Pool
from alors.ratings._selectors import RatingSelector, top
from alors.ratings._table import ErrorTable
from alors.support.parallel import run_all

FOLDS = 5
_RESAMPLES = 2000


class Outcome(NamedTuple):
    """What one method did on the ratings that it had not seen."""

    errors: np.ndarray
    algorithms_run: int
    seconds: float = 0.0


def cross_validate(
    table: ErrorTable, selectors: Mapping[str, RatingSelector], k: int, seed: int, n_jobs: int | None
) -> dict[str, Outcome]:
    if len(table) < FOLDS:
        raise InputError(f"{FOLDS}-fold cross-validation needs at least {FOLDS} predicted ratings, not {len(table)}")
    signed = bool((table.errors < 0).any(axis=None))
    if not signed:
        warn("no error is negative; blends need signed errors, prediction − rating, so they are left out")
    folds = _folds(table, seed)
    whole = table.subset(folds >= 0)  # This computes the features, once for all folds.
    parts = run_all(_fold, [(whole, folds == i, selectors, k, signed) for i in range(FOLDS)], n_jobs, "Selecting")
    back = np.argsort(np.argsort(folds, kind="stable"))
    return {name: _joined([part[name] for part in parts], back) for name in parts[0]}


def retrained(pool: Pool, ratings: Ratings, table: ErrorTable, seed: int) -> Outcome:
    """The errors of a pool of one algorithm that trains, for each fold, on every rating that the selectors saw."""
    folds, errors = _folds(table, seed), np.empty(len(table))
    for i in range(FOLDS):
        held = ratings.pairs.isin(table.errors.index[folds == i])
        errors[folds == i] = pool.errors(ratings.subset(~held), ratings.subset(held)).errors.iloc[:, 0]
    return Outcome(errors, 1)


def _folds(table: ErrorTable, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(len(table)) % FOLDS


def _joined(parts: list[Outcome], order: np.ndarray) -> Outcome:
    errors, runs, seconds = zip(*parts, strict=True)
    return Outcome(np.concatenate(errors)[order], runs[0], sum(seconds))


def _fold(
    table: ErrorTable, held: np.ndarray, selectors: Mapping[str, RatingSelector], k: int, signed: bool
) -> dict[str, Outcome]:
    train, test = table.subset(~held), table.subset(held)
    errors, size = test.errors.to_numpy(), test.errors.shape[1]
    outcomes = {"single_best": Outcome(test.errors[(train.errors**2).mean().idxmin()].to_numpy(), 1)}
    for name, selector in selectors.items():
        start = time.thread_time()
        expected = clone(selector).fit(train).predict(test.features)[test.errors.columns]
        chosen = np.take_along_axis(errors, top(expected.to_numpy(), k), axis=1)
        outcomes[name] = Outcome(chosen[:, 0], 1, time.thread_time() - start)
        if signed and k > 1 and selector.level == "rating":
            outcomes[f"{name}_top_{k}"] = Outcome(chosen.mean(axis=1), k)
    if signed:
        outcomes |= {
            "mean_of_all": Outcome(errors.mean(axis=1), size),
            "stacking": Outcome(_stacked(train, test), size),
        }
    return outcomes | {"oracle": Outcome(np.abs(errors).min(axis=1), size)}


def _stacked(train: ErrorTable, test: ErrorTable) -> np.ndarray:
    """The errors of a linear model on all predictions and features, fitted as a correction to the mean of all."""
    known, new = _stacking_inputs(train), _stacking_inputs(test)
    means = known.mean().fillna(0.0)
    model = LinearRegression().fit(known.fillna(means).to_numpy(), train.errors.mean(axis=1))
    return test.errors.mean(axis=1).to_numpy() - model.predict(new.fillna(means).to_numpy())


def _stacking_inputs(table: ErrorTable) -> pd.DataFrame:
    # Without the true ratings the predictions are known only up to their mean, in which the rating cancels.
    shift = -table.errors.mean(axis=1) if table.truth is None else table.truth
    return pd.concat([table.errors.add(shift, axis=0), table.features], axis=1, ignore_index=True)


def gains(errors: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each column's RMSE, the share by which it is below the single best's, and a paired 95% interval for that.

    The bootstrap draws whole users, since one user's errors are not independent.
    """
    by_user = (errors**2).groupby(level="user").sum()
    sums, reference = by_user.to_numpy(), by_user.columns.get_loc("single_best")
    rng, n = np.random.default_rng(seed), len(sums)
    draws = np.array([np.bincount(rng.integers(n, size=n), minlength=n) @ sums for _ in range(_RESAMPLES)])
    totals = np.vstack([sums.sum(axis=0), draws])
    base = totals[:, [reference]]
    gain = 1 - np.sqrt(np.divide(totals, base, out=np.ones_like(totals), where=base > 0))
    low, high = np.quantile(gain[1:], [0.025, 0.975], axis=0)
    return pd.DataFrame(
        {"rmse": np.sqrt(totals[0] / len(errors)), "gain": gain[0], "low": low, "high": high}, errors.columns
    )
