"""Tables that have a row for each metric."""

import numpy as np
import pandas as pd

from alors.errors import listing
from alors.tables.labels import bare, is_named
from alors.tables.table import Table
from aslib_loaders.tables.directions import metric_name, usually_maximised
from aslib_loaders.tables.formats.naming import free_columns
from aslib_loaders.tables.names import KNOWN_NAMES, Role, Roles, columns_with
from aslib_loaders.tables.reading import Reading
from aslib_loaders.tables.words import failure_of


def metric_column(table: Table, roles: Roles) -> str | None:
    """The column that is called so, or else one whose cells all name measures or directions."""
    texts = [column for column in free_columns(table, roles) if table[column].is_text]
    named = [column for column in texts if is_named(column, KNOWN_NAMES[Role.METRIC])]
    evident = [column for column in texts if all(map(_names_metric, table[column].distinct))]
    return next(iter([*columns_with(roles, Role.METRIC), *named, *evident]), None)


def _names_metric(cell: object) -> bool:
    return usually_maximised(metric_name(cell)) is not None and not failure_of(cell)


def with_metrics_as_columns(table: Table, roles: Roles, given: Reading) -> Table:
    """A long table with a row for each run and metric becomes one with a column for each metric."""
    metric = metric_column(table, roles)
    named = table.find("value", "result", "score", "performance", among=free_columns(table, roles))
    value = next(iter(columns_with(roles, Role.VALUE)), named)
    if metric is None or value is None:
        return table
    measure = given.measure or given.earlier_measure
    cell = columns_with(roles, Role.INSTANCE, Role.ALGORITHM)
    is_asked_for = measure and not table.find(measure) and bare(measure) in map(bare, map(str, table[metric].distinct))
    if not is_asked_for and not table.tells_apart(cell, metric):
        return table
    return spread(table, [*cell, *columns_with(roles, Role.REPETITION)[:1]], metric, value)


def spread(table: Table, keys: list[str], metric: str, value: str) -> Table:
    """Rows that agree in `keys` become one. Where a metric is repeated among them, its n-th rows go together."""
    metrics = table.ids(metric)
    key = table.groups(keys)
    occurrence = pd.Series(key).groupby([key, table[metric].codes]).cumcount().to_numpy()
    run, _ = pd.factorize(key * (occurrence.max(initial=0) + 1) + occurrence)
    cells = table.cells[~pd.Index(run).duplicated()].drop(columns=[metric, value])
    for name in metrics.unique():
        column = np.full(len(cells), "", object)
        column[run[metrics == name]] = table.cells[value].to_numpy(object)[metrics == name]
        cells[name] = pd.Series(column, cells.index, dtype=object)
    return table.with_cells(cells)


def rows_of_measure(table: Table, roles: Roles, given: Reading) -> Table:
    """The rows of a wide table that hold the measure, if it has a row for each instance and metric."""
    metric = metric_column(table, roles)
    if metric is None or not table.tells_apart(columns_with(roles, Role.INSTANCE), metric):
        return table
    metrics = table.ids(metric)
    chosen = metrics.map(bare) == bare(given.measure or given.earlier_measure)
    if not chosen.any():
        table.ask(
            f"it has rows for {listing(metrics.unique(), 10)}; say which of them is the measure",
            {f"it is {name!r}": {"measure": name} for name in metrics.unique()[:10]},
        )
        chosen = metrics == metrics[0]
    return table.with_cells(table.cells[chosen])
