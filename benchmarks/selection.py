"""The remaining gap of each selector on each scenario: its own folds, feature costs paid.

Usage: python benchmarks/selection.py FOLDER... [--selector NAME]...
"""

import click
from sweep import Sweep, scenarios_argument, show, sweep_options

from alors import Scenario

SELECTORS = [
    "alors",
    "alors+schedule",
    "classic",
    "regression",
    "pairwise",
    "isac",
    "sunny+schedule",
    "static+schedule",
]


@click.command(help=__doc__)
@scenarios_argument
@click.option("--selector", "selectors", multiple=True, default=SELECTORS, help="As for alors benchmark.")
@sweep_options
def main(scenarios: list[Scenario], selectors: tuple[str, ...], sweep: Sweep) -> None:
    result = sweep.benchmark(scenarios, selectors)
    table = result.table.astype(object)
    table.loc["CPU seconds"] = result.means("seconds").sum().map("{:.0f}".format)
    show(table)
    print(result.verdict)


if __name__ == "__main__":
    main()
