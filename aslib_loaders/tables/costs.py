"""How long runs take, for choosing runs under a time budget."""

import numpy as np
import pandas as pd

from alors.errors import InputError, listing
from alors.support.files import PathLike
from aslib_loaders.new_instances import load_runs
from aslib_loaders.tables.run_tables import ALGORITHM
from aslib_loaders.tables.table import read_table


def read_run_costs(source: PathLike, instances: pd.Index, algorithms: pd.Index) -> pd.DataFrame:
    """A time for every cell, from a table of runs or from a row per algorithm.

    A cell that the table lacks takes its algorithm's mean, and a run that failed takes the longest time there is.
    """
    times = _times(source).reindex(columns=algorithms)
    times = times.replace(np.inf, times.where(np.isfinite(times)).max(axis=None))
    if len(absent := algorithms[times.isna().all()]):
        raise InputError(f"{source} has no time for {listing(absent)}")
    return times.reindex(instances).fillna(times.mean())


def _times(source: PathLike) -> pd.DataFrame:
    table = read_table(source)
    if len(table.cells.columns) != 2 or not (key := table.find(*ALGORITHM)):
        return load_runs(source)
    return table.numbers(table.cells.columns.drop(key)).groupby(table.ids(key)).mean().T
