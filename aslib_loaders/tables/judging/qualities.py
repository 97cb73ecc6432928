"""Runs without a cutoff: the direction of their measure, and what the value of a failed run is worth."""

from pathlib import PurePath

import numpy as np
import pandas as pd

from alors.data.objective import DEFAULT_PAR
from alors.data.runs import Status
from alors.errors import listing
from alors.tables.labels import is_named
from aslib_loaders.tables.directions import may_be_maximised, usually_maximised
from aslib_loaders.tables.judging.marks import ask_about_negative_marks, evident_marks
from aslib_loaders.tables.judging.piles import piled_runs
from aslib_loaders.tables.names import USUAL_VALUES, names_penalised_time, names_time
from aslib_loaders.tables.runs import RunTable
from aslib_loaders.tables.units import SECONDS
from aslib_loaders.tables.words import UNFINISHED

_DIRECTIONS = {"higher is better": {"maximize": True}, "lower is better": {"maximize": False}}
_AT_A_LIMIT = [Status.TIMEOUT, Status.MEMOUT, UNFINISHED]  # Such a run may report the best that it had found.


def as_qualities(found: RunTable) -> RunTable:
    found = ask_about_negative_marks(found, evident_marks(found))
    if found.reading.maximize is None:
        _ask_for_cutoff(found)
        found = found.with_reading(maximize=_evident_direction(found))
    elif usually_maximised(found.reading.measure) is (not found.reading.maximize):
        found.table.note(
            f"{'higher' if found.reading.maximize else 'lower'} {found.reading.measure!r} counts as better"
        )
    found = _with_failed_values_settled(_in_one_direction(found))
    found.note_runs(found.runs["status"] == Status.STOPPED, "were stopped, which tells nothing of a quality")
    return found.with_runs(found.runs.assign(limit=np.nan))


def metrics_of(found: RunTable) -> list[str]:
    """The metrics that the rows name."""
    return [name for name in found.runs["metric"].dropna().unique() if name] if "metric" in found.runs else []


def measure_names(found: RunTable) -> list[str]:
    """What the values are called: by their metrics or their column, or in a wide table by all its columns."""
    reading = found.reading
    if names := metrics_of(found) or ([reading.measure] if reading.measure else []):
        return names
    columns = list(found.names("algorithm"))
    return columns if all(usually_maximised(name) is not None or may_be_maximised(name) for name in columns) else []


def _evident_direction(found: RunTable) -> bool:
    """That which the names show. Without a sign to the contrary, lower is better."""
    names = measure_names(found)
    directions = set(map(usually_maximised, names))
    is_mixed = len(directions) > 1
    if names and None not in directions and (not is_mixed or metrics_of(found)):
        return True in directions
    if all(map(_is_general, names)):
        first_column = found.table.header[0] if not found.reading.is_long else ""
        names = [PurePath(found.table.name).name, found.table.title, first_column]
    elif directions == {None} and not any(map(may_be_maximised, names)) and _are_shares(found.runs["value"]):
        found.table.ask(f"{listing(names)} lies between 0 and 1, as scores and errors both do", _DIRECTIONS)
    if suggestive := [name for name in names if may_be_maximised(name)]:
        found.table.ask(f"the name {listing(suggestive)} leaves the direction open: maximise or minimise", _DIRECTIONS)
    return False


def _is_general(name: str) -> bool:
    return is_named(name, USUAL_VALUES, ("result", "quality", "objective"))


def _are_shares(values: pd.Series) -> bool:
    finite = values[np.isfinite(values)]
    return bool(finite.between(0, 1).all() and (finite % 1 > 0).any())


def _ask_for_cutoff(found: RunTable) -> None:
    """Without a cutoff a failure counts only as the worst value, which flatters an algorithm that often fails."""
    runs, names = found.runs, measure_names(found)
    is_time = (bool(names) and all(map(names_time, names))) or found.reading.common_unit in SECONDS
    if any(map(names_penalised_time, names)) or not (is_time or all(map(_is_general, names))):
        return
    timed_out = runs["status"].isin([Status.TIMEOUT, Status.STOPPED]).any()
    failed = (runs["status"] > Status.OK) | np.isinf(runs["value"])
    if failed.any() and (is_time or timed_out or _depends_on_penalty(found.values)):
        sign, limit = f"{failed.sum():,} of the runs {'timed out or ' * bool(timed_out)}failed", _least_cutoff(runs)
    elif is_time and (piled := piled_runs(found, np.inf)).any():
        limit = float(runs["value"][piled].min())
        sign = f"{piled.sum():,} times pile up at {limit:g}, as timeouts do"
    else:
        return
    answers: dict[str, dict[str, float]] = {
        "the values are times, give the limit that they had, as in": {"cutoff": limit},
        "they are costs, and a failure counts as the worst of them": {"maximize": False},
    }
    scores = {} if is_time else {"they are scores, and higher is better": {"maximize": True}}
    found.table.ask(f"{sign}, and there is no cutoff", answers | scores)


def _least_cutoff(runs: pd.DataFrame) -> float:
    """The limit that the table states, or a round number above its times."""
    if np.isfinite(stated := runs["limit"].max()):
        return float(stated)
    longest = runs["value"][np.isfinite(runs["value"]) & (runs["status"] <= Status.OK)].max()
    step = 10 ** np.floor(np.log10(longest)) if longest > 0 else 1.0
    return float(f"{(longest // step + 1) * step if longest > 0 else step:.1g}")


def _depends_on_penalty(values: pd.DataFrame) -> bool:
    """Whether another algorithm would be best if a failure cost what it does among times."""
    values = values.dropna(how="all", axis=1)
    finite = values.where(np.isfinite(values))
    worst = finite.max(axis=None)
    if not finite.min(axis=None) >= 0:
        return False
    mild, harsh = (values.clip(upper=penalty).mean().idxmin() for penalty in (worst, DEFAULT_PAR * worst))
    return mild != harsh


def _in_one_direction(found: RunTable) -> RunTable:
    """Negate the metrics that run against the direction. Several metrics have no common scale, so loss is relative."""
    runs, reading = found.runs, found.reading
    metrics = metrics_of(found)
    if not metrics:
        return found
    signs = {name: _sign(name, runs["value"][runs["metric"] == name], bool(reading.maximize)) for name in metrics}
    signs |= reading.metrics
    if negated := [name for name in metrics if signs[name] < 0]:
        found.table.note(
            f"{listing(negated)} is negated, so that {'higher' if reading.maximize else 'lower'} is better"
        )
    is_relative = len(metrics) > 1 if reading.relative is None else reading.relative
    if is_relative and reading.relative is None:
        found.table.note(
            f"the values mix {len(metrics)} metrics ({listing(metrics)}), so each counts relative to the best"
        )
    value = runs["value"].mask(runs["metric"].isin(negated) & np.isfinite(runs["value"]), -runs["value"])
    return found.with_runs(runs.assign(value=value)).with_reading(metrics=signs, relative=is_relative)


def _sign(metric: str, values: pd.Series, maximize: bool) -> int:
    """An error that is never positive has been negated already."""
    was_negated = maximize and (values < 0).any() and not (values > 0).any() and not metric.endswith(":min")
    return -1 if usually_maximised(metric) is (not maximize) and not was_negated else 1


def _with_failed_values_settled(found: RunTable) -> RunTable:
    """The value of a run that met a limit stands. That of a crash, or of a run without a solution, does not."""
    runs, keep = found.runs, found.reading.keep_failed_values
    status = runs["status"]
    if "answer" in runs:
        status = status.mask((status == Status.OK) & runs["answer"].isin(["infeasible", "unsat"]), Status.OTHER.value)
    has_value = (status > Status.STOPPED) & (status != Status.WRONG) & np.isfinite(runs["value"])
    stands = has_value & (status.isin(_AT_A_LIMIT) if keep is None else keep)
    if keep is None:
        _ask_about_leading_failures(found, stands)
    if not names_penalised_time(found.reading.measure):
        found.note_runs(stands, "did not finish, but have a value, which stands")
    found.note_runs(has_value & ~stands, "failed, so their values are not used")
    return found.with_runs(runs.assign(status=status.mask(stands, Status.OK.value)))


def _ask_about_leading_failures(found: RunTable, unfinished: pd.Series) -> None:
    """A run that did not finish, and yet beats all that did, may have logged a placeholder."""
    runs = found.runs
    if not unfinished.any():
        return
    loss = runs["value"] * (-1 if found.reading.maximize else 1)
    best = loss.where(runs["status"] <= Status.OK).groupby(found.positions("instance")).transform("min")
    if (leading := unfinished & (loss < best - 1e-3 * best.abs())).any():
        found.table.ask(
            f"{leading.sum():,} of the runs, the first on {found.first_place(leading)}, timed out or failed to "
            "finish, and yet have a better value than those that finished",
            {"such values are results": {"keep_failed_values": True}, "they are not": {"keep_failed_values": False}},
        )
