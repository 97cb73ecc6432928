"""Plots of plans for several cores. Each draws on the axes that it is given, or on new ones."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, NullLocator

from alors.data.scenario import Scenario
from alors.diagnostics.results import time_unit
from alors.errors import InputError, require_known
from alors.report import drawing
from alors.report.drawing import BLUE, COLOURS, GREY, INK
from alors.report.labels import labels
from alors.scheduling.plan import Action, Schedule
from alors.scheduling.player import play

_SHORTEST_SHOWN = 1e-4  # of the cutoff; the time axis is logarithmic, and cannot start at zero
_FEWEST_DECADES_FOR_A_NUMBER = 0.2
_LONGEST_NAME = 32


class _Segment(NamedTuple):
    """The time that an action has on a core."""

    core: int
    action: Action
    start: float
    end: float


def plot_cores(cores: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the remaining `gap`, with its interval from `low` to `high`, for each number of cores in the index."""
    ax = ax or drawing.new_axes(2.7)
    places = np.arange(len(cores))
    top = drawing.gap_axis(ax, cores[["gap", "low", "high"]], least_top=0.1)
    drawing.gaps_with_intervals(ax, places, cores["gap"], cores["low"], cores["high"], top, color=BLUE, marker="o")
    for place, gap in enumerate(cores["gap"]):
        ax.annotate(f"{gap:.3f}", (place, gap), (7, 5), textcoords="offset points", color=INK)
    ax.set_xticks(places, cores.index)
    ax.set(xlim=(-0.3, len(cores) - 0.5), xlabel="cores")
    return ax


def plot_plan(schedule: Schedule, scenario: Scenario, instance: str, ax: Axes | None = None) -> Axes:
    """Draw a schedule's lanes on a time axis, up to the cutoff, with the time that this instance's features take."""
    if not scenario.objective.is_runtime:
        raise InputError("a plan has a time axis only if the measure is a runtime")
    require_known([instance], scenario.instances, "instance")
    cutoff = scenario.objective.time_limit
    lanes = schedule.per_core
    costs = scenario.feature_costs.loc[instance]
    segments = [segment for core, lane in enumerate(lanes) for segment in _segments(core, lane, costs, cutoff)]
    names = list(dict.fromkeys(segment.action.name for segment in segments if not segment.action.is_step))
    entries = {f"{place + 1}  {name}": _colour(place) for place, name in enumerate(labels(names, _LONGEST_NAME))}
    if any(segment.action.is_step for segment in segments):
        entries["features"] = GREY
    ax = ax or drawing.new_axes(1 + 0.35 * len(lanes) + drawing.legend_height(list(entries)))
    first_end = min(segment.end for segment in segments)
    left = np.clip(first_end / 3, _SHORTEST_SHOWN * cutoff, cutoff / 10)
    for segment in segments:
        _draw_segment(ax, segment, names, left)
    ax.set(xscale="log", xlim=(left, cutoff), ylim=(len(lanes) - 0.5, -0.5))
    ax.set_xlabel(f"time ({time_unit(scenario)}), up to the cutoff")
    ticks = LogLocator(subs=(1, 3) if cutoff < 100 * left else (1,))
    ax.xaxis.set(major_locator=ticks, major_formatter="{x:g}", minor_locator=NullLocator())
    ax.set_yticks(range(len(lanes)), [f"core {core + 1}" for core in range(len(lanes))])
    ax.tick_params(axis="y", length=0)
    drawing.legend_of_names(ax, [Patch(color=colour) for colour in entries.values()], list(entries))
    return ax


def _segments(core: int, lane: Schedule, costs: pd.Series, cutoff: float) -> list[_Segment]:
    """The lane as the player takes it if nothing solves the instance. Actions that take no time are left out."""
    segments: list[_Segment] = []

    def attempt(action: Action, limit: Any) -> tuple[bool, float]:
        seconds = float(costs[action.name] if action.is_step else limit)
        start = segments[-1].end if segments else 0.0
        if seconds > 0:
            segments.append(_Segment(core, action, start, min(start + seconds, cutoff)))
        return False, seconds

    play(lane.actions(), attempt, cutoff)
    return segments


def _colour(place: int) -> str:
    """Colours repeat, and a number tells their algorithms apart. Black and grey are kept for text and features."""
    return COLOURS[place % 6]


def _draw_segment(ax: Axes, segment: _Segment, names: list[str], left: float) -> None:
    start = max(segment.start, left)
    if segment.end <= start:
        return
    if segment.action.is_step:
        ax.barh(segment.core, segment.end - start, 0.7, start, color=GREY, edgecolor=GREY, linewidth=0.5)
        return
    place = names.index(segment.action.name)
    ax.barh(segment.core, segment.end - start, 0.7, start, color=_colour(place), edgecolor="white")
    if np.log10(segment.end / start) >= _FEWEST_DECADES_FOR_A_NUMBER:
        ink = "white" if _colour(place) == BLUE else "black"
        ax.text(np.sqrt(start * segment.end), segment.core, str(place + 1), ha="center", va="center", color=ink)
