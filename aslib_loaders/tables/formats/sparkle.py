"""Sparkle's performance table. It has a row for each objective, instance and run, and lists configurations at its end:

Solver,,,alder,alder
Configuration,,,Default,Default
Meta,,,Value,Seed
Objective,Instance,Run,,
PAR10,p1,1,4.5,11

$Solver,configuration_id,Configuration
$alder,Default,{}
"""

import ast
from dataclasses import replace
from typing import Any

import pandas as pd

from alors.tables.files import Content
from alors.tables.grid import as_grid, from_header
from alors.tables.labels import plain
from alors.tables.table import Table
from aslib_loaders.tables.formats.fields import stacked
from aslib_loaders.tables.formats.metrics import spread
from aslib_loaders.tables.formats.proposal import ProposedReading, named_format
from aslib_loaders.tables.names import Role
from aslib_loaders.tables.reading import Reading

_HEADER = ["solver", "configuration", "meta", "objective"]
_KEYS = ["Instance", "Run", "Solver", "Configuration"]
_COLUMNS = ["Objective", *_KEYS, "Parameters", "Value"]
_ROLES = {
    "Instance": Role.INSTANCE,
    "Run": Role.REPETITION,
    "Solver": Role.ALGORITHM,
    "Configuration": Role.ALGORITHM,
    "status:metric": Role.STATUS,
    "status": Role.STATUS,
}


def cells(content: Content) -> pd.DataFrame | None:
    """A row for each objective, run and configuration. The default configuration adds nothing to a solver's name."""
    rows = from_header(content.rows, _HEADER)
    if not rows:
        return None
    footer = {line: row for line, row in rows.items() if str(row[0]).startswith("$")}
    listed = {(row[0][1:], row[1]): ",".join(filter(None, row[2:])) for row in footer.values() if len(row) > 1}
    rows = {line: row for line, row in rows.items() if line not in footer}
    grid = pd.DataFrame(as_grid(rows), list(rows))
    body = grid.iloc[len(_HEADER) :]
    blocks = []
    for position in grid.columns[grid.iloc[2].map(plain) == "value"]:
        solver, configuration = grid.iloc[:2, position]
        named = [solver, "" if configuration == "Default" else configuration, listed.get((solver, configuration), "")]
        parts = [body[0], body[1], body[2], *named, body[position]]
        blocks.append(pd.DataFrame(dict(zip(_COLUMNS, parts, strict=True))))
    return stacked(blocks) if blocks else None


def recognise(table: Table, given: Reading) -> ProposedReading | None:
    """The measure is the first objective that is no mere metric."""
    if table.header != _COLUMNS:
        return None
    objectives = sorted(table["Objective"].distinct, key=lambda name: name.endswith(":metric"))
    table = spread(table, _KEYS, "Objective", "Value")
    found = named_format(table, given, "Sparkle", _ROLES, next(iter(objectives), "PAR10"), distrust=["all"])
    return replace(found, configurations=table["Parameters"].each(_parameters).tolist())


def _parameters(text: str) -> dict[str, Any]:
    try:
        parameters = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return {}
    if not isinstance(parameters, dict):
        return {}
    is_plain = {name: isinstance(value, str | int | float) for name, value in parameters.items()}
    return {str(name): value for name, value in parameters.items() if is_plain[name] and name != "configuration_id"}
