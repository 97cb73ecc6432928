"""Users' own tables of runs and features."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from alors._frames import check_size, rows_for
from alors.errors import InputError, listing, require_known, warn
from alors.scenario import FeatureStep, Scenario
from aslib_loaders._run_tables import (
    ALGORITHM,
    FAILURES,
    INSTANCE,
    REPETITION,
    key_column,
    other_columns,
    read_runs,
    row_names,
    without_copies,
)
from aslib_loaders._runs import numbered, one_row_each, with_instances, with_status
from aslib_loaders._table import Source, Table, read_table
from aslib_loaders.aslib import aslib_features, is_aslib
from aslib_loaders.example import example_path

_CELL = ["instance", "algorithm"]


def load_tables(
    runs: Source,
    features: Source | None = None,
    *,
    cutoff: float | None = None,
    maximize: bool = False,
    measure: str | None = None,
    algorithm_features: Source | None = None,
    feature_costs: Source | None = None,
    steps: Mapping[str, FeatureStep] | None = None,
    folds: str | None = None,
    groups: str | None = None,
) -> Scenario:
    """Read a scenario from tables: CSV, Excel, Parquet or ARFF files, or DataFrames.

    Parameters
    ----------
    runs : path or DataFrame
        Wide, with a row per instance and a column per algorithm; or long, with the columns instance, algorithm, a
        value and optionally status and repetition. An empty cell was never run; a word such as "timeout" failed.
    features : path or DataFrame, optional
        A row for every instance. Instances that are only here count as never run.
    cutoff, maximize
        As in `Scenario`. With neither, the measure is a quality to minimise.
    measure : str, optional
        The column of values, in a long table that has several.
    algorithm_features : path or DataFrame, optional
        A row per algorithm. Algorithms that are only here count as never run.
    feature_costs : path or DataFrame, optional
        A row per instance and a column per step; without `steps`, one column with the cost of all features.
    steps : mapping of str to FeatureStep, optional
        As in `Scenario`.
    folds, groups : str, optional
        Columns of `features` that hold each instance's fold, or its family, and are not features.
    """
    table = read_table(runs, "the table of runs")
    given = None if features is None else read_table(features, "the feature table")
    rows, measure = read_runs(_with_rows(table, given), measure, is_runtime=bool(cutoff))
    rows, options = _with_repetitions(_judged(rows, table, cutoff), table), dict[str, Any]()
    if given is not None:
        options = _described(given, rows, {"folds": folds, "groups": groups})
        rows = with_instances(rows, options["features"].index, table.name)
    elif folds or groups or steps or feature_costs is not None:
        raise InputError("folds, groups, steps and feature costs need a table of features")
    if feature_costs is not None:
        options["feature_costs"] = _costs(read_table(feature_costs, "the cost table"), options["features"], steps)
    if algorithm_features is not None:
        described = read_table(algorithm_features, "the algorithm feature table")
        options["algorithm_features"] = _algorithm_features(described, pd.Index(rows["algorithm"].unique()))
    name = "" if isinstance(runs, pd.DataFrame) else Path(runs).stem
    return Scenario.from_runs(
        rows, cutoff=cutoff, maximize=maximize, steps=steps, name=name, measure=measure, **options
    )


def load_features(source: Source) -> pd.DataFrame:
    """Read the features of instances, indexed by instance.

    `source` is a table as for `load_tables`, an ASlib folder, zip or name, a test folder of the 2017 challenge,
    or "example".
    """
    if isinstance(source, pd.DataFrame):
        return _features(read_table(source, "the feature table"), INSTANCE)
    if source == "example" and not os.path.exists(source):
        return aslib_features(example_path())
    return aslib_features(source) if is_aslib(source) else _features(read_table(source), INSTANCE)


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
    runs, _ = read_runs(table, measure and table.find(measure), is_runtime=measure in (None, "runtime"))
    if "ok" in runs:
        runs["value"] = runs["value"].where(runs["ok"].fillna(True).to_numpy(bool), np.inf)
    instances, algorithms = (pd.Index(runs[key].unique(), name=key) for key in _CELL)
    check_size(len(instances), len(algorithms), table.name)
    made = without_copies(runs, _CELL, table).dropna(subset="value")
    return made.pivot(index="instance", columns="algorithm", values="value").reindex(instances, columns=algorithms)


def _with_rows(runs: Table, features: Table | None) -> Table:
    """A wide table that is only a header gets an empty row for each instance that has features."""
    if features is None or len(runs.cells) or runs.find(*ALGORITHM):
        return runs
    instances = features.ids(key_column(features, INSTANCE)).unique()
    cells = pd.DataFrame({key_column(runs, INSTANCE): instances}).reindex(columns=runs.cells.columns)
    return Table(runs.name, cells, runs.unit)


def _judged(runs: pd.DataFrame, table: Table, cutoff: float | None) -> pd.DataFrame:
    if cutoff and (negative := runs["value"] < 0).any():
        counted = negative & runs["ok"].fillna(True).to_numpy(bool) if "ok" in runs else negative
        for line, run in runs[counted].head(1).iterrows():
            table.refuse(line, f"{run['algorithm']!r} on {run['instance']!r} has the negative time {run['value']:g}")
    if "ok" not in runs:
        return runs
    # A run without a status is judged by its value alone, so a time of exactly the cutoff is a failure.
    ok = runs["ok"].fillna(runs["value"] != (cutoff or np.inf)).astype(bool)
    if not cutoff and (kept := ~ok & np.isfinite(runs["value"])).any():
        warn(
            f"{table.name}: {kept.sum():,} of the failed runs have a value, the first on {table.unit} {kept.idxmax()}; "
            "without a cutoff it counts as it stands"
        )
    return with_status(runs.drop(columns="ok"), ok, is_runtime=bool(cutoff))


def _with_repetitions(runs: pd.DataFrame, table: Table) -> pd.DataFrame:
    if "repetition" in runs:
        return without_copies(runs, [*_CELL, "repetition"], table)
    made = runs[runs["value"].notna()]
    for line, run in made[made.duplicated(_CELL)].head(1).iterrows():
        warn(
            f"{table.name} has more than one run of some cells, as of {run['algorithm']!r} on {run['instance']!r} "
            f"({table.unit} {line}), and no column 'repetition'; they count as repetitions"
        )
    return runs


def _features(table: Table, keys: tuple[str, ...], *labels: str) -> pd.DataFrame:
    """A row for each name; the columns in `labels` are read as ids."""
    key, repetition = key_column(table, keys), table.find(REPETITION[0])
    if table.cells.empty or not (columns := other_columns(table, key, repetition)):
        raise InputError(f"{table.name} needs rows, and columns beside the names, split by commas, semicolons or tabs")
    features = table.features([c for c in columns if c not in labels], dict.fromkeys(FAILURES, np.nan))
    features = features.assign(**{label: table.ids(label) for label in labels})
    features.index = row_names(table, key).rename(keys[0])
    if features.index.has_duplicates and not repetition:
        position = features.index.duplicated().argmax()
        table.refuse(table.cells.index[position], f"{features.index[position]!r} appears more than once")
    return one_row_each(features)


def _described(table: Table, runs: pd.DataFrame, labels: dict[str, str | None]) -> dict[str, Any]:
    """The features, and the folds and groups that are among their columns."""
    columns = {role: table.require(name) for role, name in labels.items() if name}
    features = _features(table, INSTANCE, *columns.values())
    rows_for(features, pd.Index(runs["instance"].unique()), table.name)
    found = {role: features[column] for role, column in columns.items()}
    if "folds" in found:
        found["folds"] = numbered(found["folds"])
    return found | {"features": features.drop(columns=list(columns.values()))}


def _costs(table: Table, features: pd.DataFrame, steps: Mapping[str, FeatureStep] | None) -> pd.DataFrame:
    key = key_column(table, INSTANCE)
    costs = table.numbers(other_columns(table, key)).set_axis(table.ids(key))
    rows_for(costs.index.unique().to_series(), features.index, table.name)
    if gaps := costs.isna().to_numpy().sum():
        warn(f"{table.name}: {gaps:,} of the costs are missing; they count as 0")
    if steps is not None:
        require_known(costs.columns, steps, f"step in {table.name}:")
        return costs
    return costs.sum(axis=1).to_frame("features")


def _algorithm_features(table: Table, algorithms: pd.Index) -> pd.DataFrame:
    features = _features(table, ALGORITHM)
    if len(absent := algorithms.difference(features.index)):
        warn(f"{table.name} has no row for {listing(absent)}; their features count as missing")
    return features
