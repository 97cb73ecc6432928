"""alors solve. It stands in for a solver and must start quickly, so it imports no library but NumPy and click."""

import io
import itertools
import json
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from alors.cli.exclude import exclude_option
from alors.cli.file_kinds import MODEL, PORTFOLIO, expecting
from alors.cli.messages import note
from alors.errors import InputError
from alors.features.contents import packed_ending
from alors.features.kinds import ending_of
from alors.running.supervisor import Supervisor
from alors.solving.solutions import Solution
from alors.solving.solver import Solver

_UNSOLVED = 124  # The exit code of the command `timeout`.
_JSON_FIELDS = ("solved", "algorithm", "answer", "value", "stdout", "time")


@click.command()
@click.argument("portfolio", metavar="PORTFOLIO", callback=expecting(PORTFOLIO))
@click.argument("model", metavar="MODEL", callback=expecting(MODEL))
@click.argument("instances", metavar="INSTANCE...", nargs=-1, required=True)
@click.option("--cores", metavar="K", type=click.IntRange(1), default=1, help="Run up to K solvers at once.")
@click.option("-o", "--output", metavar="PATH", help="Write the solution to this file, or into this folder.")
@click.option("--json", "as_json", is_flag=True, help="Print each result as a line of JSON.")
@click.option("--cutoff", metavar="TIME", help="The CPU time for each core, in place of the portfolio's.")
@click.option("--deadline", metavar="TIME", help="The time on the clock for each instance.")
@click.option("--record", is_flag=True, help="Add each solve to the journal, for the next fit to learn from.")
@exclude_option
@click.option("-v", "--verbose", is_flag=True, help="Tell the plan and each run on standard error.")
def solve(instances: tuple[str, ...], output: str | None, as_json: bool, verbose: bool, **options: Any) -> None:
    """Solve each INSTANCE with the solvers of a PORTFOLIO file, as MODEL advises. An INSTANCE may be - or a pipe.

    It passes on the standard output and the exit code of the solver that succeeds. If none does, it prints nothing and
    exits with 124. With several instances the exit code is 0 if all were solved.
    """
    outputs = _outputs(instances, output)
    exit_codes = []
    with Solver(**options, log=note if verbose else None) as solver:
        for instance, target in zip(instances, outputs, strict=True):
            with _as_file(instance, solver.ending) as file:
                solution = solver.solve(file, target)
            _show(solution, instance, as_json)
            exit_codes.append(solution.exit_code)
        if None in exit_codes:
            sys.exit(next(code for code in itertools.count(_UNSOLVED) if code not in solver.success_codes))
    sys.exit(exit_codes[0] if len(exit_codes) == 1 else 0)


def _outputs(instances: Sequence[str], output: str | None) -> Sequence[str | None]:
    """Where each instance's solution goes. Every mistake shows before the first solve."""
    if absent := [instance for instance in instances if instance != "-" and not os.path.exists(instance)]:
        raise InputError(f"the instance {absent[0]} does not exist")
    if output is None or (len(instances) == 1 and not os.path.isdir(output)):
        return [output] * len(instances)
    if not os.path.isdir(output):
        raise InputError(f"with several instances, --output must be a folder, and {output} is none")
    targets = [os.path.join(output, f"{os.path.basename(instance)}.sol") for instance in instances]
    if len({*map(os.path.realpath, (*targets, *instances))}) < 2 * len(instances):
        raise InputError(f"the solutions in {output} would replace each other or an instance; solve these apart")
    return targets


@contextmanager
def _as_file(instance: str, ending: str) -> Iterator[str]:
    """Several solvers may read an instance, and many go by its ending. So what comes through a pipe is saved."""
    if instance != "-" and (os.path.isdir(instance) or os.path.isfile(os.path.realpath(instance))):
        yield instance
        return
    with Supervisor() as keeper, click.open_file(instance, "rb") as pipe:  # It outlasts even SIGKILL.
        if not (start := pipe.read(io.DEFAULT_BUFFER_SIZE)):
            raise InputError(f"the instance is empty: nothing came through {instance}")
        path = os.path.join(keeper.scratch, f"piped{ending_of(instance) or ending}{packed_ending(start)}")
        with open(path, "wb") as file:
            file.write(start)
            shutil.copyfileobj(pipe, file)
        yield path


def _show(solution: Solution, instance: str, as_json: bool) -> None:
    if not solution.solved:
        note(f"No solver succeeded on {instance}.")
    if as_json:
        click.echo(json.dumps({name: getattr(solution, name) for name in _JSON_FIELDS}))
    else:
        sys.stdout.buffer.write(solution.stdout_bytes)
        sys.stdout.buffer.flush()
