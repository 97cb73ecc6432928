"""The three figures of a study."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from alors.errors import require_known
from alors.ratings.experiments import Study
from alors.report.drawing import COLOURS, bar_axes, bars, new_axes

__all__ = ["plot_ranks", "plot_rmse", "plot_wins"]


def plot_rmse(result: Study, ax: Axes | None = None) -> Axes:
    """Draw each algorithm's RMSE in the first experiment, and the oracle's."""
    rmse = pd.concat([pd.Series({"(oracle)": result.oracle}), result.algorithms["rmse"]])
    ax = _bars(rmse, "{:.3f}", ax)
    oracle_bar = ax.patches[-len(rmse)]
    oracle_bar.set_color(COLOURS[1])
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
    ax = ax or new_axes(3.4)
    ranks = result.ranks.columns.to_numpy()
    width = 0.8 / len(selectors)
    for position, name in enumerate(selectors):
        offset = (position - (len(selectors) - 1) / 2) * width
        colour = COLOURS[position % len(COLOURS)]
        label = name.replace("$", r"\$")  # Matplotlib would read a dollar sign as the start of a formula.
        ax.bar(ranks + offset, result.ranks.loc[name], width, color=colour, label=label)
    ax.axhline(1 / len(ranks), color="0.3", linestyle="--", linewidth=1, label="at random")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xticks=ranks[:: len(ranks) // 20 + 1], xlabel="true rank of the pick (1 is best)", ylabel="share of ratings")
    ax.set_title("How good the picks are")
    ax.margins(y=0.2)
    ax.legend(frameon=False, ncols=len(selectors) + 1, loc="upper center")
    return ax


def _bars(values: pd.Series, form: str, ax: Axes | None) -> Axes:
    ax = ax or bar_axes(values.index)
    bars(ax, values)
    ax.bar_label(ax.containers[-1], [form.format(value) for value in values], padding=3)  # type: ignore[arg-type]
    ax.margins(x=0.15)
    return ax
