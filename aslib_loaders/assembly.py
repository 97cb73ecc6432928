"""What all sources do on the way to `Scenario.from_runs`, which takes a row for each run."""

import numpy as np
import pandas as pd

from alors.errors import listing, warn


def with_instances(runs: pd.DataFrame, instances: pd.Index, source: object) -> pd.DataFrame:
    """Add, as never run, those of these instances that have no runs."""
    idle = instances.difference(runs["instance"].unique(), sort=False)
    if idle.empty or runs.empty:
        return runs
    warn(f"{source} has no runs for {listing(idle)}, which have features; they count as never run")
    added = pd.DataFrame({"instance": idle, "algorithm": runs["algorithm"].iloc[0], "value": np.nan})
    return pd.concat([runs, added], ignore_index=True)


def with_algorithms(runs: pd.DataFrame, algorithms: pd.Index) -> pd.DataFrame:
    """Add, as never run, those of these algorithms that have no runs."""
    idle = algorithms.difference(runs["algorithm"].unique(), sort=False)
    if idle.empty:
        return runs
    added = pd.DataFrame({"instance": runs["instance"].iloc[0], "algorithm": idle, "value": np.nan})
    return pd.concat([runs, added], ignore_index=True)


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
    return folds.astype(int) if folds.str.fullmatch(r"[0-9]{1,9}", na=False).all() else folds
