"""What is known of new instances: their features, and a few runs."""

import math
import os
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from alors.data.objective import Objective
from alors.data.runs import Status
from alors.data.scenario import Scenario
from alors.errors import InputError
from alors.tables.files import Source
from alors.tables.questions import inquiry
from aslib_loaders.aslib.catalogue import example_path, is_aslib
from aslib_loaders.tables.features import feature_roles, read_feature_table, read_features
from aslib_loaders.tables.judging.blanks import with_blanks_settled
from aslib_loaders.tables.judging.repetitions import with_repetitions
from aslib_loaders.tables.judging.runtimes import used_its_time
from aslib_loaders.tables.judging.steps import judged, stated_runs
from aslib_loaders.tables.later import ask_about_differences, inherited
from aslib_loaders.tables.reading import Reading
from aslib_loaders.tables.runs import RunTable
from aslib_loaders.tables.scenarios import require_labels, scenario_of


def load_features(
    source: Source,
    *,
    categorical: Collection[str] = (),
    roles: Mapping[str, str] | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Read the features of instances, indexed by instance.

    Parameters
    ----------
    source : path or DataFrame
        A table as for `load_tables`, an ASlib folder, zip or name, a test folder of the 2017 challenge, or "example".
    categorical : list of str
        Columns to read as categories. A few rows may not show it, if they only hold words such as "none" or "true".
    roles, sheet, decimal
        As in `load_tables`.
    """
    if isinstance(source, pd.DataFrame) or not is_aslib(source):
        given = Reading.stated(roles=roles, decimal=decimal).roles
        with inquiry() as asked:
            table = read_feature_table(source, sheet=sheet, decimal=decimal, inquiry=asked, roles=given)
            given = {table.require(name): role for name, role in given.items()}
            return read_features(table, feature_roles(table, roles=given), categorical=categorical)
    if roles or sheet:
        raise InputError(f"{source} is an ASlib scenario, which has no roles or sheets to choose")
    from aslib_loaders.aslib.reader import aslib_features  # It imports YAML, which a table does not need.

    is_example = source == "example" and not os.path.exists(source)
    return aslib_features(example_path() if is_example else source)


def features_like(
    source: Source, reading: Mapping[str, Any] | None, categorical: Collection[str], **options: Any
) -> pd.DataFrame:
    """The features of more instances for a model, read as its own were. See `runs_like`."""
    if not isinstance(source, pd.DataFrame) and is_aslib(source):
        return load_features(source)
    earlier, given = Reading.from_json(reading or {}), Reading.stated(**options)
    with inquiry() as asked:
        table = read_feature_table(source, decimal=given.decimal or earlier.decimal, inquiry=asked, roles=given.roles)
        roles = feature_roles(table, roles=earlier.feature_roles | given.roles)
        return read_features(table, roles, categorical=categorical)


def load_runs(source: Source, *, sheet: str | None = None, **options: Any) -> pd.DataFrame:
    """Read a few runs for a warm start, from a wide or long table as for `load_tables`.

    Parameters
    ----------
    source : path or DataFrame
    sheet : str, optional
    **options
        Those of `load_tables` that say how to read the runs, such as `measure`, `cutoff`, `roles` and `words`.

    Returns
    -------
    DataFrame
        Instances × algorithms, with infinity for a run that did not finish and NaN for one that was not made. The
        times at which runs were stopped are in `attrs["limits"]`, by instance and algorithm, where a model finds them.
    """
    given = Reading.stated(**options)
    cutoff = Objective.checked(given.cutoff).cutoff
    with inquiry() as asked:
        found = stated_runs(source, sheet, replace(given, cutoff=cutoff or math.inf), asked)
        require_labels(given.roles, found)
        if found.runs.empty:
            raise InputError(f"{found.table.name} has a header but no rows")
        found = judged(found) if cutoff else with_repetitions(_with_timeouts_as_stopped(found))
        found = with_blanks_settled(found.with_reading(blank_timeouts=bool(given.blank_timeouts)))
    return _with_limits(found, cutoff)


def _with_timeouts_as_stopped(found: RunTable) -> RunTable:
    """Without the cutoff, a timeout says only how long the run lasted. The model knows if that was long enough."""
    runs = found.runs
    limit = runs["limit"].fillna(runs["value"])
    interrupted = runs["status"].isin([Status.TIMEOUT, Status.STOPPED]) | used_its_time(runs, runs["limit"])
    status = runs["status"].mask(interrupted, Status.TIMEOUT.value)
    stopped = interrupted & (limit > 0) & np.isfinite(limit)
    return found.with_runs(runs.assign(limit=limit, status=status.mask(stopped, Status.STOPPED.value)))


def _with_limits(found: RunTable, cutoff: float | None) -> pd.DataFrame:
    runs = found.for_scenario()
    performance = Scenario.from_runs(runs if cutoff else runs.assign(limit=np.nan), cutoff=cutoff).performance.copy()
    ended = runs[(runs["status"] != "stopped") & (runs["value"].notna() | (runs["status"] != ""))]
    stopped = runs[runs["status"] == "stopped"].groupby(["instance", "algorithm"])["limit"].max()
    limits: dict[str, dict[str, float]] = {}
    stopped = stopped.drop(ended.set_index(["instance", "algorithm"]).index, errors="ignore")
    for (instance, algorithm), limit in stopped.items():
        limits.setdefault(instance, {})[algorithm] = limit
        performance.at[instance, algorithm] = np.inf
    if limits:
        performance.attrs["limits"] = limits
    return performance


def runs_like(
    source: Source,
    objective: Objective,
    measure: str,
    reading: Mapping[str, Any] | None = None,
    algorithms: Collection[str] = (),
    sheet: str | None = None,
    **options: Any,
) -> Scenario | None:
    """More runs for a model, read as its own were; or None if the table is only a header.

    Parameters
    ----------
    source : path or DataFrame
    objective, measure, algorithms
        Those of the model. A table of another measure is refused.
    reading : mapping, optional
        The model's `source["reading"]`, if it learnt from a table.
    sheet, **options
        As in `load_runs`. They come before the model's reading.
    """
    earlier = Reading.from_json(reading or {"measure": measure})
    given = Reading.stated(**options)
    with inquiry() as asked:
        found = stated_runs(source, sheet, inherited(given, earlier, objective, algorithms), asked)
        if found.runs.empty:
            return None
        ask_about_differences(found, given, earlier, algorithms)
        found = with_blanks_settled(judged(found))
    return scenario_of(found, found.for_scenario(), par=objective.par)
