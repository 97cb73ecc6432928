"""Users' own tables of runs and features."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from alors.data.frames import rows_for
from alors.data.scenario import Scenario
from alors.data.steps import FeatureStep
from alors.errors import InputError, listing, require_known, warn
from aslib_loaders.assembly import numbered, one_row_each, with_instances, with_status
from aslib_loaders.tables.run_tables import (
    ALGORITHM,
    CELL,
    INSTANCE,
    REPETITION,
    TIMEOUTS,
    key_column,
    other_columns,
    read_features,
    read_runs,
    refuse_negative_times,
    without_copies,
)
from aslib_loaders.tables.table import Source, Table, read_table

_BETTER_HIGH = re.compile(r"accuracy|precision|recall|(?<![a-z])(acc|auc|f1|r2|score|reward)(?![a-z])", re.IGNORECASE)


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
    _doubt_objective(table, measure, cutoff, maximize)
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


def _with_rows(runs: Table, features: Table | None) -> Table:
    """A wide table that is only a header gets an empty row for each instance that has features."""
    if features is None or len(runs.cells) or runs.find(*ALGORITHM):
        return runs
    instances = features.ids(key_column(features, INSTANCE)).unique()
    cells = pd.DataFrame({key_column(runs, INSTANCE): instances}).reindex(columns=runs.cells.columns)
    return Table(runs.name, cells, runs.unit)


def _judged(runs: pd.DataFrame, table: Table, cutoff: float | None) -> pd.DataFrame:
    refuse_negative_times(runs, table, cutoff)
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


def _doubt_objective(table: Table, measure: str, cutoff: float | None, maximize: bool) -> None:
    """Warn where the table itself suggests that the cutoff or the direction was forgotten."""
    if cutoff or maximize:
        return
    if _BETTER_HIGH.search(measure):
        warn(f"{table.name}: lower {measure!r} counts as better; if higher is, give --maximize or maximize=True")
    elif table.cells.isin([case(word) for word in TIMEOUTS for case in (str, str.upper, str.title)]).any(axis=None):
        warn(f"{table.name} has timeouts but no cutoff, so they count as its worst value; give --cutoff or cutoff=")


def _with_repetitions(runs: pd.DataFrame, table: Table) -> pd.DataFrame:
    if "repetition" in runs:
        return without_copies(runs, [*CELL, "repetition"], table)
    made = runs[runs["value"].notna()]
    for line, run in made[made.duplicated(CELL)].head(1).iterrows():
        warn(
            f"{table.name} has more than one run of some cells, as of {run['algorithm']!r} on {run['instance']!r} "
            f"({table.unit} {line}), and no column 'repetition'; they count as repetitions"
        )
    return runs


def _described(table: Table, runs: pd.DataFrame, labels: dict[str, str | None]) -> dict[str, Any]:
    """The features, and the folds and groups that are among their columns."""
    columns = {role: table.require(name) for role, name in labels.items() if name}
    features = read_features(table, INSTANCE, list(columns.values()))
    rows_for(features, pd.Index(runs["instance"].unique()), table.name)
    if len(features.columns) > 1 and set(features.columns) == set(runs["algorithm"]):
        warn(f"the features in {table.name} are named like the algorithms; if they are the runs, they give picks away")
    found = {role: features[column] for role, column in columns.items()}
    if "folds" in found:
        found["folds"] = numbered(found["folds"])
    return found | {"features": features.drop(columns=list(columns.values()))}


def _costs(table: Table, features: pd.DataFrame, steps: Mapping[str, FeatureStep] | None) -> pd.DataFrame:
    key, repetition = key_column(table, INSTANCE), table.find(REPETITION[0])
    costs = table.numbers(other_columns(table, key, repetition)).set_axis(table.ids(key))
    costs = one_row_each(costs) if repetition else costs
    rows_for(costs.index.unique().to_series(), features.index, table.name)
    if gaps := costs.isna().to_numpy().sum():
        warn(f"{table.name}: {gaps:,} of the costs are missing; they count as 0")
    if steps is not None:
        require_known(costs.columns, steps, f"step in {table.name}:")
        return costs
    return costs.sum(axis=1).to_frame("features")


def _algorithm_features(table: Table, algorithms: pd.Index) -> pd.DataFrame:
    features = read_features(table, ALGORITHM)
    if len(absent := algorithms.difference(features.index)):
        warn(f"{table.name} has no row for {listing(absent)}; their features count as missing")
    return features
