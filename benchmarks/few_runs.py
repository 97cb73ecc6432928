"""Selection from few runs: completion, its calibration, and cold start from random or suggested runs.

Usage: python benchmarks/few_runs.py FOLDER... [--part completion|random|suggested]...
"""

import click
import numpy as np
import pandas as pd
from sweep import scenarios_argument, show, sweep_options, with_mean

from alors import Alors, Scenario, evaluate, evaluate_completion, suggest

HIDDEN = 0.8
ROUNDS = 10


class FromSuggestedRuns(Alors):
    """Starts from an empty table, and makes as many runs as hiding at random leaves."""

    def fit(self, scenario):
        count = scenario.hide(HIDDEN, self.random_state).performance.count().sum()
        hidden = pd.DataFrame(True, scenario.instances, scenario.algorithms)
        for size in np.diff(np.linspace(0, count, ROUNDS + 1).astype(int)):
            for run in suggest(scenario.hide(hidden), int(size), random_state=self.random_state).itertuples():
                hidden.at[run.instance, run.algorithm] = False
        return super().fit(scenario.hide(hidden))


def completion(scenario, seed):
    bare = Scenario(scenario.performance, None, scenario.maximize, scenario.cutoff)
    half, most = evaluate_completion(scenario, shares=[0.5, HIDDEN], repeats=1, random_state=seed).trials.itertuples()
    return {
        "50%": half.gap,
        "50%, column means": half.column_means,
        "80%": most.gap,
        "80%, no features": evaluate_completion(bare, shares=[HIDDEN], repeats=1, random_state=seed).trials.gap[0],
        "80%, column means": most.column_means,
        "coverage, 50%": half.coverage,
        "coverage, 80%": most.coverage,
        "calibration error, 50%": half.calibration_error,
        "calibration error, 80%": most.calibration_error,
    }


def random(scenario, seed):
    return {"cold start, random runs": evaluate(scenario, hide=HIDDEN, random_state=seed).gap}


def suggested(scenario, seed):
    return {"cold start, suggested runs": evaluate(scenario, FromSuggestedRuns(), random_state=seed).gap}


PARTS = {part.__name__: part for part in (completion, random, suggested)}


@click.command(help=__doc__)
@scenarios_argument
@click.option("--part", "parts", multiple=True, default=list(PARTS), type=click.Choice(PARTS))
@sweep_options
def main(scenarios, parts, sweep):
    tables = [sweep(PARTS[part], scenario=scenarios).drop(columns="seed").groupby("scenario").mean() for part in parts]
    show(with_mean(pd.concat(tables, axis=1)))


if __name__ == "__main__":
    main()
