"""The fitted recommender beside SVD++, both trained on the same 80% of the ratings and tested on the rest.

Usage: python benchmarks/ratings_recommender.py MOVIELENS [--seeds N]
"""

import time
from itertools import combinations

import click
import numpy as np
import pandas as pd
from scipy import stats

from alors.ratings import Pool, Ratings, Recommender
from aslib_loaders import load_movielens


def rmse(errors: pd.Series) -> float:
    return np.sqrt((errors**2).mean())


def accuracy(errors: pd.Series, reference: pd.Series) -> dict[str, float]:
    """The RMSE, and the percentage by which it is below the reference's, with a paired 95% interval over users."""

    def gain(own: np.ndarray, other: np.ndarray, axis: int = -1) -> np.ndarray:
        return 100 * (1 - np.sqrt(own.sum(axis) / other.sum(axis)))

    by_user = [(series**2).groupby(level="user").sum().to_numpy() for series in (errors, reference)]
    result = stats.bootstrap(by_user, gain, paired=True, n_resamples=2000, method="percentile", random_state=0)
    low, high = result.confidence_interval
    return {"RMSE": rmse(errors), "gain, %": gain(*by_user), "low": low, "high": high}


def best_fixed_pair(model: Recommender, test: Ratings) -> pd.Series:
    """The errors of the mean of the two algorithms that do best together. It is chosen on the test ratings."""
    errors = {name: model.pool_.predict(name, test.pairs) - test.values for name in model.pool_.models}
    blends = {pair: (errors[pair[0]] + errors[pair[1]]) / 2 for pair in combinations(errors, 2)}
    best = min(blends, key=lambda pair: rmse(blends[pair]))
    click.echo(f"The best fixed pair is {' and '.join(best)}.")
    return blends[best]


def compare(ratings: Ratings, seed: int) -> pd.DataFrame:
    train, test = ratings.split(0.8, seed)
    alone = Pool(["SVD++"], random_state=seed).errors(train, test)
    reference = alone.errors["SVD++"]
    rows = {"SVD++": {"RMSE": rmse(reference), **alone.seconds.loc["SVD++"]}}

    start = time.process_time()
    model = Recommender(random_state=seed).fit(train)
    train_seconds = time.process_time() - start
    for k in (1, 2):
        start = time.process_time()
        errors = model.set_params(k=k).predict(test.pairs) - test.values
        seconds = {"train": train_seconds, "predict": time.process_time() - start}
        rows[f"Recommender, k={k}"] = accuracy(errors, reference) | seconds
    rows["best fixed pair"] = accuracy(best_fixed_pair(model, test), reference)
    return pd.DataFrame.from_dict(rows, orient="index")


@click.command(help=__doc__)
@click.argument("source")
@click.option("--seeds", default=3, show_default=True)
def main(source: str, seeds: int) -> None:
    ratings = load_movielens(source)
    tables = []
    for seed in range(seeds):
        tables.append(compare(ratings, seed))
        click.echo(f"Seed {seed}; train and predict are CPU seconds\n{tables[-1].round(4).to_string()}\n")
    means = pd.concat(tables).groupby(level=0, sort=False).mean()
    click.echo(f"Means\n{means.round(4).to_string()}")


if __name__ == "__main__":
    main()
