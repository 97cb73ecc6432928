"""Plots of the diagnosis and the portfolio. Each draws on the axes that it is given, or on new ones."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from alors.diagnostics import Diagnosis, Portfolio
from alors.report import drawing
from alors.report.drawing import BLUE, COLOURS, GREY, INK, MOST_BARS, ORANGE

MOST_CURVES = 100
_DASHES = ("-", "--", "-.", ":", (0, (5, 1)))
_MOST_LABELLED_BARS = 6


def plot_diagnosis(diagnosis: Diagnosis, ax: Axes | None = None) -> Axes:
    """Draw the remaining gaps of cold start and completion, with intervals, against the share of runs hidden."""
    ax = ax or drawing.new_axes(3.1)
    curves = diagnosis.curves.drop(columns="column_means")
    top = drawing.gap_axis(ax, curves)
    lines = {}
    for name, colour, marker, shift in (("cold_start", BLUE, "o", -0.008), ("completion", ORANGE, "s", 0.008)):
        if name in curves:
            columns = curves[name], curves[f"{name}_low"], curves[f"{name}_high"]
            line = drawing.gaps_with_intervals(ax, curves.index + shift, *columns, top, color=colour, marker=marker)
            lines[name.replace("_", " ")] = line
    lines["single best"] = ax.axhline(1, color=INK, linestyle="--", linewidth=1)
    if curves["completion"].isna().all():
        ax.text(0.5, 0.5, "There is no gap to close.", transform=ax.transAxes, ha="center", color=INK)
    ax.set(xticks=curves.index, xlabel="share of the runs hidden")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    drawing.legend_above(ax, list(lines.values()), list(lines), columns=3)
    return ax


def plot_contributions(portfolio: Portfolio, axes: Sequence[Axes] | None = None) -> Sequence[Axes]:
    """Draw Shapley value, marginal contribution and wins on three axes, for the first 20; those to drop are grey."""
    table = portfolio.algorithms.head(MOST_BARS)
    axes = drawing.bar_axes(table.index, 3) if axes is None else axes
    titles = {"shapley": "Shapley", "marginal": "marginal", "wins": "wins"}
    for ax, (column, title) in zip(axes, titles.items(), strict=True):
        drawing.bars(ax, table[column], np.where(table["keep"], BLUE, GREY), named=column == "shapley")
        largest = table[column].max() or 1
        ax.set_xlim(0, 1.25 * largest)
        unit = f" {portfolio.unit}" if portfolio.cutoff and column != "wins" else ""
        ax.set_xticks([largest], [(f"{largest:,.0f}" if largest >= 10 else f"{largest:.2g}") + unit])
        ax.set_title(title, fontsize=10, loc="left")
    return axes


def plot_subsets(portfolio: Portfolio, ax: Axes | None = None) -> Axes:
    """Draw how much of the whole portfolio's gain the best subset of each size reaches; the one to keep is blue."""
    ax = ax or drawing.new_axes(2.8)
    reached = 1 - portfolio.subsets["gap"].fillna(0)
    is_kept = reached.index == portfolio.algorithms["keep"].sum()
    columns = ax.bar(reached.index, reached, 0.7, color=np.where(is_kept, BLUE, GREY))
    labelled = is_kept | (len(reached) <= _MOST_LABELLED_BARS)
    ax.bar_label(columns, list(reached.map("{:.1%}".format).where(labelled, "")), padding=2, color=INK)
    ax.set(xlim=(0.4, len(reached) + 0.6), ylim=(0, 1.12), xlabel="algorithms kept")
    ax.set_ylabel("share of the possible gain")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax


def plot_cactus(portfolio: Portfolio, ax: Axes | None = None) -> Axes:
    """Draw each algorithm's sorted runs. The first five by Shapley value are named, and at most 100 drawn."""
    curves = portfolio.cactus.iloc[:, : MOST_CURVES + 1]
    styles = [("black", "-"), *zip(COLOURS, _DASHES, strict=False)]
    names = list(curves.columns[: len(styles)])
    ax = ax or drawing.new_axes(3.1 + drawing.legend_height(names))
    lines: list[Line2D] = []
    for (_, curve), (colour, dash) in zip(curves.items(), styles, strict=False):
        lines += ax.plot(curve, color=colour, linestyle=dash, zorder=3)
    ax.plot(curves.index, curves.iloc[:, len(lines) :].to_numpy(), color=GREY, linewidth=0.6)
    drawing.legend_of_names(ax, lines, names)
    if portfolio.cutoff and (curves > 0).any(axis=None):
        ax.set_yscale("log")
        ax.yaxis.set(major_formatter="{x:g}", minor_locator=NullLocator())
        ax.set_ylim(min(ax.get_ylim()[0], portfolio.cutoff / 100), portfolio.cutoff * 1.1)
    ax.set(xlim=(0, 1.01), xlabel="share of the instances")
    ax.set_ylabel(f"time ({portfolio.unit})" if portfolio.cutoff else "distance from the best")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return ax


def plot_algorithms(portfolio: Portfolio, ax: Axes | None = None) -> Axes:
    """Draw the algorithms in latent space, sized by Shapley value. The first 20 are named; those to drop are grey."""
    points = portfolio.positions
    named = points.head(MOST_BARS)
    ax = ax or drawing.new_axes(max(3.2, 0.2 + drawing.height_of(named.index)))
    shapley = portfolio.algorithms["shapley"]
    sizes = 12 + 110 * shapley / (shapley.max() or 1)
    colours = np.where(portfolio.algorithms["keep"], BLUE, GREY)
    ax.scatter(points["x"], points["y"], sizes, color=colours, edgecolors="white", linewidths=0.6, zorder=3)
    drawing.side_labels(ax, list(named.index), named.to_numpy())
    ax.set(xticks=[], yticks=[])
    ax.margins(0.08)
    ax.set_aspect("equal", adjustable="datalim")  # Only then is what looks far off also far off.
    ax.spines[:].set_visible(False)
    return ax
