"""alors schedule"""

import json

import click

from alors.cli.model_input import model_options
from alors.cli.output import working
from alors.selectors.advice import Advice


@click.command()
@model_options
@click.option("--cores", type=click.IntRange(min=1), default=1, metavar="K", help="Plan a lane for each of K cores.")
@click.option("--json", "as_json", is_flag=True, help="Print the plans as JSON, in the 2017 challenge's form.")
def schedule(advice: Advice, cores: int, as_json: bool) -> None:
    """Plan the runs and feature steps for each new instance."""
    with working("planning"):
        plans = advice.schedule(cores)
    if as_json:  # A line per instance, where indenting would take one per number.
        lists = {instance: plan.lanes if cores > 1 else plan.to_list() for instance, plan in plans.items()}
        lines = (f"  {json.dumps(instance)}: {json.dumps(plan)}" for instance, plan in lists.items())
        click.echo("{\n" + ",\n".join(lines) + "\n}")
    else:
        click.echo("\n".join(f"{instance}: {plan}" for instance, plan in plans.items()))
