"""alors complete"""

from pathlib import Path

import click

from alors.cli.messages import note
from alors.cli.options import json_option, seed_option, table_option
from alors.cli.output import echo_json, working
from alors.cli.source import source_options
from alors.completion import Bayesian
from alors.data.scenario import Scenario
from alors.support.text import write_table


@click.command()
@source_options
@table_option("-o", "--output", required=True, help="The CSV file to write.")
@click.option("--uncertainty", is_flag=True, help="Write a row per cell, with its chance of success and 80% interval.")
@json_option
@seed_option
def complete(scenario: Scenario, output: Path, uncertainty: bool, as_json: bool, seed: int) -> None:
    """Fill in the runs that were never made, with their expected values."""
    with working("completing"):
        model = Bayesian(random_state=seed).fit(scenario.absolute())
    known = scenario.loss.notna().to_numpy()
    write_table(model.uncertainty().assign(known=known.ravel()) if uncertainty else model.complete(), output)
    objective = scenario.objective
    counts = {"known": known.sum(), "filled": (~known).sum()}
    unit = f" Values are {objective.score_name}: a failure is {objective.penalty:g}." if objective.is_runtime else ""
    note(f"Wrote {output}: {counts['known']:,} cells were known, and {counts['filled']:,} were filled in.{unit}")
    if as_json:
        echo_json({"output": str(output), **counts})
