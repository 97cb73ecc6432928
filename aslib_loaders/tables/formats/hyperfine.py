"""The exports of the benchmarking tool hyperfine. Its CSV has statistics of each command, and its JSON each run."""

import re
from dataclasses import replace
from typing import Any

import pandas as pd

from alors.errors import listing
from alors.tables.files import Content, record_cells
from alors.tables.labels import as_text, is_named, names
from alors.tables.table import Table
from aslib_loaders.tables.formats.naming import given_roles
from aslib_loaders.tables.formats.proposal import ProposedReading, named_format
from aslib_loaders.tables.names import KNOWN_NAMES, LIKELY_ALGORITHMS, Role, Roles, columns_with
from aslib_loaders.tables.reading import Reading

_PREFIX = "parameter_"
_INPUTS = KNOWN_NAMES[Role.INSTANCE] + names("input, data, graph, query, formula, case, size, n, f, i")
_PROGRAMS = KNOWN_NAMES[Role.ALGORITHM] + LIKELY_ALGORITHMS + names("compiler, binary, bin, exe, impl, cmd")


def cells(content: Content) -> pd.DataFrame | None:
    """A row for each timed run, with the columns of the CSV. A run that a signal ended has no exit code."""
    results = (content.document or {}).get("results")
    if not isinstance(results, list) or not all(isinstance(one, dict) and "command" in one for one in results):
        return None
    return record_cells(dict(enumerate((run for result in results for run in _runs(result)), 1)), content.name)


def _runs(result: dict[str, Any]) -> list[dict[str, Any]]:
    times = result.get("times") or [result.get("mean")]
    codes = [-1 if code is None else code for code in result.get("exit_codes") or [0] * len(times)]
    shared = {name: result.get(name) for name in ("command", "mean", "stddev", "median", "user", "system")}
    shared |= {_PREFIX + name: value for name, value in (result.get("parameters") or {}).items()}
    runs = enumerate(zip(times, codes, strict=False), 1)
    return [shared | {"run": number, "time": time, "exit code": code} for number, (time, code) in runs]


def recognise(table: Table, given: Reading) -> ProposedReading | None:
    """Parameters name the instance or the algorithm. The command, without the instance, may name the algorithm too."""
    if not {"command", "mean", "stddev", "median", "user", "system"} <= set(table.header):
        return None
    if not any(column.startswith(_PREFIX) for column in table.header):
        table = _with_last_word_as_input(table)
    roles = _parameter_roles(table, given_roles(table, given.roles))
    naming = [column.removeprefix(_PREFIX) for column in columns_with(roles, Role.ALGORITHM)]
    has_program = any(is_named(name, _PROGRAMS) for name in naming)
    table = _with_bare_commands(table, columns_with(roles, Role.INSTANCE, Role.REPETITION))
    roles |= {"command": Role.IGNORE if has_program else Role.ALGORITHM}
    if not has_program:  # The command spells these parameters out.
        roles |= {_PREFIX + name: Role.IGNORE for name in naming if not table.tells_apart(["command"], _PREFIX + name)}
    roles |= {"run": Role.REPETITION, "exit code": Role.EXIT_CODE}
    measure = "time" if "time" in table.cells else "mean"
    return named_format(table, replace(given, unit=given.unit or "s"), "hyperfine", roles, measure)


def _with_last_word_as_input(table: Table) -> Table:
    """Without parameters, the instance is the last word of the commands, if they share some. Else there is but one."""
    parts = table["command"].each(lambda command: as_text(command).rpartition(" ")[2])
    is_shared = len(set(parts)) < len(table["command"].distinct)
    return table.with_cells(table.cells.assign(**{f"{_PREFIX}input": parts if is_shared else "benchmark"}))


def _parameter_roles(table: Table, given: Roles) -> Roles:
    parameters = [column for column in table.header if column.startswith(_PREFIX)]
    roles = {column: given.get(column) or _role_by_name(column.removeprefix(_PREFIX)) for column in parameters}
    if Role.INSTANCE in roles.values():
        return roles
    unknown = [column for column in parameters if not is_named(column.removeprefix(_PREFIX), _PROGRAMS)] or parameters
    if len(unknown) > 1:
        table.ask(
            f"nothing tells which of hyperfine's {listing(unknown)} names the instance",
            {f"it is {column!r}": {"roles": {column: "instance"}} for column in unknown},
        )
    return roles | {unknown[0]: Role.INSTANCE}


def _role_by_name(parameter: str) -> Role:
    if is_named(parameter, KNOWN_NAMES[Role.REPETITION]):
        return Role.REPETITION
    return Role.INSTANCE if is_named(parameter, _INPUTS) else Role.ALGORITHM


def _with_bare_commands(table: Table, parameters: list[str]) -> Table:
    """The commands with a placeholder for the value of each of these parameters, or without it at their end."""
    commands = table.cells["command"].map(as_text).tolist()
    for column in parameters:
        placeholder = "{" + column.removeprefix(_PREFIX) + "}"
        values = table.cells[column].map(as_text)
        commands = [_without(command, value, placeholder) for command, value in zip(commands, values, strict=True)]
    return table.with_cells(table.cells.assign(command=commands))


def _without(command: str, value: str, placeholder: str) -> str:
    """Only the last occurrence is replaced, since "1" may also be the value of an option."""
    found = list(re.finditer(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", command)) if value else []
    start = found[-1].start() if found else command.rfind(value) if value else -1
    if start < 0:
        return command
    return (command[:start] + placeholder + command[start + len(value) :]).removesuffix(f" {placeholder}")
