"""The tables of docs/ratings.md: the per-rating study, as means over seeds.

Usage: python benchmarks/ratings.py MOVIELENS [--seeds N] [--recommender]
"""

import click
import numpy as np
import pandas as pd

from alors.ratings import AlorsPerRating, Pool, Recommender, study
from alors.ratings._features import of_the_paper
from aslib_loaders import load_movielens
from aslib_loaders.downloads import cache_folder


class OnPaperFeatures(AlorsPerRating):
    """Alors with no more features than the linear learner has."""

    def fit(self, table):
        narrow = table.subset(np.ones(len(table), bool))
        narrow.features = of_the_paper(table.features)
        return super().fit(narrow)

    def predict(self, features):
        return super().predict(of_the_paper(features))


def experiments(ratings, pool):
    seed = pool.random_state
    extra = {"alors_paper_features": OnPaperFeatures(random_state=seed)}
    result = study(ratings, pool, selectors=extra, retrain=True, random_state=seed)
    click.echo(f"Seed {seed}. {result.verdict}")
    algorithms = result.algorithms.copy()
    algorithms.loc["oracle"] = result.oracle, 1.0
    return {
        "First": algorithms,
        "Second": result.methods.drop(columns="level"),
        "Ranks": result.ranks,
        "CPU": result.seconds,
    }


def recommender(ratings, pool):
    """The fitted recommender beside SVD++, both trained on 90% of the ratings."""
    train, test = ratings.split(0.9, pool.random_state)
    model = Recommender(pool, random_state=pool.random_state).fit(train)
    predictions = {f"recommender, k={k}": model.set_params(k=k).predict(test.pairs) for k in (1, 2)}
    predictions["SVD++"] = model.pool_.predict("SVD++", test.pairs)
    return {"RMSE": np.sqrt((pd.DataFrame(predictions).sub(test.values, axis=0) ** 2).mean())}


@click.command()
@click.argument("source")
@click.option("--seeds", default=3, show_default=True)
@click.option("--recommender", "fitted", is_flag=True, help="Measure the fitted recommender, not the study.")
def main(source, seeds, fitted):
    ratings, measure = load_movielens(source), recommender if fitted else experiments
    runs = [measure(ratings, Pool(random_state=seed, cache=cache_folder() / "pool")) for seed in range(seeds)]
    for title in runs[0]:
        means = pd.concat(run[title] for run in runs).groupby(level=0, sort=False).mean()
        click.echo(f"\n{title}\n{means.round(4).to_string()}")


if __name__ == "__main__":
    main()
