"""Wide tables with several columns for each algorithm, such as "alder_time" and "alder_status"."""

import re
from collections.abc import Iterator

import pandas as pd

from alors.tables.labels import is_named, names, plain
from alors.tables.table import Table
from aslib_loaders.tables.formats.endings import role_by_name
from aslib_loaders.tables.formats.naming import counts_rows, names_measure
from aslib_loaders.tables.names import KNOWN_NAMES, OF_SINGLE_RUNS, Role, Roles, names_status
from aslib_loaders.tables.words import failure_of, holds_amounts, holds_values, is_value, meaning

Fields = dict[str, dict[str, str]]  # For each algorithm, the column of each of its fields.

_SEPARATOR = re.compile(r"[_ .:/-]+|(?=[(\[])")
_OTHER_FIELDS = names("mean, std, sd, stddev, stdev, nodes, iterations, conflicts, objective, obj, mem")
_VALUE = "value"  # The field of a column that bears the algorithm's name alone.


def with_fields_as_columns(table: Table, roles: Roles) -> Table | None:
    """The table as a long one, if some algorithm has several columns. A column with a given role keeps it."""
    columns = table.header[1:] if _first_names_rows(table, roles) else table.header
    free = [column for column in columns if roles.get(column, Role.STATUS) in OF_SINGLE_RUNS]
    values = [column for column in columns if roles.get(column) == Role.VALUE]
    fields = _measured_fields(table, free) or _statuses_beside_values(table, free, values, roles)
    if not fields:
        return None
    used = {column for own in fields.values() for column in own.values()}
    shared = table.cells[[column for column in table.header if column not in used]]
    blocks = [
        shared.assign(algorithm=algorithm, **{field: table.cells[column] for field, column in own.items()})
        for algorithm, own in fields.items()
    ]
    return table.with_cells(stacked(blocks))


def _first_names_rows(table: Table, roles: Roles) -> bool:
    """Whether the first column holds the rows' numbers, or else their names since no other column does."""
    first, *others = table.header
    has_other = any(roles.get(name) == Role.INSTANCE or is_named(name, KNOWN_NAMES[Role.INSTANCE]) for name in others)
    return not has_other or first == "" or counts_rows(table[first], 0) or counts_rows(table[first], 1)


def stacked(blocks: list[pd.DataFrame]) -> pd.DataFrame:
    """The blocks of the algorithms as one table, in the order of the file's lines."""
    long = pd.concat([block.astype(object) for block in blocks])
    return long.where(long.notna(), "").sort_index(kind="stable")


def _splits(column: str) -> Iterator[tuple[str, str]]:
    """Each way to read a name as an algorithm and a field, in either order."""
    for match in _SEPARATOR.finditer(column):
        head, tail = column[: match.start()], column[match.end() :]
        if head and tail:
            yield head, re.sub(r"^[(\[](.*)[)\]]$", r"\1", tail)
            yield re.sub(r"^[(\[](.*)[)\]]$", r"\1", tail), head


def _measured_fields(table: Table, columns: list[str]) -> Fields:
    """The fields, if several algorithms have the same two or more, and one of those is a measure."""
    by_field: Fields = {}
    for column in columns:
        for algorithm, field in _splits(column):
            by_field.setdefault(field, {})[algorithm] = column
    measures = [field for field in by_field if names_measure(field) or is_named(field, _OTHER_FIELDS)]
    if not measures:
        return {}
    algorithms = by_field[max(measures, key=lambda field: (len(by_field[field]), len(field)))]
    if set(algorithms) <= set(columns):
        by_field[_VALUE] = {algorithm: algorithm for algorithm in algorithms}
    common = [field for field in by_field if set(algorithms) <= set(by_field[field])]
    known = [
        field for field in common if field in measures or field == _VALUE or _ending(table, by_field[field], field)
    ]
    if len(algorithms) < 2 or len(known) < 2:
        return {}
    return {algorithm: {field: by_field[field][algorithm] for field in common} for algorithm in algorithms}


def _ending(table: Table, columns: dict[str, str], field: str) -> bool:
    return all(_tells_ending(table, column, field) for column in columns.values())


def _tells_ending(table: Table, column: str, field: str) -> bool:
    """Whether a column with these cells would tell how runs ended, if it had the field's name."""
    alone = table.with_cells(table.cells[[column]].set_axis([field], axis=1))[field]
    is_empty_error = not alone.sample and is_named(field, KNOWN_NAMES[Role.FAILURE], KNOWN_NAMES[Role.MESSAGE])
    return role_by_name(alone) in OF_SINGLE_RUNS or is_empty_error or _holds_endings(table, column)


def _holds_endings(table: Table, column: str) -> bool:
    """Whether the cells are words for successes and failures."""
    cells = table[column].sample
    known = [cell for cell in cells if meaning(cell) and not is_value(cell)]
    return table[column].is_text and bool(known) and any(map(failure_of, cells)) and not holds_amounts(table[column])


def _statuses_beside_values(table: Table, columns: list[str], values: list[str], roles: Roles) -> Fields:
    """The fields, if statuses belong to columns of values: by their names, or since one follows each."""
    named = {plain(column): column for column in [*columns, *values]}
    endings: Fields = {}
    for column in columns:
        for algorithm, field in _splits(column):
            if plain(algorithm) in named and (column in roles or _tells_ending(table, column, field)):
                endings.setdefault(named[plain(algorithm)], {})[field] = column
    endings = endings or _following_statuses(table, columns)
    if not endings:
        return {}
    taken = {column for own in endings.values() for column in own.values()}
    others = [column for column in named.values() if column not in taken and holds_values(table[column])]
    algorithms = [column for column in others if column in values or not is_named(column, *KNOWN_NAMES.values())]
    return {name: {_VALUE: name} | endings.get(name, {}) for name in table.header if name in (*algorithms, *endings)}


def _following_statuses(table: Table, columns: list[str]) -> Fields:
    """As in "alder, status, birch, status.1"."""
    statuses = [column for column in columns if names_status(column) and not table[column].has_decimals]
    if not statuses:
        return {}
    values = [column for column in columns if column not in statuses and holds_amounts(table[column])]
    before = [table.header[table.header.index(status) - 1] for status in statuses]
    if before != values:
        return {}
    return {value: {"status": status} for value, status in zip(values, statuses, strict=True)}
