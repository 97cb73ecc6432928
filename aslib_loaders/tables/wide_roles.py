"""The roles of the columns of a wide table, which has a row for each instance and a column for each algorithm."""

import re

import numpy as np
import pandas as pd

from alors.errors import InputError, listing
from aslib_loaders.tables.names import (
    ALGORITHM_PREFIX,
    FEATURE_PREFIX,
    KNOWN_NAMES,
    NAME_PARTS,
    ROW_NUMBERS,
    SUMMARIES,
    VIRTUAL_BEST,
    Role,
    Roles,
    columns_with,
    is_named,
    plain,
)
from aslib_loaders.tables.naming import counts_rows, tells_apart, unassigned
from aslib_loaders.tables.numbers import any_number
from aslib_loaders.tables.table import Table
from aslib_loaders.tables.words import (
    holds_booleans,
    holds_measurements,
    holds_text,
    holds_values,
    is_value,
    sample,
    text,
)

_ROUNDING = 0.01  # A summary may be written with as few as three digits.
_LONG_COUNT = 10  # An algorithm's values may well be 1, 2, 3, but hardly 1 to 10.
_SAMPLE_ROWS = 50
_LIKE_A_NUMBER = re.compile(r"\W{0,2}\d[\d.,: ]*[^\W\d]{0,4}")
_HOW_TO_IGNORE = "if it is none, give --role COLUMN=ignore or roles="


def wide_roles(table: Table, named: Roles) -> Roles:
    """A role for every column, beside the `named` ones. Each column that is left out or doubtful gets a note."""
    roles = named | _roles_by_name(table, named)
    _refuse_long_table(table, roles)
    reasons = _reasons_to_ignore(table, roles)
    for reason in dict.fromkeys(reasons.values()):
        columns = [column for column in reasons if reasons[column] == reason]
        table.note_unused(columns, reason)
    roles |= dict.fromkeys(reasons, Role.IGNORE)
    _note_doubtful(table, roles, named)
    return {column: roles.get(column, Role.VALUE) for column in table.cells}


def _roles_by_name(table: Table, named: Roles) -> Roles:
    roles = {}
    for column, cells in unassigned(table, named).cells.items():
        if column == "":
            roles[column] = Role.IGNORE
        elif FEATURE_PREFIX.match(column):
            roles[column] = Role.FEATURE
        elif is_named(column, KNOWN_NAMES[Role.LIMIT]) and holds_values(cells) and not holds_booleans(cells):
            roles[column] = Role.LIMIT
        elif is_named(column, KNOWN_NAMES[Role.METRIC]) and holds_text(cells):
            roles[column] = Role.METRIC
    return roles


def _is_text(cells: pd.Series) -> bool:
    """Cells such as "12 s" or "1:30" are meant as numbers, so they are refused rather than left out."""
    return holds_text(cells) and not all(
        is_value(cell) or _LIKE_A_NUMBER.fullmatch(text(cell)) for cell in sample(cells)
    )


def _refuse_long_table(table: Table, roles: Roles) -> None:
    """A column of text may name the algorithms of a long table, under a name that is not known."""
    free = unassigned(table, roles).cells
    keys = columns_with(roles, Role.INSTANCE, Role.REPETITION, Role.METRIC)
    has_measure = any(is_named(column, KNOWN_NAMES[Role.VALUE]) and not holds_text(free[column]) for column in free)
    texts = [column for column, cells in free.items() if _is_text(cells)]
    suspects = [column for column in texts if has_measure or tells_apart(table.cells, keys, column)]
    if suspects:
        raise InputError(
            f"{table.name}: {listing(suspects)} holds text, and without a column 'algorithm', each column is one "
            "algorithm. Give it a role, such as --role COLUMN=algorithm or roles="
        )


def _reasons_to_ignore(table: Table, roles: Roles) -> dict[str, str]:
    """The columns that are no algorithms, and why."""
    free = unassigned(table, roles).cells
    has_prefixes = Role.FEATURE in roles.values() and any(ALGORITHM_PREFIX.match(column) for column in free)
    found = {column: _reason_to_ignore(column, cells, has_prefixes) for column, cells in free.items()}
    reasons = {column: reason for column, reason in found.items() if reason}
    summaries = [column for column in free if plain(column) in SUMMARIES]
    algorithms = [column for column in free if column not in reasons and column not in summaries]
    for column in summaries:
        if sums_up(_rough_numbers(free[[column]])[column], _rough_numbers(free[algorithms]).T, column):
            reasons[column] = "a summary of the other columns"
    return reasons


def _reason_to_ignore(column: str, cells: pd.Series, has_prefixes: bool) -> str | None:
    if VIRTUAL_BEST.fullmatch(plain(column)):
        return "the virtual best or worst of the other columns"
    if holds_text(cells) and is_named(column, KNOWN_NAMES[Role.ANSWER], KNOWN_NAMES[Role.EXPECTED]):
        return "answers, which are known only after a run"
    if _is_text(cells):
        return "text, not runs"
    if has_prefixes and not ALGORITHM_PREFIX.match(column):
        return "named neither feature_ nor algo_"
    if is_named(column, ROW_NUMBERS) and _is_count(cells):
        return "a count of the rows"
    if is_named(column, KNOWN_NAMES[Role.INSTANCE], NAME_PARTS[Role.INSTANCE]) and not holds_measurements(cells):
        return "a description of the instance"
    return None


def _is_count(cells: pd.Series) -> bool:
    return len(cells) > 1 and (counts_rows(cells, 0) or counts_rows(cells, 1))


def _rough_numbers(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells that are numbers, and NaN for the rest. Unlike reading them, this refuses nothing."""
    return cells.astype(object).map(any_number).astype(float)


def sums_up(summary: pd.Series, parts: pd.DataFrame, name: str) -> bool:
    """Whether `summary` is what its name says, such as the mean, of each column of `parts`."""
    stated = summary.to_numpy()
    known = np.isfinite(stated)
    finite = parts.where(np.isfinite(parts))
    computed = (getattr(finite, method)().to_numpy(float) for method in SUMMARIES[plain(name)])
    return len(parts) > 1 and known.any() and any(np.allclose(stated[known], x[known], _ROUNDING) for x in computed)


def _note_doubtful(table: Table, roles: Roles, named: Roles) -> None:
    """Point out the columns that are read as algorithms, and do not look like one."""
    free = unassigned(table, roles).cells
    has_measurements = any(holds_measurements(cells) for _, cells in free.items())
    best = _best_of_the_others(free) if has_measurements else None
    for column, cells in free.items():
        if column == best:
            table.note(f"{column!r} is read as an algorithm, but it repeats the best of the others; {_HOW_TO_IGNORE}")
        elif has_measurements and len(cells) > 2 and set(map(any_number, sample(cells))) == {0, 1}:
            table.note(f"{column!r} is read as an algorithm, but has only 0 and 1, like a flag; {_HOW_TO_IGNORE}")
        elif len(cells) >= _LONG_COUNT and _is_count(cells):
            table.note(f"{column!r} is read as an algorithm, but it counts the rows; {_HOW_TO_IGNORE}")
        elif plain(column) in SUMMARIES or is_named(column, KNOWN_NAMES[Role.ANSWER], KNOWN_NAMES[Role.STATUS]):
            table.note(f"{column!r} is read as an algorithm, despite its name; {_HOW_TO_IGNORE}")
    has_repeats = table.cells.duplicated(columns_with(named, Role.INSTANCE)).any()
    for column in columns_with(named, Role.REPETITION):
        if not has_repeats and table.cells[column].nunique() > 1:
            table.note(f"{column!r} is read as the number of the repetition; rename it if it is an algorithm")


def _best_of_the_others(cells: pd.DataFrame) -> str | None:
    """The one column that always ties with the lowest of the others, although none of those is always the lowest."""
    values = _rough_numbers(cells.head(_SAMPLE_ROWS)).dropna(how="all")
    is_lowest = values.eq(values.min(axis=1), axis=0)
    always = is_lowest.columns[is_lowest.all()]
    is_clear = len(values) >= _LONG_COUNT and values.min(axis=1).nunique() > len(values) / 2
    return always[0] if is_clear and len(always) == 1 and (is_lowest.sum(axis=1) > 1).all() else None


def without_summary_rows(table: Table, roles: Roles) -> Table:
    """Leave out the rows that are named like summaries and equal them. One that does not is only pointed out."""
    names = table.cells[columns_with(roles, Role.INSTANCE)[0]].astype(object).map(text)
    is_summary = names.isin([name for name in names.unique() if len(name) < 20 and plain(name) in SUMMARIES]).to_numpy()
    if not is_summary.any():
        return table
    values = _rough_numbers(table.cells[columns_with(roles, Role.VALUE)])
    kept = np.ones(len(names), bool)
    for position in np.flatnonzero(is_summary):
        name = names.iloc[position]
        if sums_up(values.iloc[position], values[~is_summary], name):
            table.note(f"the row {name!r} sums up the others, and is left out")
            kept[position] = False
        else:
            table.note(f"the row {name!r} is read like any other; remove it if it sums them up")
    return table.with_cells(table.cells[kept])
