"""How long runs take, for choosing runs under a time budget."""

import numpy as np
import pandas as pd

from alors.data.runs import Status
from alors.errors import InputError, listing
from alors.support.files import PathLike
from aslib_loaders.tables.names import KNOWN_NAMES, Role
from aslib_loaders.tables.runs import CELL, read_runs
from aslib_loaders.tables.table import read_table


def read_run_costs(source: PathLike, instances: pd.Index, algorithms: pd.Index) -> pd.DataFrame:
    """A time for every cell, from a table of runs or from a row per algorithm.

    A cell that the table lacks takes its algorithm's mean, and a run that failed takes the longest time there is.
    """
    times = _times(source).reindex(columns=algorithms)
    times = times.replace(np.inf, times.where(np.isfinite(times)).max(axis=None))
    absent = algorithms[times.isna().all()]
    if len(absent):
        raise InputError(f"{source} has no time for {listing(absent)}")
    return times.reindex(instances).fillna(times.mean())


def _times(source: PathLike) -> pd.DataFrame:
    table = read_table(source, of_runs=True)
    key = table.find(*KNOWN_NAMES[Role.ALGORITHM])
    if key and len(table.cells.columns) == 2:
        return table.numbers(table.cells.columns.drop(key)).groupby(table.ids(key)).mean().T
    runs = read_runs(table, None, is_runtime=True).runs
    times = runs.assign(value=runs["value"].mask(runs["status"] > Status.OK, np.inf))
    return times.groupby(CELL)["value"].mean().unstack()
