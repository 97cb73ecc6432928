"""The forms in which callers may pass features and runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from alors.data.frames import as_frame, labelled
from alors.data.objective import DEFAULT_PAR, Objective
from alors.data.run_tables import long_runs, wide_runs
from alors.data.runs import Runs
from alors.data.scenario import Scenario
from alors.errors import InputError, listing, require_known

# The columns of a long table that do not hold its values. `suggest` writes the last one.
_BESIDE_THE_VALUE = ["instance", "algorithm", "limit", "status", "answer", "repetition", "expected_time"]


def training_scenario(X: Any, y: Any, objective: Objective) -> Scenario:
    """A scenario as it is, or one made of features and performance. An array lines up with the other by position."""
    if isinstance(X, Scenario):
        agrees = objective.cutoff in (None, X.cutoff) and objective.par in (DEFAULT_PAR, X.par)
        if y is not None or not agrees or (objective.maximize and not X.maximize):
            raise InputError("a scenario brings its own performance, cutoff, par and direction; do not give others")
        return X
    if y is None:
        raise InputError("give a Scenario, or both features and performance")
    if np.ndim(y) != 2:
        raise InputError("performance must be a table with a row per instance and a column per algorithm")
    features = None if X is None else as_frame(X, "features")
    performance = as_frame(y, "performance")
    if features is not None and not (isinstance(X, pd.DataFrame) and isinstance(y, pd.DataFrame)):
        if len(features) != len(performance):
            raise InputError(f"there are {len(features)} rows of features for {len(performance)} rows of performance")
        features.index = performance.index = features.index if isinstance(X, pd.DataFrame) else performance.index
    return Scenario(
        performance, features, objective.maximize, objective.cutoff, par=objective.par, relative=objective.relative
    )


def feature_rows(features: Any, names: pd.Index, needed: Sequence[str]) -> pd.DataFrame:
    """Features as a table. A series, a mapping or a 1-D array is one instance; an array has the training columns."""
    if isinstance(features, Scenario):
        features = features.features
    if isinstance(features, Mapping | pd.Series):
        row = pd.Series(features)
        features = pd.DataFrame([row.to_numpy()], [0 if row.name is None else row.name], row.index)
    elif not isinstance(features, pd.DataFrame):
        features = _array_rows(features, names)
    frame = labelled(features, "the feature table")
    if not frame.columns.equals(names):
        require_known(frame.columns, names, "feature")
        if absent := [name for name in needed if name not in frame.columns]:
            raise InputError(f"the feature table lacks {listing(absent)}, which the model needs")
    return frame


def _array_rows(features: Any, names: pd.Index) -> pd.DataFrame:
    frame = as_frame(features, "features")
    if np.asarray(features, object).ndim == 1:
        frame = frame.T
    if frame.shape[1] != len(names):
        raise InputError(f"the model was fitted on {len(names)} features, but {frame.shape[1]} were given")
    return frame.set_axis(names, axis=1)


def given_runs(runs: Any, objective: Objective, instances: pd.Index | None = None, *, may_repeat: bool = False) -> Runs:
    """From a scenario, a wide or long table, or one instance's `{algorithm: value}`.

    With `may_repeat`, the rows of a long table for one cell are repetitions even if no column numbers them.
    """
    if isinstance(runs, Scenario):
        if runs.cutoff != objective.cutoff:
            raise InputError(f"the runs have the cutoff {runs.cutoff}, but the model has {objective.cutoff}")
        if runs.maximize and not objective.maximize:
            raise InputError("the runs are to be maximised, but for the model lower is better")
        return runs.runs
    if isinstance(runs, Mapping | pd.Series):
        if instances is not None and len(instances) != 1:
            raise InputError("runs for several instances must be a table that names them")
        row = pd.Series(runs, dtype=object)
        own_name = 0 if row.name is None else row.name
        table = row.to_frame(own_name if instances is None else instances[0]).T
        if limits := getattr(runs, "attrs", {}).get("limits", {}).get(own_name):
            table.attrs = {"limits": {table.index[0]: limits}}
        return wide_runs(table, objective)
    if not isinstance(runs, pd.DataFrame):
        raise InputError("runs must be a DataFrame, or a mapping from algorithms to values")
    return _listed_runs(runs, objective, may_repeat) if "algorithm" in runs.columns else wide_runs(runs, objective)


def is_named(rows: Any) -> bool:
    """Whether features or runs say which instances they belong to."""
    return isinstance(rows, Scenario | pd.DataFrame) or getattr(rows, "name", None) is not None


def _listed_runs(table: pd.DataFrame, objective: Objective, may_repeat: bool) -> Runs:
    """Without a column of repetitions, the runs of a cell that ended must agree, and count once."""
    measures = table.columns.drop(_BESIDE_THE_VALUE, errors="ignore")
    if "instance" not in table.columns or len(measures) != 1:
        raise InputError(
            f"a long table of runs has instance, algorithm and one value, not {listing(table.columns)}; "
            "aslib_loaders.load_runs reads other layouts"
        )
    runs = long_runs(table.rename(columns={measures[0]: "value"}), objective)
    if may_repeat or "repetition" in table.columns:
        return runs
    outcomes = pd.DataFrame({"cell": runs.cell, "outcome": runs.outcome, "stopped": runs.stopped})
    runs = runs[~outcomes.duplicated().to_numpy() | runs.stopped]
    ended = runs[~runs.stopped]
    for row, column in np.argwhere(ended.counts() > 1):
        found = listing(ended.value[(ended.row == row) & (ended.column == column)])
        raise InputError(
            f"the runs of {runs.algorithms[column]!r} on {runs.instances[row]!r} contradict each other: {found}"
        )
    return runs
