"""Search one configuration of a domain's solvers with SMAC3, or at random, and write it to a JSON file.

Usage: python benchmarks/real/peers.py FOLDER DOMAIN smac|random SECONDS SEED [--solver NAME]...

It needs `pip install smac`. Both searches start from each solver's defaults, race their candidates with SMAC3's
intensifier, and cap the runs. SECONDS pays for the CPU time of the solvers and of the search.
"""

import json
import tempfile
import time
from pathlib import Path

import click
from bare import race
from domains import CUTOFF, DOMAINS

from alors.portfolios.known import known_solver
from alors.portfolios.spaces import Parameters, plain

SLACK = 1.2  # A candidate is stopped once it has taken this multiple of the incumbent's time.
SHORTEST_CAP = 0.02


def joint_space(solvers, seed):
    """The choice of a solver, and under it that solver's built-in parameters."""
    table = {"solver": {"choices": list(solvers)}}
    for solver in solvers:
        for name, entry in known_solver(solver).parameters.items():
            when = {f"{solver}:{parent}": values for parent, values in entry.get("when", {}).items()}
            table[f"{solver}:{name}"] = {**entry, "when": when or {"solver": solver}}
    space = Parameters.parse(table).space()
    space.seed(seed)
    return space


def defaults(space, solver):
    from ConfigSpace import Configuration

    values = Parameters.parse(known_solver(solver).parameters).defaults()
    return Configuration(space, {"solver": solver, **{f"{solver}:{name}": value for name, value in values.items()}})


def split(configuration):
    """The solver, and its parameters."""
    values = plain(configuration)
    return values.pop("solver"), {name.partition(":")[2]: value for name, value in values.items()}


def searcher(method, solvers, instances, seed, folder):
    import smac

    space = joint_space(solvers, seed)
    families = sorted({path.stem.rpartition("-")[0] for path in instances})
    features = {
        str(path): [float(families.index(path.stem.rpartition("-")[0])), float(place)]
        for place, path in enumerate(instances)
    }
    options = {"runtime_cutoff": CUTOFF, "adaptive_capping": True, "adaptive_capping_slackfactor": SLACK}
    options |= {"instances": list(features), "instance_features": features, "deterministic": True}
    scenario = smac.Scenario(space, n_trials=100_000, seed=seed, output_directory=folder, **options)
    facade = smac.AlgorithmConfigurationFacade if method == "smac" else smac.RandomFacade
    start = facade.get_initial_design(scenario, additional_configs=[defaults(space, name) for name in solvers[1:]])
    intensifier = facade.get_intensifier(scenario, max_config_calls=len(instances))
    return facade(scenario, None, initial_design=start, intensifier=intensifier, overwrite=True, logging_level=40)


def cap_of(trial, incumbents):
    """SMAC3 would give an incumbent one cutoff for all its runs together, so its cap holds for challengers alone."""
    cap = (trial.additional_info or {}).get("cutoff", CUTOFF)
    return CUTOFF if trial.config in incumbents else min(max(cap, SHORTEST_CAP), CUTOFF)


def search(optimiser, budget):
    from smac.runhistory import TrialValue

    began, solving = time.process_time(), 0.0
    while solving + time.process_time() - began < budget:
        trial = optimiser.ask()
        cap = cap_of(trial, optimiser.intensifier.get_incumbents())
        timing = race([split(trial.config)], trial.instance, cap)
        solving += timing.cpu
        was_capped = cap < CUTOFF and timing.cpu >= cap
        cost = timing.cpu if timing.answer or was_capped else 10 * CUTOFF
        optimiser.tell(trial, TrialValue(cost, timing.cpu), save=False)
    history = optimiser.runhistory
    return {"solving": solving, "runs": history.finished, "configurations": len(history.get_configs())}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("domain", type=click.Choice(DOMAINS))
@click.argument("method", type=click.Choice(["smac", "random"]))
@click.argument("seconds", type=int)
@click.argument("seed", type=int)
@click.option("--solver", "solvers", multiple=True, help="Only these of the domain's solvers.")
def main(folder, domain, method, seconds, seed, solvers):
    instances = DOMAINS[domain].instances(folder / domain, "training")
    with tempfile.TemporaryDirectory() as scratch:
        optimiser = searcher(method, solvers or DOMAINS[domain].solvers, instances, seed, Path(scratch))
        spent = search(optimiser, seconds)
    result = json.dumps({"best": split(optimiser.intensifier.get_incumbent()), **spent})
    (folder / domain / f"{method}-{seconds}-{seed}.json").write_text(result)
    print(result)


if __name__ == "__main__":
    main()
