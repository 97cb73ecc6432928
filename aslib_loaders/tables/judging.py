"""A table's runs under an objective: which were stopped, which repeat each other, and what looks wrong."""

import re

import numpy as np
import pandas as pd

from alors.data.runs import Status
from alors.errors import InputError, listing
from aslib_loaders.tables.metrics import in_one_direction
from aslib_loaders.tables.names import TIMES, Role, columns_with, is_named
from aslib_loaders.tables.naming import tells_apart
from aslib_loaders.tables.numbers import any_number
from aslib_loaders.tables.runs import CELL, RunTable
from aslib_loaders.tables.words import UNSTATED, contradicts, holds_measurements

# A harness may record somewhat less than the limit for a timeout, as when it limits wall time and reports CPU time.
NEARLY_THE_LIMIT = 0.9


def was_made(runs: pd.DataFrame) -> pd.Series:
    """Whether each row is a run, and not only a name."""
    return runs["value"].notna() | (runs["status"] > Status.OK)


def has_ended(runs: pd.DataFrame) -> pd.Series:
    """Whether each row is a run whose end is known."""
    return was_made(runs) & (runs["status"] != Status.STOPPED)


def used_its_time(runs: pd.DataFrame, limit: pd.Series) -> pd.Series:
    """Whether each run ended without an answer or a status when its time was up, and so timed out."""
    return runs["status"].isin([UNSTATED, Status.OTHER]) & (runs["value"] >= limit)


def as_runtimes(found: RunTable, cutoff: float) -> RunTable:
    """Settle which runs were stopped before the cutoff, and under which limit."""
    _refuse_negative_times(found)
    _refuse_other_units(found)
    runs = found.runs
    limit = runs["limit"].fillna(_evident_limits(found, cutoff))
    timed_out = (runs["status"] == Status.TIMEOUT) | used_its_time(runs, np.fmin(limit, cutoff))
    interrupted = timed_out | (runs["status"] == Status.STOPPED)
    _refuse_unknown_limits(found, (runs["status"] == Status.STOPPED) & limit.isna())
    stopped = interrupted & (limit < cutoff)
    status = runs["status"].mask(interrupted, Status.TIMEOUT.value).mask(stopped, Status.STOPPED.value)
    found.note_runs(
        stopped,
        f"timed out or were capped below the cutoff of {cutoff:g}, at {_span(limit[stopped])}; "
        "they count as stopped runs, whose end is unknown, and not as failures",
    )
    late = (status == Status.OK) & (runs["value"] > cutoff)
    found.note_runs(late, f"are ok but past the cutoff of {cutoff:g}; they count as failed")
    return found.with_runs(runs.assign(limit=limit, status=status))


def _span(limits: pd.Series) -> str:
    return f"{limits.min():g}" if limits.nunique() == 1 else f"{limits.min():g} to {limits.max():g}"


def _evident_limits(found: RunTable, cutoff: float) -> pd.Series:
    """The time of a run that was capped, or that timed out well below the cutoff, is the limit that it had."""
    runs = found.runs
    is_early = (runs["status"] == Status.TIMEOUT) & (runs["value"] > 0) & (runs["value"] < NEARLY_THE_LIMIT * cutoff)
    for column in columns_with(found.roles, Role.IGNORE):
        if is_early.any() and is_named(column, TIMES):  # It is no early timeout if another clock ran out.
            other = found.table.cells[column].astype(object).map(any_number).to_numpy(float)[runs["row"]]
            is_early &= ~(other >= NEARLY_THE_LIMIT * cutoff)
    return runs["value"].where(is_early | (runs["status"] == Status.STOPPED))


def _refuse_unknown_limits(found: RunTable, unknown: pd.Series) -> None:
    if unknown.any():
        found.table.refuse(found.first_line(unknown), "a stopped run needs its time or limit, as in >60")


def _refuse_negative_times(found: RunTable) -> None:
    runs = found.runs
    negative = (runs["value"] < 0) & (runs["status"] <= Status.OK)
    if negative.any():
        run = runs[negative].iloc[0]
        found.table.refuse(
            found.first_line(negative),
            f"{run['algorithm']!r} on {run['instance']!r} has the negative time {run['value']:g}; "
            "a failure is written timeout or failed",
        )


def _refuse_other_units(found: RunTable) -> None:
    names = [found.measure, *columns_with(found.roles, Role.LIMIT)]
    units = [re.search(r"[_ (\[](ms|s|min|h)[)\]]?$", name) for name in names]
    if len({unit[1] for unit in units if unit}) > 1:
        raise InputError(f"{found.table.name}: {listing(names)} have different units; convert one, or ignore the limit")


def as_qualities(found: RunTable, maximize: bool) -> RunTable:
    """Without a cutoff, a recorded value stands whatever the status, unless the answer is wrong."""
    runs = in_one_direction(found.table, found.runs, found.measure, maximize)
    found.note_runs(runs["status"] == Status.STOPPED, "were stopped, which tells nothing without a cutoff; give one")
    stands = (runs["status"] > Status.STOPPED) & (runs["status"] != Status.WRONG) & np.isfinite(runs["value"])
    if stands.any():
        found.table.note(
            f"{stands.sum():,} of the failed runs have a value, the first on {found.table.unit} "
            f"{found.first_line(stands)}; without a cutoff it counts as it stands"
        )
    if not maximize and (runs["status"] == Status.TIMEOUT).any():
        found.table.note("it has timeouts but no cutoff, so they count as its worst value; give --cutoff or cutoff=")
    _note_minus_one(found)
    return found.with_runs(runs.assign(status=runs["status"].mask(stands, Status.OK.value), limit=np.nan))


def _note_minus_one(found: RunTable) -> None:
    values = found.runs["value"]
    if (values[values < 0] == -1).all() and (values > 1).any():
        found.note_runs(
            values == -1, "have -1, among values that are not negative; if it marks a failure, write failed"
        )


def note_conflicting_answers(found: RunTable) -> None:
    """Without an expected answer nobody is known to be wrong, but two algorithms cannot both be right."""
    runs = found.runs
    if "answer" not in runs:
        return
    answers = runs.loc[runs["status"] == Status.OK, ["instance", "answer"]].dropna().drop_duplicates()
    several = answers[answers.duplicated("instance", keep=False)].groupby("instance", sort=False)["answer"]
    disputed = [name for name, given in several if any(contradicts(given.iloc[0], other) for other in given)]
    if disputed:
        found.table.note(f"the answers on {listing(disputed)} contradict each other, and all count as solved")


def with_repetitions(found: RunTable) -> RunTable:
    """Several runs of a cell are its repetitions. That gets a note unless the table numbers them."""
    if "repetition" in found.runs:
        return without_copies(found, by_repetition=True)
    ended = found.runs[has_ended(found.runs)]
    repeated = ended.duplicated(CELL)
    if repeated.any():
        run = ended[repeated].iloc[0]
        line = found.table.cells.index[run["row"]]
        found.table.note(
            f"some cells have more than one run, as {run['algorithm']!r} on {run['instance']!r} "
            f"({found.table.unit} {line}), and there is no column 'repetition'; they count as repetitions"
            + _told_apart_by(_distinguishing_columns(found))
        )
    return found


def _run_keys(found: RunTable) -> list[str]:
    return columns_with(found.roles, Role.INSTANCE, Role.ALGORITHM, Role.REPETITION)


def _distinguishing_columns(found: RunTable) -> list[str]:
    """The unused columns, other than measures and row numbers, that differ between rows of one run."""
    cells = found.table.cells
    unused = [column for column in columns_with(found.roles, Role.IGNORE) if column]
    labels = [column for column in unused if not holds_measurements(cells[column]) and not is_named(column, TIMES)]
    return [column for column in labels if tells_apart(cells, _run_keys(found), column)]


def _told_apart_by(columns: list[str]) -> str:
    if not columns:
        return ""
    return f", though {listing(columns)} tells them apart; --role or roles= can make it part of a name"


def without_copies(found: RunTable, by_repetition: bool) -> RunTable:
    """Drop the runs that repeat an earlier one. Two different ends of one cell are an error.

    `by_repetition` allows an end for each repetition, and more where an unused column such as a date tells them apart.
    """
    runs = found.runs
    keys = _run_keys(found) if by_repetition else columns_with(found.roles, Role.INSTANCE)
    run = found.table.cells.groupby(keys, sort=False, dropna=False, observed=True).ngroup().to_numpy()
    ends = pd.DataFrame({"run": run[runs["row"]], "algorithm": runs["algorithm"]})
    ends = ends.assign(end=runs["value"].mask(runs["status"] > Status.OK, np.inf))[has_ended(runs)]
    copies = ends.duplicated()
    clashes = ends[~copies][ends[~copies].duplicated(["run", "algorithm"], keep=False)]
    if len(clashes):
        columns = _distinguishing_columns(found) if by_repetition else []
        if not columns:
            _refuse_clash(found, next(rows for _, rows in clashes.groupby(["run", "algorithm"], sort=False)))
        found.note_runs(
            pd.Series(runs.index.isin(clashes.index), runs.index),
            "share their repetition with another; they count as further repetitions" + _told_apart_by(columns),
        )
    return found.with_runs(runs.drop(ends.index[copies]))


def _refuse_clash(found: RunTable, clash: pd.DataFrame) -> None:
    runs = found.runs.loc[clash.index[:2]]
    one, other = found.table.cells.index[runs["row"]]
    raise InputError(
        f"{found.table.name}, {found.table.unit}s {one} and {other} contradict each other: "
        f"{runs['algorithm'].iloc[0]!r} on {runs['instance'].iloc[0]!r} is "
        f"{clash['end'].iloc[0]:g} and {clash['end'].iloc[1]:g}"
    )
