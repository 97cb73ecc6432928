"""Options that evaluate and benchmark share."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from alors.cli._options import refuse_input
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
    if any(":" in name for name in names) and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    return names


def checked_output(path: Path, suffixes: tuple[str, ...]) -> None:
    """Refuse an output before the work is done, if it cannot or must not be written."""
    checked_suffix(path, suffixes)
    refuse_input(path)
