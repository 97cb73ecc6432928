"""How long runs take, for choosing runs under a time budget."""

import math

import numpy as np
import pandas as pd

from alors.errors import InputError, listing
from alors.support.files import PathLike
from alors.tables.files import read_content
from alors.tables.labels import is_named
from alors.tables.questions import AmbiguousTable, inquiry
from alors.tables.table import read_table
from aslib_loaders.tables.judging.steps import stated_runs
from aslib_loaders.tables.names import KNOWN_NAMES, Role
from aslib_loaders.tables.reading import Reading


def read_run_costs(source: PathLike, instances: pd.Index, algorithms: pd.Index) -> pd.DataFrame:
    """A time for every cell, from a table of runs or from a row per algorithm.

    A cell that the table lacks takes its algorithm's mean, and a run that failed takes the longest time there is.
    """
    times = _times(source, algorithms).reindex(columns=algorithms)
    times = times.replace(np.inf, times.where(np.isfinite(times)).max(axis=None))
    absent = algorithms[times.isna().all()]
    if len(absent):
        raise InputError(f"{source} has no time for {listing(absent)}")
    return times.reindex(instances).fillna(times.mean())


def _times(source: PathLike, algorithms: pd.Index) -> pd.DataFrame:
    if len(header := _header(source)) == 2 and any(is_named(name, KNOWN_NAMES[Role.ALGORITHM]) for name in header):
        table = read_table(source)
        key = table.require(*KNOWN_NAMES[Role.ALGORITHM])
        return table.numbers(table.cells.columns.drop(key)).groupby(table.ids(key)).mean().T
    known = Reading(cutoff=math.inf, roles=dict.fromkeys(algorithms, Role.VALUE), distrust=["none"])
    try:
        with inquiry() as asked:
            return stated_runs(source, None, known, asked).values
    except AmbiguousTable as doubt:  # The command's options describe its SOURCE.
        raise InputError(f"{doubt.questions[0].text} Give the costs as plain numbers, without other columns") from None


def _header(source: PathLike) -> list[str]:
    content = read_content(source, "the table of costs")
    if content.frame is not None:
        return [name for name in content.frame.columns if name]
    return max(content.rows.values(), key=len, default=[])
