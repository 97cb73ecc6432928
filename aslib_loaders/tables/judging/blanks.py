"""Cells without a run: were the runs never made, or does the table list only what was solved?"""

import numpy as np
import pandas as pd

from alors.data.objective import DEFAULT_PAR
from alors.data.runs import Status
from aslib_loaders.tables.runs import CELL, RunTable

_FEW_BLANKS = 5
_FEW_RUNS = 50
_CLEAR = 3.5  # Standard deviations.
_PLAIN_FORMATS = ("wide", "long")  # The named formats write every run that was made.


def with_blanks_settled(found: RunTable) -> RunTable:
    """Add a timeout for each blank if the reading says so. If it does not say, ask where they look like timeouts."""
    reading = found.reading
    if reading.blank_timeouts is None and reading.cutoff and reading.format in _PLAIN_FORMATS:
        _ask_about_blanks(found, reading.cutoff)
    return _with_timeouts(found) if reading.blank_timeouts else found


def _ask_about_blanks(found: RunTable, cutoff: float) -> None:
    runs = found.runs
    if runs["status"].isin([Status.TIMEOUT, Status.STOPPED]).any() or (runs["value"] >= cutoff).any():
        return  # The table has its own way to write a timeout.
    times = found.values.dropna(how="all").dropna(how="all", axis=1)
    blanks = int(times.isna().to_numpy().sum())
    if blanks >= _FEW_BLANKS and (sign := _sign_of_timeouts(times, cutoff)):
        found.table.ask(
            f"{blanks:,} cells are blank and no run timed out, though {sign}",
            {"the blanks are timeouts": {"blank_timeouts": True}, "they were never run": {"blank_timeouts": False}},
        )


def _sign_of_timeouts(times: pd.DataFrame, cutoff: float) -> str | None:
    """Runs that are left out by chance show none of these signs."""
    finished = times.where(np.isfinite(times))
    longest = finished.max(axis=None)
    if 10 * longest >= cutoff and (flattered := _flattered(times.to_numpy(), cutoff)) is not None:
        return f"{times.columns[flattered]!r} looks better than it would if they were timeouts"
    if 2 * longest > cutoff and _are_hard_instances_emptier(finished.to_numpy(), times.isna().to_numpy()):
        return "the harder instances have more of them"
    if longest >= 0.99 * cutoff and finished.count().sum() >= _FEW_RUNS:
        return f"the times run right up to the cutoff of {cutoff:g}"
    return None


def _flattered(times: np.ndarray, cutoff: float) -> int | None:
    """An algorithm that beats, on its known runs, the one that would be best, and has clearly more blanks than that.

    "Clearly" is McNemar's test on the instances where only one of the two is blank, allowing for the number of pairs.
    """
    loss = np.minimum(times, DEFAULT_PAR * cutoff)
    blank = np.isnan(loss)
    rival = np.where(blank, DEFAULT_PAR * cutoff, loss).mean(axis=0).argmin()
    more = (blank & ~blank[:, [rival]]).sum(axis=0)
    fewer = (~blank & blank[:, [rival]]).sum(axis=0)
    is_emptier = more - fewer > np.sqrt(2 * np.log(10 * loss.shape[1] ** 2) * (more + fewer))
    means = np.nanmean(loss, axis=0)
    flattered = np.flatnonzero(is_emptier & (means < means[rival]))
    return int(flattered[0]) if len(flattered) else None


def _are_hard_instances_emptier(times: np.ndarray, blank: np.ndarray) -> bool:
    """Whether an instance's number of blanks goes with the rank of its known times."""
    hardness = pd.DataFrame(times).rank(pct=True).mean(axis=1).fillna(0.5).to_numpy()
    emptiness = blank.sum(axis=1)
    if np.ptp(hardness) == 0 or np.ptp(emptiness) == 0:
        return False
    # The mean of few ranks scatters more, so each instance is weighted by its own deviation.
    products = (hardness - hardness.mean()) * (emptiness - emptiness.mean())
    return bool(products.sum() > _CLEAR * np.sqrt((products**2).sum()))


def _with_timeouts(found: RunTable) -> RunTable:
    """Under a row's own short limit, the scenario makes such a run a stopped one."""
    runs = found.runs
    positions = np.nonzero(found.values.isna().to_numpy())
    names = {key: pd.Categorical.from_codes(at, found.names(key)) for key, at in zip(CELL, positions, strict=True)}
    keys = CELL if found.reading.is_long else ["instance"]
    blank = pd.DataFrame(names).merge(runs.drop_duplicates(keys)[[*keys, "limit"]], "left", keys)
    timeouts = blank.assign(row=0, value=np.nan, status=Status.TIMEOUT.value)
    return found.with_runs(pd.concat([runs, timeouts], ignore_index=True))
