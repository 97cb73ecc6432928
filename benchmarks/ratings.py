"""The two experiments of Collins et al. on selection per rating, as means over seeds.

Usage: python benchmarks/ratings.py MOVIELENS [--seeds N]
"""

import click
import pandas as pd

from alors.ratings import Pool, Ratings, study
from aslib_loaders import load_movielens
from aslib_loaders.downloads import cache_folder


def experiments(ratings: Ratings, seed: int) -> dict[str, pd.DataFrame | pd.Series]:
    """The study's tables, by their titles."""
    pool = Pool(random_state=seed, cache=cache_folder() / "pool")
    result = study(ratings, pool, random_state=seed)
    click.echo(f"Seed {seed}. {result.verdict}")
    oracle = pd.DataFrame({"rmse": [result.oracle], "best": [1.0]}, ["oracle"])
    return {
        "First experiment": pd.concat([result.algorithms, oracle]),
        "Second experiment": result.methods.drop(columns="level"),
        "True ranks of the picks": result.ranks,
        "CPU seconds": result.seconds,
    }


@click.command(help=__doc__)
@click.argument("source")
@click.option("--seeds", default=3, show_default=True)
def main(source: str, seeds: int) -> None:
    ratings = load_movielens(source)
    by_seed = [experiments(ratings, seed) for seed in range(seeds)]
    for title in by_seed[0]:
        means = pd.concat(tables[title] for tables in by_seed).groupby(level=0, sort=False).mean()
        click.echo(f"\n{title}\n{means.round(4).to_string()}")


if __name__ == "__main__":
    main()
