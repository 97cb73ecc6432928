"""The cells of the measure: numbers, durations, lower bounds such as ">60", and words in place of a value."""

import numpy as np

from alors.data.runs import Status
from alors.tables.labels import as_text
from alors.tables.numbers import any_number, is_number
from alors.tables.table import Table
from aslib_loaders.tables.names import OF_SINGLE_RUNS, Role
from aslib_loaders.tables.reading import Reading
from aslib_loaders.tables.units import duration, factor, unit_named
from aslib_loaders.tables.words import UNSTATED, Glossary, lower_bound, meaning


def read_values(table: Table, reading: Reading, role: Role = Role.VALUE) -> tuple[np.ndarray, np.ndarray]:
    """Rows × the columns of this role: each cell's value in the common unit, and the status that the cell states."""
    columns = reading.columns(role)
    parsed, unread = table.parse(columns, of_one_kind=True)
    values = parsed.to_numpy(copy=True)
    status = np.full(values.shape, UNSTATED, np.int8)
    for position, column in enumerate(columns):
        scale = _scale(table, reading, column)
        values[:, position] *= scale
        if reading.words:
            _apply_words(table, reading, column, values[:, position], status[:, position], unread[:, position])
        cells = table.cells[column].to_numpy(object) if unread[:, position].any() else np.array([])
        known: dict[object, tuple[float, bool, int]] = {}
        for row in np.flatnonzero(unread[:, position]).tolist():
            if cells[row] not in known:
                known[cells[row]] = _read_text(table, reading, column, row)
            value, has_own_unit, status[row, position] = known[cells[row]]
            values[row, position] = value * (factor("s", reading.common_unit) if has_own_unit else scale[row])
    return values, status


def _scale(table: Table, reading: Reading, column: str) -> np.ndarray:
    """For each row, what turns the column's number into the common unit."""
    own = reading.units.get(column, "")
    if reading.roles[column] == Role.VALUE and (units := reading.columns(Role.UNIT)):
        return table[units[0]].each(lambda cell: factor(unit_named(as_text(cell)) or own, reading.common_unit), float)
    return np.broadcast_to(factor(own, reading.common_unit), len(table))


def _apply_words(
    table: Table, reading: Reading, column: str, values: np.ndarray, status: np.ndarray, unread: np.ndarray
) -> None:
    """Give the cells that the reading explains their status. A number that is ok stays a value."""
    has_codes = any(table[other].sample_numbers for other in reading.columns(*OF_SINGLE_RUNS))
    of_other_columns = tuple(f"{other}:" for other in table.header if other != column)
    words = {
        written: said
        for written, said in reading.words.items()
        if not written.startswith(of_other_columns) and not (has_codes and written.isdecimal())
    }
    if glossary := Glossary(words, column):
        stated = table[column].each(lambda cell: (glossary.get(cell) or (Status.OK,))[0], np.int8)
        explained = stated != Status.OK
        values[explained & ~((values > 0) & np.isin(stated, (Status.TIMEOUT, Status.STOPPED)))] = np.nan
        status[explained] = stated[explained]
        unread[explained] = False


def _read_text(table: Table, reading: Reading, column: str, row: int) -> tuple[float, bool, int]:
    """For a cell that is no plain number: its value, whether that is in seconds, and its status."""
    cell = as_text(table.cells[column].iloc[row])
    bound = lower_bound(cell)
    status = UNSTATED if bound is None else Status.STOPPED
    if (seconds := duration(bound or cell)) is not None:
        return seconds, True, status
    if bound is not None and (number := any_number(bound)) is not None:
        return number, False, status
    found = meaning(cell)
    if found and found.status not in (Status.OK, UNSTATED):
        return np.nan, False, found.status
    if is_number(cell) or any(map(str.isdigit, cell[:2])):
        table.refuse_number(row, column)
    table.ask(
        f"on {table.place(row)}, {cell!r} in the column {column!r} is not a number",
        {
            said: {"words": {cell: word}}
            for said, word in {"the run failed": "failed", "it was never made": "never-run"}.items()
        },
    )
    return np.nan, False, Status.OTHER
