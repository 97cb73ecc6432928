"""Formats that are plain tables with columns of their own: Optuna's trials, StarExec's jobs, the AutoML Benchmark."""

from dataclasses import replace
from typing import Any

import numpy as np

from alors.errors import InputError, listing
from alors.tables.labels import as_text, is_missing, is_named, names
from alors.tables.numbers import any_number
from alors.tables.table import Table
from aslib_loaders.tables.directions import usually_maximised
from aslib_loaders.tables.formats.metrics import with_metrics_as_columns
from aslib_loaders.tables.formats.naming import given_roles
from aslib_loaders.tables.formats.proposal import ProposedReading, named_format
from aslib_loaders.tables.names import KNOWN_NAMES, Role, Roles, columns_with
from aslib_loaders.tables.reading import Reading

_PARAMETER = "params_"
_ATTRIBUTE = "user_attrs_"
_STAREXEC_ROLES = {
    "benchmark": Role.INSTANCE,
    "solver": Role.ALGORITHM,
    "configuration": Role.ALGORITHM,
    "status": Role.STATUS,
    "result": Role.ANSWER,
    "expected": Role.EXPECTED,
}
_AUTOML_ROLES = {
    "task": Role.INSTANCE,
    "framework": Role.ALGORITHM,
    "fold": Role.REPETITION,
    "seed": Role.REPETITION,
    "info": Role.MESSAGE,
}


def optuna(table: Table, given: Reading) -> ProposedReading | None:
    """The table of `trials_dataframe`. A pruned trial's value is an interim one, so it counts as never run."""
    values = [column for column in table.header if column == "value" or column.startswith("values_")]
    parameters = [column for column in table.header if column.startswith(_PARAMETER)]
    if not (values and parameters and {"number", "state"} <= set(table.header)):
        return None
    roles = _trial_roles(table, parameters) | given_roles(table, given.roles)
    if Role.INSTANCE not in roles.values():
        roles[_ask_for_instance(table)] = Role.INSTANCE
    if len(values) > 1 and not (given.measure or given.earlier_measure or Role.VALUE in roles.values()):
        table.ask("say which objective is the measure", {f"it is {name!r}": {"measure": name} for name in values})
    found = named_format(table, given, "Optuna", roles, values[0])
    naming = [column for column in parameters if found.reading.roles[column] == Role.ALGORITHM]
    return replace(found, configurations=[_trial_parameters(row) for row in table.cells[naming].to_dict("records")])


def _trial_roles(table: Table, parameters: list[str]) -> Roles:
    roles = dict.fromkeys(parameters, Role.ALGORITHM) | {"state": Role.STATUS, "number": Role.REPETITION}
    for column in table.header:
        name = column.removeprefix(_PARAMETER).removeprefix(_ATTRIBUTE)
        if name != column and is_named(name, KNOWN_NAMES[Role.REPETITION]):
            roles[column] = Role.REPETITION
        elif name not in (column, "name", "id") and is_named(name, KNOWN_NAMES[Role.INSTANCE]):
            roles[column] = Role.INSTANCE
    return roles


def _ask_for_instance(table: Table) -> str:
    prefixed = [column for column in table.header if column.startswith((_PARAMETER, _ATTRIBUTE))]
    candidates = [column for column in prefixed if not table[column].has_decimals]
    if len(prefixed) < 2 or not candidates:
        raise InputError(f"{table.name}: Optuna's trials need a parameter or a user attribute that names the instance")
    table.ask(
        f"nothing tells which of Optuna's {listing(candidates)} names the instance",
        {f"it is {column!r}": {"roles": {column: "instance"}} for column in candidates[:10]},
    )
    return candidates[0]


def _trial_parameters(row: dict[str, Any]) -> dict[str, Any]:
    """A parameter that was not active is empty."""
    cells = {name.removeprefix(_PARAMETER): cell for name, cell in row.items() if not is_missing(cell)}
    return {name: as_text(cell) if any_number(cell) is None else any_number(cell) for name, cell in cells.items()}


def starexec(table: Table, given: Reading) -> ProposedReading | None:
    """A job's table. The configuration "default" adds nothing to a solver's name."""
    if not {"pair id", "benchmark", "solver", "configuration", "status", "result"} <= set(table.header):
        return None
    named = table["configuration"].each(lambda cell: "" if cell == "default" else cell)
    table = table.with_cells(table.cells.assign(configuration=named))
    measure = table.find("cpu time") or "wallclock time"
    return named_format(table, given, "StarExec", _STAREXEC_ROLES, measure, distrust=["all"])


def automl_benchmark(table: Table, given: Reading) -> ProposedReading | None:
    """The column "result" holds each task's own metric."""
    if not {"task", "framework", "fold", "result"} <= set(table.header) or "status" in table.header:
        return None
    if "metric" not in table.cells:
        table = table.with_cells(table.cells.assign(metric=_repeated_metrics(table)))
    if given.measure and table.find(given.measure) is None:
        table = with_metrics_as_columns(table, {**_AUTOML_ROLES, "metric": Role.METRIC}, given)
    measure = "result" if given.cutoff is None else "duration"
    roles = _AUTOML_ROLES | ({"metric": Role.METRIC} if is_named(given.measure or measure, names("result")) else {})
    stated = columns_with(given_roles(table, given.roles), Role.VALUE)
    return named_format(table, given, "AutoML Benchmark", _AUTOML_ROLES if stated else roles, measure)


def _repeated_metrics(table: Table) -> np.ndarray:
    """Early files do not name the metric, but "result" repeats one of their columns."""
    metrics = np.full(len(table), "", object)
    for column in table.header:
        if usually_maximised(column) is not None and column != "duration":
            metrics[table[column].rough_numbers == table["result"].rough_numbers] = column
    return metrics
