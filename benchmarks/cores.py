"""The remaining gap of plans on one, two and four cores: each runtime scenario's own folds, feature costs paid.

All numbers of cores come from one fit for each fold. The second table has the CPU time of planning one instance on
four cores, from a model that is fitted to the whole scenario.

Usage: python benchmarks/cores.py FOLDER...
"""

import time
import warnings

import click
import numpy as np
from sweep import scenarios_argument, show, sweep_options, with_mean

from alors import Alors, DataWarning
from alors.evaluation.protocols import evaluate_by_cores

CORES = (1, 2, 4)
SELECTORS = ("alors", "static")
TIMED_INSTANCES = 30


def gaps(scenario, selector, seed):
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        results = evaluate_by_cores(scenario, selector, CORES, random_state=seed)
    return {f"{selector}, {cores}": results[cores].gap for cores in CORES}


def planning_time(scenario, seed):
    """The median milliseconds that `Alors.schedule` takes, and those of the first call, which also makes tables."""
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        model = Alors(random_state=seed).fit(scenario)
        rows = np.random.default_rng(seed).integers(len(scenario.instances), size=TIMED_INSTANCES)
        times = [_milliseconds(model, scenario.features.iloc[[row]]) for row in rows]
    return {"median, ms": float(np.median(times)), "first call, ms": times[0]}


def _milliseconds(model, features):
    start = time.process_time()
    model.schedule(features, cores=4)
    return 1000 * (time.process_time() - start)


@click.command(help=__doc__)
@scenarios_argument
@sweep_options
def main(scenarios, sweep):
    timed = [scenario for scenario in scenarios if scenario.objective.is_runtime]
    if not timed:
        raise click.UsageError("none of these scenarios measures runtime")
    parts = sweep(gaps, scenario=timed, selector=SELECTORS)
    columns = [f"{selector}, {cores}" for selector in SELECTORS for cores in CORES]
    show(with_mean(parts.groupby("scenario")[columns].mean()))
    times = sweep(planning_time, scenario=timed).groupby("scenario")[["median, ms", "first call, ms"]].mean()
    show(times.agg(["min", "median", "max"]).rename_axis("over the scenarios"), digits=1)


if __name__ == "__main__":
    main()
