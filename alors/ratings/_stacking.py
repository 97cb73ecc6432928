"""Stacking: a linear model that predicts a rating from all algorithms' predictions and the features."""

import copy

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from alors.ratings._table import ErrorTable


def stacking_errors(train: ErrorTable, test: ErrorTable) -> np.ndarray:
    """The signed errors on `test` of a stacked model, which is fitted on `train` as a correction to the mean of all."""
    train_inputs = _inputs(train)
    means = train_inputs.mean().fillna(0.0)
    # Least squares drops directions of tiny variance, so without scaling its result would depend on the units.
    model = make_pipeline(StandardScaler(), LinearRegression())
    model.fit(train_inputs.fillna(means).to_numpy(), train.errors.mean(axis=1))
    correction = model.predict(_inputs(test).fillna(means).to_numpy())
    return test.errors.mean(axis=1).to_numpy() - correction


def denoised(table: ErrorTable) -> ErrorTable:
    """The table with each rating moved half way to what stacking predicts for it.

    Most of an error is a surprise to all algorithms alike, and it drowns the small differences between them. If
    stacking gave the true expected rating, its own error would be pure noise, and removing that would not change which
    algorithm is best on average. But a linear model cannot see that one algorithm is a good guide for some users and
    a poor one for others, and removing its whole error would hide that from the selector. So only half is removed,
    and only for the pool's general-purpose algorithms: a table of your own may hold such specialists.
    """
    shift = stacking_errors(table, table) / 2
    moved = copy.copy(table)
    moved.errors = table.errors.sub(shift, axis=0)
    moved.truth = None if table.truth is None else table.truth + shift
    return moved


def _inputs(table: ErrorTable) -> pd.DataFrame:
    # Without the true ratings the predictions are known only up to their mean, in which the rating cancels.
    shift = -table.errors.mean(axis=1) if table.truth is None else table.truth
    predictions = table.errors.add(shift, axis=0)
    return pd.concat([predictions, table.features], axis=1, ignore_index=True)
