"""A scenario from users' own tables of runs and features."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from alors.data.frames import check_size, rows_for
from alors.data.objective import DEFAULT_PAR, Objective
from alors.data.runs import Status
from alors.data.scenario import Scenario
from alors.data.steps import FeatureStep
from alors.errors import InputError, listing, require_known, warn
from aslib_loaders.assembly import numbered, with_algorithms, with_instances
from aslib_loaders.notes import note_blank_timeouts, note_high_cutoff
from aslib_loaders.tables.features import feature_roles, named_like, read_costs, read_features
from aslib_loaders.tables.judging import as_qualities, as_runtimes, note_conflicting_answers, was_made, with_repetitions
from aslib_loaders.tables.names import Role, Roles, columns_with
from aslib_loaders.tables.runs import CELL, RunTable, read_runs
from aslib_loaders.tables.table import Source, Table, read_table


def load_tables(
    runs: Source,
    features: Source | None = None,
    *,
    cutoff: float | None = None,
    maximize: bool = False,
    par: float = DEFAULT_PAR,
    measure: str | None = None,
    roles: Mapping[str, str] | None = None,
    sheet: str | None = None,
    feature_sheet: str | None = None,
    blank_timeouts: bool = False,
    algorithm_features: Source | None = None,
    feature_costs: Source | None = None,
    steps: Mapping[str, FeatureStep] | None = None,
    folds: str | None = None,
    groups: str | None = None,
) -> Scenario:
    """Read a scenario from tables: CSV, Excel, Parquet, ARFF or JSON lines files, or DataFrames.

    Parameters
    ----------
    runs : path or DataFrame
        Wide, with a row per instance and a column per algorithm; or long, with a row per run. An empty cell was never
        run, a word such as "timeout" failed, and ">60" was stopped after 60 seconds.
    features : path or DataFrame, optional
        A row for every instance. Instances that are only here count as never run.
    cutoff, maximize, par
        As in `Scenario`. With neither a cutoff nor `maximize`, the measure is a quality to minimise.
    measure : str, optional
        The column or metric of the values, in a table that has several.
    roles : mapping of str to str, optional
        The role of any column of `runs` or `features`, in place of the one that is inferred: "instance", "algorithm",
        "repetition", "value", "metric", "limit", "status", "failure", "message", "answer", "expected", "feature" or
        "ignore".
    sheet, feature_sheet : str, optional
        The sheet of a workbook, or the member of a zip file, that holds the runs and the features.
    blank_timeouts : bool
        Whether a cell without a run is a timeout, as in tables that list only what was solved.
    algorithm_features : path or DataFrame, optional
        A row per algorithm. Algorithms that are only here count as never run.
    feature_costs : path or DataFrame, optional
        A row per instance and a column per step; without `steps`, one column with the cost of all features.
    steps : mapping of str to FeatureStep, optional
        As in `Scenario`.
    folds, groups : str, optional
        The columns that hold each instance's fold, and its family. They are then no features.

    Returns
    -------
    Scenario
        Its `column_roles` give the role of each column, under "runs" and "features".

    Warns
    -----
    DataWarning
        For each column that is left out and could matter, for stopped runs, and for data that looks wrong.
    """
    objective = Objective.checked(cutoff, maximize, par)
    roles = dict(roles or {})
    labels = {kind: name for kind, name in {"folds": folds, "groups": groups}.items() if name}
    table = read_table(runs, "the table of runs", sheet, of_runs=True)
    described = _feature_table(features, feature_sheet)
    _require_columns(roles, table, described)

    own_labels = {name: Role.FEATURE for name in labels.values() if described is None or not described.find(name)}
    found = _judged(read_runs(table, measure, objective.is_runtime, roles | own_labels), objective)
    found = _with_blanks_as_timeouts(found) if blank_timeouts else found
    all_roles = {"runs": found.roles}
    roles = dict.fromkeys(_shared_name_parts(found, described), Role.INSTANCE) | roles
    if described is not None:
        all_roles["features"] = feature_roles(described, roles=roles)

    options = _instance_options(found, described, all_roles.get("features", {}), labels)
    if "features" not in options and (steps or feature_costs is not None):
        raise InputError("folds, groups, steps and feature costs need a table of features")
    if feature_costs is not None:
        options["feature_costs"] = _costs(
            read_table(feature_costs, "the cost table"), roles, options["features"], steps
        )
    by_algorithm = _algorithm_features(algorithm_features, found)
    scenario = Scenario.from_runs(
        _with_all_names(found, options.get("features"), by_algorithm),
        cutoff=cutoff,
        maximize=maximize,
        par=par,
        steps=steps,
        algorithm_features=None if by_algorithm.empty else by_algorithm,
        name="" if isinstance(runs, pd.DataFrame) else Path(runs).stem,
        measure=found.measure,
        **options,
    )
    note_high_cutoff(scenario, table.name)
    note_blank_timeouts(scenario, table.name)
    scenario.column_roles = all_roles
    return scenario


def _feature_table(features: Source | None, sheet: str | None) -> Table | None:
    if features is None and sheet is not None:
        raise InputError("the sheet of the features needs their file too: give --features or features=")
    return None if features is None else read_table(features, "the feature table", sheet)


def _require_columns(roles: Mapping[str, str], table: Table, described: Table | None) -> None:
    for name in roles:
        if described is None or described.find(str(name)) is None:
            table.require(str(name))


def _judged(found: RunTable, objective: Objective) -> RunTable:
    if objective.is_runtime:
        found = as_runtimes(found, objective.time_limit)
    else:
        found = as_qualities(found, objective.maximize)
    note_conflicting_answers(found)
    return with_repetitions(found)


def _with_blanks_as_timeouts(found: RunTable) -> RunTable:
    """Add a timeout for each cell that has no run. Under a row's own short limit, the scenario makes it stopped."""
    runs = found.runs
    names = [runs[key].unique() for key in CELL]
    check_size(len(names[0]), len(names[1]), found.table.name)
    made = pd.MultiIndex.from_frame(runs.loc[was_made(runs), CELL])
    cells = pd.MultiIndex.from_product(names, names=CELL)
    blank = cells[~cells.isin(made)].to_frame(index=False)
    keys = CELL if Role.ALGORITHM in found.roles.values() else ["instance"]
    blank = blank.merge(runs.drop_duplicates(keys)[[*keys, "limit"]], "left", keys)
    timeouts = blank.assign(row=0, value=np.nan, status=Status.TIMEOUT.value)
    return found.with_runs(pd.concat([runs, timeouts], ignore_index=True))


def _shared_name_parts(found: RunTable, described: Table | None) -> list[str]:
    """The columns that together name an instance in the runs, if the feature table has them all."""
    parts = columns_with(found.roles, Role.INSTANCE)
    return parts if described is not None and len(parts) > 1 and all(map(described.find, parts)) else []


def _instance_options(found: RunTable, described: Table | None, roles: Roles, labels: dict[str, str]) -> dict[str, Any]:
    """The features, folds and groups, from the feature table and from the table of runs."""
    parts = []
    columns = {}
    if described is not None:
        columns = {kind: column for kind, name in labels.items() if (column := described.find(name))}
        parts.append(_described_instances(found, described, roles, list(columns.values())))
    own = {kind: _own_label(found, described, name) for kind, name in labels.items() if kind not in columns}
    if Role.FEATURE in found.roles.values():
        parts.append(read_features(found.table, found.roles, labels=list(own.values())))
    if not parts:
        return {}
    features = parts[0].join(parts[-1][parts[-1].columns.difference(parts[0].columns, sort=False)])
    columns |= own
    options = {kind: features[column] for kind, column in columns.items()}
    if "folds" in options:
        options["folds"] = numbered(options["folds"])
    return options | {"features": features.drop(columns=list(columns.values()))}


def _own_label(found: RunTable, described: Table | None, name: str) -> str:
    """The column of folds or groups in the table of runs."""
    if column := found.table.find(name):
        return column
    if described is None:
        raise InputError(f"folds and groups need a table of features, or a column {name!r} in {found.table.name}")
    return described.require(name)


def _described_instances(found: RunTable, described: Table, roles: Roles, labels: list[str]) -> pd.DataFrame:
    instances = pd.Index(found.runs["instance"].unique(), dtype=str)
    features = named_like(read_features(described, roles, labels=labels), instances, described)
    rows_for(features, instances, described.name)
    if len(features.columns) > 1 and set(features.columns) == set(found.runs["algorithm"].unique()):
        described.note("the features are named like the algorithms; if they are the runs, they give picks away")
    return features


def _costs(
    table: Table, roles: Mapping[str, str], features: pd.DataFrame, steps: Mapping[str, FeatureStep] | None
) -> pd.DataFrame:
    naming = {name: role for name, role in roles.items() if role == Role.INSTANCE}
    costs = named_like(read_costs(table, naming), features.index, table)
    rows_for(costs.index.unique().to_series(), features.index, table.name)
    if gaps := costs.isna().to_numpy().sum():
        table.note(f"{gaps:,} of the costs are missing; they count as 0")
    if steps is None:
        return costs.sum(axis=1).to_frame("features")
    require_known(costs.columns, steps, f"step in {table.name}:")
    return costs


def _algorithm_features(source: Source | None, found: RunTable) -> pd.DataFrame:
    """The algorithms' features. The table may be no more than a list of their names."""
    if source is None:
        return pd.DataFrame()
    table = read_table(source, "the algorithm feature table")
    features = read_features(table, feature_roles(table, Role.ALGORITHM), Role.ALGORITHM)
    absent = pd.Index(found.runs["algorithm"].unique()).difference(features.index)
    if len(absent) and not features.empty:
        warn(f"{table.name} has no row for {listing(absent)}; their features count as missing")
    return features


def _with_all_names(found: RunTable, features: pd.DataFrame | None, by_algorithm: pd.DataFrame) -> pd.DataFrame:
    """The runs, and a row without a value for each name that only the other tables have."""
    runs = found.for_scenario()
    if len(runs):
        runs = runs if features is None else with_instances(runs, features.index, found.table.name)
        return with_algorithms(runs, by_algorithm.index)
    is_wide = Role.ALGORITHM not in found.roles.values()
    algorithms = pd.Index(columns_with(found.roles, Role.VALUE) if is_wide else []).union(
        by_algorithm.index, sort=False
    )
    if features is None or algorithms.empty:
        raise InputError(
            f"{found.table.name} has a header but no rows. To start without runs, the instances' names are needed in "
            "--features, and those of the algorithms in the header or in --algorithm-features"
        )
    return with_algorithms(
        pd.DataFrame({"instance": features.index, "algorithm": algorithms[0], "value": np.nan}), algorithms
    )
