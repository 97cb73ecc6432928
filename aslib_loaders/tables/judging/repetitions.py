"""Several runs of one algorithm on one instance: repetitions, copies, or runs that a column tells apart."""

import numpy as np
import pandas as pd

from alors.data.runs import Status
from alors.errors import listing
from aslib_loaders.tables.names import Role, names_stamp, names_time
from aslib_loaders.tables.runs import CELL, RunTable
from aslib_loaders.tables.words import holds_measurements


def with_repetitions(found: RunTable) -> RunTable:
    """Several runs of a cell are its repetitions. Under one number, a run that repeats another's end is a copy."""
    runs = found.runs
    ended = runs[(runs["value"].notna() | (runs["status"] > Status.OK)) & (runs["status"] != Status.STOPPED)]
    if not ended.duplicated(CELL).any():
        return found
    run = found.table.groups(_keys(found))[ended["row"]]
    ends = ended[["algorithm"]].assign(run=run, end=ended["value"].mask(ended["status"] > Status.OK, np.inf))
    copies = ends.duplicated() & ("repetition" in runs)
    repeated = ends[~copies].duplicated(["run", "algorithm"]).reindex(runs.index, fill_value=False)
    if repeated.any():
        _explain(found, repeated)
    if "repetition" in runs:
        _note_unequal_numbers(found, ended[~copies])
    return found.with_runs(runs.drop(ends.index[copies]))


def _keys(found: RunTable) -> list[str]:
    return found.reading.columns(Role.INSTANCE, Role.ALGORITHM, Role.REPETITION)


def _explain(found: RunTable, repeated: pd.Series) -> None:
    """Ask about a column of settings that tells the runs apart. A date or the like only shows a rerun."""
    table = found.table
    unused = [column for column in found.reading.columns(Role.IGNORE) if column and column not in found.reading.ignored]
    labels = [column for column in unused if not holds_measurements(table[column]) and not names_time(column)]
    telling = [column for column in labels if table.tells_apart(_keys(found), column)]
    most = np.bincount(table.groups(_keys(found))).max()
    settings = [column for column in telling if not names_stamp(column) and _could_be_setting(found, column, most)]
    run = found.runs[repeated].iloc[0]
    example = f"{run['algorithm']!r} has several runs on {run['instance']!r} ({found.first_place(repeated)})"
    for column in settings:
        meanings = {"it is part of the algorithm's name": "algorithm"} if found.reading.is_long else {}
        meanings |= {"it is part of the instance's name": "instance", "the runs are repetitions": "repetition"}
        table.ask(
            f"{example}, which differ in {column!r}",
            {said: {"roles": {column: role}} for said, role in meanings.items()},
        )
    numbers = found.reading.columns(Role.REPETITION)
    if numbers and not telling and not found.reading.ignored:
        table.ask(
            f"{example} under one {listing(numbers)}, and they contradict each other",
            {"they are repetitions all the same": {"roles": dict.fromkeys(numbers, "ignore")}},
        )
    elif not settings:
        table.note(f"{example}, and no column numbers them; all such runs count as repetitions")


def _could_be_setting(found: RunTable, name: str, most: int) -> bool:
    """A setting has few values, which recur. A count that was measured, such as of nodes, has many."""
    column = found.table[name]
    return len(column.distinct) <= (max(most, len(found.table) // 4) if column.is_text else most)


def _note_unequal_numbers(found: RunTable, ended: pd.DataFrame) -> None:
    counts = ended.groupby(CELL, observed=True).size().groupby("algorithm", observed=True).median()
    if 2 * counts.min() <= counts.max():
        found.table.note(
            f"{listing(counts.index[counts == counts.min()])} has {counts.min():g} of "
            f"{found.reading.columns(Role.REPETITION)[0]!r} on most instances, where others have {counts.max():g}; "
            "its means are less certain, and may rest on other repetitions"
        )
