"""Runs under a cutoff: which finished, which timed out, and which were stopped earlier."""

import numpy as np
import pandas as pd

from alors.data.runs import Status
from alors.errors import InputError
from aslib_loaders.tables.directions import usually_maximised
from aslib_loaders.tables.judging.disputes import ask_about_unused_answers
from aslib_loaders.tables.judging.marks import ask_about_negative_marks
from aslib_loaders.tables.judging.piles import with_piled_timeouts
from aslib_loaders.tables.names import Role, names_time
from aslib_loaders.tables.runs import RunTable
from aslib_loaders.tables.units import SECONDS
from aslib_loaders.tables.words import UNFINISHED, UNSTATED

# A harness may record somewhat less than the limit for a timeout, as when it limits wall time and reports CPU time.
NEARLY_THE_LIMIT = 0.9


def as_runtimes(found: RunTable, cutoff: float) -> RunTable:
    """Settle which runs were stopped before the cutoff, and under which limit."""
    if usually_maximised(found.reading.measure):
        raise InputError(
            f"{found.table.name}: a cutoff makes the measure a runtime, but {found.reading.measure!r} is one to "
            "maximise; leave out the cutoff, or choose another measure"
        )
    found = ask_about_negative_marks(found, found.runs["value"] < 0)
    _ask_for_unit_of_cutoff(found, cutoff)
    ask_about_unused_answers(found, cutoff)
    found = with_piled_timeouts(found, cutoff)
    runs = found.runs
    limit = runs["limit"].fillna(_evident_limits(found, cutoff))
    interrupted = runs["status"].isin([Status.TIMEOUT, Status.STOPPED]) | used_its_time(runs, np.fmin(limit, cutoff))
    if (unknown := (runs["status"] == Status.STOPPED) & limit.isna()).any():
        raise InputError(f"{found.table.name}, {found.first_place(unknown)}: a stopped run needs its time, as in >60")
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


def used_its_time(runs: pd.DataFrame, limit: pd.Series) -> pd.Series:
    """Whether each run ended without an answer or a status when its time was up, and so timed out."""
    return runs["status"].isin([UNSTATED, Status.OTHER, UNFINISHED]) & (runs["value"] >= limit)


def _span(limits: pd.Series) -> str:
    return f"{limits.min():g}" if limits.nunique() == 1 else f"{limits.min():g} to {limits.max():g}"


def _evident_limits(found: RunTable, cutoff: float) -> pd.Series:
    """The time of a run that was capped, or that timed out well below the cutoff, is the limit that it had."""
    runs = found.runs
    is_early = (runs["status"] == Status.TIMEOUT) & (runs["value"] > 0) & (runs["value"] < NEARLY_THE_LIMIT * cutoff)
    for column in found.reading.columns(Role.IGNORE) if found.reading.is_long else []:
        if is_early.any() and names_time(column):  # It is no early timeout if another clock ran out.
            other = found.table[column].rough_numbers[runs["row"]]
            is_early &= ~((other >= NEARLY_THE_LIMIT * cutoff) & (other < 2 * cutoff))
    return runs["value"].where(is_early | (runs["status"] == Status.STOPPED))


def _ask_for_unit_of_cutoff(found: RunTable, cutoff: float) -> None:
    """A plain number is in the table's unit, unless the times fit it far better as seconds."""
    unit = found.reading.common_unit
    if unit not in SECONDS or unit == "s" or found.reading.earlier_measure:
        return
    as_seconds = cutoff / SECONDS[unit]
    times = found.runs["value"][np.isfinite(found.runs["value"])]
    if as_seconds > cutoff:
        beyond = times[(NEARLY_THE_LIMIT * times > cutoff) & (times != 2 * cutoff) & (times != 10 * cutoff)]
        is_doubtful = len(beyond) > 0
    else:
        is_doubtful = NEARLY_THE_LIMIT < times.max() / as_seconds < 1 / NEARLY_THE_LIMIT
    if is_doubtful:
        found.table.ask(
            f"its times are in {unit} and reach {times.max():g}, so the cutoff of {cutoff:g} needs its unit",
            {f"it is in {meant}": {"cutoff": f"{cutoff:.12g}{meant}"} for meant in ("s", unit)},
        )
