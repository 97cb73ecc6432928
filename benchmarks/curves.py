"""Matrix completion against cold start, from 0 to 90% of the runs hidden, as a table and a figure.

Usage: python benchmarks/curves.py FOLDER... [-o FIGURE]
"""

import math
from pathlib import Path

import click
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from sweep import Sweep, save, scenarios_argument, show, sweep_options

from alors import Scenario, evaluate_completion

SHARES = [0.0, 0.2, 0.4, 0.6, 0.8, 0.9]
COLOURS = {"completion": "#0072b2", "column means": "#999999", "cold start": "#d55e00"}
PANELS_IN_A_ROW = 3


def completion_gaps(scenario: Scenario, share: float, seed: int) -> dict[str, float]:
    trial = evaluate_completion(scenario, shares=[share], repeats=1, random_state=seed).trials.iloc[0]
    return {"completion": trial["gap"], "column means": trial["column_means"]}


def measured(scenarios: list[Scenario], sweep: Sweep) -> pd.DataFrame:
    """A row for each scenario and share, and a column for each curve."""
    parts = sweep(completion_gaps, scenario=scenarios, share=SHARES)
    means = parts.drop(columns="seed").groupby(["scenario", "share"], sort=False).mean()
    cold_starts = {share: sweep.benchmark(scenarios, ["alors"], hide=share).gaps["alors"] for share in SHARES}
    means["cold start"] = pd.concat(cold_starts).swaplevel()
    return means


def drawn(means: pd.DataFrame) -> Figure:
    names = means.index.unique("scenario")
    rows = math.ceil(len(names) / PANELS_IN_A_ROW)
    columns = min(len(names), PANELS_IN_A_ROW)
    figure = Figure((3.8 * columns, 3.2 * rows), layout="constrained")
    for place, name in enumerate(names, 1):
        ax = figure.add_subplot(rows, columns, place)
        means.loc[name].plot(ax=ax, color=COLOURS, marker="o", legend=place == 1)
        ax.axhline(1, color="black", linewidth=0.8, linestyle=":")
        ax.set(xlabel="runs hidden", ylabel="remaining gap", ylim=(0, None))
        ax.set_title(name, fontsize=10, parse_math=False)
        ax.xaxis.set_major_formatter(PercentFormatter(1, 0))
    return figure


@click.command(help=__doc__)
@scenarios_argument
@click.option("-o", "--output", default="docs/figures/curves.png", type=click.Path(path_type=Path), show_default=True)
@sweep_options
def main(scenarios: list[Scenario], output: Path, sweep: Sweep) -> None:
    means = measured(scenarios, sweep)
    table = means.stack().unstack("share", sort=False).rename(columns="{:.0%}".format)
    show(table.set_axis(table.index.map(", ".join)))
    save(drawn(means), output)


if __name__ == "__main__":
    main()
