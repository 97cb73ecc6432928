"""The CPU time that the search itself takes, on a simulated solver with 150 parameters.

Usage: python benchmarks/thinking.py [--budget SECONDS]...
"""

import time

import click
from simulated_solver import CUTOFF, SimulatedSolver
from sweep import Sweep, show, sweep_options

from alors import configure


def thinking(parameters: int, budget: float, seed: int) -> dict[str, float]:
    """The simulated runs take next to no CPU time, so all of it is counted as thinking."""
    solver = SimulatedSolver(parameters, 8, seed)
    features, tried = solver.instances(100), []

    def run(instance: str, configuration: dict[str, object], limit: float) -> float:
        tried.append(hash(tuple(configuration.items())))
        return solver.run(instance, configuration, limit)

    started = time.process_time()
    configure(run, solver.space, features, cutoff=CUTOFF, budget=budget, random_state=seed)
    seconds = time.process_time() - started
    return {"runs": len(tried), "configurations": len(set(tried)), "seconds": seconds, "share": seconds / budget}


@click.command(help=__doc__)
@click.option("--budget", "budgets", multiple=True, default=[600.0, 36_000.0], type=click.FloatRange(1))
@sweep_options
def main(budgets: tuple[float, ...], sweep: Sweep) -> None:
    show(sweep(thinking, parameters=[150], budget=budgets).groupby("budget").mean().drop(columns="seed"))


if __name__ == "__main__":
    main()
