"""Tables whose rows do not all measure the same thing, and the direction that a measure's name suggests."""

import re

import numpy as np
import pandas as pd

from alors.errors import InputError, listing
from aslib_loaders.tables.names import KNOWN_NAMES, Role, Roles, bare, columns_with, is_named
from aslib_loaders.tables.naming import tells_apart, unassigned
from aslib_loaders.tables.numbers import any_number
from aslib_loaders.tables.table import Table
from aslib_loaders.tables.words import holds_text, text

_HIGHER_IS_BETTER = re.compile(
    r"^neg[_ ]|:max$|accuracy|precision|recall|(?<![a-z])(acc|balacc|auc|f1|r2|score|reward)(?![a-z])", re.IGNORECASE
)
_LOWER_IS_BETTER = re.compile(r":min$|loss|error|regret|(?<![a-z])(r?msl?e|mae|s?mape|mase)(?![a-z])", re.IGNORECASE)


def usually_maximised(measure: str) -> bool | None:
    """The direction that a measure of this name has, or None if the name does not tell."""
    if _HIGHER_IS_BETTER.search(measure):
        return True
    return False if _LOWER_IS_BETTER.search(measure) else None


def _metric_column(table: Table, roles: Roles) -> str | None:
    free = unassigned(table, roles).cells
    named = [column for column in free if is_named(column, KNOWN_NAMES[Role.METRIC]) and holds_text(free[column])]
    return next(iter([*columns_with(roles, Role.METRIC), *named]), None)


def with_metrics_as_columns(table: Table, roles: Roles, measure: str | None) -> Table:
    """A long table with a row for each run and metric, as Sparkle's has, becomes one with a column for each metric."""
    metric = _metric_column(table, roles)
    named = unassigned(table, roles).find("value", "result", "score", "performance")
    value = next(iter(columns_with(roles, Role.VALUE)), named)
    if metric is None or value is None:
        return table
    metrics = table.ids(metric)
    cell = columns_with(roles, Role.INSTANCE, Role.ALGORITHM)
    is_asked_for = measure and not table.find(measure) and bare(measure) in map(bare, metrics.unique())
    if not is_asked_for and not tells_apart(table.cells, cell, metric):
        return table
    keys = [*cell, *columns_with(roles, Role.REPETITION)[:1]]
    return table.with_cells(_spread(table.cells.drop(columns=metric), keys, metrics, value))


def _spread(cells: pd.DataFrame, keys: list[str], metrics: pd.Index, value: str) -> pd.DataFrame:
    """Rows that agree in `keys` become one. Where a metric is repeated among them, its n-th rows go together."""
    key = cells.groupby(keys, sort=False, dropna=False, observed=True).ngroup().to_numpy()
    occurrence = pd.Series(key).groupby([key, metrics.to_numpy()]).cumcount().to_numpy()
    run, _ = pd.factorize(key * (occurrence.max() + 1) + occurrence)
    spread = cells[~pd.Index(run).duplicated()].drop(columns=value)
    for name in metrics.unique():
        column = np.full(len(spread), "", object)
        column[run[metrics == name]] = cells[value].to_numpy(object)[metrics == name]
        spread[name] = pd.Series(column, spread.index, dtype=object)
    return spread


def rows_of_measure(table: Table, roles: Roles, measure: str | None) -> Table:
    """The rows of a wide table that hold the measure, if it has a row for each instance and metric."""
    metric = _metric_column(table, roles)
    if metric is None or not tells_apart(table.cells, columns_with(roles, Role.INSTANCE), metric):
        return table
    metrics = table.ids(metric)
    chosen = metrics.map(bare) == bare(measure or "")
    if not chosen.any():
        raise InputError(f"{table.name} has rows for {listing(metrics.unique(), 10)}; say which of them is the measure")
    return table.with_cells(table.cells[chosen])


def metrics_by_row(table: Table, roles: Roles) -> pd.Series | None:
    """What the value of each row measures, or "", if the table tells.

    A column of metrics tells it. So does a "result" that repeats one column in some rows and another in the rest,
    as in the AutoML Benchmark's early files.
    """
    values = columns_with(roles, Role.VALUE)
    if Role.ALGORITHM in roles.values() and not (values and is_named(values[0], ("result", "value", "score"))):
        return None
    if Role.METRIC in roles.values():
        return table.cells[columns_with(roles, Role.METRIC)[0]].astype(object).map(text)
    others = [column for column in columns_with(roles, Role.IGNORE) if usually_maximised(column) is not None]
    if Role.ALGORITHM not in roles.values() or not others:
        return None
    numbers = table.cells[[values[0], *others]].astype(object).map(any_number).astype(float).to_numpy()
    repeats = numbers[:, 1:] == numbers[:, :1]
    if not repeats.any(axis=1)[~np.isnan(numbers[:, 0])].all():
        return None
    metrics = np.where(repeats.any(axis=1), np.array(others, object)[repeats.argmax(axis=1)], "")
    return pd.Series(metrics, table.cells.index, dtype=object)


def in_one_direction(table: Table, runs: pd.DataFrame, measure: str, maximize: bool) -> pd.DataFrame:
    """Point out a direction that looks wrong. Of metrics with both directions, negate those that have the other."""
    metrics = [name for name in runs["metric"].unique() if name] if "metric" in runs else []
    metrics = metrics or [measure]
    if len(metrics) > 1:
        table.note(f"the values mix {len(metrics)} metrics ({listing(metrics)}), so means over instances mislead")
    contrary = [name for name in metrics if usually_maximised(name) is (not maximize)]
    if contrary and any(usually_maximised(name) is maximize for name in metrics):
        better = "higher" if maximize else "lower"
        table.note(f"no one direction fits all metrics, so {listing(contrary)} is negated, and {better} is better")
        is_negated = runs["metric"].isin(contrary) & np.isfinite(runs["value"])
        return runs.assign(value=runs["value"].mask(is_negated, -runs["value"]))
    if contrary and maximize:
        table.note(f"higher {contrary[0]!r} counts as better; if lower is, leave out --maximize or maximize=True")
    elif contrary:
        table.note(f"lower {contrary[0]!r} counts as better; if higher is, give --maximize or maximize=True")
    return runs
