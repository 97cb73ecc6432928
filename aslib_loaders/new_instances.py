"""What is known of new instances: their features, and a few runs."""

import os
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from alors.data.objective import Objective
from alors.data.runs import Status
from alors.data.scenario import Scenario
from alors.errors import InputError
from aslib_loaders.aslib.catalogue import example_path, is_aslib
from aslib_loaders.tables.features import feature_roles, read_features
from aslib_loaders.tables.judging import NEARLY_THE_LIMIT, as_runtimes, has_ended, used_its_time, without_copies
from aslib_loaders.tables.names import TIMES, USUAL_VALUES, is_named
from aslib_loaders.tables.runs import CELL, RunTable, read_runs
from aslib_loaders.tables.table import Source, Table, read_table


def load_features(
    source: Source,
    *,
    categorical: Collection[str] = (),
    roles: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read the features of instances, indexed by instance.

    Parameters
    ----------
    source : path or DataFrame
        A table as for `load_tables`, an ASlib folder, zip or name, a test folder of the 2017 challenge, or "example".
    categorical : list of str
        Columns to read as categories. A few rows may not show it, if they only hold words such as "none" or "true".
    roles, sheet
        As in `load_tables`.
    """
    if isinstance(source, pd.DataFrame) or not is_aslib(source):
        table = read_table(source, "the feature table", sheet)
        return read_features(table, feature_roles(table, roles=_checked(roles, table)), categorical=categorical)
    if roles or sheet:
        raise InputError(f"{source} is an ASlib scenario, which has no roles or sheets to choose")
    from aslib_loaders.aslib.reader import aslib_features  # It imports YAML, which a table does not need.

    is_example = source == "example" and not os.path.exists(source)
    return aslib_features(example_path() if is_example else source)


def _checked(roles: Mapping[str, str] | None, table: Table) -> dict[str, str]:
    return {table.require(str(name)): role for name, role in (roles or {}).items()}


def load_runs(
    source: Source,
    *,
    measure: str | None = None,
    cutoff: float | None = None,
    roles: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a few runs for a warm start, from a wide or long table as for `load_tables`.

    The result cannot hold a stopped run, so one is left out with a warning. To keep stopped runs, give the model the
    scenario that `load_tables` returns.

    Parameters
    ----------
    source : path or DataFrame
    measure, roles, sheet
        As in `load_tables`.
    cutoff : float, optional
        The model's cutoff. It tells a timeout, which is a failure, from a run that was stopped earlier.

    Returns
    -------
    DataFrame
        Instances × algorithms, with infinity for a failure and NaN for a run that was not made. Two lines that
        give one cell different outcomes are an error.
    """
    objective = Objective.checked(cutoff)
    table = read_table(source, "the table of runs", sheet, of_runs=True)
    found = read_runs(table, measure, is_runtime=True, roles=_checked(roles, table))
    if found.runs.empty:
        raise InputError(f"{table.name} has a header but no rows")
    found = as_runtimes(found, objective.time_limit) if objective.is_runtime else _judged_without_cutoff(found)
    found = without_copies(found, by_repetition=False)
    found.note_runs(
        found.runs["status"] == Status.STOPPED,
        "were stopped early, which a DataFrame cannot hold; they are left out. load_tables with a cutoff keeps them",
    )
    return Scenario.from_runs(found.for_scenario().assign(limit=np.nan)).performance


def _judged_without_cutoff(found: RunTable) -> RunTable:
    """The cutoff is at least the longest time or limit, so a timeout well below that was a stopped run."""
    runs = found.runs
    known = runs[["value", "limit"]].where(np.isfinite)
    limit = known["limit"].fillna(known["value"])
    timed_out = (runs["status"] == Status.TIMEOUT) | used_its_time(runs, runs["limit"])
    stopped = timed_out & (limit > 0) & (limit < NEARLY_THE_LIMIT * known.max(axis=None))
    runs = runs.assign(status=runs["status"].mask(timed_out, Status.TIMEOUT.value).mask(stopped, Status.STOPPED.value))
    is_only_end = ~runs[has_ended(runs)].duplicated(CELL, keep=False).reindex(runs.index, fill_value=True)
    doubtful = timed_out & ~stopped & (limit > 0) & is_only_end
    found.note_runs(
        doubtful,
        f"timed out at about {limit[doubtful].max():g}, and count as full failures; if the cutoff is longer, "
        "they were only stopped: give cutoff=",
    )
    return found.with_runs(runs)


def runs_like(source: Source, objective: Objective, measure: str) -> Scenario | None:
    """A few runs under a model's objective and measure, or None if the table is only a header.

    Stopped runs are kept. A failed status makes a failure, whatever the value.
    """
    table = read_table(source, "the table of runs", of_runs=True)
    if table.cells.empty:
        return None
    named = table.find(measure)
    found = read_runs(table, named, objective.is_runtime)
    usual_names = USUAL_VALUES + (TIMES if objective.is_runtime else ())
    if found.measure and not named and not is_named(found.measure, usual_names):
        table.note(f"{found.measure!r} is taken for the model's measure, {measure!r}")
    if objective.is_runtime:
        found = as_runtimes(found, objective.time_limit)
    else:
        found.note_runs(found.runs["status"] == Status.STOPPED, "were stopped, which tells nothing of a quality")
    runs = without_copies(found, by_repetition="repetition" in found.runs).for_scenario()
    return Scenario.from_runs(runs, cutoff=objective.cutoff, maximize=objective.maximize, par=objective.par)
