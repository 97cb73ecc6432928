"""Options that several commands share."""

import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from alors.errors import InputError
from alors.portfolios.file import JOURNAL_SUFFIX, is_portfolio, read_portfolio
from alors.running.units import parse_time
from alors.support.files import writable
from alors.tables.files import is_csv

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True, help="Seed of the random choices."
)


class Seconds(click.FloatRange):
    """A positive number, or a time with its unit as a portfolio file and `collect --budget` take it."""

    def __init__(self) -> None:
        super().__init__(0, min_open=True)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            seconds = float(value)
        except ValueError:
            seconds = parse_time(value, param.opts[0] if param else "it")
        return super().convert(seconds, param, ctx)


def output_option(help: str) -> Callable[..., Any]:
    """Add -o, which must be given; the command receives `output`."""
    return _checked_output(["-o", "--output"], required=True, type=click.Path(path_type=Path), help=help)


def table_option(*flags: str, help: str, required: bool = False) -> Callable[..., Any]:
    """Add an option that names a CSV file to write."""
    kind = click.Path(dir_okay=False, path_type=Path)
    return _checked_output(flags, required=required, type=kind, callback=_csv_name, help=help)


def _csv_name(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    if path and not is_csv(path):
        raise InputError(f"cannot write {path}: the table is written as CSV, so give it a name that ends in .csv")
    return path


def _checked_output(flags: Sequence[str], **settings: Any) -> Callable[..., Any]:
    """An option for an output, which is refused before the work is done if it cannot or must not be written."""
    name = flags[-1].removeprefix("--")

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @click.option(*flags, **settings)
        @functools.wraps(command)
        def wrapped(**options: Any) -> None:
            if options[name]:
                refuse_input(options[name])
            command(**options)

        return wrapped

    return decorate


def refuse_input(output: Path) -> None:
    """Inputs are the arguments that are strings; outputs are paths."""
    target = writable(output)
    given = click.get_current_context().params.values()
    arguments = [part for value in given for part in (value if isinstance(value, tuple) else [value])]
    inputs = [
        Path(os.path.realpath(os.path.expanduser(a.removeprefix("openml:")))) for a in arguments if type(a) is str
    ]
    in_scenario = target.suffix in (".arff", ".txt") and target.parent in inputs
    if target.is_file() and (target in inputs or in_scenario):
        raise InputError(f"{output} already exists and is one of the inputs; give the output another name")
    if target.name.endswith(JOURNAL_SUFFIX):
        raise InputError(f"{output} is the name of a journal; give the output another name")
    for path in inputs:
        if is_portfolio(path) and path.is_file():
            read_portfolio(path).refuse_output(output)


def refuse_options(names: Sequence[str], reason: str) -> None:
    """Refuse those of these options that were given, since they would have no effect."""
    source = click.get_current_context().get_parameter_source
    if given := [f"--{name.replace('_', '-')}" for name in names if source(name) != click.core.ParameterSource.DEFAULT]:
        raise InputError(f"{', '.join(given)} cannot be used {reason}")


def jobs_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --jobs and --scheduler; the command receives `jobs`."""

    @click.option("--jobs", type=int, default=1, show_default=True, help="Processes to use; -1 is one per core.")
    @click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
    @functools.wraps(command)
    def wrapped(jobs: int, scheduler: str | None, **options: Any) -> None:
        if jobs == 0:
            raise InputError("--jobs must be positive, or -1 for one process per core")
        if scheduler is None:
            return command(jobs=jobs, **options)
        from alors.cli.cluster import cluster  # joblib is slow to import.

        with cluster(scheduler):
            return command(jobs=-1, **options)

    return wrapped
