"""The `alors` command: the only code that prints."""

import importlib
import io
import sys
import warnings
from typing import Any

import click

from alors import __version__
from alors.cli.messages import progress_bar, show_warning
from alors.errors import DataWarning, InputError
from alors.support.memory import reserve_blas_memory
from alors.support.progress import reporting

# Each is the function of that name in the module of that name, which is imported only when the command is called.
COMMANDS = {
    "collect": "Run your solvers on your instances, to learn from.",
    "info": "Show what is in the data, and what is wrong with it.",
    "evaluate": "Measure how much selection gains over the single best.",
    "benchmark": "Compare selectors on many scenarios.",
    "fit": "Learn a model.",
    "recommend": "Tell which algorithm to run on each new instance.",
    "schedule": "Plan the runs and feature steps for each new instance.",
    "solve": "Solve an instance with your solvers, as a model advises.",
    "update": "Add runs, instances or algorithms to a model.",
    "complete": "Fill in the runs that were never made.",
    "suggest": "Tell which runs to make next.",
    "report": "Write a page that tells why selection works or fails.",
    "convert": "Write the data as an ASlib folder.",
    "ratings": "Select a recommender algorithm for each rating.",
}
_WITHOUT_TRAINING = ("info", "recommend", "schedule", "solve", "convert")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        if cmd_name not in _WITHOUT_TRAINING:
            reserve_blas_memory()
        return getattr(importlib.import_module(f"alors.cli.{cmd_name}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings(), reporting(progress_bar):
            warnings.simplefilter("default", DataWarning)
            warnings.showwarning = show_warning
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                raise  # click ends quietly on it
            except (InputError, OSError, ImportError, MemoryError) as error:
                raise click.ClickException(_message(error)) from error
            except RuntimeError as error:
                if shortage := _shortage(error):
                    raise click.ClickException(shortage) from error
                raise


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return f"out of memory. {error}" if isinstance(error, MemoryError) else str(error)


def _shortage(error: RuntimeError) -> str | None:
    """What has run out, if the error tells of that."""
    from concurrent.futures import BrokenExecutor

    if isinstance(error, BrokenExecutor):
        return "a worker process was killed, perhaps for want of memory; try fewer --jobs"
    if "can't start new thread" in str(error):
        return "no thread can be started: memory or processes have run out"
    return None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="alors")
def main() -> None:
    """Tell which algorithm to run on a problem instance. Try: alors evaluate example"""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every terminal's encoding has all of a name's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
