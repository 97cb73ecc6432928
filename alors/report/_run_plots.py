"""Plots of the diagnosis and the portfolio. Each draws on the axes that it is given, or on new ones."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, PercentFormatter

from alors.diagnostics import Diagnosis, Portfolio
from alors.report.drawing import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    ORANGE,
    bar_axes,
    bars,
    label,
    legend_above,
    new_axes,
    side_labels,
)

_A_SIDE = 20
_MOST_CURVES = 100
_DASHES = ("-", "--", "-.", ":", (0, (5, 1)))


def plot_diagnosis(diagnosis: Diagnosis, ax: Axes | None = None) -> Axes:
    """Draw the remaining gaps of completion and cold start against the share of runs hidden."""
    ax, curves = ax or new_axes(3.4), diagnosis.curves
    for name, colour, marker in (("cold_start", BLUE, "o"), ("completion", ORANGE, "s")):
        if name in curves:
            ax.plot(curves[name], color=colour, marker=marker, linewidth=2, label=name.replace("_", " "), zorder=3)
            ax.fill_between(curves.index, curves[f"{name}_low"], curves[f"{name}_high"], color=colour, alpha=0.15, lw=0)
    ax.plot(curves["column_means"], color="0.5", linestyle=":", label="column means")
    ax.axhline(1, color=INK, linestyle="--", linewidth=1, label="single best")
    highest = curves.filter(["cold_start", "completion"]).fillna(0).to_numpy().max()
    ax.set_ylim(0, max(1.08, min(ax.get_ylim()[1], 1.2 * highest)))
    ax.set(xticks=curves.index, xlabel="share of the runs hidden", ylabel="remaining gap (0 is perfect)")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend_above(ax, 4)
    return ax


def plot_contributions(portfolio: Portfolio, axes: Sequence[Axes] | None = None) -> Sequence[Axes]:
    """Draw Shapley value, marginal contribution and wins on three axes, for the first 40 algorithms."""
    table = portfolio.algorithms.head(2 * _A_SIDE)
    axes = bar_axes(len(table), 3) if axes is None else axes
    titles = {"shapley": "Shapley value", "marginal": "marginal", "wins": "wins"}
    for ax, column, colour in zip(axes, titles, COLOURS[:3], strict=True):
        bars(ax, table[column], colour, named=column == "shapley")
        ax.locator_params(axis="x", nbins=2)
        ax.set_xlim(0, 1.1 * table[column].max() or 1)
        ax.set_title(titles[column], fontsize=10, loc="left")
    return axes


def plot_subsets(portfolio: Portfolio, ax: Axes | None = None) -> Axes:
    """Draw how much of the whole portfolio's gain the best small subsets reach."""
    ax, reached = ax or new_axes(2.6), 1 - portfolio.subsets["gap"].fillna(0)
    ax.bar_label(ax.bar(reached.index, reached, 0.6, color=BLUE), [f"{x:.0%}" for x in reached], padding=2, color=INK)
    ax.set(xticks=reached.index, ylim=(0, 1.12), xlabel="algorithms kept", ylabel="share of the possible gain")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax


def plot_cactus(portfolio: Portfolio, ax: Axes | None = None) -> Axes:
    """Draw each algorithm's sorted runs. The first five by Shapley value are named, and at most 100 drawn."""
    ax, curves = ax or new_axes(4.0), portfolio.cactus.iloc[:, : _MOST_CURVES + 1]
    styles = [("black", "-"), *zip(COLOURS, _DASHES, strict=False)]
    lines = [
        ax.plot(curve, color=colour, linestyle=dash, zorder=3)[0]
        for (_, curve), (colour, dash) in zip(curves.items(), styles, strict=False)
    ]
    ax.plot(curves.index, curves.iloc[:, len(lines) :].to_numpy(), color=GREY, linewidth=0.6)
    blanks = [" "] * len(lines)  # Matplotlib would drop a name that starts with an underscore.
    legend = ax.legend(lines, blanks, frameon=False, ncols=2, loc="lower left", bbox_to_anchor=(0, 1), fontsize=9)
    for text, name in zip(legend.get_texts(), curves.columns, strict=False):
        text.set(text=label(name), parse_math=False)
    if portfolio.cutoff and (curves > 0).any(axis=None):
        ax.set_yscale("log")
        ax.yaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
        ax.set_ylim(min(ax.get_ylim()[0], portfolio.cutoff / 100), portfolio.cutoff * 1.1)
    ax.set(
        xlim=(0, 1.01), xlabel="share of the instances", ylabel="time" if portfolio.cutoff else "distance from the best"
    )
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return ax


def plot_algorithms(portfolio: Portfolio, ax: Axes | None = None) -> Axes:
    """Draw the algorithms in latent space, sized by Shapley value; the first 40 are named."""
    points, shapley = portfolio.positions, portfolio.algorithms["shapley"]
    named = points.head(2 * _A_SIDE).sort_values("x")
    split = np.clip((named["x"] < (named["x"].min() + named["x"].max()) / 2).sum(), len(named) - _A_SIDE, _A_SIDE)
    ax = ax or new_axes(max(3.4, 0.2 * max(split, len(named) - split)))
    sizes = 12 + 110 * shapley / (shapley.max() or 1)
    ax.scatter(points["x"], points["y"], sizes, color=BLUE, edgecolors="white", linewidths=0.6, zorder=3)
    for side, left in ((named.iloc[:split], True), (named.iloc[split:], False)):
        side_labels(ax, list(side.index), side.to_numpy(), left, most=22)
    ax.set(xticks=[], yticks=[])
    ax.margins(0.08)
    ax.spines[:].set_visible(False)
    return ax
