"""Matrix completion against cold start, from 0 to 90% of the runs hidden, as a table and a figure.

Usage: python benchmarks/curves.py FOLDER... [-o FIGURE]
"""

from pathlib import Path

import click
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from sweep import save, scenarios_argument, show, sweep_options

from alors import evaluate, evaluate_completion

SHARES = [0.0, 0.2, 0.4, 0.6, 0.8, 0.9]
COLOURS = {"completion": "#0072b2", "column means": "#999999", "cold start": "#d55e00"}


def curves(scenario, share, seed):
    trial = evaluate_completion(scenario, shares=[share], repeats=1, random_state=seed).trials.iloc[0]
    cold_start = evaluate(scenario, hide=share, random_state=seed).gap
    return {"completion": trial["gap"], "column means": trial["column_means"], "cold start": cold_start}


def drawn(means):
    names = means.index.unique("scenario")
    rows, columns = -(-len(names) // 3), min(len(names), 3)
    figure = Figure((3.8 * columns, 3.2 * rows), layout="constrained")
    for place, name in enumerate(names):
        ax = figure.add_subplot(rows, columns, place + 1)
        means.loc[name].plot(ax=ax, color=COLOURS, marker="o", legend=not place)
        ax.axhline(1, color="black", linewidth=0.8, linestyle=":")
        ax.set(xlabel="runs hidden", ylabel="remaining gap", ylim=(0, None))
        ax.set_title(name, fontsize=10, parse_math=False)
        ax.xaxis.set_major_formatter(PercentFormatter(1, 0))
    return figure


@click.command(help=__doc__)
@scenarios_argument
@click.option("-o", "--output", default="docs/figures/curves.png", type=click.Path(path_type=Path), show_default=True)
@sweep_options
def main(scenarios, output, sweep):
    parts = sweep(curves, scenario=scenarios, share=SHARES)
    means = parts.groupby(["scenario", "share"], sort=False)[list(COLOURS)].mean()
    table = means.stack().unstack("share", sort=False).rename(columns="{:.0%}".format)
    show(table.set_axis(table.index.map(", ".join)))
    save(drawn(means), output)


if __name__ == "__main__":
    main()
