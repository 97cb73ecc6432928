"""The `alors` command: the only code that prints."""

import importlib
import io
import sys
import warnings
from concurrent.futures import BrokenExecutor
from typing import Any

import click

from alors import __version__
from alors._parallel import reporting
from alors.cli._output import progress_bar, show_warning
from alors.errors import DataWarning, InputError

# Each is the function of that name in the module of that name, imported only when it is called.
COMMANDS = ["info", "evaluate", "fit", "recommend", "schedule", "complete", "suggest", "report", "convert", "ratings"]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(importlib.import_module(f"alors.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings(), reporting(progress_bar):
            warnings.simplefilter("default", DataWarning)
            warnings.showwarning = show_warning
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                raise  # click ends quietly on it
            except (InputError, OSError, ImportError, MemoryError, BrokenExecutor) as error:
                raise click.ClickException(_message(error)) from error


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, BrokenExecutor):
        return "a worker process was killed, perhaps for want of memory; try fewer --jobs"
    return f"out of memory. {error}" if isinstance(error, MemoryError) else str(error)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="alors")
def main() -> None:
    """Tell which algorithm to run on a problem instance. Try: alors evaluate example"""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every terminal's encoding has all of a name's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
