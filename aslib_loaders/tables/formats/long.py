"""The plain long table, which has a row for each run."""

from dataclasses import replace

from alors.errors import InputError, listing
from alors.tables.labels import is_named, names
from alors.tables.table import Table
from aslib_loaders.tables.formats.endings import ending_roles, role_by_name, status_words
from aslib_loaders.tables.formats.metrics import metric_column, with_metrics_as_columns
from aslib_loaders.tables.formats.naming import (
    algorithm_columns,
    free_columns,
    further_instance_parts,
    given_roles,
    instance_parts,
    labels_named,
    names_measure,
)
from aslib_loaders.tables.formats.proposal import ProposedReading, proposal, with_value
from aslib_loaders.tables.names import (
    FEATURE_PREFIX,
    KNOWN_NAMES,
    NAME_PARTS,
    TIMES,
    USUAL_TIMES,
    USUAL_VALUES,
    Role,
    Roles,
    columns_with,
    names_penalised_time,
    names_time,
)
from aslib_loaders.tables.reading import Reading
from aslib_loaders.tables.units import unit_named
from aslib_loaders.tables.words import holds_amounts, holds_measurements, holds_values

_OF_ANY_METRIC = names("value, result, score, performance, quality, objective, objective value, obj")
_FEW_INSTANCES = 3


def plain_long(table: Table, given: Reading) -> ProposedReading:
    roles = _naming_roles(table, given_roles(table, given.roles))
    table = with_metrics_as_columns(table, roles, given)
    roles = {column: role for column, role in roles.items() if column in table.cells} | given_roles(table, given.roles)
    roles = with_value(table, roles, given)
    roles |= _roles_by_name(table, roles)
    roles |= _checked_numbers(table, roles) if given.cutoff else {}
    roles |= _value_role(table, roles, is_runtime=given.cutoff is not None)
    roles |= _metric_role(table, roles)
    roles |= ending_roles(table, roles, declared=given_roles(table, given.roles))
    naming = columns_with(roles, Role.ALGORITHM)
    if Role.VALUE not in roles.values() and any(holds_measurements(table[column]) for column in naming):
        raise InputError(f"{table.name} has no column of values; a column of an algorithm's runs has the role value")
    return proposal(table, replace(given, words=status_words(table, roles) | given.words), "long", roles)


def _naming_roles(table: Table, given: Roles) -> Roles:
    roles = given | dict.fromkeys(algorithm_columns(table, given), Role.ALGORITHM)
    roles |= dict.fromkeys(labels_named(table, roles, KNOWN_NAMES[Role.REPETITION]), Role.REPETITION)
    roles |= dict.fromkeys(instance_parts(table, _instance_column(table, roles), roles), Role.INSTANCE)
    roles |= dict.fromkeys(further_instance_parts(table, roles), Role.INSTANCE)
    _ask_about_single_runs(table, roles, given)
    return roles


def _instance_column(table: Table, roles: Roles) -> list[str]:
    """The column with a known name, or else the only one that can hold names."""
    free = free_columns(table, roles)
    if column := table.find(*KNOWN_NAMES[Role.INSTANCE], among=free):
        return [column]
    labels = [column for column in free if not names_measure(column) and not role_by_name(table[column])]
    texts = [column for column in labels if table[column].is_text and not holds_values(table[column])]
    if Role.INSTANCE in roles.values():
        return []
    if len(texts) == 1 or "" in texts:
        return texts[:1]
    fault = f"needs a column 'instance'; beside the algorithms it has {listing(free, 10)}"
    candidates = texts or [column for column in labels if column and table[column].is_whole and len(table) > 1]
    if not candidates:
        raise InputError(f"{table.name} {fault}")
    table.ask(
        f"it {fault}", {f"{name!r} names the instances": {"roles": {name: "instance"}} for name in candidates[:5]}
    )
    return candidates[:1]


def _ask_about_single_runs(table: Table, roles: Roles, given: Roles) -> None:
    """A column such as "config" may hold what was chosen for each instance, and then names no algorithm."""
    first, *parts = columns_with(roles, Role.ALGORITHM)
    instance = columns_with(roles, Role.INSTANCE)
    for column in parts:
        count = table.count([first, column])
        is_seldom_shared = 1.5 * count > table.count([first, column, *instance])
        is_varied = is_seldom_shared and count >= _FEW_INSTANCES * table.count([first])
        if column not in given and is_varied and not table.tells_apart([first, *instance], column):
            table.ask(
                f"{column!r} differs from instance to instance",
                {
                    "it only describes the runs": {"roles": {column: "ignore"}},
                    "each of its values is another algorithm": {"roles": {column: "algorithm"}},
                },
            )


def _roles_by_name(table: Table, roles: Roles) -> Roles:
    free = free_columns(table, roles)
    found = {column: role for column in free if (role := _role_by_name(table, column))}
    others = [column for column in free if found.get(column) not in (Role.IGNORE, Role.LIMIT)]
    if len(others) == 1 and Role.VALUE not in roles.values() and table[others[0]].sample_numbers:
        found.pop(others[0], None)  # It must be the measure, even if it is an "error" of only 0 and 1.
    return found


def _role_by_name(table: Table, name: str) -> Role | None:
    """The role that the name announces, provided that the cells fit it."""
    column = table[name]
    if name == "" or is_named(name, KNOWN_NAMES[Role.IGNORE]):
        return Role.IGNORE
    if FEATURE_PREFIX.match(name):
        return Role.FEATURE
    if role := role_by_name(column):
        return role
    if is_named(name, KNOWN_NAMES[Role.LIMIT]) and holds_values(column):
        return Role.LIMIT
    if is_named(name, KNOWN_NAMES[Role.UNIT]) and column.sample and all(map(unit_named, column.sample)):
        return Role.UNIT
    return None


def _checked_numbers(table: Table, roles: Roles) -> Roles:
    """Beside a column of expected numbers, one such as "result" holds answers, and not the measure."""
    numbers = [column for column in free_columns(table, roles) if table[column].sample_numbers]
    found = {table.find(*KNOWN_NAMES[role], among=numbers): role for role in (Role.ANSWER, Role.EXPECTED)}
    return {} if None in found else {str(column): role for column, role in found.items()}


def _value_role(table: Table, roles: Roles, is_runtime: bool) -> Roles:
    if Role.VALUE in roles.values():
        return {}
    free = free_columns(table, roles)
    candidates = [column for column in free if _could_be_measure(table, column)]
    candidates = candidates or [column for column in free if holds_values(table[column])] or free[:1]
    if len(candidates) < 2:
        return dict.fromkeys(candidates, Role.VALUE)
    likely = _likely_measures(candidates, is_runtime)
    if len(likely) == 1:
        others = [column for column in candidates if column not in likely]
        table.note(f"{likely[0]!r} is taken for the measure, not {listing(others)}; --measure or measure= chooses")
    else:
        table.ask(
            f"it has the columns {listing(candidates, 10)}; say which of them is the measure",
            {f"it is {column!r}": {"measure": column} for column in likely[:10]},
        )
    return {likely[0]: Role.VALUE}


def _could_be_measure(table: Table, column: str) -> bool:
    is_other_name = is_named(column, KNOWN_NAMES[Role.INSTANCE], KNOWN_NAMES[Role.ALGORITHM], NAME_PARTS[Role.INSTANCE])
    if is_named(column, KNOWN_NAMES[Role.VALUE]):
        return holds_amounts(table[column]) or holds_values(table[column])
    return holds_amounts(table[column]) and (not is_other_name or table[column].has_decimals)


def _likely_measures(candidates: list[str], is_runtime: bool) -> list[str]:
    """The candidates that have the most usual kind of name."""
    usual = [USUAL_VALUES + USUAL_TIMES, TIMES] if is_runtime else [USUAL_VALUES, names("result")]
    kinds = [[column for column in candidates if is_named(column, known)] for known in usual]
    if is_runtime:
        kinds.append([column for column in candidates if names_time(column) or names_penalised_time(column)])
    return next(filter(None, kinds), candidates)


def _metric_role(table: Table, roles: Roles) -> Roles:
    """A column of metrics describes a column such as "value", but none that names its own measure."""
    metric = metric_column(table, roles)
    is_general = any(is_named(column, _OF_ANY_METRIC) for column in columns_with(roles, Role.VALUE))
    return {metric: Role.METRIC} if metric and is_general else {}
