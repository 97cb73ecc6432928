"""--exclude, for an algorithm that is not available. `alors solve` imports this, so it imports nothing slow."""

from collections.abc import Collection, Iterable

import click

from alors.errors import InputError, require_known

exclude_option = click.option(
    "--exclude", metavar="NAMES", multiple=True, help="Leave out these algorithms, separated by commas."
)


def remaining(algorithms: Collection[str], exclude: Iterable[str]) -> list[str]:
    """The algorithms that --exclude does not name. A name that itself has a comma needs an --exclude of its own."""
    parts = ([text] if text in algorithms else text.split(",") for text in exclude)
    excluded = [name.strip() for names in parts for name in names]
    require_known(excluded, algorithms, "algorithm in --exclude:")
    if not (kept := [name for name in algorithms if name not in excluded]):
        raise InputError("--exclude leaves no algorithm")
    return kept
