"""Which columns tell whose run a row is: those of the instance, the algorithm and the repetition."""

import numpy as np
import pandas as pd

from alors.errors import InputError, listing
from alors.tables.column import Column
from alors.tables.labels import as_text, is_named
from alors.tables.table import Table
from aslib_loaders.tables.directions import usually_maximised
from aslib_loaders.tables.names import (
    ALGORITHM_IDS,
    KNOWN_NAMES,
    LIKELY_ALGORITHMS,
    NAME_PARTS,
    Role,
    Roles,
    columns_with,
)
from aslib_loaders.tables.words import holds_measurements, is_value

# A name such as "problem" could also be that of a feature or an algorithm, but the first few of each role cannot.
_SURE_NAMES = 3


def given_roles(table: Table, roles: Roles) -> Roles:
    """Those of the roles that belong to columns of this table."""
    return {column: role for name, role in roles.items() if (column := table.find(name)) is not None}


def free_columns(table: Table, roles: Roles) -> list[str]:
    """The columns that have no role yet."""
    return [column for column in table.header if column not in roles]


def labels_named(table: Table, roles: Roles, *names: tuple[str, ...]) -> list[str]:
    """The free columns with these names, unless they hold runs: an algorithm may be called "solver" or "REP"."""
    named = [column for column in free_columns(table, roles) if is_named(column, *names)]
    return [column for column in named if not holds_measurements(table[column])]


def names_measure(column: str) -> bool:
    return is_named(column, KNOWN_NAMES[Role.VALUE]) or usually_maximised(column) is not None


def algorithm_columns(table: Table, roles: Roles) -> list[str]:
    """The columns that name the algorithm; a wide table has none. The header decides, and a given role adds one."""
    given = columns_with(roles, Role.ALGORITHM)
    named = labels_named(table, roles, KNOWN_NAMES[Role.ALGORITHM])
    has_measure = any(map(names_measure, table.header))
    if not given and not has_measure and table[table.header[0]].is_unique:
        named = [column for column in named if not table[column].is_whole or column == table.header[0]]
    ids = [column for column in named if is_named(column, ALGORITHM_IDS)]
    named = [column for column in named if column not in ids] or ids
    if not named and not given and has_measure and len(table.header) > 2:
        named = [column for column in labels_named(table, roles, LIKELY_ALGORITHMS) if table[column].is_text][-1:]
    if not named and not given:
        return []
    parts = [column for column in free_columns(table, roles) if is_named(column, NAME_PARTS[Role.ALGORITHM])]
    return [*named, *given, *parts]


def instance_parts(table: Table, inferred: list[str], roles: Roles) -> list[str]:
    """The columns that name the instance. A given one replaces the inferred ones, unless it is only a part."""
    given = columns_with(roles, Role.INSTANCE)
    is_part = all(is_named(column, NAME_PARTS[Role.INSTANCE]) for column in given)
    keys = [*given, *columns_with(roles, Role.ALGORITHM)]
    needed = [column for column in inferred if is_part or _parts_instances(table, column, given, keys)]
    return [*needed, *given]


def _parts_instances(table: Table, column: str, given: list[str], keys: list[str]) -> bool:
    """Whether the column tells apart rows that the given ones do not, and is no number of the single rows."""
    return table.tells_apart(given, column) and not (table[column].is_unique and table[column].is_whole and keys)


def further_instance_parts(table: Table, roles: Roles) -> list[str]:
    """Columns such as "size" are part of the name if most instances have several, each shared by the algorithms."""
    parts = columns_with(roles, Role.INSTANCE)
    algorithm = columns_with(roles, Role.ALGORITHM)
    further: list[str] = []
    for column in labels_named(table, roles, KNOWN_NAMES[Role.INSTANCE], NAME_PARTS[Role.INSTANCE]):
        name = [*parts, *further]
        if not table.tells_apart([*name, *algorithm, *columns_with(roles, Role.REPETITION)], column):
            continue
        count = table.count([*name, column])
        if algorithm:
            is_shared = table.count([*name, column, *algorithm]) >= 1.5 * count
        else:
            is_shared = not table[column].is_unique or table[column].is_text
        if is_shared and count >= 1.5 * table.count(name):
            further.append(column)
    return further


def key_column(table: Table, roles: Roles, names: tuple[str, ...]) -> str:
    """The free column that names the rows of a wide table: one called by one of `names`, or else the first."""
    free = free_columns(table, roles)
    if not free:
        raise InputError(f"{table.name} needs a column {names[0]!r}")
    first, *others = free
    if first == "" and not all(str(cell).isdecimal() for cell in table[""].distinct):
        return first
    if column := table.find(*(names[:_SURE_NAMES] if _could_be_names(table[first]) else names), among=free):
        return column
    # An unnamed first column of whole numbers holds ids, unless it only counts rows that the next column names.
    if first == "" and others and counts_rows(table[""], 0) and _could_be_names(table[others[0]]):
        return others[0]
    if holds_measurements(table[first]):
        raise InputError(f"{table.name} needs a column {names[0]!r}; its first one, {first!r}, holds values, not names")
    return first


def counts_rows(column: Column, start: int) -> bool:
    """Whether the cells are the whole numbers from `start` on."""
    return column.is_unique and all(as_text(cell) == str(count) for count, cell in enumerate(column.distinct, start))


def _could_be_names(column: Column) -> bool:
    words = sum(isinstance(cell, str) and not is_value(cell) for cell in column.sample)
    return column.is_unique and 2 * words > len(column.sample)


def joined_names(table: Table, columns: list[str]) -> pd.Categorical:
    """Each row's name, whose parts are joined by spaces. The categories are in the order of the rows."""
    groups = table.groups(columns)
    _, first = np.unique(groups, return_index=True)
    parts = [[as_text(table[column].distinct[code]) for code in table[column].codes[first]] for column in columns]
    names = np.array([" ".join(filter(None, row)) for row in zip(*parts, strict=True)], dtype=object)
    if (names == "").any():
        fault = f"the column {listing(columns)} is empty" if any(columns) else "the first column is empty"
        table.refuse(table.cells.index[first[(names == "").argmax()]], fault)
    codes, distinct = pd.factorize(names)
    return pd.Categorical.from_codes(codes[groups], pd.Index(distinct, dtype=str))
