"""What all plots share: colours, axes, and labels that stay text and clear of each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

# Okabe and Ito's colours, which all eyes tell apart; shapes and dashes repeat what they say.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, "#000000", "#999999")
MARKERS = "os^Dv<P>"
GREY, INK = "#b8bec6", "#39424e"
WIDTH = 6.0
MOST_BARS = 20


def new_axes(height: float, rows: int = 1, columns: int = 1, **options: Any) -> Any:
    figure = Figure((WIDTH, height))
    figure.set_layout_engine("constrained", wspace=0.05)
    axes = figure.subplots(rows, columns, **options)
    for ax in figure.axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[:].set_color(GREY)
        ax.tick_params(color=GREY, labelcolor=INK, labelsize=9)
    return axes


def bar_axes(count: int, columns: int = 1) -> Any:
    return new_axes(1.1 + min(0.22 * max(count, 3), 1.5 + 0.14 * count), columns=columns)


def label(name: object, most: int = 28) -> str:
    """A user's name on one short line. Draw it with `parse_math=False`."""
    text = "".join(character if character.isprintable() else " " for character in str(name))
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}"


def bars(ax: Axes, values: pd.Series, colour: Any = BLUE, named: bool = True, **options: Any) -> None:
    """Horizontal bars, the first on top."""
    rows = np.arange(len(values))
    ax.barh(rows + options.pop("shift", 0), values, color=colour, **{"height": 0.72, **options})
    ax.set_yticks(rows, [label(name) if named else "" for name in values.index], parse_math=False)
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(max(len(values), 1) - 0.4, -0.6)
    ax.xaxis.set_major_locator(MaxNLocator(3))
    ax.grid(axis="x", color="#e6e9ed")
    ax.set_axisbelow(True)
    ax.axvline(0, color=INK, linewidth=0.6)


def side_labels(ax: Axes, names: Sequence[str], points: np.ndarray, left: bool = False, most: int = 28) -> None:
    """Names evenly spaced beside the axes, each with a line to its point."""
    for place, row in enumerate(np.argsort(points[:, 1], kind="stable")):
        ax.annotate(
            label(names[row], most),
            points[row],
            (-0.04 if left else 1.08, (place + 0.5) / len(names)),
            textcoords="axes fraction",
            arrowprops={"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "relpos": (int(left), 0.5)},
            annotation_clip=False,
            parse_math=False,
            zorder=2,
            ha="right" if left else "left",
            va="center",
            fontsize=8.5,
            color=INK,
        )


def legend_above(ax: Axes, columns: int = 3) -> None:
    ax.legend(frameon=False, ncols=columns, loc="lower left", bbox_to_anchor=(0, 1), fontsize=9, borderaxespad=0.2)
