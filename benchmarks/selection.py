"""The remaining gap of each selector on each scenario: its own folds, feature costs paid.

Usage: python benchmarks/selection.py FOLDER... [--selector NAME]...
"""

import time

import click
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
    table = with_mean(gaps)
    table.loc["CPU seconds"] = seconds.sum().map("{:.0f}".format)
    show(table)


if __name__ == "__main__":
    main()
