"""Plots that judge the features. Each draws on the axes that it is given, or on new ones."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from alors.diagnostics import Clusters, Explanation
from alors.report.drawing import (
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    MARKERS,
    MOST_BARS,
    ORANGE,
    bar_axes,
    bars,
    legend_above,
    new_axes,
    side_labels,
)

_MOST_BANDS_NAMED = 16
_MOST_DRIVERS = 10
_SHOWN = 0.98  # the last few instances would dwarf all others


def plot_clusters(clusters: Clusters, axes: np.ndarray | None = None) -> np.ndarray:
    """Draw the paper's 2 × 2 panels: initial left, latent right; coloured by initial clusters, then latent ones."""
    axes, points = new_axes(5.2, 2, 2) if axes is None else axes, clusters.points
    size, titles = np.clip(4000 / len(points), 3, 24), {"initial": "initial features", "latent": "latent factors"}
    for ax, (colouring, space) in zip(np.ravel(axes), product(titles, titles), strict=True):
        for place, (_, part) in enumerate(points.groupby(f"{colouring}_cluster")):
            style = {"color": COLOURS[place], "marker": MARKERS[place], "linewidths": 0, "alpha": 0.75}
            ax.scatter(part[f"{space}_x"], part[f"{space}_y"], size, rasterized=True, **style)
        ax.set(xticks=[], yticks=[], ylabel=f"coloured by {colouring} clusters" if space == "initial" else "")
        ax.set_title(titles[space] if colouring == "initial" else "", fontsize=10)
        ax.spines[:].set_visible(True)
    return axes


def plot_distortion(distortion: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Stack the features' distortions, each sorted over the instances, the least distorted at the bottom.

    Of more than 16 features, the eight least and the eight most distorted are named. One with none is left out.
    """
    ax, means = ax or new_axes(4.0), distortion.mean().sort_values(kind="stable")
    shares, names = np.linspace(0, _SHOWN, 197), means.index[means > 0]
    if len(names):
        bands = distortion[names].quantile(shares).to_numpy().T
        colours = colormaps["viridis"](np.linspace(0.05, 0.95, len(names)))
        ax.stackplot(
            shares,
            bands,
            colors=colours,
            edgecolor="white",
            linewidth=0.4 * (len(names) <= 30),
            antialiased=len(names) <= 30,
            rasterized=True,
        )
        half, places = _MOST_BANDS_NAMED // 2, np.arange(len(names))
        named, middles = (places < half) | (places >= len(names) - half), bands[:, -1].cumsum() - bands[:, -1] / 2
        side_labels(ax, list(names[named]), np.column_stack([np.full(named.sum(), _SHOWN), middles[named]]))
    ax.set(
        xlim=(0, _SHOWN),
        xlabel=f"instances, sorted for each feature (the lowest {_SHOWN:.0%})",
        ylabel="distortion, stacked",
    )
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return ax


def plot_relevance(relevance: pd.DataFrame, axes: Sequence[Axes] | None = None) -> Sequence[Axes]:
    """Draw importance and agreement on two axes, for the first 20 features; those not to keep are grey."""
    table = relevance.head(MOST_BARS)
    axes = bar_axes(len(table), 2) if axes is None else axes
    for ax, column, colour in zip(axes, ("importance", "agreement"), (BLUE, GREEN), strict=True):
        bars(ax, table[column].fillna(0), np.where(table["keep"], colour, GREY), named=column == "importance")
        ax.set_title(column, fontsize=10, loc="left")
    return axes


def plot_steps(steps: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw what each of the first 20 feature steps gains over the single best, free and paid for."""
    table = steps.head(MOST_BARS)
    ax = ax or bar_axes(int(1.5 * len(table)) + 1)
    bars(ax, table["gain"], ORANGE, height=0.38, shift=-0.19, label="if it were free")
    bars(ax, table["net"], BLUE, height=0.38, shift=0.19, label="with its cost paid")
    ax.set_xlabel("mean gain over the single best")
    legend_above(ax)
    return ax


def plot_explanation(explanation: Explanation, ax: Axes | None = None) -> Axes:
    """Draw the ten features that do most for or against the pick."""
    effects = explanation.features["effect"].head(_MOST_DRIVERS)
    ax = ax or bar_axes(len(effects))
    bars(ax, effects, np.where(effects >= 0, BLUE, ORANGE))
    ax.set_xlabel("effect on the pick's lead")
    return ax
