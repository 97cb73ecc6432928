"""Time a portfolio of the four MIP solvers on MIPLIB 3 by cross-validation, and check them against its catalogue.

Usage: python benchmarks/real/miplib.py FOLDER MIPLIB_FOLDER [--train-only]

MIPLIB_FOLDER holds the programs as NAME.mps.gz, and catalogue.txt. Programs that no solver finishes within the cutoff
are left out. Everything stays in FOLDER, so it goes on where it stopped.
"""

import gzip
import math
import re
from pathlib import Path

import click
import numpy as np
import pandas as pd
from contest import alors, measure, summary, use_one_core
from domains import DOMAINS, write_portfolio
from selection import contenders, estimate, with_winners_alone

from alors import Alors, Solver, evaluate
from alors.portfolios.known import GAP
from aslib_loaders import load_portfolio

CUTOFF = 2
FOLDS = 5
SOLVERS = DOMAINS["mip"].solvers


def unpack(source, folder):
    """So that no contender's time includes unpacking."""
    folder.mkdir(parents=True, exist_ok=True)
    for packed in source.glob("*.mps.gz"):
        if not (folder / packed.stem).exists():
            (folder / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))


def off_the_catalogue(timings, catalogue):
    """The optimal values that differ from the catalogue's by more than the gap."""
    rows = re.findall(r"^ *(\w+)(?: +\w+){5} +(-?[\d.]+) +-?[\d.]+\s*$", catalogue.read_text(), re.MULTILINE)
    optima = {f"{name}.mps": float(value) for name, value in rows}
    found = timings.dropna(subset="answer").assign(catalogue=lambda runs: runs["instance"].map(optima))
    return found[[not math.isclose(run.value, run.catalogue, rel_tol=GAP, abs_tol=1e-6) for run in found.itertuples()]]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("source", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--train-only", is_flag=True, help="Stop before the timings, which need a quiet machine.")
def main(folder, source, train_only):
    folder = folder.resolve() / "miplib"
    unpack(source, folder / "programs")
    # Solving has a file of its own, without the journal, from which it would know these very programs.
    names = ("collected.toml", "solving.toml")
    collected, portfolio = (write_portfolio(folder / name, "programs/*.mps", SOLVERS, CUTOFF) for name in names)
    alors("collect", collected)
    if train_only:
        return
    use_one_core()
    scenario = load_portfolio(collected)
    scenario = scenario.subset(scenario.instances[np.isfinite(scenario.performance).any(axis=1)])
    folds = pd.Series(np.random.default_rng(0).permutation(len(scenario.instances)) % FOLDS, scenario.instances)
    for fold in folds.groupby(folds).groups.values():
        Alors(random_state=0).fit(scenario.subset(scenario.instances.drop(fold))).save(folder / "fold.model")
        with Solver(portfolio, folder / "fold.model") as solver:
            everyone = contenders(SOLVERS, CUTOFF, solver, portfolio, folder / "fold.model")
            timings = measure(everyone, [folder / name for name in fold], folder / "selection.jsonl")
    print(f"Off the catalogue:\n{off_the_catalogue(timings, source / 'catalogue.txt')}\n")
    print(summary(with_winners_alone(timings), SOLVERS, CUTOFF))
    print(estimate(evaluate(scenario, schedule=True, folds=folds)))


if __name__ == "__main__":
    main()
