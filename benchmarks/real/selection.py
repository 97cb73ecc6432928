"""Learn a portfolio of real solvers, and time it on new instances beside each solver alone.

Usage: python benchmarks/real/selection.py FOLDER mip|other-mip|sat|smt [--train-only]

The solvers of the domain must be on the PATH, and SAT needs `pip install cnfgen`. Instances, journals and timings stay
in FOLDER, so it goes on where it stopped.
"""

from pathlib import Path

import click
import pandas as pd
from contest import alors, bare, cold, measure, summary, use_one_core, warm
from domains import CUTOFF, DOMAINS, write_portfolio

from alors import Solver, evaluate
from aslib_loaders import load_portfolio


def contenders(solvers, cutoff, solver, portfolio, model):
    alone = {name: bare(cutoff, (name, {})) for name in solvers}
    together = bare(cutoff, *((name, {}) for name in solvers))
    return alone | {"all on one core": together, "Solver": warm(solver), "alors solve": cold(portfolio, model)}


def with_winners_alone(timings):
    """Add the bare run of each solver that won in `Solver`. It lacks the features, the lost runs and the overhead."""
    winners = timings[timings["contender"] == "Solver"].set_index("instance")["algorithm"]
    bare_runs = timings[timings["contender"] == timings["instance"].map(winners.fillna("Solver"))]
    return pd.concat([timings, bare_runs.assign(contender="its winners alone")], ignore_index=True)


def estimate(evaluation):
    warm, cold = evaluation.speedups["single best"], evaluation.speedups_per_call["single best"]
    return f"evaluate expects speed-ups of {warm:.2f} for Solver and {cold:.2f} for alors solve."


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("name", type=click.Choice(DOMAINS))
@click.option("--train-only", is_flag=True, help="Stop before the timings, which need a quiet machine.")
def main(folder, name, train_only):
    domain, folder = DOMAINS[name], folder / name
    domain.instances(folder, "training")
    portfolio = write_portfolio(folder / "defaults.toml", f"training/*{domain.ending}", domain.solvers, CUTOFF)
    model = folder / "defaults.model"
    alors("collect", portfolio)
    alors("fit", portfolio, "-o", model)
    if not train_only:
        use_one_core()
        with Solver(portfolio, model) as solver:
            everyone = contenders(domain.solvers, CUTOFF, solver, portfolio, model)
            timings = measure(everyone, domain.instances(folder, "new"), folder / "selection.jsonl")
        print(summary(with_winners_alone(timings), domain.solvers, CUTOFF))
        print(estimate(evaluate(load_portfolio(portfolio), schedule=True)))


if __name__ == "__main__":
    main()
