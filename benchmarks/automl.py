"""Configurations on new data sets: the regret after a few runs, and the ranking of configurations that never ran.

FOLDER holds error_matrix.csv and dataset_sizes.csv of the Oboe project (Yang et al. 2019).

Usage: python benchmarks/automl.py FOLDER
"""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from suite.tasks import load_automl
from sweep import Sweep, show, sweep_options

from alors import Alors, Scenario
from alors.evaluation.metrics import kendall_tau, ndcg, regret

FOLDS = 10
RUNS = 10
REPORTED_RUNS = (1, 2, 3, 5, 10)


def splits(scenario: Scenario, seed: int) -> Iterator[tuple[Scenario, Scenario]]:
    """The training part and the test part of each fold."""
    for train, test in KFold(FOLDS, shuffle=True, random_state=seed).split(scenario.instances):
        yield scenario.subset(scenario.instances[train]), scenario.subset(scenario.instances[test])


def suggested_runs(train: Scenario, test: Scenario, seed: int) -> Iterator[pd.Series]:
    """Each run is chosen in the light of those before."""
    model = Alors(random_state=seed).fit(train)
    runs = pd.DataFrame(np.nan, test.instances, test.algorithms)
    for _ in range(RUNS):
        for run in model.suggest(test.features, runs, n=1).itertuples():
            runs.at[run.instance, run.algorithm] = test.performance.at[run.instance, run.algorithm]
        yield runs.min(axis=1)


def greedy_portfolio(train: Scenario, test: Scenario, seed: int) -> Iterator[pd.Series]:
    """Each run is the one that most lowers the mean best error in training. All data sets get the same runs."""
    chosen = []
    best = pd.Series(np.inf, train.instances)
    for _ in range(RUNS):
        chosen.append(train.performance.clip(upper=best, axis=0).mean().idxmin())
        best = train.performance[chosen].min(axis=1)
        yield test.performance[chosen].min(axis=1)


def random_runs(train: Scenario, test: Scenario, seed: int) -> Iterator[pd.Series]:
    shuffled = np.random.default_rng(seed).permuted(test.performance.to_numpy(), axis=1)
    for count in range(1, RUNS + 1):
        yield pd.Series(shuffled[:, :count].min(axis=1), test.instances)


# Each yields the best error so far on every test data set, after one run, after two, and so on.
SEARCHES = {"suggest": suggested_runs, "fixed greedy portfolio": greedy_portfolio, "random": random_runs}


def search(scenario: Scenario, method: str, seed: int) -> dict[str, float]:
    """The mean regret of the best run so far."""
    by_fold = [pd.concat(SEARCHES[method](train, test, seed), axis=1) for train, test in splits(scenario, seed)]
    regrets = pd.concat(by_fold).sub(scenario.performance.min(axis=1), axis=0).mean()
    return {f"after {count}": regrets[count - 1] for count in REPORTED_RUNS}


def alors_predictions(scenario: Scenario, seed: int) -> dict[str, pd.DataFrame]:
    by_fold = [Alors(random_state=seed).fit(train).predict(test.features) for train, test in splits(scenario, seed)]
    return {"known": Alors(random_state=seed).fit(scenario).complete(), "new": pd.concat(by_fold)}


def family_means(scenario: Scenario, seed: int) -> dict[str, pd.DataFrame]:
    """The mean of a configuration's family: on the data set itself if that is known, and over training if it is new."""
    family = scenario.algorithm_features["algorithm"]
    errors = scenario.performance
    known = errors.T.groupby(family).transform("mean").fillna(errors.mean(axis=1)).T
    new = known.copy()
    for train, test in splits(scenario, seed):
        new.loc[test.instances] = known.loc[train.instances].mean().to_numpy()
    return {"known": known, "new": new}


# Each predicts the whole table twice: with the data set's other runs known, and for a new data set.
PREDICTORS = {"Alors": alors_predictions, "family's mean": family_means}


def never_run(scenario: Scenario, method: str, seed: int) -> dict[str, float]:
    """How well a fifth of the configurations, of which every run is hidden, are ranked among themselves."""
    instances, algorithms = scenario.performance.shape
    hidden = np.random.default_rng(seed).permutation(algorithms) < algorithms // 5
    truth = scenario.performance.loc[:, hidden]
    predictions = PREDICTORS[method](scenario.hide(np.tile(hidden, (instances, 1))), seed)
    figures = {}
    for kind, table in predictions.items():
        predicted = table.loc[truth.index, truth.columns]
        figures[f"{kind}: Kendall's tau"] = kendall_tau(truth, predicted).mean()
        figures[f"{kind}: NDCG"] = ndcg(truth, predicted).mean()
        figures[f"{kind}: regret"] = regret(truth, predicted.idxmin(axis=1)).mean()
    return figures


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@sweep_options
def main(folder: Path, sweep: Sweep) -> None:
    scenario = load_automl(folder)
    for experiment, methods in {search: SEARCHES, never_run: PREDICTORS}.items():
        parts = sweep(experiment, scenario=[scenario], method=methods)
        show(parts.drop(columns=["scenario", "seed"]).groupby("method", sort=False).mean(), digits=4)


if __name__ == "__main__":
    main()
