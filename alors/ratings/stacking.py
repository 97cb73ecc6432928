"""Stacking: a linear model that predicts a rating from all algorithms' predictions and the features."""

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from alors.ratings.table import ErrorTable


def stacking_errors(train: ErrorTable, test: ErrorTable, regressor: RegressorMixin) -> np.ndarray:
    """The signed errors on `test` of a stacked model, which is fitted on `train` as a correction to the mean of all."""
    train_inputs = _inputs(train)
    means = train_inputs.mean().fillna(0.0)
    model = make_pipeline(StandardScaler(), regressor)  # Without scaling, the result would depend on the units.
    model.fit(train_inputs.fillna(means).to_numpy(), train.errors.mean(axis=1))
    correction = model.predict(_inputs(test).fillna(means).to_numpy())
    return test.errors.mean(axis=1).to_numpy() - correction


def _inputs(table: ErrorTable) -> pd.DataFrame:
    # Without the true ratings the predictions are known only up to their mean, in which the rating cancels.
    shift = -table.errors.mean(axis=1) if table.truth is None else table.truth
    predictions = table.errors.add(shift, axis=0)
    return pd.concat([predictions, table.features], axis=1, ignore_index=True)
