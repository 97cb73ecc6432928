"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import joblib

from alors.errors import InputError, import_extra

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True, help="Seed of every random choice."
)


def output_option(help: str) -> Callable[..., Any]:
    return click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help=help)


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
        with import_extra("distributed", "dask").Client(scheduler, timeout=10), joblib.parallel_config("dask"):
            return command(jobs=-1, **options)

    return wrapped
