"""Times that pile up at one value below the cutoff, as they do where a lower limit ended the runs."""

import numpy as np
import pandas as pd

from alors.data.runs import Status
from aslib_loaders.tables.runs import RunTable

_FEW = 5  # With fewer runs or distinct values than this, a pattern is as likely to be chance.
_EXCESS = 3  # A pile has this many times the runs that lie next to it.
_SCATTERS = (0.001, 0.01)  # How far, as a share, the recorded time of a timeout may lie from its limit.
_SCATTER_NEAR_CUTOFF = 0.03


def with_piled_timeouts(found: RunTable, cutoff: float) -> RunTable:
    """Make timeouts of the runs in a pile, or ask. A run that gave an answer is in no pile."""
    if found.reading.piled_timeouts is False:
        return found
    runs = found.runs
    piled = piled_runs(found, cutoff)
    if not piled.any():
        return found
    if found.reading.piled_timeouts is None:
        low, high = runs["value"][piled].min(), runs["value"][piled].max()
        is_longest = high == runs["value"][runs["value"] < cutoff].max()
        could_be_cutoff = is_longest and not found.reading.earlier_measure  # A model's cutoff is settled.
        found.table.ask(
            f"{piled.sum():,} times {f'are exactly {low:g}' if low == high else f'lie between {low:g} and {high:g}'} "
            f"and none of the same algorithms is above, as under a lower limit than the cutoff of {cutoff:g}",
            ({"that was the real cutoff": {"cutoff": float(low)}} if could_be_cutoff else {})
            | {"those runs timed out": {"piled_timeouts": True}, "they finished": {"piled_timeouts": False}},
        )
    return found.with_runs(runs.assign(status=runs["status"].mask(piled, Status.TIMEOUT.value)))


def piled_runs(found: RunTable, cutoff: float) -> np.ndarray:
    """The runs in a pile at the top of all the times, or at the top of one algorithm's."""
    runs = found.runs
    value, instance = runs["value"].to_numpy(), found.positions("instance")
    finished = np.flatnonzero((runs["status"] <= Status.OK) & (value < np.fmin(runs["limit"], cutoff)))
    is_open = runs["answer"].isna().to_numpy() if "answer" in runs else np.ones(len(runs), bool)
    piled = np.zeros(len(runs), bool)
    if not is_open[finished].any():
        return piled
    algorithm = found.positions("algorithm")
    by_algorithm = [finished[own] for own in pd.Series(finished).groupby(algorithm[finished]).indices.values()]
    for group, fewest in [(finished, _EXCESS), *((own, _FEW) for own in by_algorithm if len(own) >= 2 * _FEW)]:
        pile = group[value[group] >= _start_of_pile(value[group], cutoff)]
        has_quicker_runs = np.isin(algorithm[pile], algorithm[np.setdiff1d(group, pile)]).any() if len(pile) else False
        if has_quicker_runs and len(np.unique(instance[pile])) >= fewest:
            piled[pile] = is_open[pile]
    return piled


def _start_of_pile(times: np.ndarray, cutoff: float) -> float:
    """The lowest time of the pile at the top, or infinity. Below a pile there must be quicker and varied times."""
    distinct, counts = np.unique(times, return_counts=True)
    top = distinct[-1]
    is_near_cutoff = top >= 0.9 * cutoff
    if len(distinct) <= _FEW or distinct[0] > 0.8 * top:
        return np.inf
    is_tied = counts[-1] >= _EXCESS * counts[-1 - _FEW : -1].max()
    return min(top if is_tied else np.inf, _start_of_scattered_pile(distinct, counts, is_near_cutoff))


def _start_of_scattered_pile(distinct: np.ndarray, counts: np.ndarray, is_near_cutoff: bool) -> float:
    is_high = distinct >= 0.9 * distinct[-1]
    centre = float(np.median(np.repeat(distinct[is_high], counts[is_high])))
    if not is_near_cutoff and not _is_round(centre):
        return np.inf
    distance = np.abs(distinct / centre - 1)
    for scatter in reversed((*_SCATTERS, _SCATTER_NEAR_CUTOFF) if is_near_cutoff else _SCATTERS):
        inside = distance <= scatter
        beside = counts[~inside & (distance <= 10 * scatter)].sum()
        is_varied = inside.sum() >= _EXCESS and (distinct < 0.9 * centre).sum() >= _FEW
        if is_varied and counts[inside].sum() >= max(_FEW, _EXCESS * beside):
            return distinct[distance <= 2 * scatter][0]
    return np.inf


def _is_round(time: float) -> bool:
    """Whether someone might have chosen it as a limit: nearly one digit with zeros, 15 or 25, or whole minutes."""
    limits = np.array([float(f"{time:.1g}"), 15, 25, 250, 60 * round(time / 60)])
    return bool((np.abs(limits - time) <= 0.015 * time).any())
