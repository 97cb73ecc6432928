"""alors update"""

from pathlib import Path
from typing import Any

import click
import pandas as pd

from alors.cli.file_kinds import MODEL, PORTFOLIO, expecting
from alors.cli.messages import note
from alors.cli.model_input import read_new_features, read_new_runs
from alors.cli.options import json_option, output_option
from alors.cli.output import echo_json, working
from alors.cli.reading import only, reading_options
from alors.data.scenario import Scenario
from alors.errors import InputError, listing
from alors.portfolios.file import is_portfolio
from alors.selectors import Alors
from aslib_loaders import load_aslib, load_portfolio
from aslib_loaders.aslib.catalogue import is_aslib


@click.command()
# As a Path, the model may also be the output.
@click.argument("model_path", metavar="MODEL", type=click.Path(path_type=Path), callback=expecting(MODEL))
@click.argument("runs", callback=expecting("a source of runs", PORTFOLIO))
@click.option(
    "--features",
    metavar="FILE",
    callback=expecting("a table of features"),
    help="Table of the new instances' features.",
)
@reading_options
@output_option("The model file to write, which may be MODEL itself.")
@json_option
def update(
    model_path: Path, runs: str, features: str | None, given: dict[str, Any], output: Path, as_json: bool
) -> None:
    """Add more runs, instances or algorithms to MODEL, and learn again.

    RUNS is a table of runs, wide or long; a portfolio file; or an ASlib folder. Runs that the model already has may
    be among them.
    """
    if output.is_dir():
        raise InputError(f"cannot write {output}: it is a folder")
    model = Alors.load(model_path)
    before = model.scenario_
    added = _read_runs(runs, model, given)
    described = read_new_features(model.model_, features, given) if features else None
    new_algorithms = added.algorithms.difference(before.algorithms, sort=False)
    with working("fitting"):
        model.update(added, described, _described(new_algorithms, added))
        model.save(output)
    _tell(before, model.scenario_, output, as_json)


def _read_runs(source: str, model: Alors, given: dict[str, Any]) -> Scenario:
    if is_portfolio(source):
        only(given, ["roles", "decimal"], "a portfolio file")
        added = load_portfolio(source)
    elif is_aslib(source):
        only(given, ["roles", "decimal", "measure"], "an ASlib scenario")
        added = load_aslib(source, measure=given.get("measure"))
    elif (table := read_new_runs(model.model_, source, given)) is None:
        raise InputError(f"{source} holds no runs")
    else:
        added = table
    trained = model.scenario_
    if (added.cutoff, added.maximize) != (trained.cutoff, trained.maximize):
        goals = [scenario.objective.describe(scenario.measure) for scenario in (added, trained)]
        raise InputError(f"{source} ({goals[0]}) does not go with the model ({goals[1]}); learn anew with alors fit")
    return added


def _described(algorithms: pd.Index, given: Scenario) -> pd.DataFrame:
    """A row for each new algorithm, with its features if there are any."""
    known = given.algorithm_features
    return pd.DataFrame(index=algorithms) if known is None else known.loc[algorithms]


def _tell(before: Scenario, after: Scenario, output: Path, as_json: bool) -> None:
    instances = after.instances.difference(before.instances).tolist()
    algorithms = after.algorithms.difference(before.algorithms).tolist()
    runs = len(after.runs) - len(before.runs)
    size = f"{len(after.instances):,} instances × {len(after.algorithms):,} algorithms"
    note(f"Wrote {output}, learnt from {size}. New runs: {runs:,}.")
    for kind, names in {"instances": instances, "algorithms": algorithms}.items():
        if names:
            note(f"New {kind}: {listing(names)}.")
    if as_json:
        echo_json({"model": str(output), "new_runs": runs, "new_instances": instances, "new_algorithms": algorithms})
