"""Search the parameters of real solvers, and time the result on new instances beside the defaults and the peers.

Usage: python benchmarks/real/configuration.py FOLDER DOMAIN [--solver NAME]... [--search SECONDS SEED]...

With --search it runs our search and fits the model. Without, it times all searches that have ended in FOLDER, those of
peers.py too. Everything stays in FOLDER, so it goes on where it stopped.
"""

import json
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
    found = json.loads(alors("collect", path, "--budget", seconds, "--seed", seed, "--json"))
    alors("fit", path, "-o", path.with_suffix(".model"))
    best = found["configurations"].get(found["best"], {"member": found["best"], "settings": {}})
    path.with_suffix(".json").write_text(json.dumps({"best": [best["member"], best["settings"]]}))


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
@click.option("--solver", "solvers", multiple=True, help="Only these of the domain's solvers.")
@click.option("--search", "searches", type=(int, int), multiple=True, metavar="SECONDS SEED")
def main(folder, name, solvers, searches):
    domain, folder = DOMAINS[name]._replace(solvers=solvers or DOMAINS[name].solvers), folder / name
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
