"""What all plots share: colours, axes, and labels that stay text and clear of each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from alors.report.labels import labels, wrapped

# Okabe and Ito's colours, which all eyes tell apart; shapes and dashes repeat what they say.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
PINK = "#CC79A7"
SKY = "#56B4E9"
RED = "#D55E00"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, "#000000", "#999999")
MARKERS = "os^Dv<P>"
GREY = "#b8bec6"
PALE = "#e2e5ea"
INK = "#39424e"

WIDTH = 4.5  # inches; across a phone's screen, text of 10 points is then 11 pixels high
MOST_BARS = 20
_ROW = 0.2  # inches for a line of text
_DOUBLE_ROW = 0.37
_LEGEND_LETTERS = 18  # in each of two columns


def new_axes(height: float, rows: int = 1, columns: int = 1, **options: Any) -> Any:
    """The axes of a new figure, as `Figure.subplots` returns them."""
    figure = Figure((WIDTH, height))
    figure.set_layout_engine("constrained", wspace=0.05)
    axes = figure.subplots(rows, columns, **options)
    for ax in figure.axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[:].set_color(GREY)
        ax.tick_params(color=GREY, labelcolor=INK)
    return axes


def bar_axes(names: Sequence[object], columns: int = 1) -> Any:
    """New axes with room for a bar with each of these names."""
    return new_axes(0.9 + max(height_of(names), 3 * _ROW), columns=columns)


def height_of(names: Sequence[object]) -> float:
    """The inches that these names take, one below the other."""
    return len(names) * (_DOUBLE_ROW if any("\n" in label for label in wrapped(names)) else _ROW)


def bars(ax: Axes, values: pd.Series, colour: Any = BLUE, named: bool = True) -> None:
    """Horizontal bars, the first on top."""
    rows = np.arange(len(values))
    ax.barh(rows, values, height=0.72, color=colour)
    ax.set_yticks(rows if named else [], wrapped(values.index) if named else [], parse_math=False, linespacing=1)
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(max(len(values), 1) - 0.4, -0.6)
    ax.xaxis.set_major_locator(MaxNLocator(2))
    ax.grid(axis="x", color=PALE)
    ax.set_axisbelow(True)
    ax.axvline(0, color=INK, linewidth=0.6)


def side_labels(ax: Axes, names: Sequence[str], points: np.ndarray) -> None:
    """Names evenly spaced to the right of the axes, each with a line to its point."""
    texts = wrapped(names)
    line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "relpos": (0, 0.5)}
    for place, row in enumerate(np.argsort(points[:, 1], kind="stable")):
        ax.annotate(
            texts[row],
            points[row],
            (1.1, (place + 0.5) / len(names)),
            textcoords="axes fraction",
            arrowprops=line,
            annotation_clip=False,
            parse_math=False,
            zorder=2,
            va="center",
            linespacing=1,
            color=INK,
        )


def legend_above(ax: Axes, handles: Sequence[Artist], names: Sequence[str], columns: int = 2) -> None:
    """A legend whose names stay text."""
    blanks = [" "] * len(handles)  # Matplotlib would drop a name that starts with an underscore.
    spacing = {"borderaxespad": 0.2, "borderpad": 0, "columnspacing": 1, "handlelength": 1.6, "handletextpad": 0.5}
    legend = ax.legend(
        handles, blanks, frameon=False, ncols=columns, loc="lower right", bbox_to_anchor=(1, 1), **spacing
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)


def legend_of_names(ax: Axes, handles: Sequence[Artist], names: Sequence[str]) -> None:
    """A legend of users' names, which get a line each if they are long."""
    legend_above(ax, handles, labels(names, 2 * _LEGEND_LETTERS), _legend_columns(names))


def legend_height(names: Sequence[str]) -> float:
    return 1.1 * _ROW * len(names) / _legend_columns(names)


def _legend_columns(names: Sequence[str]) -> int:
    return 2 if max(map(len, names)) <= _LEGEND_LETTERS else 1


def gaps_with_intervals(ax: Axes, x: Any, gap: Any, low: Any, high: Any, top: float, **style: Any) -> Artist:
    """A line of remaining gaps with a whisker for each interval. One without an end runs to the top, uncapped."""
    ax.vlines(x, np.clip(low, 0, top), np.clip(high, 0, top), color=style["color"], linewidth=1.2)
    ax.plot([*x, *x], [*low, *high], "_", color=style["color"])
    (line,) = ax.plot(x, gap, linewidth=2, zorder=3, clip_on=False, **style)
    return line


def gap_axis(ax: Axes, values: Any, least_top: float = 1.0) -> float:
    """Make the y axis one of remaining gaps that holds all these values, and return its top."""
    values = np.asarray(values, float)
    top = 1.06 * values[np.isfinite(values)].max(initial=least_top)
    if top > 4:  # One wide interval would otherwise flatten all that lies between 0 and 1.
        ax.set_yscale("symlog", linthresh=1)
        ax.yaxis.set_major_formatter("{x:g}")
    ax.set(ylim=(0, top), ylabel="remaining gap (0 is perfect)")
    return top
