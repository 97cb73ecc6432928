"""Name a file that was given in another's place. `alors solve` imports this, so it imports nothing slow."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from alors.inference.model_file import is_model
from alors.portfolios.file import JOURNAL_SUFFIX, is_portfolio
from alors.support.files import PathLike

MODEL = "a model"
PORTFOLIO = "a portfolio file"
_JOURNAL = "a journal"


def expecting(wanted: str, *also: str) -> Callable[..., Any]:
    """A callback for a parameter that names a file. It refuses one of alors's own files of another kind."""

    def check(_: click.Context, __: click.Parameter, path: PathLike | None) -> PathLike | None:
        if path is None:
            return None
        kind = _kind(path)
        if kind == _JOURNAL and PORTFOLIO in (wanted, *also):
            raise click.BadParameter(f"{path} is a journal; give the portfolio file that it belongs to")
        if kind not in (None, wanted, *also):
            raise click.BadParameter(f"{path} is {kind}, but {wanted} is needed here")
        if kind is None and wanted == PORTFOLIO:
            raise click.BadParameter(f"{path} is not a portfolio file, whose name ends in .toml")
        return path

    return check


def _kind(path: PathLike) -> str | None:
    if Path(path).is_file() and is_model(path):  # A look into a pipe would use up its start.
        return MODEL
    if str(path).endswith(JOURNAL_SUFFIX):
        return _JOURNAL
    return PORTFOLIO if is_portfolio(path) else None
