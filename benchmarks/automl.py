"""Configurations on new data sets: the regret after a few runs, and the ranking of configurations that never ran.

FOLDER holds error_matrix.csv and dataset_sizes.csv of the Oboe project (Yang et al. 2019).

Usage: python benchmarks/automl.py FOLDER
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from sweep import show, sweep_options

from alors import Alors, Scenario
from alors.evaluation.metrics import kendall_tau, ndcg, regret
from aslib_loaders import hyperparameter_features

RUNS = 10


def load(folder):
    errors, sizes = (pd.read_csv(folder / name, index_col=0) for name in ("error_matrix.csv", "dataset_sizes.csv"))
    sizes = sizes.set_axis(["rows", "columns"], axis=1).reindex(errors.index)
    return Scenario(errors, sizes, algorithm_features=hyperparameter_features(errors.columns), name=folder.name)


def splits(scenario, seed):
    for parts in KFold(10, shuffle=True, random_state=seed).split(scenario.instances):
        yield [scenario.subset(scenario.instances[part]) for part in parts]


def suggested_runs(train, test, seed):
    """The best error so far after each run, when each run is chosen in the light of those before."""
    model = Alors(random_state=seed).fit(train)
    runs = test.performance * np.nan
    for _ in range(RUNS):
        for run in model.suggest(test.features, runs, n=1).itertuples():
            runs.at[run.instance, run.algorithm] = test.performance.at[run.instance, run.algorithm]
        yield runs.min(axis=1)


def greedy_portfolio(train, test, _):
    chosen, best = [], pd.Series(np.inf, train.instances)
    for _ in range(RUNS):
        chosen.append(train.performance.clip(upper=best, axis=0).mean().idxmin())
        best = train.performance[chosen].min(axis=1)
        yield test.performance[chosen].min(axis=1)


def random_runs(_, test, seed):
    shuffled = np.random.default_rng(seed).permuted(test.performance.to_numpy(), axis=1)
    return [pd.Series(shuffled[:, : n + 1].min(axis=1), test.instances) for n in range(RUNS)]


METHODS = {"suggest": suggested_runs, "fixed greedy portfolio": greedy_portfolio, "random": random_runs}


def search(scenario, method, seed):
    best = pd.concat(pd.concat(METHODS[method](train, test, seed), axis=1) for train, test in splits(scenario, seed))
    regrets = best.sub(scenario.performance.min(axis=1), axis=0).mean()
    return {f"after {n}": regrets[n - 1] for n in (1, 2, 3, 5, 10)}


def never_run(scenario, method, seed):
    """A family's mean is taken on the instance itself where that is known, and on the training instances if not."""
    unseen = np.random.default_rng(seed).permutation(len(scenario.algorithms)) < len(scenario.algorithms) // 5
    part, family = scenario.hide(np.tile(unseen, (len(scenario.instances), 1))), scenario.algorithm_features.algorithm
    by_family = part.performance.T.groupby(family).transform("mean").fillna(part.performance.mean(axis=1)).T

    def predicted(train, test):
        if method == "Alors":
            return Alors(random_state=seed).fit(train).predict(test.features)
        return test.performance.notna() * 0 + by_family.loc[train.instances].mean()

    known = Alors(random_state=seed).fit(part).complete() if method == "Alors" else by_family
    new = pd.concat(predicted(train, test) for train, test in splits(part, seed)).loc[scenario.instances]
    truth, figures = scenario.performance.loc[:, unseen], {}
    for kind, table in {"known": known.loc[:, unseen], "new": new.loc[:, unseen]}.items():
        figures[f"{kind}: Kendall's tau"] = kendall_tau(truth, table).mean()
        figures[f"{kind}: NDCG"] = ndcg(truth, table).mean()
        figures[f"{kind}: regret"] = regret(truth, table.idxmin(axis=1)).mean()
    return figures


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@sweep_options
def main(folder, sweep):
    for function, methods in {search: METHODS, never_run: ["Alors", "family's mean"]}.items():
        parts = sweep(function, scenario=[load(folder)], method=methods)
        show(parts.drop(columns=["scenario", "seed"]).groupby("method", sort=False).mean(), digits=4)


if __name__ == "__main__":
    main()
