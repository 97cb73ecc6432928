"""Which columns of a plain long table tell how its runs ended."""

from alors.data.runs import Status
from alors.errors import listing
from alors.tables.column import Column
from alors.tables.labels import BOOLEANS, is_missing, is_named, terms
from alors.tables.table import Table
from aslib_loaders.tables.formats.naming import free_columns
from aslib_loaders.tables.names import (
    COMPLETION_TERMS,
    KNOWN_NAMES,
    SUCCESS_TERMS,
    Role,
    Roles,
    columns_with,
    names_check,
    names_penalised_time,
    names_stamp,
    names_status,
)
from aslib_loaders.tables.words import failure_of, holds_amounts, meaning, word

_MOST_STATUS_WORDS = 30  # A column with more distinct cells is free text, or names.
_ENOUGH_ROWS = 4  # In fewer, a count may be 0 or 1 by chance, and all runs may have ended alike.
_ERROR_TERMS = {"error", "errors", "err", "exception", "traceback"}
_SAT_CODES = {0, 10, 20, 30}
_ANSWERS_OR_STATUSES = {
    "false or 0 is a failure": Role.STATUS,
    "true or 1 is a failure": Role.FAILURE,
    "they are answers": Role.ANSWER,
    "it says nothing of success": Role.IGNORE,
}


def role_by_name(column: Column) -> Role | None:
    """The role of a column whose name says that it tells how runs ended, provided that the cells fit it."""
    name = column.name
    is_text = column.is_text and not holds_amounts(column)
    if is_named(name, KNOWN_NAMES[Role.EXPECTED]):
        return Role.EXPECTED if is_text else None
    if names_check(name) and (is_text or column.is_boolean):
        return Role.IGNORE if failure_of(name) in (Status.TIMEOUT, Status.MEMOUT) else Role.CHECK
    if is_named(name, KNOWN_NAMES[Role.EXIT_CODE]) and (column.is_whole or is_text):
        return Role.EXIT_CODE if column.is_whole else Role.STATUS
    if column.is_boolean and (failure_of(name) or _names_success(name)):
        return Role.FAILURE if failure_of(name) else Role.STATUS
    if (names_status(name) and not column.has_decimals) or (is_text and is_named(name, tuple(SUCCESS_TERMS))):
        return Role.ANSWER if is_named(name, KNOWN_NAMES[Role.ANSWER]) else Role.STATUS
    if is_text and _marks_failures(column):
        return Role.FAILURE
    textual = (Role.FAILURE, Role.MESSAGE, Role.ANSWER)
    return next((role for role in textual if is_text and is_named(name, KNOWN_NAMES[role])), None)


def _marks_failures(column: Column) -> bool:
    """Whether it is blank but for the text of an error, or for a mark such as "x" under a name such as "failed"."""
    is_mark = len(column.sample) == 1 and failure_of(column.name) is not None and not is_named(column.name, ("other",))
    return len(column.sample) < len(column.distinct) and (is_mark or not _ERROR_TERMS.isdisjoint(terms(column.name)))


def _names_success(name: str) -> bool:
    words = terms(name)
    return not SUCCESS_TERMS.isdisjoint(words) and {"no", "not", "non"}.isdisjoint(words)


def ending_roles(table: Table, roles: Roles, declared: Roles) -> Roles:
    """The roles that the cells show for free columns, and for those whose name alone gave them a status's role."""
    found = {column: _role_by_cells(table, roles, column) for column in free_columns(table, roles)}
    for column in columns_with(roles, Role.STATUS, Role.ANSWER, Role.MESSAGE):
        if column not in declared:
            found[column] = _confirmed_role(table, roles, column)
    return {column: role for column, role in found.items() if role}


def _role_by_cells(table: Table, roles: Roles, name: str) -> Role | None:
    column = table[name]
    if len(column.distinct) > _MOST_STATUS_WORDS or (names_stamp(name) and not _holds_statuses(column)):
        return None
    if column.is_boolean:
        is_flag = column.is_text or len(table) >= _ENOUGH_ROWS
        is_about_runs = _varies(table, roles, name, Role.INSTANCE) and _varies(table, roles, name, Role.ALGORITHM)
        return _ask_about_flag(table, name) if is_flag and is_about_runs else None
    if column.is_whole and is_named(name, KNOWN_NAMES[Role.ANSWER], ("code",)):
        return Role.EXIT_CODE if set(column.sample_numbers) <= _SAT_CODES else None
    if not _holds_statuses(column) or _describes_instance(table, roles, name):
        return None
    has_status = bool(columns_with(roles, Role.STATUS, Role.ANSWER))
    if has_status and any(map(failure_of, column.sample)):
        table.note(f"a failure in {name!r} counts too; if it should not, give --role COLUMN=ignore or roles=")
    return Role.STATUS


def _holds_statuses(column: Column) -> bool:
    """One word for a failure is enough, or one for a success among unknown ones: reading asks what those mean."""
    if not column.is_text:
        return False
    meanings = [meaning(cell) for cell in column.sample]
    known = [found for found in meanings if found]
    failures = [cell for cell in column.sample if failure_of(cell) and word(cell) not in ("unknown", "other")]
    successes = [found for found in known if found.status == Status.OK]
    is_mixed = len(set(meanings)) > 1 and (bool(successes) or len(known) == len(meanings))
    return bool(failures) or is_mixed


def _confirmed_role(table: Table, roles: Roles, name: str) -> Role:
    column = table[name]
    if (
        roles[name] == Role.MESSAGE
        or _names_success(name)
        or (column.sample_numbers and Role.EXPECTED in roles.values())
    ):
        return roles[name]
    is_unknown = not any(map(meaning, column.sample))
    is_constant = len(column.distinct) == 1 and len(table) >= _ENOUGH_ROWS
    if is_unknown and (is_constant or (_describes_instance(table, roles, name) and not is_named(name, ("status",)))):
        return Role.IGNORE
    if column.is_whole and any(map(names_penalised_time, columns_with(roles, Role.VALUE))):
        return Role.IGNORE  # The measure already has the penalty of a failure.
    if any(BOOLEANS.get(word(cell)) is False for cell in column.sample):
        return _role_of_false(table, roles, column)
    return roles[name]


def _role_of_false(table: Table, roles: Roles, column: Column) -> Role:
    """False is a verifier's answer if it can be checked, or if failures have words of their own."""
    if not column.is_text and not column.is_boolean:
        return roles[column.name]
    has_details = any("(" in str(cell) for cell in column.sample)
    if column.is_text and (has_details or not column.is_boolean or Role.EXPECTED in roles.values()):
        return Role.ANSWER
    return _ask_about_flag(table, column.name)


def _ask_about_flag(table: Table, name: str) -> Role:
    table.ask(
        f"nothing tells what {listing(table[name].sample)} mean in the column {name!r}",
        {said: {"roles": {name: role.value}} for said, role in _ANSWERS_OR_STATUSES.items()},
    )
    return Role.IGNORE


def _varies(table: Table, roles: Roles, name: str, within: Role) -> bool:
    return table.tells_apart(columns_with(roles, within), name)


def _describes_instance(table: Table, roles: Roles, name: str) -> bool:
    """Whether all algorithms have the same cell on each instance. Such a column may hold its family or its answer."""
    instance = columns_with(roles, Role.INSTANCE)
    is_shared = table.count([*instance, *columns_with(roles, Role.ALGORITHM)]) > table.count(instance)
    has_clear_failure = any(word(cell) in ("timeout", "memout", "crash", "failed") for cell in table[name].sample)
    return is_shared and not has_clear_failure and not _varies(table, roles, name, Role.INSTANCE)


def status_words(table: Table, roles: Roles) -> dict[str, str]:
    """The words whose meaning depends on their column: a run that is not solved, or only feasible, is unfinished."""
    words: dict[str, str] = {}
    for name in columns_with(roles, Role.STATUS, Role.ANSWER):
        written = {word(cell) for cell in table[name].sample if not is_missing(cell)}
        if roles[name] == Role.STATUS and not COMPLETION_TERMS.isdisjoint(terms(name)):
            words |= {f"{name}:{no}": "unfinished" for no in sorted(written) if BOOLEANS.get(no) is False}
        if {"feasible", "optimal"} <= written:
            words[f"{name}:feasible"] = "unfinished"
    return words
