"""A scenario from users' own tables of runs and features."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from alors.data.frames import rows_for
from alors.data.objective import DEFAULT_PAR, Objective
from alors.data.scenario import Scenario
from alors.data.steps import FeatureStep
from alors.errors import InputError, listing, require_known, warn
from alors.tables.files import Source
from alors.tables.questions import inquiry
from alors.tables.table import Table
from aslib_loaders.assembly import numbered, with_algorithms, with_instances
from aslib_loaders.notes import note_high_cutoff
from aslib_loaders.tables.features import feature_roles, named_like, read_costs, read_feature_table, read_features
from aslib_loaders.tables.formats.naming import given_roles
from aslib_loaders.tables.judging.blanks import with_blanks_settled
from aslib_loaders.tables.judging.steps import judged, stated_runs
from aslib_loaders.tables.leaks import without_leaks
from aslib_loaders.tables.names import Role, Roles
from aslib_loaders.tables.reading import Reading, as_roles
from aslib_loaders.tables.runs import RunTable

_KEYS = (Role.INSTANCE, Role.REPETITION)


def load_tables(
    runs: Source,
    features: Source | None = None,
    *,
    cutoff: float | str | None = None,
    maximize: bool | None = None,
    relative: bool | None = None,
    par: float = DEFAULT_PAR,
    measure: str | None = None,
    roles: Mapping[str, str] | None = None,
    words: Mapping[Any, str] | None = None,
    header: Sequence[str] | None = None,
    unit: str | None = None,
    decimal: str | None = None,
    blank_timeouts: bool | None = None,
    piled_timeouts: bool | None = None,
    keep_failed_values: bool | None = None,
    distrust: Sequence[str] | None = None,
    sheet: str | None = None,
    feature_sheet: str | None = None,
    algorithm_features: Source | None = None,
    feature_costs: Source | None = None,
    steps: Mapping[str, FeatureStep] | None = None,
    folds: str | None = None,
    groups: str | None = None,
) -> Scenario:
    """Read a scenario from tables: CSV, Excel, Parquet, ARFF or JSON files, or DataFrames.

    An option that is left out is taken from the table. Where the table has several plausible meanings, an `InputError`
    names the option for each.

    Parameters
    ----------
    runs : path or DataFrame
        Wide, with a row per instance and a column per algorithm; or long, with a row per run. An empty cell was never
        run, a word such as "timeout" failed, and ">60" was stopped after 60 seconds.
    features : path or DataFrame, optional
        A row for every instance. Instances that are only here count as never run.
    cutoff : float or str, optional
        The time limit, which makes the measure a runtime: a number in the table's unit, or a text such as "1h", with
        which the times become seconds.
    maximize, relative, par
        As in `Scenario`. By default lower is better, unless the measure has a name such as "accuracy", and the loss is
        relative only if the rows hold different metrics.
    measure : str, optional
        The column or metric of the values, in a table that has several.
    roles : mapping of str to str, optional
        The role of any column of `runs` or `features`: "instance", "algorithm", "repetition", "value", "metric",
        "unit", "limit", "status", "failure", "exit-code", "check", "message", "answer", "expected", "feature" or
        "ignore". The name of an algorithm or an instance can be ignored too.
    words : mapping, optional
        What a word or a number means, as in {"warning": "failed", "status:2": "ok", -1: "never-run"}.
    header : list of str, optional
        The names of the columns, for a file that has no header.
    unit : str, optional
        The unit of the values whose column states none, such as "ms".
    decimal : {"point", "comma"}, optional
        The decimal mark.
    blank_timeouts : bool, optional
        Whether a cell without a run is a timeout, as in tables that list only what was solved.
    piled_timeouts : bool, optional
        Whether times that pile up at one value below the cutoff are timeouts.
    keep_failed_values : bool, optional
        Whether the quality of a run that did not finish stands. By default it does if the run only met a limit.
    distrust : list of str, optional
        The algorithms that are wrong where answers contradict each other without a majority; or "all", or "none".
    sheet, feature_sheet : str, optional
        The sheet of a workbook, or the member of a zip file, that holds the runs and the features.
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
        Its `source["reading"]` says how the runs were read, and its `column_roles` give the role of each column, under
        "runs" and "features".

    Warns
    -----
    DataWarning
        For what is left out, and for runs that count otherwise than their value suggests.
    """
    given = Reading.stated(
        cutoff=cutoff,
        maximize=maximize,
        relative=relative,
        measure=measure,
        header=header,
        roles=roles,
        words=words,
        unit=unit,
        decimal=decimal,
        blank_timeouts=blank_timeouts,
        piled_timeouts=piled_timeouts,
        keep_failed_values=keep_failed_values,
        distrust=distrust,
    )
    Objective.checked(given.cutoff, bool(maximize))
    if features is None and feature_sheet is not None:
        raise InputError("the sheet of the features needs their file too: give --features or features=")
    labels = {kind: name for kind, name in {"folds": folds, "groups": groups}.items() if name}
    with inquiry() as asked:

        def other_table(source: Source | None, what: str, sheet: str | None = None) -> Table | None:
            return None if source is None else read_feature_table(source, what, sheet, decimal, asked, given.roles)

        described = other_table(features, "the feature table", feature_sheet)
        own_labels = {name: Role.FEATURE for name in labels.values() if described is None or not described.find(name)}
        found = stated_runs(runs, sheet, replace(given, roles=given.roles | own_labels), asked)
        require_labels(given.roles, found, described)
        found = with_blanks_settled(judged(found))
        naming = dict.fromkeys(_shared_name_parts(found, described), Role.INSTANCE) | given.roles
        options = _instance_options(found, described, naming, labels)
        options |= _step_options(found, options, other_table(feature_costs, "the cost table"), naming, steps)
        by_algorithm = _algorithm_features(other_table(algorithm_features, "the algorithm feature table"), found)
        asked.scenario = scenario_of(
            found,
            _with_all_names(found, options.get("features"), by_algorithm),
            par=par,
            algorithm_features=None if by_algorithm.empty else by_algorithm,
            name="" if isinstance(runs, pd.DataFrame) else Path(runs).stem,
            **options,
        )
        asked.scenario.column_roles = {"runs": found.reading.roles}
        if described is not None:
            asked.scenario.column_roles["features"] = _used_roles(described, naming, asked.scenario, labels)
        _keep_feature_roles(asked.scenario, found.reading)
    if piled_timeouts is None:
        note_high_cutoff(asked.scenario, found.table.name)
    return asked.scenario


def scenario_of(found: RunTable, runs: pd.DataFrame, **options: Any) -> Scenario:
    """The scenario of these runs, under the objective of the reading, which it keeps."""
    reading = found.reading
    algorithms = found.names("algorithm")
    return Scenario.from_runs(
        runs,
        cutoff=reading.cutoff,
        maximize=bool(reading.maximize),
        relative=bool(reading.relative),
        measure=_measure_name(reading),
        configurations={name: values for name, values in found.configurations.items() if name in algorithms},
        source={"reading": reading.to_json()},
        **options,
    )


def _measure_name(reading: Reading) -> str:
    """A column's name would be wrong about values that were turned into another unit."""
    is_converted = reading.units.get(reading.measure, reading.common_unit) != reading.common_unit
    return f"{reading.measure} in {reading.common_unit}" if is_converted else reading.measure


def require_labels(roles: Roles, found: RunTable, described: Table | None = None) -> None:
    """Refuse a role for something that no table has."""
    for name in roles:
        if name not in found.labels and (described is None or described.find(name) is None):
            found.table.require(name)


def _shared_name_parts(found: RunTable, described: Table | None) -> list[str]:
    """The columns that together name an instance in the runs, if the feature table has them all."""
    parts = found.reading.name_parts[Role.INSTANCE]
    return parts if described is not None and len(parts) > 1 and all(map(described.find, parts)) else []


def _used_roles(described: Table, given: Roles, scenario: Scenario, labels: dict[str, str]) -> Roles:
    """The roles of the feature table, in which a column that gave the runs away is ignored."""
    used = {*scenario.features, *map(described.find, labels.values())}
    roles = feature_roles(described, roles=given)
    return {name: Role.IGNORE if role == Role.FEATURE and name not in used else role for name, role in roles.items()}


def _keep_feature_roles(scenario: Scenario, reading: Reading) -> None:
    """Note in the reading which columns of the features' table, which may be that of the runs, are no features."""
    roles = as_roles(scenario.column_roles.get("features", reading.roles))
    others = {
        name: role if role in _KEYS else Role.IGNORE for name, role in roles.items() if name not in scenario.features
    }
    scenario.source["reading"] = replace(reading, feature_roles=others).to_json()


def _instance_options(found: RunTable, described: Table | None, roles: Roles, labels: dict[str, str]) -> dict[str, Any]:
    """The features, folds and groups, from the feature table and from the table of runs."""
    parts = []
    columns = {}
    if described is not None:
        columns = {kind: column for kind, name in labels.items() if (column := described.find(name))}
        parts.append(_described_instances(found, described, roles, list(columns.values())))
    own = {kind: _own_label(found, described, name) for kind, name in labels.items() if kind not in columns}
    if found.reading.columns(Role.FEATURE):
        parts.append(read_features(found.table, found.reading.roles, labels=list(own.values())))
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


def _described_instances(found: RunTable, described: Table, given: Roles, labels: list[str]) -> pd.DataFrame:
    instances = found.names("instance")
    features = read_features(described, feature_roles(described, roles=given), labels=labels)
    ignored = [name for name, role in found.reading.row_roles.items() if role == Role.IGNORE]
    features = named_like(features.drop(index=ignored, errors="ignore"), instances, described)
    rows_for(features, instances, described.name)
    declared = {*given_roles(described, given), *given, *labels}
    return without_leaks(features, found.values, described, declared, are_columns=not found.reading.is_long)


def _step_options(
    found: RunTable, options: dict[str, Any], costs: Table | None, roles: Roles, steps: Mapping[str, FeatureStep] | None
) -> dict[str, Any]:
    if "features" not in options and (steps or costs is not None):
        raise InputError("folds, groups, steps and feature costs need a table of features")
    if costs is None:
        return {"steps": steps}
    by_step = read_costs(costs, roles, options["features"].index, found.reading.common_unit)
    if steps is None:
        return {"feature_costs": by_step.sum(axis=1).to_frame("features")}
    require_known(by_step.columns, steps, f"step in {costs.name}:")
    return {"steps": steps, "feature_costs": by_step}


def _algorithm_features(table: Table | None, found: RunTable) -> pd.DataFrame:
    """The algorithms' features. The table may be no more than a list of their names."""
    if table is None:
        return pd.DataFrame()
    features = read_features(table, feature_roles(table, Role.ALGORITHM), Role.ALGORITHM)
    absent = found.names("algorithm").difference(features.index)
    if len(absent) and not features.empty:
        warn(f"{table.name} has no row for {listing(absent)}; their features count as missing")
    return features


def _with_all_names(found: RunTable, features: pd.DataFrame | None, by_algorithm: pd.DataFrame) -> pd.DataFrame:
    """The runs, and a row without a value for each name that only the other tables have."""
    runs = found.for_scenario()
    if len(runs):
        runs = runs if features is None else with_instances(runs, features.index, found.table.name)
        return with_algorithms(runs, by_algorithm.index)
    algorithms = found.names("algorithm").union(by_algorithm.index, sort=False)
    if features is None or algorithms.empty:
        raise InputError(
            f"{found.table.name} has a header but no rows. To start without runs, the instances' names are needed in "
            "--features, and those of the algorithms in the header or in --algorithm-features"
        )
    return with_algorithms(
        pd.DataFrame({"instance": features.index, "algorithm": algorithms[0], "value": np.nan}), algorithms
    )
