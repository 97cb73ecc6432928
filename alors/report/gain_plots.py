"""Plots of where selection loses, and of a search. Each draws on the axes that it is given, or on new ones."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from alors.diagnostics import Regrets
from alors.report import drawing
from alors.report.drawing import BLUE, GREY, INK

MOST_PARAMETERS = 12
_LONGEST_IN_SECONDS = 600


def plot_regrets(regrets: Regrets, ax: Axes | None = None) -> Axes:
    """Draw the share of the regret that the worst instances carry, by their number. A dot marks those with 90%."""
    ax = ax or drawing.new_axes(2.8)
    carried = np.append(0, regrets.instances["share"].cumsum())
    worst = len(regrets.worst)
    ax.plot(carried, color=BLUE, linewidth=2, clip_on=False)
    ax.plot(worst, carried[worst], "o", color=BLUE, clip_on=False)
    offset, alignment = ((-8, 4), "right") if worst > len(carried) / 2 else ((8, -8), "left")
    label = f"{worst:,} carry {carried[worst]:.0%}"
    ax.annotate(label, (worst, carried[worst]), offset, textcoords="offset points", ha=alignment, color=INK)
    ax.set(xlim=(0, len(carried) - 1), ylim=(0, 1.02), xlabel="instances, the worst first", ylabel="share of the loss")
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax


def plot_progress(progress: pd.DataFrame, ax: Axes | None = None, *, label: str = "performance") -> Axes:
    """Draw a search's estimate of its portfolio against the time that it has spent."""
    ax = ax or drawing.new_axes(2.8)
    size, unit = (60, "min") if progress.index[-1] > _LONGEST_IN_SECONDS else (1, "s")
    ax.step(progress.index / size, progress["performance"], where="post", color=BLUE, linewidth=2)
    ax.plot(progress.index[-1] / size, progress["performance"].iloc[-1], "o", color=BLUE)
    ax.set_xlim(left=0)
    ax.set_xlabel(f"budget spent ({unit})")
    ax.set_ylabel(label, parse_math=False)
    return ax


def plot_parameters(parameters: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the importance of the first twelve parameters; blue if one matters."""
    table = parameters.head(MOST_PARAMETERS)
    names = table["member"] + " " + table.index if parameters["member"].nunique() > 1 else table.index
    ax = ax or drawing.bar_axes(list(names))
    drawing.bars(ax, table["importance"].set_axis(names), np.where(table["matters"], BLUE, GREY))
    ax.set_xlabel("importance")
    return ax
