"""Search the parameters of real solvers, and time the result on new instances beside the defaults and the peers.

Usage: python benchmarks/real/configuration.py FOLDER mip|sat|smt [--search SECONDS SEED]...

With --search it runs our search and fits the model. Without, it times all searches that have ended in FOLDER, those of
peers.py too. Everything stays in FOLDER, so it goes on where it stopped.
"""

import json
import os
from contextlib import ExitStack
from pathlib import Path

import click
from contest import alors, bare, measure, summary, use_one_core, warm
from domains import CUTOFF, DOMAINS, write_portfolio

from alors import Solver


def search(domain, folder, seconds, seed):
    domain.instances(folder, "training")
    path = folder / f"alors-{seconds}-{seed}.toml"
    write_portfolio(path, f"training/*{domain.ending}", domain.solvers, CUTOFF, tuned=True)
    before = sum(os.times()[2:4])
    found = json.loads(alors("collect", path, "--budget", seconds, "--seed", seed, "--json"))
    alors("fit", path, "-o", path.with_suffix(".model"))
    best = found["configurations"][found["best"]]
    result = {"best": [best["member"], best["settings"]], "cpu": sum(os.times()[2:4]) - before}
    path.with_suffix(".json").write_text(json.dumps(result))


def contenders(solvers, folder, stack):
    everyone = {name: bare(CUTOFF, (name, {})) for name in solvers}
    for path in sorted(folder.glob("*-*-*.json")):
        everyone[f"{path.stem}, one"] = bare(CUTOFF, json.loads(path.read_text())["best"])
    for model in sorted(folder.glob("alors-*.model")):
        everyone[f"{model.stem}, portfolio"] = warm(stack.enter_context(Solver(model.with_suffix(".toml"), model)))
    return everyone


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("name", type=click.Choice(DOMAINS))
@click.option("--search", "searches", type=(int, int), multiple=True, metavar="SECONDS SEED")
def main(folder, name, searches):
    domain, folder = DOMAINS[name], folder / name
    for seconds, seed in searches:
        search(domain, folder, seconds, seed)
    if not searches:
        use_one_core()
        with ExitStack() as stack:
            everyone = contenders(domain.solvers, folder, stack)
            timings = measure(everyone, domain.instances(folder, "new"), folder / "configuration.jsonl")
        print(summary(timings, domain.solvers, CUTOFF))


if __name__ == "__main__":
    main()
