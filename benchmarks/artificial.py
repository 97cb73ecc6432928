"""The grid of the Alors paper's table 6: the mean rank of the pick among 30, as Matchbox / Alors.

Usage: python benchmarks/artificial.py
"""

import click
import pandas as pd
from sweep import Sweep, show, sweep_options

from alors import benchmark
from aslib_loaders import make_artificial

SELECTORS = ["matchbox", "alors"]
NOISES = [0.1, 0.25, 0.5, 1.0]
SHARES = [0.0, 0.2, 0.5, 0.8]


def mean_ranks(sweep: Sweep, share: float) -> pd.DataFrame:
    """Noise × selectors. Each seed draws problems of its own."""
    tables = []
    for seed in range(sweep.seeds):
        problems = {str(noise): make_artificial(noise=noise, random_state=seed) for noise in NOISES}
        result = benchmark(problems, SELECTORS, hide=share, random_state=seed, resume=sweep.folder, n_jobs=sweep.jobs)
        tables.append(result.means("rank"))
    return sum(tables) / len(tables)


@click.command(help=__doc__)
@sweep_options
def main(sweep: Sweep) -> None:
    columns = {}
    for share in SHARES:
        ranks = mean_ranks(sweep, share).map("{:.2f}".format)
        columns[f"{share:.0%} hidden"] = ranks.agg(" / ".join, axis=1)
    show(pd.DataFrame(columns).rename_axis("noise"))


if __name__ == "__main__":
    main()
