"""The remaining gap of each selector on each scenario: its own folds, feature costs paid.

Usage: python benchmarks/selection.py FOLDER... [--selector NAME]...
"""

import time

import click
import pandas as pd
from sweep import scenarios_argument, show, sweep_options, with_mean

from alors import evaluate

COLUMNS = ["alors", "alors:schedule", "classic", "regression", "pairwise", "isac", "sunny:schedule", "static:schedule"]


def selection(scenario, column, seed):
    selector, _, schedule = column.partition(":")
    start = time.process_time()
    gap = evaluate(scenario, selector, schedule=bool(schedule), random_state=seed).gap
    return {"gap": gap, "seconds": time.process_time() - start}


@click.command(help=__doc__)
@scenarios_argument
@click.option("--selector", "columns", multiple=True, default=COLUMNS, help="A name, or NAME:schedule.")
@sweep_options
def main(scenarios, columns, sweep):
    parts = sweep(selection, scenario=scenarios, selector=columns)
    gaps, seconds = (parts.pivot_table(name, "scenario", "selector")[list(columns)] for name in ("gap", "seconds"))
    show(pd.concat([with_mean(gaps), seconds.sum().map("{:.0f}".format).to_frame("CPU seconds").T]))


if __name__ == "__main__":
    main()
