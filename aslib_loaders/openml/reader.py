"""OpenML's evaluations and qualities as a scenario."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from alors.data.frames import as_ids
from alors.data.scenario import Scenario
from alors.errors import InputError, listing, require_known, warn
from alors.tables.files import Source
from alors.tables.table import Table, read_table
from aslib_loaders.assembly import one_row_each
from aslib_loaders.openml import client
from aslib_loaders.openml.facts import is_maximised, paper_features

Per = Literal["flow", "setup"]

_TASK = ("task_id", "tid", "openml_task_id")
_DATA = ("data_id", "did", "openml_data_id")
_REPETITION = ("repetition", "rep", "repeat", "seed", "trial")


def load_openml(
    *,
    suite: int | str | None = None,
    study: int | None = None,
    tasks: Iterable[int] | None = None,
    flows: Iterable[int] | None = None,
    setups: Iterable[int] | None = None,
    measure: str = "predictive_accuracy",
    maximize: bool | None = None,
    per: Per | None = None,
    all_qualities: bool = False,
) -> Scenario:
    """Download evaluations from OpenML. Needs the extra `openml`.

    Tasks are the instances, grouped by data set. Several runs of one algorithm on a task are repetitions.

    Parameters
    ----------
    suite, study, tasks
        Exactly one of: a benchmark suite's id or alias, the id of a study of runs, or task ids.
    flows, setups : iterable of int, optional
        Keep only the runs of these.
    measure : str
        One of OpenML's evaluation measures.
    maximize : bool, optional
        Needed only for a measure whose direction is not known.
    per : {"flow", "setup"}, optional
        What an algorithm is. By default a setup, which is a flow with fixed hyperparameters, but a flow if only
        `flows` are given.
    all_qualities : bool
        Use all the data sets' qualities as features, in place of the 11 of the Alors paper.
    """
    if sum(choice is not None for choice in (suite, study, tasks)) != 1:
        raise InputError("give exactly one of an OpenML suite, a study and a list of tasks")
    maximize = is_maximised(measure, maximize)
    ids = {"flows": _ids(flows, "flows"), "setups": _ids(setups, "setups")}
    ids["tasks"] = _ids(tasks if suite is None else client.suite_tasks(suite), "tasks")
    found = client.evaluations(measure, study, **ids)
    _check_coverage(found, ids, measure)
    per = per or ("flow" if ids["flows"] and not ids["setups"] else "setup")
    runs = _runs(read_table(found, "OpenML's reply"), "value", per)
    name = _name(suite, study)
    qualities = client.qualities(list(runs["data"].unique()))
    return _scenario(runs, "data", qualities, all_qualities, name=name, measure=measure, maximize=maximize)


def load_openml_export(
    evaluations: Source,
    qualities: Source | None = None,
    *,
    measure: str | None = None,
    maximize: bool | None = None,
    per: Per = "setup",
    all_qualities: bool = False,
) -> Scenario:
    """Read evaluations that were exported from OpenML; this needs neither the network nor the client.

    Parameters
    ----------
    evaluations : path or DataFrame
        The table of the client's `list_evaluations`, or the run evaluations that openml-aslib writes.
    qualities : path or DataFrame, optional
        A row per data set (data_id) or per task (task_id), and a column per quality.
    measure : str, optional
        Needed only if the table holds several.
    maximize, per, all_qualities
        As in `load_openml`.
    """
    table, measure, column = _of_measure(read_table(evaluations, "the table of evaluations"), measure)
    runs = _runs(table, column, per)
    key = "data"
    values = None
    if qualities is not None:
        key, values = _exported_qualities(read_table(qualities, "the table of qualities"), runs)
    name = "openml" if isinstance(evaluations, pd.DataFrame) else Path(evaluations).stem
    maximize = is_maximised(measure, maximize)
    return _scenario(runs, key, values, all_qualities, name=name, measure=measure, maximize=maximize)


def _name(suite: int | str | None, study: int | None) -> str:
    if suite is not None:
        return f"openml-suite-{suite}"
    return "openml-tasks" if study is None else f"openml-study-{study}"


def _other_columns(table: Table, *names: str) -> list[str]:
    taken = [table.find(name) for name in names]
    return [column for column in table.cells if column and column not in taken]


def _ids(given: Iterable[int] | None, kind: str) -> list[int] | None:
    if given is None:
        return None
    texts = as_ids([given] if isinstance(given, str | int) else given)
    if texts.empty or not texts.str.isdecimal().all():
        raise InputError(f"{kind} must be one or more OpenML ids, not {listing(texts) or 'none'}")
    return [int(text) for text in texts.unique()]


def _check_coverage(found: pd.DataFrame, ids: dict[str, list[int] | None], measure: str) -> None:
    if found.empty:
        raise InputError(f"OpenML has no evaluations of {measure!r} for this choice; check the measure and the ids")
    for kind, wanted in ids.items():
        if absent := sorted(set(wanted or []) - set(found[f"{kind.removesuffix('s')}_id"])):
            warn(f"OpenML has no evaluations of {measure!r} for the {kind} {listing(absent)}; they are left out")


def _of_measure(table: Table, measure: str | None) -> tuple[Table, str, str]:
    """The rows of one measure, its name, and the column of its values."""
    function = table.find("function")
    keys = (*_TASK, *_DATA, *_REPETITION, "algorithm", "runstatus")
    measures = list(table.ids(function).unique()) if function else _other_columns(table, *keys)
    if measure is None and len(measures) != 1:
        raise InputError(f"{table.name} holds {listing(measures, 10) or 'nothing'}; say which is the measure")
    measure = measure or measures[0]
    require_known([measure], measures, "measure")
    if function is None:
        return table, measure, measure
    return table.with_cells(table.cells[table.ids(function) == measure]), measure, table.require("value")


def _runs(table: Table, column: str, per: Per) -> pd.DataFrame:
    """The columns instance, data, algorithm and value, with a row for each run."""
    instance = table.require(*_TASK, *_DATA)
    runs = pd.DataFrame({"instance": table.ids(instance), "data": table.ids(table.find(*_DATA) or instance)})
    runs = runs.assign(algorithm=_algorithms(table, per), value=table.numbers([column])[column].to_numpy())
    # openml-aslib writes 0 and the status "other" where OpenML has no run.
    if status := table.find("runstatus"):
        absent = table.ids(status).str.lower() != "ok"
        if absent.any():
            table.note(f"{absent.sum():,} of the rows do not have the status ok; they count as never run")
        runs["value"] = runs["value"].mask(absent)
    run_id = table.find("run_id")
    return runs[~table.ids(run_id).duplicated()] if run_id else runs


def _algorithms(table: Table, per: Per) -> pd.Index:
    require_known([per], ["flow", "setup"], "kind of algorithm")
    if column := table.find("algorithm"):
        return table.ids(column)
    ids = table.ids(table.require(f"{per}_id"))
    flow_name = table.find("flow_name")
    return ids + "_" + table.ids(flow_name) if flow_name else ids


def _exported_qualities(table: Table, runs: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    """The column of `runs` that the qualities belong to, and their numeric columns."""
    column = table.require(*_DATA, *_TASK, "")
    key = "instance" if column == table.find(*_TASK) else "data"
    columns = _other_columns(table, *_TASK, *_DATA, "repetition")
    values = table.features(columns).select_dtypes(float).set_axis(table.ids(column))
    absent = pd.Index(runs[key].unique()).difference(values.index)
    if len(absent) == runs[key].nunique():
        raise InputError(f"{table.name} has no row for any id of the evaluations, such as {listing(absent)}")
    if len(absent):
        warn(f"{table.name} has no row for {listing(absent)}; their features count as missing")
    return key, one_row_each(values)


def _scenario(
    runs: pd.DataFrame, key: str, qualities: pd.DataFrame | None, all_qualities: bool, **options: Any
) -> Scenario:
    tasks = runs.drop_duplicates("instance").set_index("instance", drop=False)
    features = None
    if qualities is not None:
        features = qualities.reindex(tasks[key]).set_axis(tasks.index)
        features = features.dropna(axis=1, how="all") if all_qualities else paper_features(features)
        empty = features.columns[features.isna().all()]
        if len(empty):
            warn(f"no data set has the qualities for {listing(empty, 11)}; these features count as missing")
    return Scenario.from_runs(runs, features, groups=tasks["data"], **options)
