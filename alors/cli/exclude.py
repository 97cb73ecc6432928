"""--exclude, for an algorithm that is not available. `alors solve` imports this, so it imports nothing slow."""

import click

exclude_option = click.option(
    "--exclude", metavar="NAMES", multiple=True, help="Leave out these algorithms, separated by commas."
)
