"""alors schedule"""

import json

import click

from alors.cli._model import model_options
from alors.cli._output import working
from alors.selectors.advice import Advice


@click.command()
@model_options
@click.option("--json", "as_json", is_flag=True, help="Print the plans as JSON, in the 2017 challenge's form.")
def schedule(advice: Advice, as_json: bool) -> None:
    """Plan the runs and feature steps for each new instance."""
    with working("planning"):
        plans = advice.schedule()
    if as_json:  # A line per instance, where indenting would take one per number.
        lines = (f"  {json.dumps(instance)}: {json.dumps(plan.to_list())}" for instance, plan in plans.items())
        click.echo("{\n" + ",\n".join(lines) + "\n}")
    else:
        click.echo("\n".join(f"{instance}: {plan}" for instance, plan in plans.items()))
