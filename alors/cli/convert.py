"""alors convert"""

from pathlib import Path

import click

from alors.cli.messages import note
from alors.cli.options import output_option
from alors.cli.source import source_options
from alors.data.scenario import Scenario
from aslib_loaders import write_aslib


@click.command()
@source_options
@output_option("The folder to write; it must be new or empty.")
def convert(scenario: Scenario, output: Path) -> None:
    """Write SOURCE as an ASlib folder."""
    write_aslib(scenario, output)
    note(f"Wrote {len(scenario.instances):,} instances × {len(scenario.algorithms):,} algorithms to {output}")
