"""The three figures of a study."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from alors.errors import require_known
from alors.ratings._experiments import Study

__all__ = ["plot_ranks", "plot_rmse", "plot_wins"]

_COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"]  # Okabe and Ito's, safe for all eyes.


def plot_rmse(result: Study, ax: Axes | None = None) -> Axes:
    """Draw each algorithm's RMSE in the first experiment, and the oracle's."""
    rmse = pd.concat([pd.Series({"(oracle)": result.oracle}), result.algorithms["rmse"]])
    ax = _bars(rmse, "{:.3f}", ax)
    ax.patches[-len(rmse)].set_color(_COLOURS[1])
    ax.set(xlabel="RMSE", title="The pool and its oracle")
    return ax


def plot_wins(result: Study, ax: Axes | None = None) -> Axes:
    """Draw how often each algorithm is the best for a rating."""
    ax = _bars(result.algorithms["best"].sort_values(ascending=False), "{:.1%}", ax)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlabel="share of ratings", title="How often each algorithm is the best")
    return ax


def plot_ranks(result: Study, ax: Axes | None = None, *, selectors: Sequence[str] = ("linear", "alors")) -> Axes:
    """Draw how often these selectors pick the best algorithm, the second best, and so on."""
    require_known(selectors, result.ranks.index, "selector")
    ax, ranks, width = ax or _axes(3.4), result.ranks.columns.to_numpy(), 0.8 / len(selectors)
    for i, name in enumerate(selectors):
        colour, label = _COLOURS[i % len(_COLOURS)], name.replace("$", r"\$")
        ax.bar(ranks - 0.4 + (i + 0.5) * width, result.ranks.loc[name], width, color=colour, label=label)
    ax.axhline(1 / len(ranks), color="0.3", linestyle="--", linewidth=1, label="at random")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xticks=ranks[:: len(ranks) // 20 + 1], xlabel="true rank of the pick (1 is best)", ylabel="share of ratings")
    ax.set_title("How good the picks are")
    ax.margins(y=0.2)
    ax.legend(frameon=False, ncols=len(selectors) + 1, loc="upper center")
    return ax


def _bars(values: pd.Series, form: str, ax: Axes | None) -> Axes:
    ax, rows = ax or _axes(1 + 0.25 * len(values)), np.arange(len(values))
    ax.bar_label(ax.barh(rows, values, color=_COLOURS[0]), [form.format(value) for value in values], padding=3)
    ax.set_yticks(
        rows, [name if len(name) <= 32 else f"{name[:15]}…{name[-16:]}" for name in values.index], parse_math=False
    )
    ax.set_ylim(len(values) - 0.4, -0.6)
    ax.margins(x=0.15)
    return ax


def _axes(height: float) -> Axes:
    ax = Figure((6, height), layout="constrained").subplots()
    ax.spines[["top", "right"]].set_visible(False)
    return ax
