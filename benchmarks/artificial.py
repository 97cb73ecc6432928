"""The grid of the Alors paper's table 6: the mean rank of the pick among 30, as Matchbox / Alors.

Usage: python benchmarks/artificial.py
"""

import click
from sweep import show, sweep_options

from alors import compare
from aslib_loaders import make_artificial

SELECTORS = ["matchbox", "alors"]


def artificial(noise, share, seed):
    scenario = make_artificial(noise=noise, random_state=seed)
    return compare(scenario, SELECTORS, hide=share, random_state=seed).table.loc[SELECTORS, "rank"].to_dict()


@click.command(help=__doc__)
@sweep_options
def main(sweep):
    parts = sweep(artificial, noise=[0.1, 0.25, 0.5, 1.0], share=[0.0, 0.2, 0.5, 0.8])
    means = parts.groupby(["noise", "share"])[SELECTORS].mean().map("{:.2f}".format)
    show(means.agg(" / ".join, axis=1).unstack().rename(columns="{:.0%} hidden".format))


if __name__ == "__main__":
    main()
