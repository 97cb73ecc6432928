"""Options that evaluate and benchmark share."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from alors.cli.options import refuse_input
from alors.evaluation.benchmark_results import checked_suffix
from alors.selectors.names import SELECTORS

cores_option = click.option(
    "--cores", metavar="K", type=click.IntRange(1), default=1, help="Score schedules for this many cores."
)
folds_option = click.option(
    "--folds", metavar="N", type=click.IntRange(2), help="Seeded folds.  [default: the source's own, or 10]"
)


def selector_option(help: str, required: bool = False) -> Callable[..., Any]:
    """Add --selector, which may be repeated; the command receives the names as `selector`."""
    names = f"One of {', '.join(SELECTORS)}; or MODULE:NAME, for a selector or a scikit-learn estimator of your own."
    return click.option(
        "--selector",
        metavar="NAME",
        multiple=True,
        required=required,
        callback=_find_modules_here,
        help=f"{names} {help}",
    )


def _find_modules_here(_: click.Context, __: click.Parameter, names: tuple[str, ...]) -> tuple[str, ...]:
    """Let MODULE:NAME import from the working directory, after every installed package."""
    for name in names:
        _refuse_misspelling(name)
    if any(":" in name for name in names) and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    return names


def _refuse_misspelling(name: str) -> None:
    module, colon, member = name.partition(":")
    if "," in name:
        raise click.BadParameter(f"{name!r} names several selectors; give --selector once for each")
    if colon and "/" in module:
        raise click.BadParameter(f"in {name!r}, give the module's name and not a path; put its folder on PYTHONPATH")
    if colon and module.endswith(".py") and os.path.isfile(module):
        raise click.BadParameter(f"leave out the ending .py, as in {module.removesuffix('.py')}:{member}")
    if not colon and "." in name:
        raise click.BadParameter(f"a selector of your own is written MODULE:NAME, and {name!r} has no colon")


def checked_output(path: Path, suffixes: tuple[str, ...]) -> None:
    """Refuse an output before the work is done, if it cannot or must not be written."""
    checked_suffix(path, suffixes)
    refuse_input(path)
