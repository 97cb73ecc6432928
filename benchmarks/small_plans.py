"""How far a schedule that is learnt from 100 instances can end behind the single pick or a static schedule.

Each runtime source of the suite gives a draw of 100 training instances for each seed, and up to 300 of its other
instances are tested.

Usage: python benchmarks/small_plans.py --data FOLDER
"""

import warnings
from pathlib import Path

import click
import numpy as np
import pandas as pd
from suite.tasks import SOURCES, WHOLE, Task

from alors import Alors, DataWarning, evaluate_plans
from alors.selectors import StaticSchedule

TRAINED = 100
TESTED = 300


def regrets(scenario, seed):
    """How much each way of choosing loses to the virtual best, as a mean over the tested instances."""
    order = np.random.default_rng(seed).permutation(scenario.instances)
    training = scenario.subset(order[:TRAINED])
    test = scenario.subset(order[TRAINED : TRAINED + TESTED])
    model = Alors(random_state=seed).fit(training)
    static = StaticSchedule().fit(training)
    plans = {
        "single best": {name: [pick] for name, pick in static.recommend(test.features).items()},
        "pick": {name: [*model.feature_steps_, pick] for name, pick in model.recommend(test.features).items()},
        "static": static.schedule(test.features),
        "schedule": model.schedule(test.features),
    }
    virtual_best = test.loss.min(axis=1).mean()
    return {name: evaluate_plans(test, plan).picks["performance"].mean() - virtual_best for name, plan in plans.items()}


def gaps(scenario, seeds):
    """A row for each draw. All draws of a scenario share the single best's mean regret, which varies widely."""
    draws = pd.DataFrame([regrets(scenario, seed) for seed in range(seeds)])
    return draws.drop(columns="single best") / draws["single best"].mean()


@click.command(help=__doc__)
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), envvar="ALORS_DATA", required=True)
@click.option("--seeds", type=click.IntRange(1), default=6, show_default=True)
def main(data, seeds):
    scenarios = {source.name: Task(source, WHOLE).scenario(data, 0) for source in SOURCES if "aslib/" in source.path}
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        large = {name: each for name, each in scenarios.items() if each.cutoff and len(each.instances) > 2 * TRAINED}
        draws = pd.concat({name: gaps(scenario, seeds) for name, scenario in large.items()})
    behind = draws["schedule"] - draws[["pick", "static"]].min(axis=1)
    print(draws.groupby(level=0).mean().round(3), draws.mean().round(3).to_string(), sep="\n\n")
    print(f"\nThe schedule is over 0.1 behind the better of the two in {(behind > 0.1).sum()} of {len(draws)} draws.")
    print(f"At worst it is {behind.max():.2f} behind.")


if __name__ == "__main__":
    main()
