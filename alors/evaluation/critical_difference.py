"""The critical-difference diagram of Demšar (2006)."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

_INK = "#39424e"
_BLUE = "#0072B2"
_WIDTH = 3.6  # inches, without the names
_LETTER = 0.085  # inches
_ROW = 0.24  # inches for each selector's line
_BAR = 0.5  # rows for each clique's bar


def plot_critical_difference(ranks: pd.Series, cliques: list[list[str]], scenarios: int) -> Figure:
    """Draw sorted mean ranks on an axis, with the better half named on the left, and a bar across each clique."""
    left_count = math.ceil(len(ranks) / 2)
    first_row = _BAR * len(cliques) + 1
    depth = first_row + left_count - 0.5
    labels = [" ".join(f"{name} ({rank:.2f})".split()) for name, rank in ranks.items()]
    width = _WIDTH + 2 * _LETTER * max(map(len, labels))
    figure = Figure((width, _ROW * depth + 1.1), layout="constrained")
    ax = _rank_axis(figure, max(len(ranks), 2), depth)
    ax.set_xlabel(f"mean rank on {scenarios} scenario{'s' * (scenarios > 1)} (lower is better)", color=_INK)
    for place, (label, rank) in enumerate(zip(labels, ranks, strict=True)):
        on_left = place < left_count
        row = place if on_left else len(ranks) - 1 - place
        _name(ax, label, rank, first_row + row, on_left)
    for number, clique in enumerate(cliques, 1):
        ends = ranks[[clique[0], clique[-1]]]
        ax.plot(ends, [_BAR * number] * 2, color=_BLUE, linewidth=4, solid_capstyle="round", marker="o", markersize=3)
    key = "A bar joins selectors that do not differ significantly" if cliques else "All differences are significant"
    figure.supxlabel(f"{key}\n(Wilcoxon's test with Holm's correction, at 5%).", fontsize=8, color=_INK)
    return figure


def _rank_axis(figure: Figure, last_rank: int, depth: float) -> Axes:
    ax = figure.add_subplot()
    margin = 0.04 * (last_rank - 1)
    ax.set(xlim=(1 - margin, last_rank + margin), ylim=(depth, 0), yticks=[])
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    ax.spines["top"].set(color=_INK, bounds=(1, last_rank))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.xaxis.tick_top()
    ax.xaxis.set_label_position("top")
    ax.tick_params(colors=_INK)
    return ax


def _name(ax: Axes, text: str, rank: float, row: float, on_left: bool) -> None:
    """A line from the axis down to a row and out to the side, where the text stands."""
    side = ax.get_xlim()[0 if on_left else 1]
    ax.plot([rank, rank, side], [0, row, row], color=_INK, linewidth=0.8)
    ax.annotate(
        text,
        (side, row),
        (-4 if on_left else 4, 0),
        textcoords="offset points",
        ha="right" if on_left else "left",
        va="center",
        color=_INK,
        parse_math=False,
        annotation_clip=False,
    )
