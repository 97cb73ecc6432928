"""Plots that judge the features. Each draws on the axes that it is given, or on new ones."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from alors.diagnostics import Clusters, Explanation
from alors.report import drawing
from alors.report.drawing import BLUE, COLOURS, GREY, MARKERS, MOST_BARS, ORANGE
from alors.report.numbers import with_unit

FIRST_FEATURES = 14
LAST_FEATURES = 6
_BANDS_NAMED_AT_EACH_END = 8
_MOST_OUTLINED_BANDS = 30  # The outlines of more would hide the bands.
_MOST_EFFECTS = 10
_SHARES = np.linspace(0, 0.98, 99)  # The last few instances would dwarf all others.
_SPACES = {"initial": "initial features", "latent": "latent factors"}


def plot_clusters(clusters: Clusters, axes: np.ndarray | None = None) -> np.ndarray:
    """Draw the paper's 2 × 2 panels: initial left, latent right; coloured by initial clusters, then latent ones."""
    axes = drawing.new_axes(4.2, 2, 2) if axes is None else axes
    size = np.clip(3000 / len(clusters.points), 2, 20)
    for ax, (colouring, space) in zip(np.ravel(axes), product(_SPACES, _SPACES), strict=True):
        for place, (_, points) in enumerate(clusters.points.groupby(f"{colouring}_cluster")):
            style = {"color": COLOURS[place], "marker": MARKERS[place], "linewidths": 0, "alpha": 0.75}
            ax.scatter(points[f"{space}_x"], points[f"{space}_y"], size, rasterized=True, **style)
        ax.set(xticks=[], yticks=[], ylabel=f"{colouring} clusters" if space == "initial" else "")
        ax.set_title(_SPACES[space] if colouring == "initial" else "", fontsize=10)
        ax.spines[:].set_visible(True)
    return axes


def plot_distortion(distortion: pd.DataFrame, ax: Axes | None = None, *, shuffled: pd.DataFrame | None = None) -> Axes:
    """Stack the features' distortions, each sorted over the instances, the least distorted at the bottom.

    Of more than 16 features, the eight least and the eight most distorted are named. One with none is left out.

    Parameters
    ----------
    shuffled : DataFrame, optional
        The distortions of the same features with their values shuffled. Each band is then topped up in grey to that
        baseline, and the bands are ordered by their share of it.
    """
    means = distortion.mean() if shuffled is None else distortion.mean() / shuffled.mean()
    names = means[means > 0].sort_values(kind="stable").index
    ax = ax or drawing.new_axes(max(4.2, 0.9 + drawing.height_of(names[: 2 * _BANDS_NAMED_AT_EACH_END])))
    if len(names):
        bands = distortion[names].quantile(_SHARES).to_numpy().T
        if shuffled is None:
            _stack(ax, bands)
        else:
            bands = _stack_with_baselines(ax, bands, shuffled[names].quantile(_SHARES).to_numpy().T)
        _name_bands(ax, names, bands[:, -1])
    ax.set(xlim=(0, _SHARES[-1]), xticks=[0, 0.5, _SHARES[-1]], xlabel="instances, sorted")
    ax.set_ylabel("distortion, stacked")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return ax


def _stack(ax: Axes, bands: np.ndarray) -> None:
    colours = colormaps["viridis"](np.linspace(0.05, 0.95, len(bands)))
    outlined = len(bands) <= _MOST_OUTLINED_BANDS
    width = 0.4 if outlined else 0
    ax.stackplot(_SHARES, bands, colors=colours, edgecolor="white", lw=width, antialiased=outlined, rasterized=True)


def _stack_with_baselines(ax: Axes, bands: np.ndarray, baselines: np.ndarray) -> np.ndarray:
    """Draw each band inside its baseline, and return the heights that they take together."""
    heights = np.maximum(bands, baselines)
    for floor, band, height in zip(heights.cumsum(axis=0) - heights, bands, heights, strict=True):
        ax.fill_between(_SHARES, floor, floor + height, color=GREY, linewidth=0)
        ax.fill_between(_SHARES, floor, floor + band, color=BLUE, linewidth=0)
        ax.plot(_SHARES, floor, color="white", linewidth=1)
    drawing.legend_above(ax, [Patch(color=BLUE), Patch(color=GREY)], ["as it is", "shuffled"])
    ax.set_ylim(0, heights[:, -1].sum())
    return heights


def _name_bands(ax: Axes, names: pd.Index, heights: np.ndarray) -> None:
    places = np.arange(len(names))
    named = np.minimum(places, places[::-1]) < _BANDS_NAMED_AT_EACH_END
    points = np.column_stack([np.full(len(names), _SHARES[-1]), heights.cumsum() - heights / 2])
    drawing.side_labels(ax, list(names[named]), points[named])


def plot_relevance(relevance: pd.DataFrame, axes: Sequence[Axes] | None = None) -> Sequence[Axes]:
    """Draw importance and rank agreement on two axes, with a tick at each threshold; those not to keep are grey.

    Constant and redundant features are left out. Of over 20 others, the 14 most and 6 least important are drawn.
    """
    table = relevance.dropna(subset="importance").sort_values("importance", ascending=False, kind="stable")
    left_out = len(table) - FIRST_FEATURES - LAST_FEATURES
    if left_out > 0:
        ellipsis = pd.DataFrame({"keep": False}, [f"({left_out} more)"])
        table = pd.concat([table.head(FIRST_FEATURES), ellipsis, table.tail(LAST_FEATURES)])
    axes = drawing.bar_axes(table.index, 2) if axes is None else axes
    thresholds = {"importance": "importance_threshold", "rank_agreement": "agreement_threshold"}
    for ax, (column, threshold) in zip(axes, thresholds.items(), strict=True):
        colours = np.where(table["keep"], BLUE, GREY)
        drawing.bars(ax, table[column].fillna(0), colours, named=column == "importance")
        ax.plot(table[threshold].to_numpy(), np.arange(len(table)), "|", color=ORANGE, markersize=11, mew=1.8)
        ax.set_title(column.removeprefix("rank_"), fontsize=10, loc="left")
    return axes


def plot_steps(steps: pd.DataFrame, ax: Axes | None = None, *, unit: str = "") -> Axes:
    """Draw what each of the first 20 feature steps gains alone, its cost paid; blue if it pays."""
    table = steps.head(MOST_BARS)
    ax = ax or drawing.bar_axes(table.index)
    drawing.bars(ax, table["net"], np.where(table["pays"], BLUE, GREY))
    ax.locator_params(axis="x", nbins=3)
    ax.set_xlabel(with_unit("gain of the step alone", unit))
    return ax


def plot_explanation(explanation: Explanation, ax: Axes | None = None, *, unit: str = "") -> Axes:
    """Draw the ten features that do most for or against the pick."""
    effects = explanation.features["effect"].head(_MOST_EFFECTS)
    ax = ax or drawing.bar_axes(effects.index)
    drawing.bars(ax, effects, np.where(effects >= 0, BLUE, ORANGE))
    ax.set_xlabel(with_unit("effect on the pick's lead", unit))
    return ax
