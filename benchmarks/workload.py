"""The time of a recurring workload after a search, as a share of the default's, replayed from tables.

Usage: python benchmarks/workload.py FOLDER... [--budget 0.5]...

Each folder has runs.csv (instances × configurations, with the default first) and parameters.csv. The default's runs are
known at the start, and their total time is the unit of the budget.
"""

import math
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sweep import Sweep, show, sweep_options

from alors import Scenario, collect


def scenario_in(folder: Path) -> Scenario:
    times, parameters = (pd.read_csv(folder / name, index_col=0) for name in ("runs.csv", "parameters.csv"))
    return Scenario(times, cutoff=2 * times.max(axis=None), algorithm_features=parameters, name=folder.name)


def share(full: Scenario, budget: float, seed: int) -> dict[str, float]:
    times = full.performance.to_dict("index")

    def run(instance: str, algorithm: str, limit: float) -> float:
        return times[instance][algorithm] if times[instance][algorithm] < limit else math.inf

    default = full.performance.iloc[:, 0].sum()
    start = full.hide(np.indices(full.performance.shape)[1] > 0)
    filled = collect(run, start, budget=budget * default, goal="workload", random_state=seed)
    confirmed = sum(times[instance][pick] for instance, pick in filled.source["search"]["workload"].items())
    return {"share": confirmed / default, "whole table": full.performance.min(axis=1).sum() / default}


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--budget", "budgets", multiple=True, default=[0.5, 1.0], type=click.FloatRange(0))
@sweep_options
def main(folders: tuple[Path, ...], budgets: tuple[float, ...], sweep: Sweep) -> None:
    results = sweep(share, scenario=[scenario_in(folder) for folder in folders], budget=budgets)
    table = results.pivot_table("share", "scenario", "budget").add_prefix("budget ")
    show(table.join(results.groupby("scenario")["whole table"].mean()))


if __name__ == "__main__":
    main()
