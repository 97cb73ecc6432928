"""Selection from few runs: completion, its calibration, and cold start from random or suggested runs.

Usage: python benchmarks/few_runs.py FOLDER... [--part completion|random|suggested]...
"""

import click
import numpy as np
import pandas as pd
from sweep import Sweep, scenarios_argument, show, sweep_options, with_mean

from alors import Alors, Scenario, evaluate_completion, suggest

HIDDEN = 0.8
ROUNDS = 10


class FromSuggestedRuns(Alors):
    """Starts from an empty table, and makes as many runs as hiding at random leaves."""

    def fit(self, scenario: Scenario) -> Alors:
        count = scenario.hide(HIDDEN, self.random_state).performance.count().sum()
        hidden = pd.DataFrame(True, scenario.instances, scenario.algorithms)
        for size in np.diff(np.linspace(0, count, ROUNDS + 1).astype(int)):
            for run in suggest(scenario.hide(hidden), int(size), random_state=self.random_state).itertuples():
                hidden.at[run.instance, run.algorithm] = False
        return super().fit(scenario.hide(hidden))


def completion_figures(scenario: Scenario, seed: int) -> dict[str, float]:
    half, most = evaluate_completion(scenario, shares=[0.5, HIDDEN], repeats=1, random_state=seed).trials.itertuples()
    featureless = Scenario(scenario.performance, None, scenario.maximize, scenario.cutoff)
    (blind,) = evaluate_completion(featureless, shares=[HIDDEN], repeats=1, random_state=seed).trials.itertuples()
    return {
        "50%": half.gap,
        "50%, column means": half.column_means,
        "80%": most.gap,
        "80%, no features": blind.gap,
        "80%, column means": most.column_means,
        "coverage, 50%": half.coverage,
        "coverage, 80%": most.coverage,
        "calibration error, 50%": half.calibration_error,
        "calibration error, 80%": most.calibration_error,
    }


def completion(scenarios: list[Scenario], sweep: Sweep) -> pd.DataFrame:
    return sweep(completion_figures, scenario=scenarios).drop(columns="seed").groupby("scenario").mean()


def random(scenarios: list[Scenario], sweep: Sweep) -> pd.DataFrame:
    return sweep.benchmark(scenarios, {"cold start, random runs": "alors"}, hide=HIDDEN).gaps


def suggested(scenarios: list[Scenario], sweep: Sweep) -> pd.DataFrame:
    return sweep.benchmark(scenarios, {"cold start, suggested runs": FromSuggestedRuns()}).gaps


PARTS = {part.__name__: part for part in (completion, random, suggested)}


@click.command(help=__doc__)
@scenarios_argument
@click.option("--part", "parts", multiple=True, default=list(PARTS), type=click.Choice(PARTS))
@sweep_options
def main(scenarios: list[Scenario], parts: tuple[str, ...], sweep: Sweep) -> None:
    tables = [PARTS[part](scenarios, sweep) for part in parts]
    show(with_mean(pd.concat(tables, axis=1)))


if __name__ == "__main__":
    main()
