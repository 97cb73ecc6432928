"""What a recogniser returns, and the last steps that all of them share."""

from dataclasses import dataclass, field, replace
from typing import Any

from alors.errors import InputError, listing
from alors.tables.labels import as_text
from alors.tables.table import Table
from aslib_loaders.tables.formats.naming import given_roles, instance_parts
from aslib_loaders.tables.names import Role, Roles, columns_with
from aslib_loaders.tables.reading import Reading
from aslib_loaders.tables.units import SECONDS, stated_unit, unit_named


@dataclass(frozen=True)
class ProposedReading:
    """A table in a plain shape, long or wide, and how to read it.

    Attributes
    ----------
    table : Table
    reading : Reading
    configurations : list of dict
        If the format lists them, the parameters of each row's algorithm.
    written : list of str
        The columns before the table was brought into shape. A role may name these too.
    """

    table: Table
    reading: Reading
    configurations: list[dict[str, Any]] = field(default_factory=list)
    written: list[str] = field(default_factory=list)


def named_format(table: Table, given: Reading, name: str, roles: Roles, measure: str, **rules: Any) -> ProposedReading:
    """The proposal of a format whose columns are known. What is `given` comes before its roles, measure and rules."""
    stated = given_roles(table, given.roles)
    own = {column: role for column, role in roles.items() if column in table.cells and column not in stated}
    instance = instance_parts(table, columns_with(own, Role.INSTANCE), stated)
    own = {column: role for column, role in own.items() if role != Role.INSTANCE or column in instance}
    roles = with_value(table, own | stated, given)
    if Role.VALUE not in roles.values():
        roles[table.require(measure)] = Role.VALUE
    words = rules.pop("words", {}) | given.words
    rules = {rule: value for rule, value in rules.items() if getattr(given, rule) in (None, "", [])}
    return proposal(table, replace(given, words=words, **rules), name, roles)


def with_value(table: Table, roles: Roles, given: Reading) -> Roles:
    """The roles of a long table, with that of the measure if one was chosen."""
    values = columns_with(roles, Role.VALUE)
    if given.measure:
        return {column: roles[column] for column in roles if column not in values} | {
            table.require(given.measure): Role.VALUE
        }
    if len(values) > 1:
        raise InputError(f"{table.name} has a row for each run, so only one of {listing(values)} can be its value")
    earlier = table.find(given.earlier_measure) if given.earlier_measure and not values else None
    return roles | ({earlier: Role.VALUE} if earlier else {})


def proposal(table: Table, given: Reading, name: str, roles: Roles) -> ProposedReading:
    """The reading with these roles. A column without one is ignored."""
    roles = {column: roles.get(column, Role.IGNORE) for column in table.header}
    is_long = Role.ALGORITHM in roles.values()
    reading = replace(
        given,
        format=name,
        roles=roles,
        declared=list(given_roles(table, given.roles)),
        name_parts={role.value: _in_order(roles, role, given) for role in (Role.INSTANCE, Role.ALGORITHM)},
        row_roles={key: role for key, role in given.roles.items() if table.find(key) is None},
        measure="".join(columns_with(roles, Role.VALUE)) if is_long else given.measure,
    )
    return ProposedReading(table, _with_units(table, reading))


def _in_order(roles: Roles, role: Role, given: Reading) -> list[str]:
    """The parts of a name keep the order that they had in an earlier table."""
    earlier = [column for column in given.name_parts.get(role, []) if roles.get(column) == role]
    return list(dict.fromkeys([*earlier, *columns_with(roles, role)]))


def _with_units(table: Table, reading: Reading) -> Reading:
    """Values keep their unit if they have one and the same, and the cutoff has none. Otherwise times become seconds."""
    units = _value_units(table, reading)
    by_row = [unit_named(as_text(cell)) for column in reading.columns(Role.UNIT) for cell in table[column].sample]
    distinct = list(dict.fromkeys(by_row or units.values()))
    own = "".join(distinct[:1])
    common = reading.common_unit or ("s" if len(distinct) > 1 and own in SECONDS else own)
    of_limits = own if len(distinct) == 1 else common
    units |= {column: stated_unit(column) or of_limits for column in reading.columns(Role.LIMIT)}
    return replace(reading, units={column: unit for column, unit in units.items() if unit}, common_unit=common)


def _value_units(table: Table, reading: Reading) -> dict[str, str]:
    columns = reading.columns(Role.VALUE)
    has_units = reading.is_long or any(stated_unit(column, if_sure=True) for column in columns)
    units = {column: unit for column in columns if has_units and (unit := stated_unit(column))}
    without = [column for column in columns if column not in units]
    others = [unit for unit in units.values() if unit != "s"]
    if without and others and not reading.unit:
        table.ask(
            f"{listing(units)} states a unit, but {listing(without)} does not",
            {f"that is in {unit}": {"unit": unit} for unit in (others[0], "s" if others[0] in SECONDS else "B")},
        )
    unit = reading.unit or stated_unit(reading.measure) or next(iter(units.values()), "")
    return units | (dict.fromkeys(without, unit) if unit else {})
