"""The forms in which callers may pass features and runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from alors.data.frames import as_frame, labelled, numeric, required_ids
from alors.data.objective import Objective
from alors.data.run_tables import wide_runs
from alors.data.scenario import Scenario
from alors.errors import InputError, listing, require_known


def training_scenario(X: Any, y: Any, cutoff: float | None, maximize: bool) -> Scenario:
    """A scenario as it is, or one made of features and performance; an array lines up with the other by position."""
    if isinstance(X, Scenario):
        if y is not None or cutoff not in (None, X.cutoff) or (maximize and not X.maximize):
            raise InputError("a scenario brings its own performance, cutoff and direction; do not give others")
        return X
    if y is None:
        raise InputError("give a Scenario, or both features and performance")
    if np.ndim(y) != 2:
        raise InputError("performance must be a table with a row per instance and a column per algorithm")
    features, performance = None if X is None else as_frame(X, "features"), as_frame(y, "performance")
    if features is not None and not (isinstance(X, pd.DataFrame) and isinstance(y, pd.DataFrame)):
        if len(features) != len(performance):
            raise InputError(f"there are {len(features)} rows of features for {len(performance)} rows of performance")
        features.index = performance.index = features.index if isinstance(X, pd.DataFrame) else performance.index
    return Scenario(performance, features, maximize, cutoff)


def feature_rows(features: Any, names: pd.Index, needed: Sequence[str]) -> pd.DataFrame:
    """Features as a table. A series, a mapping or a 1-D array is one instance; an array has the training columns."""
    if isinstance(features, Scenario):
        features = features.features
    if isinstance(features, Mapping | pd.Series):
        row = pd.Series(features)
        features = pd.DataFrame([row.to_numpy()], [0 if row.name is None else row.name], row.index)
    elif not isinstance(features, pd.DataFrame):
        one_vector = np.asarray(features, object).ndim == 1
        features = as_frame(features, "features")
        features = features.T if one_vector else features
        if features.shape[1] != len(names):
            raise InputError(f"the model was fitted on {len(names)} features, but {features.shape[1]} were given")
        features.columns = names
    frame = labelled(features, "the feature table")
    if not frame.columns.equals(names):
        require_known(frame.columns, names, "feature")
        if absent := [name for name in needed if name not in frame.columns]:
            raise InputError(f"the feature table lacks {listing(absent)}, which the model needs")
    return frame


def run_rows(runs: Any, cutoff: float | None, instances: pd.Index | None = None) -> pd.DataFrame:
    """Runs as a wide table, from a scenario, a wide or long table, or one instance's `{algorithm: value}`."""
    if isinstance(runs, Scenario):
        if runs.cutoff != cutoff:
            raise InputError(f"the runs have the cutoff {runs.cutoff}, but the model has {cutoff}")
        return runs.performance
    if isinstance(runs, Mapping | pd.Series):
        if instances is not None and len(instances) != 1:
            raise InputError("runs for several instances must be a table that names them")
        row = pd.Series(runs, dtype=object)
        runs = row.to_frame(instances[0] if instances is not None else 0 if row.name is None else row.name).T
    elif not isinstance(runs, pd.DataFrame):
        raise InputError("runs must be a DataFrame, or a mapping from algorithms to values")
    elif "algorithm" in runs.columns:
        runs = _widened(runs, cutoff)
    made = wide_runs(runs, Objective(cutoff))
    return pd.DataFrame(made.performance(Objective(cutoff)), made.instances, made.algorithms)


def is_named(rows: Any) -> bool:
    """Whether features or runs say which instances they belong to."""
    return isinstance(rows, Scenario | pd.DataFrame) or getattr(rows, "name", None) is not None


def _widened(runs: pd.DataFrame, cutoff: float | None) -> pd.DataFrame:
    measures = runs.columns.drop(["instance", "algorithm", "expected_time"], errors="ignore")  # as from suggest
    if "instance" not in runs.columns or len(measures) != 1:
        raise InputError(
            f"a long table of runs has instance, algorithm and one value, not {listing(runs.columns)}; "
            "aslib_loaders.load_runs reads other layouts"
        )
    cells = pd.MultiIndex.from_arrays(
        [required_ids(runs[k], f"the {k}s of the runs") for k in ("instance", "algorithm")]
    )
    values = numeric(runs[measures], "the table of runs").iloc[:, 0].set_axis(cells).dropna()
    groups = values.mask(values >= (cutoff or np.inf), np.inf).groupby(level=[0, 1], sort=False)
    if (differing := groups.nunique() > 1).any():
        instance, algorithm = cell = differing.idxmax()
        found = listing(values[values.index.isin([cell])])
        raise InputError(f"the runs of {algorithm!r} on {instance!r} contradict each other: {found}")
    return groups.first().unstack().reindex(cells.get_level_values(0).unique())
