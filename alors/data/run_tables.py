"""From a wide or a long DataFrame to `Runs`. This is where a run is judged to have finished, failed or been stopped."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from alors.data.frames import check_size, labelled, numeric, refuse_cells, required_ids
from alors.data.objective import Objective
from alors.data.runs import Runs, Status
from alors.errors import InputError, require_known

_NEARLY_THE_CUTOFF = 0.9
_UNSTATED = -1
_STATUSES = {status.name.lower(): status for status in Status} | {"capped": Status.STOPPED}
# A harness may record a little less than the limit for a run that it stopped, as when it limits the wall clock.
_NEARLY_THE_LIMIT = 0.95
# Models square and add up values, which must stay finite. Programs write the largest double to mean "no result".
LARGEST_VALUE = 1e100


def wide_runs(performance: Any, objective: Objective, limits: Any = None) -> Runs:
    """A run for each cell of instances × algorithms that is not NaN."""
    what = "the table of runs"
    table = numeric(labelled(performance, what, columns="algorithm"), what)
    if "instance" in table.columns.str.casefold():
        raise InputError("the table of runs has a column 'instance'; make it the index, or read it with load_tables")
    values = table.to_numpy()
    if limits is None and objective.is_runtime:
        limits = _noted_limits(performance, table, objective)
    row, column = (positions.astype(np.int32) for positions in np.nonzero(~np.isnan(values)))
    runs = Runs(
        table.index,
        table.columns,
        row,
        column,
        value=values[row, column],
        limit=_limit_table(limits, table, objective)[row, column],
        status=np.full(len(row), _UNSTATED, np.int8),
        answer=_no_answers(len(row)),
        repetition=np.ones(len(row), np.int32),
    )
    return _judged(runs, objective)


def _noted_limits(performance: Any, table: pd.DataFrame, objective: Objective) -> pd.DataFrame | None:
    """The limits of stopped runs, which `load_runs` notes on its table. Nearly the cutoff is a timeout."""
    if not (noted := getattr(performance, "attrs", {}).get("limits")):
        return None
    limits = pd.DataFrame.from_dict(noted, "index").reindex(index=table.index, columns=table.columns).astype(float)
    return limits.where(np.isinf(table) & (limits < _NEARLY_THE_CUTOFF * objective.time_limit))


def long_runs(table: pd.DataFrame, objective: Objective) -> Runs:
    """A run for each row that has a value or says that it did not finish; see `Scenario.from_runs`."""
    require_known(["instance", "algorithm", "value"], list(table.columns), "column of runs")
    row, instances = required_ids(table["instance"], "the instances of the runs").factorize()
    column, algorithms = required_ids(table["algorithm"], "the algorithms of the runs").factorize()
    check_size(len(instances), len(algorithms), "the table of runs")
    numbers = numeric(table.reindex(columns=["value", "limit"]), "the table of runs")
    value = numbers["value"].to_numpy()
    limit = numbers["limit"].to_numpy()
    runs = Runs(
        instances.rename("instance"),
        algorithms.rename("algorithm"),
        row.astype(np.int32),
        column.astype(np.int32),
        value=value,
        limit=limit,
        status=_stated(table, value, limit),
        answer=pd.Categorical(table["answer"]) if "answer" in table else _no_answers(len(table)),
        repetition=_repetitions(table, row, column),
    )
    return _judged(runs[~np.isnan(value) | (runs.status > Status.OK)], objective)


def _no_answers(count: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.full(count, -1, np.int8), categories=[])


def _limit_table(limits: Any, table: pd.DataFrame, objective: Objective) -> np.ndarray:
    """Each cell's limit, or NaN. A DataFrame is joined by name, and an array by position."""
    what = "the table of limits"
    if limits is None:
        return np.broadcast_to(np.nan, table.shape)
    if not objective.is_runtime:
        raise InputError("limits are times below the cutoff, so they need a cutoff")
    if not isinstance(limits, pd.DataFrame):
        if not isinstance(limits, Real) and np.shape(limits) != table.shape:
            raise InputError("limits must be one number, or a table of instances × algorithms")
        limits = pd.DataFrame(limits, table.index, table.columns)
    limits = numeric(labelled(limits, what), what)
    require_known(limits.columns, table.columns, f"algorithm in {what}:")
    limits = limits.reindex(columns=table.columns)
    if limits.index.intersection(table.index).empty:
        require_known(limits.index, table.index, f"instance in {what}:")
    limits = limits.reindex(table.index)
    refuse_cells(limits, (limits < 0).to_numpy(), "a limit cannot be negative")
    return limits.to_numpy()


def _stated(table: pd.DataFrame, value: np.ndarray, limit: np.ndarray) -> np.ndarray:
    """The statuses that the columns `ok` and `status` give."""
    status = np.full(len(table), _UNSTATED, np.int8)
    if "ok" in table:
        used_its_time = ~np.isnan(limit) & ~(value < _NEARLY_THE_LIMIT * limit)
        status[:] = np.select([table["ok"].to_numpy(bool), used_its_time], [Status.OK, Status.TIMEOUT], Status.OTHER)
    if "status" in table:
        codes, words = pd.factorize(table["status"], use_na_sentinel=False)
        named = np.array([_STATUSES.get(str(word).lower(), _UNSTATED) for word in words], np.int8)[codes]
        status = np.where((named == _UNSTATED) | ((named == Status.OK) & (status > Status.OK)), status, named)
    return status


def _repetitions(table: pd.DataFrame, row: np.ndarray, column: np.ndarray) -> np.ndarray:
    """The table's own numbers if it has whole ones, and else each cell's runs counted from 1."""
    if "repetition" in table:
        numbers = pd.to_numeric(table["repetition"], errors="coerce").to_numpy(float, na_value=np.nan)
        if ((numbers == np.round(numbers)) & (np.abs(numbers) < 2**31)).all():
            return numbers.astype(np.int32)
    return pd.Series(row).groupby([row, column]).cumcount().to_numpy(np.int32) + 1


def _judged(runs: Runs, objective: Objective) -> Runs:
    """Settle each run's limit and status, from its value where they were not stated."""
    cutoff = objective.time_limit
    value = runs.value
    limit = np.where(np.isnan(runs.limit) & runs.stopped, value, runs.limit)
    _refuse(runs, runs.stopped & ~np.isfinite(limit) & objective.is_runtime, "a stopped run needs a limit or a time")
    limit = np.where(np.isnan(limit), cutoff, limit)

    # A time of exactly the limit is how many logs write a timeout, so only a stated success may have it.
    unstated = runs.status == _UNSTATED
    out_of_time = np.isinf(value)
    if objective.is_runtime:
        out_of_time |= np.where(unstated, value >= np.minimum(limit, cutoff), value > cutoff)
    status = np.where(unstated, Status.OK, runs.status).astype(np.int8)
    status[(status == Status.OK) & out_of_time] = Status.TIMEOUT if objective.is_runtime else Status.OTHER

    if objective.is_runtime:
        interrupted = np.isin(status, (Status.TIMEOUT, Status.STOPPED))
        past_cutoff = (limit >= cutoff) | (runs.finished & np.isfinite(value))
        status[interrupted] = np.where(past_cutoff, Status.TIMEOUT, Status.STOPPED)[interrupted]
        _refuse(runs, (value < 0) & (unstated | runs.finished), "a runtime cannot be negative")
        _refuse(runs, limit < 0, "a limit cannot be negative")
    _refuse(runs, (status == Status.OK) & (np.abs(value) > LARGEST_VALUE), _TOO_LARGE)

    judged = Runs(**vars(runs) | {"limit": limit, "status": status})
    return judged if objective.is_runtime else judged[~judged.stopped]  # A stopped run tells nothing of a quality.


_TOO_LARGE = f"a value must lie within ±{LARGEST_VALUE:g} (write inf for a run that failed)"


def _refuse(runs: Runs, bad: np.ndarray, rule: str) -> None:
    if bad.any():
        run = runs[bad].to_frame().iloc[0]
        raise InputError(f"{rule}, but {run['algorithm']!r} on {run['instance']!r} is {run['value']}")
