"""Selectors that were trained within a share of the full table's time, replayed from tables of runtimes.

Usage: python benchmarks/budget.py FOLDER... [--share 0.1]... [--method collect]... [--plot FILE]
"""

import time
from pathlib import Path

import click
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.optimize import brentq
from sweep import Sweep, save, scenarios_argument, show, sweep_options, with_mean

from alors import Alors, Scenario, collect, evaluate
from alors.data.run_tables import wide_runs
from alors.evaluation.hidden_runs import calibration_error

FOLDS = 3
SHARES = (0.01, 0.03, 0.1, 0.25, 0.5, 1.0)


def run_costs(full: Scenario, limit: float) -> np.ndarray:
    return np.minimum(full.performance.to_numpy(), limit)


def collected(full: Scenario, budget: float, seed: int) -> Scenario:
    times = full.performance.to_dict("index")

    def run(instance: str, algorithm: str, limit: float) -> float:
        return times[instance][algorithm] if times[instance][algorithm] < limit else np.inf

    return collect(run, full.hide(np.ones(full.performance.shape, bool)), budget=budget, random_state=seed)


def short_limit(full: Scenario, budget: float, seed: int) -> Scenario:
    """Every cell under one limit. It is found from the full table, so that it spends the budget exactly."""
    limit = brentq(lambda limit: run_costs(full, limit).sum() - budget, 0, full.cutoff)
    return full.with_runs(wide_runs(full.performance, full.objective, limit))


def random_rows(full: Scenario, budget: float, seed: int) -> Scenario:
    """Whole rows under the cutoff while they fit, and at least one."""
    order = np.random.default_rng(seed).permutation(len(full.instances))
    fitting = (run_costs(full, full.cutoff).sum(axis=1)[order].cumsum() <= budget).sum()
    return full.subset(full.instances[order[: max(fitting, 1)]])


METHODS = {"collect": collected, "one short limit": short_limit, "random rows": random_rows}


def gap(scenario: Scenario, method: str, share: float, seed: int) -> dict[str, float]:
    """The gap of single picks against the full table's single best, and the CPU seconds that choosing runs took."""
    seconds = []
    errors = []

    class WithinBudget(Alors):
        def fit(self, full):
            if method == "full table" or (share >= 1 and method != "collect"):
                return super().fit(full)
            started = time.process_time()
            part = METHODS[method](full, share * run_costs(full, full.cutoff).sum(), seed)
            seconds.append(time.process_time() - started)
            super().fit(part)
            errors.append(error_on_stopped_runs(self, full))
            return self

    result = evaluate(scenario, WithinBudget(), folds=FOLDS, random_state=seed)
    return {"gap": result.gap, "deciding": float(np.mean(seconds or [0])), "calibration": float(np.mean(errors or [0]))}


def error_on_stopped_runs(model: Alors, full: Scenario) -> float:
    """The calibration error of the chances that the model's stopped runs would have finished."""
    stopped = model.scenario_.stopped.stack()
    cells = stopped.index[stopped]
    chance = model.completion_.uncertainty()["chance"][cells]
    return calibration_error(chance.to_numpy(), full.solved.stack()[cells].to_numpy()) if len(cells) else 0.0


def plot(curves: pd.DataFrame, full_table: float) -> Figure:
    """`curves` has a row for each share and a column for each method."""
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    ax = figure.subplots()
    for method, curve in curves.items():
        ax.plot(curve.dropna(), marker="o", label=method)
    ax.axhline(1, color="grey", linestyle=":", label="single best of the full table")
    ax.axhline(full_table, color="grey", linestyle="--", label="full table")
    ax.set(xscale="log", xlabel="share of the full table's time", ylabel="mean gap (lower is better)", ylim=(0, None))
    ax.set_xticks(curves.index, [f"{share:.0%}" for share in curves.index])
    ax.minorticks_off()
    ax.legend()
    return figure


@click.command(help=__doc__)
@scenarios_argument
@click.option("--share", "shares", multiple=True, default=SHARES, type=click.FloatRange(0, 1, min_open=True))
@click.option("--method", "methods", multiple=True, default=list(METHODS), type=click.Choice(METHODS))
@click.option("--plot", "picture", type=click.Path(path_type=Path), help="Draw the curves in this PNG file.")
@sweep_options
def main(
    scenarios: list[Scenario], shares: tuple[float, ...], methods: tuple[str, ...], picture: Path | None, sweep: Sweep
) -> None:
    timed = [scenario for scenario in scenarios if scenario.objective.is_runtime]
    results = sweep(gap, scenario=timed, method=methods, share=shares)
    full_table = sweep(gap, scenario=timed, method=["full table"], share=[1.0]).groupby("scenario")["gap"].mean()
    for method, part in results.groupby("method", sort=False):
        table = part.pivot_table("gap", "scenario", "share").rename(columns="{:.0%}".format)
        show(with_mean(table.assign(**{"full table": full_table})).rename_axis(method))
    errors = results.pivot_table("calibration", "scenario", ["method", "share"])
    errors.columns = [f"{method}, {share:.0%}" for method, share in errors.columns]
    show(with_mean(errors).rename_axis("calibration error on stopped runs"))
    show(results.pivot_table("deciding", "share", "method").rename_axis("CPU seconds to choose the runs"))
    if picture:
        save(plot(results.pivot_table("gap", "share", "method"), full_table.mean()), picture)


if __name__ == "__main__":
    main()
