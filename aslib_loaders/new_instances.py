"""What is known of new instances: their features, and a few runs."""

import os
from collections.abc import Collection

import numpy as np
import pandas as pd

from alors.data.objective import Objective
from alors.data.scenario import Scenario
from alors.errors import warn
from aslib_loaders.aslib.catalogue import example_path, is_aslib
from aslib_loaders.tables.run_tables import (
    CELL,
    INSTANCE,
    is_measure,
    read_features,
    read_runs,
    refuse_negative_times,
    without_copies,
)
from aslib_loaders.tables.table import Source, Table, read_table


def load_features(source: Source, *, categorical: Collection[str] = ()) -> pd.DataFrame:
    """Read the features of instances, indexed by instance.

    Parameters
    ----------
    source : path or DataFrame
        A table as for `load_tables`, an ASlib folder, zip or name, a test folder of the 2017 challenge, or "example".
    categorical : list of str
        Columns to read as categories. A few rows may not show it, if they only hold words such as "none" or "true".
    """
    if not isinstance(source, pd.DataFrame) and is_aslib(source):
        from aslib_loaders.aslib.reader import aslib_features  # It imports YAML, which a table does not need.

        is_example = source == "example" and not os.path.exists(source)
        return aslib_features(example_path() if is_example else source)
    return read_features(read_table(source, "the feature table"), INSTANCE, categorical=categorical)


def load_runs(source: Source, *, measure: str | None = None) -> pd.DataFrame:
    """Read a few runs for a warm start, from a wide or long table as for `load_tables`.

    `measure` names the column of values, for a long table that has several.

    Returns
    -------
    DataFrame
        Instances × algorithms, with infinity for a failure and NaN for a run that was not made. Two lines that
        give one cell different outcomes are an error.
    """
    table = read_table(source, "the table of runs")
    runs, _ = read_runs(table, measure, is_runtime=True)
    return Scenario.from_runs(_settled(runs, CELL, table, None)).performance


def runs_like(source: Source, objective: Objective, measure: str) -> Scenario | None:
    """A few runs under a model's measure, cutoff and direction, or None if the table is only a header."""
    if (table := read_table(source)).cells.empty:
        return None
    named, is_runtime = table.find(measure), bool(objective.cutoff)
    runs, column = read_runs(table, named, is_runtime)
    if column and not named and not is_measure(column, is_runtime):
        warn(f"{table.name}: {column!r} is taken for the model's measure, {measure!r}")
    runs = _settled(runs, [*CELL, *runs.columns.intersection(["repetition"])], table, objective.cutoff)
    return Scenario.from_runs(runs, cutoff=objective.cutoff, maximize=objective.maximize, par=objective.par)


def _settled(runs: pd.DataFrame, keys: list[str], table: Table, cutoff: float | None) -> pd.DataFrame:
    """One outcome for each value of `keys`; a failed status makes a failure, whatever the value."""
    if "ok" in runs:
        runs["value"] = runs["value"].where(runs["ok"].fillna(True).to_numpy(bool), np.inf)
        runs["ok"] = runs["ok"].fillna(runs["value"] != (cutoff or np.inf)).astype(bool)
    refuse_negative_times(runs, table, cutoff)
    return without_copies(runs, keys, table)
