"""The search for a portfolio in replay: how many times lower than the default's its PAR10 is on new instances.

Usage: python benchmarks/search.py FOLDER... [--budget 10]... [--method configure]...

It replays a simulated table of 81 configurations, and scenarios whose single best stands for the default. Seeds take
turns over three folds. The budget's unit is the default's total time.
"""

import math
from collections.abc import Callable

import click
import numpy as np
import pandas as pd
from simulated_solver import simulated_table
from sweep import Sweep, scenarios_argument, show, sweep_options

from alors import Alors, Scenario, collect, configure

FOLDS = 3


def replay(full: Scenario) -> Callable[[str, str, float], float]:
    times = full.performance.to_dict("index")
    return lambda instance, name, limit: times[instance][name] if times[instance][name] < limit else math.inf


def configured(full: Scenario, test: Scenario, default: str, budget: float, seed: int) -> pd.Series:
    """The space is the table's parameters, or else one choice among its algorithms."""
    values = full.algorithms.to_frame() if full.algorithm_features is None else full.algorithm_features
    names = dict(zip(values.itertuples(index=False, name=None), values.index, strict=True))
    space = {key: {"choices": list(column.unique()), "default": column[default]} for key, column in values.items()}
    run = replay(full)

    def name_of(configuration: dict[str, str]) -> str:
        return names[tuple(configuration[key] for key in space)]

    def run_configuration(instance: str, configuration: dict[str, str], limit: float) -> float:
        return run(instance, name_of(configuration), limit)

    filled = configure(run_configuration, space, full.features, cutoff=full.cutoff, budget=budget, random_state=seed)
    return picks(filled, test).map(filled.configurations).map(name_of)


def collected(full: Scenario, test: Scenario, default: str, budget: float, seed: int) -> pd.Series:
    empty = full.hide(np.ones(full.performance.shape, bool))
    return picks(collect(replay(full), empty, budget=budget, random_state=seed), test)


def picks(training: Scenario, test: Scenario) -> pd.Series:
    return Alors(random_state=0).fit(training).recommend(test.features)


METHODS = {"configure": configured, "collect": collected}


def losses(scenario: Scenario, method: str, budget: float, seed: int) -> dict[str, float]:
    """The best one in hindsight bounds every search for one configuration, such as SMAC3's or a random one."""
    scenario = scenario.subset(scenario.instances[np.isfinite(scenario.performance).any(axis=1)])
    order = np.random.default_rng(seed // FOLDS).permutation(scenario.instances)
    test = scenario.subset(order[seed % FOLDS :: FOLDS])
    full = scenario.subset(scenario.instances.difference(test.instances))
    default = "default" if "default" in scenario.algorithms else scenario.loss.mean().idxmin()
    seconds = budget * full.performance[default].clip(upper=full.cutoff).sum()
    chosen = picks(full, test) if method == "full table" else METHODS[method](full, test, default, seconds, seed)
    means = test.loss.mean()
    ours = np.mean([test.loss.at[cell] for cell in chosen.items()])
    return {"ours": ours, "default": means[default], "best one": means.min()}


@click.command(help=__doc__)
@scenarios_argument
@click.option("--budget", "budgets", multiple=True, default=[2.0, 10.0], type=click.FloatRange(0))
@click.option("--method", "methods", multiple=True, default=list(METHODS), type=click.Choice(METHODS))
@sweep_options
def main(scenarios: list[Scenario], budgets: tuple[float, ...], methods: tuple[str, ...], sweep: Sweep) -> None:
    scenarios = [simulated_table(), *scenarios]
    searches = sweep(losses, scenario=scenarios, method=methods, budget=budgets)
    searches = searches.pivot_table("ours", "scenario", ["method", "budget"])
    searches.columns = [f"{method}, {budget:g}" for method, budget in searches.columns]
    bounds = sweep(losses, scenario=scenarios, method=["full table"], budget=[0]).groupby("scenario")
    bounds = bounds[["default", "best one", "ours"]].mean().rename(columns={"ours": "full table"})
    show(searches.join(bounds).rdiv(bounds["default"], axis=0).drop(columns="default"), digits=2)


if __name__ == "__main__":
    main()
