"""From a user's table, wide or long, to a row for each run. The role of each column says how."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from alors.data.runs import Status
from alors.errors import InputError, listing
from aslib_loaders.tables.long_roles import long_roles
from aslib_loaders.tables.metrics import metrics_by_row, rows_of_measure, with_metrics_as_columns
from aslib_loaders.tables.names import Role, Roles, columns_with
from aslib_loaders.tables.naming import given_roles, joined_names, naming_roles
from aslib_loaders.tables.outcomes import read_outcomes, read_values
from aslib_loaders.tables.table import Table
from aslib_loaders.tables.wide_roles import wide_roles, without_summary_rows
from aslib_loaders.tables.words import NOT_RUN, UNSTATED, holds_measurements, text

CELL = ["instance", "algorithm"]

_OF_SINGLE_RUNS = (Role.STATUS, Role.FAILURE, Role.MESSAGE, Role.ANSWER, Role.EXPECTED)


@dataclass(frozen=True)
class RunTable:
    """The runs of a table, as it states them.

    Attributes
    ----------
    table : Table
        The rows that were read.
    roles : dict of str to Role
        The role of each of its columns.
    runs : DataFrame
        A row for each run, or for a name that has none. The columns are instance, algorithm, value, limit, status
        (a `Status`, or UNSTATED), and `row`, a position in `table`; and answer, repetition and metric if it has them.
    measure : str
        The name of the values, or "".
    """

    table: Table
    roles: Roles
    runs: pd.DataFrame
    measure: str

    def with_runs(self, runs: pd.DataFrame) -> "RunTable":
        return replace(self, runs=runs)

    def first_line(self, chosen: pd.Series) -> int:
        """The line of the first of the runs in this mask."""
        return self.table.cells.index[self.runs["row"][chosen].iloc[0]]

    def note_runs(self, chosen: pd.Series, what: str) -> None:
        """Count the runs in this mask in a warning, if there are any."""
        if chosen.any():
            place = f"{self.table.unit} {self.first_line(chosen)}"
            self.table.note(f"{chosen.sum():,} of the runs, the first on {place}, {what}")

    def for_scenario(self) -> pd.DataFrame:
        """The runs in the form that `Scenario.from_runs` takes."""
        words = {status.value: status.name.lower() for status in Status} | {UNSTATED: ""}
        return self.runs.drop(columns="row").assign(status=self.runs["status"].map(words))


def read_runs(table: Table, measure: str | None, is_runtime: bool, roles: Mapping[str, str] | None = None) -> RunTable:
    """Give each column a role, unless `roles` does, and read the runs accordingly."""
    given = given_roles(table, roles or {})
    named = naming_roles(table, given)
    if Role.ALGORITHM in named.values():
        found = _read_long(table, named, measure, is_runtime)
    else:
        found = _read_wide(table, named, measure)
    found = found.with_runs(_with_row_facts(found))
    found.note_runs(found.runs["status"] == NOT_RUN, "have not ended yet, and count as never run")
    for key in CELL:
        table.note_similar_names(pd.Index(found.runs[key].unique(), dtype=str), f"{key}s")
    return found.with_runs(_without_pending(found.runs))


def _read_long(table: Table, named: Roles, measure: str | None, is_runtime: bool) -> RunTable:
    table = with_metrics_as_columns(table, named, measure)
    named = {column: role for column, role in named.items() if column in table.cells}
    roles = long_roles(table, named, measure, is_runtime)
    columns = columns_with(roles, Role.VALUE)
    value = np.full(len(table.cells), np.nan)
    status = np.full(len(table.cells), UNSTATED, np.int8)
    if columns:
        value, status = (part[:, 0] for part in read_values(table, columns))
    status, answer = read_outcomes(table, roles, ~np.isnan(value), status, declared=named)
    if not columns and (status == Status.OK).any():
        line = table.cells.index[(status == Status.OK).argmax()]
        table.refuse(line, "the run succeeded, but the table has no column of values")
    naming = columns_with(roles, Role.ALGORITHM)
    if not columns and any(holds_measurements(table.cells[column]) for column in naming):
        raise InputError(f"{table.name} has no column of values; a column of an algorithm's runs has the role value")
    algorithm = joined_names(table, naming)
    runs = pd.DataFrame({"row": np.arange(len(value)), "algorithm": algorithm, "value": value, "status": status})
    if pd.notna(answer).any():
        runs["answer"] = answer
    return RunTable(table, roles, runs, "".join(columns))


def _read_wide(table: Table, named: Roles, measure: str | None) -> RunTable:
    if len(table.cells.columns) < 2:
        raise InputError(f"{table.name} has one column only; separate its cells by commas, semicolons or tabs")
    if misplaced := columns_with(named, *_OF_SINGLE_RUNS):
        raise InputError(f"{table.name} has no column 'algorithm', so {listing(misplaced)} cannot describe single runs")
    table = rows_of_measure(table, named, measure)
    roles = wide_roles(table, named)
    algorithms = columns_with(roles, Role.VALUE)
    if not algorithms:
        raise InputError(f"{table.name} has no column of runs; it has {listing(table.cells.columns, 10)}")
    table = without_summary_rows(table, roles)
    value, status = read_values(table, algorithms)
    row, column = np.nonzero(_cells_to_keep(~np.isnan(value) | (status != UNSTATED)))
    columns = {"algorithm": pd.Index(algorithms)[column], "value": value[row, column], "status": status[row, column]}
    return RunTable(table, roles, pd.DataFrame({"row": row} | columns), measure or "")


def _cells_to_keep(filled: np.ndarray) -> np.ndarray:
    """The filled cells, and enough empty ones to keep every name, in its order."""
    kept = filled.copy()
    kept[:1] = True
    kept[~kept.any(axis=1), :1] = True
    return kept


def _with_row_facts(found: RunTable) -> pd.DataFrame:
    """Add what all the runs of a row share: the instance, the limit, the repetition and the metric."""
    table = found.table
    row = found.runs["row"].to_numpy()
    instances = joined_names(table, columns_with(found.roles, Role.INSTANCE))
    runs = found.runs.assign(instance=instances[row], limit=_limits(table, found.roles)[row])
    if repetitions := columns_with(found.roles, Role.REPETITION):
        runs["repetition"] = table.cells[repetitions[0]].astype(object).map(text).to_numpy()[row]
    metrics = metrics_by_row(table, found.roles)
    return runs if metrics is None else runs.assign(metric=metrics.to_numpy()[row])


def _limits(table: Table, roles: Roles) -> np.ndarray:
    """Each row's limit, or NaN. Of several limits, the shortest is the one that ends a run."""
    limits = table.numbers(columns_with(roles, Role.LIMIT))
    return limits.where(limits > 0).min(axis=1).to_numpy(float)  # Tools write 0 or -1 for no limit.


def _without_pending(runs: pd.DataFrame) -> pd.DataFrame:
    pending = runs["status"] == NOT_RUN
    return runs.assign(value=runs["value"].mask(pending), status=runs["status"].mask(pending, UNSTATED))
