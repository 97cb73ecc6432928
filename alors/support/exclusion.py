"""The names of algorithms to leave out, as users give them."""

from collections.abc import Collection, Iterable

from alors.errors import InputError, require_known


def excluded(algorithms: Collection[str], exclude: Iterable[str]) -> list[str]:
    """The algorithms that --exclude names. A name that itself has a comma needs an --exclude of its own."""
    parts = ([text] if text in algorithms else text.split(",") for text in exclude)
    names = [name.strip() for part in parts for name in part]
    require_known(names, algorithms, "algorithm in --exclude:")
    if set(names) == set(algorithms):
        raise InputError("--exclude leaves no algorithm")
    return names
