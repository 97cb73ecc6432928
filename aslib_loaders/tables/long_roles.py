"""The roles of the columns of a long table, which has a row for each run."""

import re

import pandas as pd

from alors.data.runs import Status
from alors.errors import InputError, listing
from aslib_loaders.tables.names import (
    FEATURE_PREFIX,
    KNOWN_NAMES,
    NAME_PARTS,
    ROW_NUMBERS,
    SUCCESS_FLAGS,
    TIMES,
    USUAL_TIMES,
    USUAL_VALUES,
    Role,
    Roles,
    bare,
    columns_with,
    is_named,
)
from aslib_loaders.tables.naming import unassigned
from aslib_loaders.tables.numbers import is_number
from aslib_loaders.tables.table import Table
from aslib_loaders.tables.words import (
    BOOLEANS,
    failure_of,
    holds_booleans,
    holds_measurements,
    holds_text,
    holds_values,
    meaning,
    sample,
    word,
)

_MOST_STATUS_WORDS = 30  # A column with more distinct cells is free text, or names.


def long_roles(table: Table, named: Roles, measure: str | None, is_runtime: bool) -> Roles:
    """A role for every column, beside the `named` ones. What the user could not foresee gets a note."""
    roles = dict(named)
    if measure:
        roles = {column: role for column, role in roles.items() if role != Role.VALUE}
        roles[table.require(measure)] = Role.VALUE
    free = unassigned(table, roles).cells
    is_sole_candidate = len(free.columns.drop("", errors="ignore")) == 1 and Role.VALUE not in roles.values()
    for column, cells in free.items():
        if role := _role_by_name(column, cells, is_sole_candidate):
            roles[column] = role
    roles |= _statuses_by_content(table, roles)
    roles |= _settled_booleans(table, roles, named)
    is_measure_given = Role.VALUE in roles.values()
    roles |= _value_role(table, roles, is_runtime)
    _note_unused(table, roles, is_measure_given)
    return {column: roles.get(column, Role.IGNORE) for column in table.cells}


def _role_by_name(column: str, cells: pd.Series, is_sole_candidate: bool) -> Role | None:
    """The role that the name announces, provided that the cells fit it."""
    if column == "" or is_named(column, KNOWN_NAMES[Role.IGNORE], ROW_NUMBERS[:3]):
        return Role.IGNORE
    if is_sole_candidate and any(map(is_number, sample(cells))):
        return None  # It must be the measure, even if it is an "error" of only 0 and 1.
    if FEATURE_PREFIX.match(column):
        return Role.FEATURE
    if failure_of(column) and holds_booleans(cells):
        return Role.FAILURE
    if is_named(column, KNOWN_NAMES[Role.LIMIT]) and holds_values(cells):
        return Role.LIMIT
    if is_named(column, SUCCESS_FLAGS):
        return Role.STATUS if holds_booleans(cells) or holds_text(cells) else None
    if is_named(column, KNOWN_NAMES[Role.STATUS]):
        return Role.STATUS
    textual = (Role.METRIC, Role.FAILURE, Role.MESSAGE, Role.ANSWER, Role.EXPECTED)
    return next((role for role in textual if is_named(column, KNOWN_NAMES[role]) and holds_text(cells)), None)


def _statuses_by_content(table: Table, roles: Roles) -> Roles:
    """Columns of any name whose words tell how runs ended."""
    has_status = bool(columns_with(roles, Role.STATUS, Role.ANSWER))
    free = unassigned(table, roles).cells
    found = [column for column, cells in free.items() if _holds_statuses(column, cells, has_status)]
    if found and has_status:
        table.note(f"a failure in {listing(found)} counts too; if it should not, give --role COLUMN=ignore or roles=")
    return dict.fromkeys(found, Role.STATUS)


def _holds_statuses(column: str, cells: pd.Series, has_status: bool) -> bool:
    """Without a named status, a few words for failure are enough: reading then refuses the words that are unknown."""
    words = sample(cells)
    if len(words) > _MOST_STATUS_WORDS or not holds_text(cells) or is_named(column, KNOWN_NAMES[Role.VALUE]):
        return False
    statuses = [found.status for found in map(meaning, words) if found]
    has_clear_failure = any(Status.OK < status < Status.OTHER for status in statuses)
    if len(statuses) < len(words):
        return has_clear_failure and Status.OK in statuses and not has_status
    return has_clear_failure or (Status.OTHER in statuses and not has_status)


def _settled_booleans(table: Table, roles: Roles, named: Roles) -> Roles:
    """False is a failure under "solved", but a verifier's answer under "status". Numbers there are unknown codes."""
    changed = {}
    for column in columns_with(roles, Role.STATUS, Role.ANSWER):
        words = sample(table.cells[column])
        if column in named or is_named(column, SUCCESS_FLAGS):
            continue
        if words and not holds_text(table.cells[column]) and _has_penalised_measure(roles):
            table.note(f"the codes in {column!r} are not used, since the measure already has the penalty of a failure")
            changed[column] = Role.IGNORE
        elif any(BOOLEANS.get(word(cell)) is False for cell in words):
            _require_answers(table, roles, column)
            changed[column] = Role.ANSWER
    return changed


def _has_penalised_measure(roles: Roles) -> bool:
    return any(re.fullmatch(r"par\d+", bare(column)) for column in columns_with(roles, Role.VALUE))


def _require_answers(table: Table, roles: Roles, column: str) -> None:
    """True and false are answers if they can be checked, or if failures have words of their own."""
    cells = table.cells[column]
    has_details = any("(" in str(cell) for cell in sample(cells))
    if not holds_text(cells) or (holds_booleans(cells) and not has_details and Role.EXPECTED not in roles.values()):
        raise InputError(
            f"{table.name}: nothing tells what {listing(sample(cells))} mean in the column {column!r}. Write words "
            "such as ok and timeout, or give it a role with --role or roles=: status if false and 0 are failures, "
            "failure if they are successes, answer if they are answers, or ignore"
        )


def _value_role(table: Table, roles: Roles, is_runtime: bool) -> Roles:
    given = columns_with(roles, Role.VALUE)
    if len(given) > 1:
        raise InputError(f"{table.name} has a row for each run, so only one of {listing(given)} can be its value")
    if given:
        return {}
    free = unassigned(table, roles).cells
    candidates = [column for column, cells in free.items() if _could_be_measure(column, cells)]
    candidates = candidates or list(free.columns)
    if len(candidates) < 2:
        return dict.fromkeys(candidates, Role.VALUE)
    column = _usual_measure(table, candidates, is_runtime)
    others = [other for other in candidates if other != column]
    table.note_unused(others, f"{column!r} is taken for the measure")
    return {column: Role.VALUE} | dict.fromkeys(others, Role.IGNORE)


def _could_be_measure(column: str, cells: pd.Series) -> bool:
    has_numbers = any(map(is_number, sample(cells)))
    return is_named(column, KNOWN_NAMES[Role.VALUE]) or (has_numbers and not _is_other_name(column))


def _is_other_name(column: str) -> bool:
    return is_named(column, KNOWN_NAMES[Role.INSTANCE], KNOWN_NAMES[Role.ALGORITHM], NAME_PARTS[Role.ALGORITHM])


def _usual_measure(table: Table, candidates: list[str], is_runtime: bool) -> str:
    preferences = [USUAL_VALUES + USUAL_TIMES, TIMES] if is_runtime else [USUAL_VALUES, ("result",)]
    for names in preferences:
        likely = [column for column in candidates if is_named(column, names)]
        if len(likely) == 1:
            return likely[0]
        if likely:
            break
    raise InputError(
        f"{table.name} has the columns {listing(candidates, 10)}; say which of them is the measure, "
        "with --measure or measure="
    )


def _note_unused(table: Table, roles: Roles, is_measure_given: bool) -> None:
    """Name the columns that could change the result. Other measures cannot, once the user has chosen one."""
    unused = []
    for column, cells in unassigned(table, roles).cells.items():
        is_other_measure = is_named(column, KNOWN_NAMES[Role.VALUE]) or holds_measurements(cells)
        if cells.nunique() > 1 and not _is_other_name(column) and not (is_other_measure and is_measure_given):
            unused.append(column)
    if unused:
        table.note_unused(unused)
