"""The wide table, which has a row for each instance and a column for each algorithm."""

import re

import numpy as np

from alors.errors import InputError, listing
from alors.tables.labels import as_text, is_named
from alors.tables.table import Table
from aslib_loaders.tables.formats.descriptions import ask_about_numbers, describes_instances
from aslib_loaders.tables.formats.metrics import metric_column, rows_of_measure
from aslib_loaders.tables.formats.naming import (
    algorithm_columns,
    counts_rows,
    free_columns,
    further_instance_parts,
    given_roles,
    instance_parts,
    key_column,
    labels_named,
    names_measure,
)
from aslib_loaders.tables.formats.proposal import ProposedReading, proposal
from aslib_loaders.tables.names import (
    ALGORITHM_PREFIX,
    FEATURE_PREFIX,
    KNOWN_NAMES,
    OF_SINGLE_RUNS,
    ROW_NUMBERS,
    Role,
    Roles,
    columns_with,
)
from aslib_loaders.tables.reading import Reading
from aslib_loaders.tables.words import failure_of, holds_amounts, holds_values, is_value, word

_LIKE_A_NUMBER = re.compile(r"\W{0,2}\d[\d.,: ]*[^\W\d]{0,4}")
_OVERRUN = 1.1  # A run may take a little longer than its limit.


def instance_space(table: Table, given: Reading) -> ProposedReading | None:
    """MATILDA's tables hold features and runs in one file, and mark each by a prefix."""
    prefixes = {FEATURE_PREFIX: Role.FEATURE, ALGORITHM_PREFIX: Role.VALUE}
    own = {column: role for column in table.header for prefix, role in prefixes.items() if prefix.match(column)}
    roles = given_roles(table, given.roles)
    if len(set(own.values())) < 2 or algorithm_columns(table, roles):
        return None
    return proposal(table, given, "instance space", _with_names(table, own | roles))


def plain_wide(table: Table, given: Reading) -> ProposedReading:
    if len(table.header) < 2:
        raise InputError(f"{table.name} has one column only; separate its cells by commas, semicolons or tabs")
    roles = given_roles(table, given.roles)
    if misplaced := columns_with(roles, *OF_SINGLE_RUNS, Role.EXPECTED):
        raise InputError(
            f"{table.name} has no column 'algorithm', so nothing tells whose runs {listing(misplaced)} describes; "
            "name it after its algorithm, as in 'minisat_status'"
        )
    roles = _with_names(table, roles)
    table = rows_of_measure(table, roles, given)
    roles |= _roles_by_name(table, roles)
    _ask_whether_long(table, roles)
    roles |= _left_out(table, roles)
    roles |= _limit_roles(table, roles, is_runtime=given.cutoff is not None)
    roles |= ask_about_numbers(table, roles, given.cutoff)
    roles |= dict.fromkeys(free_columns(table, roles), Role.VALUE)
    if Role.VALUE not in roles.values():
        raise InputError(f"{table.name} has no column of runs; it has {listing(table.header, 10)}")
    return proposal(table, given, "wide", roles)


def _with_names(table: Table, given: Roles) -> Roles:
    """The given roles, and those of the columns that name a row's instance and repetition."""
    repetitions = labels_named(table, given, KNOWN_NAMES[Role.REPETITION])
    roles = given | dict.fromkeys(repetitions, Role.REPETITION)
    if Role.INSTANCE in given.values():
        key = table.find(*KNOWN_NAMES[Role.INSTANCE], among=free_columns(table, roles))
    else:
        key = key_column(table, roles, KNOWN_NAMES[Role.INSTANCE])
    roles |= dict.fromkeys(instance_parts(table, [] if key is None else [key], roles), Role.INSTANCE)
    roles |= dict.fromkeys(further_instance_parts(table, roles), Role.INSTANCE)
    _ask_about_repetitions(table, roles, repetitions)
    return roles


def _ask_about_repetitions(table: Table, roles: Roles, columns: list[str]) -> None:
    """Where no instance is repeated, a column such as "REP" may be an algorithm."""
    if table.count(columns_with(roles, Role.INSTANCE)) < len(table):
        return
    for column in columns:
        if len(table[column].sample_numbers) > 1 and not is_named(column, ("seed", "randomseed", "fold", "split")):
            table.ask(
                f"{column!r} is named like a repetition, but no instance is repeated",
                {
                    "it is an algorithm": {"roles": {column: "value"}},
                    "it numbers the runs": {"roles": {column: "repetition"}},
                },
            )


def _roles_by_name(table: Table, roles: Roles) -> Roles:
    found = {column: Role.FEATURE for column in free_columns(table, roles) if FEATURE_PREFIX.match(column)}
    if metric := metric_column(table, roles):
        found[metric] = Role.METRIC
    return found | ({"": Role.IGNORE} if "" in free_columns(table, roles) else {})


def _is_text(table: Table, name: str) -> bool:
    """Cells such as "12 kB" are meant as numbers, so they are refused rather than left out."""
    column = table[name]
    if not column.is_text or holds_amounts(column):
        return False
    is_flag = any(isinstance(cell, bool) for cell in column.sample)
    return is_flag or not all(is_value(cell) or _LIKE_A_NUMBER.fullmatch(as_text(cell)) for cell in column.sample)


def _ask_whether_long(table: Table, roles: Roles) -> None:
    """A column of text may name the algorithms of a long table, under a name that is not known."""
    free = free_columns(table, roles)
    texts = [column for column in free if _is_text(table, column)]
    numbers = [column for column in free if column not in texts]
    instance = columns_with(roles, Role.INSTANCE)
    has_repeats = table.count([*instance, *columns_with(roles, Role.REPETITION)]) < len(table)
    has_value = any(is_named(column, KNOWN_NAMES[Role.VALUE]) for column in numbers)
    if texts and (has_value or has_repeats) and (any(map(names_measure, numbers)) or len(numbers) == 1):
        unsure = [column for column in instance if column and not is_named(column, KNOWN_NAMES[Role.INSTANCE])]
        answers = {f"{name!r} names the algorithms": {"roles": {name: "algorithm"}} for name in [*texts[:5], *unsure]}
        table.ask(
            f"{listing(texts)} holds text, and without a column 'algorithm', each column is one algorithm",
            answers | {"that is so": {"roles": dict.fromkeys(texts, "ignore")}},
        )


def _left_out(table: Table, roles: Roles) -> Roles:
    """The columns that are plainly no algorithms. Each kind gets a note."""
    reasons = {column: _reason_to_ignore(table, column) for column in free_columns(table, roles)}
    for reason in filter(None, dict.fromkeys(reasons.values())):
        columns = [column for column in reasons if reasons[column] == reason]
        table.note_left_out(columns, f"{reason}; --role or roles= gives a column a role")
    return {column: Role.IGNORE for column, reason in reasons.items() if reason}


def _reason_to_ignore(table: Table, name: str) -> str | None:
    column = table[name]
    if column.is_text and is_named(name, KNOWN_NAMES[Role.ANSWER], KNOWN_NAMES[Role.EXPECTED]):
        return "answers, which are known only after a run"
    if _is_text(table, name):
        _ask_about_stray_statuses(table, name)
        return "text"
    if is_named(name, ROW_NUMBERS) and len(table) > 1 and (counts_rows(column, 0) or counts_rows(column, 1)):
        return "a count of the rows"
    return "a description of the instances" if describes_instances(column) else None


def _ask_about_stray_statuses(table: Table, name: str) -> None:
    words = table[name].sample
    if any(word(cell) in ("ok", "solved", "success", "optimal") for cell in words) and any(map(failure_of, words)):
        table.ask(
            f"{name!r} tells how runs ended, but not whose; name it after its algorithm, as in 'minisat_status'",
            {"it belongs to none": {"roles": {name: "ignore"}}},
        )


def _limit_roles(table: Table, roles: Roles, is_runtime: bool) -> Roles:
    """A column such as "cap" is a limit if it behaves like one, and an algorithm if it behaves like the others."""
    free = free_columns(table, roles)
    named = [column for column in free if is_named(column, KNOWN_NAMES[Role.LIMIT]) and holds_values(table[column])]
    others = [column for column in free if column not in named]
    found = {}
    for column in named if others else []:
        limits = table[column].rough_numbers
        times = np.column_stack([table[other].rough_numbers for other in others])
        if table[column].is_boolean and len(table[column].sample) > 1:
            continue
        if role := _limit_or_algorithm(table, column, limits, times, is_runtime):
            found[column] = role
    return found


def _limit_or_algorithm(table: Table, name: str, limits: np.ndarray, times: np.ndarray, is_runtime: bool) -> Role:
    ratios = times[limits > 0] / limits[limits > 0, None]
    is_passed = (np.isfinite(ratios) & (ratios > _OVERRUN) & (ratios % 1 > 0)).any()
    is_round = table[name].is_whole or not table[name].sample
    is_set = is_round and (2 * len(table[name].sample) <= len(table) or (ratios == 1).any())
    could_be_algorithm = is_named(name, ("cap", "limit"))
    if not could_be_algorithm and (is_set or not is_passed):
        return Role.LIMIT
    if could_be_algorithm and (is_passed or not is_runtime) and not is_set:
        return Role.VALUE
    if is_passed or not (is_set or (is_round and name.islower())):
        table.ask(
            f"{name!r} could be a limit or an algorithm",
            {"it is an algorithm": {"roles": {name: "value"}}, "it limits its row's runs": {"roles": {name: "limit"}}},
        )
    return Role.LIMIT
