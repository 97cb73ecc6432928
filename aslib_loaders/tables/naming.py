"""Which columns tell whose run a row is: those of the instance, the algorithm and the repetition."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from alors.errors import InputError, listing, require_known
from aslib_loaders.tables.names import KNOWN_NAMES, NAME_PARTS, Role, Roles, columns_with, is_named
from aslib_loaders.tables.numbers import is_number
from aslib_loaders.tables.table import Table
from aslib_loaders.tables.words import holds_measurements, holds_text, is_value, text

# A name such as "problem" could also be that of a feature or an algorithm, but the first few of each role cannot.
_SURE_NAMES = 3


def given_roles(table: Table, roles: Mapping[str, str]) -> Roles:
    """The roles that the user gave to columns of this table."""
    require_known(roles.values(), [role.value for role in Role], "role")
    columns = {name: table.find(str(name)) for name in roles}
    return {column: Role(roles[name]) for name, column in columns.items() if column is not None}


def naming_roles(table: Table, given: Roles) -> Roles:
    """The given roles, and those of the columns that name a run's instance, algorithm and repetition."""
    roles = dict(given)
    if Role.ALGORITHM not in roles.values():
        roles |= _algorithm_roles(table, roles)
    if Role.REPETITION not in roles.values():
        roles |= dict.fromkeys(_named_labels(table, roles, KNOWN_NAMES[Role.REPETITION]), Role.REPETITION)
    if Role.INSTANCE not in roles.values():
        roles |= _instance_roles(table, roles)
    return roles


def unassigned(table: Table, roles: Roles) -> Table:
    """The columns that have no role yet."""
    return table.with_cells(table.cells[[column for column in table.cells if column not in roles]])


def _named_labels(table: Table, roles: Roles, *names: tuple[str, ...]) -> list[str]:
    """The columns with these names, unless they hold runs: an algorithm may be called "solver" or "REP"."""
    named = [column for column in table.cells if column not in roles and is_named(column, *names)]
    return [column for column in named if not holds_measurements(table.cells[column])]


def _algorithm_roles(table: Table, roles: Roles) -> Roles:
    """A further column, such as "configuration", is part of the name if one algorithm has several values in it."""
    names = KNOWN_NAMES[Role.ALGORITHM]
    first = table.with_cells(table.cells[_named_labels(table, roles, names)]).find(*names)
    if first is None:
        return {}
    parts = [first]
    for column in table.cells:
        if column not in (*roles, first) and is_named(column, names, NAME_PARTS[Role.ALGORITHM]):
            filled = table.cells[table.cells[column].map(text) != ""]
            is_about_single_runs = filled[column].is_unique and len(filled) > 2
            if tells_apart(filled, parts, column) and not is_about_single_runs:
                parts.append(column)
    return dict.fromkeys(parts, Role.ALGORITHM)


def _instance_roles(table: Table, roles: Roles) -> Roles:
    """A further column, such as "size", is part of the name if it parts runs that would otherwise be repetitions."""
    names = KNOWN_NAMES[Role.INSTANCE]
    algorithm = columns_with(roles, Role.ALGORITHM)
    free = unassigned(table, roles)
    parts = [_long_instance_column(free) if algorithm else key_column(free, names)]
    others = [*algorithm, *columns_with(roles, Role.REPETITION)]
    for column in _named_labels(table, roles, names, NAME_PARTS[Role.INSTANCE]):
        if column in parts or not tells_apart(table.cells, [*parts, *others], column):
            continue
        if _is_shared(table.cells, [*parts, column], algorithm):
            parts.append(column)
    return dict.fromkeys(parts, Role.INSTANCE)


def _long_instance_column(table: Table) -> str:
    column = table.find(*KNOWN_NAMES[Role.INSTANCE])
    if column is None and "" in table.cells and holds_text(table.cells[""]):
        return ""
    if column is None:
        raise InputError(
            f"{table.name} needs a column 'instance'; beside the algorithms it has {listing(table.cells.columns, 10)}. "
            "Name it with --role COLUMN=instance or roles="
        )
    return column


def _is_shared(cells: pd.DataFrame, instance: list[str], algorithm: list[str]) -> bool:
    """Whether several algorithms ran on most of these instances. It is not so for a column about single runs."""
    if not algorithm:
        return not cells[instance[-1]].is_unique or holds_text(cells[instance[-1]])
    return _count_distinct(cells, [*instance, *algorithm]) >= 1.5 * _count_distinct(cells, instance)


def _count_distinct(cells: pd.DataFrame, columns: list[str]) -> int:
    return int((~cells.duplicated(columns)).sum())


def tells_apart(cells: pd.DataFrame, keys: list[str], column: str) -> bool:
    """Whether some rows agree in `keys` and differ in `column`."""
    return _count_distinct(cells, [*keys, column]) > _count_distinct(cells, keys)


def key_column(table: Table, names: tuple[str, ...]) -> str:
    """The column that names the rows of a wide table: one called by one of `names`, or else the first."""
    if table.cells.columns.empty:
        raise InputError(f"{table.name} needs a column {names[0]!r}")
    first, *others = table.cells.columns
    if first == "" and not all(str(cell).isdecimal() for cell in table.cells[""]):
        return first
    if column := table.find(*(names[:_SURE_NAMES] if _could_be_names(table.cells[first]) else names)):
        return column
    # An unnamed first column of whole numbers holds ids, unless it only counts rows that the next column names.
    if first == "" and others and counts_rows(table.cells[""], 0) and _could_be_names(table.cells[others[0]]):
        return others[0]
    _check_first_column(table, names[0])
    return first


def counts_rows(cells: pd.Series, start: int) -> bool:
    """Whether the cells are the whole numbers from `start` on."""
    return all(text(cell) == str(count) for count, cell in enumerate(cells, start))


def _could_be_names(cells: pd.Series) -> bool:
    head = cells.head(1000)
    return cells.is_unique and 2 * sum(isinstance(cell, str) and not is_value(cell) for cell in head) > len(head)


def _check_first_column(table: Table, key: str) -> None:
    first, *others = table.cells.columns
    if first and any(map(is_number, others)) and all(map(is_value, others)):
        raise InputError(f"{table.name} seems to have no header; if it has, name its first column {key!r}")
    if holds_measurements(table.cells[first]):
        raise InputError(f"{table.name} needs a column {key!r}; its first column, {first!r}, holds values, not names")


def joined_names(table: Table, columns: list[str]) -> pd.Index:
    """Each row's name. Its parts are joined by spaces, in the order of the table's columns."""
    if len(columns) == 1:
        return table.ids(columns[0])
    parts = [table.cells[column].astype(object).map(text) for column in table.cells if column in columns]
    names = np.array([" ".join(filter(None, row)) for row in zip(*parts, strict=True)], dtype=object)
    if (names == "").any():
        table.refuse(table.cells.index[(names == "").argmax()], f"the columns {listing(columns)} are all empty")
    return pd.Index(names, dtype=str)
