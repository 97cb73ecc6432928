"""What all sources do on the way to `Scenario.from_runs`, which takes runs in long form, one row each."""

import numpy as np
import pandas as pd

from alors.data.steps import FeatureStep
from alors.errors import listing, warn


def long_form(performance: pd.DataFrame) -> pd.DataFrame:
    """The known cells of a wide table; and enough unknown ones to keep every name, in its order."""
    kept = performance.notna().to_numpy(bool, copy=True)
    kept[:1] = kept[~kept.any(axis=1), :1] = True
    rows, columns = np.nonzero(kept)
    names = {"instance": performance.index[rows], "algorithm": performance.columns[columns]}
    return pd.DataFrame(names | {"value": performance.to_numpy(float)[kept]})


def with_status(runs: pd.DataFrame, ok: pd.Series, is_runtime: bool) -> pd.DataFrame:
    """Apply each run's status. A time counts only if the run is ok; a quality counts whenever it was recorded."""
    if is_runtime:
        return runs.assign(ok=ok)
    return runs.assign(value=runs["value"].mask(~ok & runs["value"].isna(), np.inf))


def with_instances(runs: pd.DataFrame, instances: pd.Index, source: object) -> pd.DataFrame:
    """Add, as never run, those of these instances that have no runs."""
    idle = instances.difference(runs["instance"].unique(), sort=False)
    if idle.empty or runs.empty:
        return runs
    warn(f"{source} has no runs for {listing(idle)}, which have features; they count as never run")
    added = pd.DataFrame({"instance": idle, "algorithm": runs["algorithm"].iloc[0], "value": np.nan, "ok": True})
    return pd.concat([runs, added[added.columns.intersection(runs.columns)]], ignore_index=True)


def one_row_each(table: pd.DataFrame) -> pd.DataFrame:
    """Merge repeated measurements of features: numbers are averaged, and anything else is taken from the first."""
    if table.index.is_unique:
        return table
    merged = table.groupby(level=0, sort=False).first()
    means = table.select_dtypes(float).groupby(level=0, sort=False).mean()
    merged[means.columns] = means
    return merged


def numbered(folds: pd.Series) -> pd.Series:
    """Folds as integers, unless they have names."""
    return folds.astype(int) if folds.str.fullmatch(r"[0-9]{1,9}").all() else folds


def empty_steps(features: pd.DataFrame, steps: dict[str, FeatureStep]) -> pd.DataFrame:
    """Instances × steps: whether the step has features, and all of them are missing."""
    missing = features.isna()
    empty = {name: bool(step.provides) and missing[list(step.provides)].all(axis=1) for name, step in steps.items()}
    return pd.DataFrame(empty, features.index, dtype=bool)
