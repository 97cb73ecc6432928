"""alors solve. It stands in for a solver and must start quickly, so it imports no library but NumPy and click."""

import itertools
import shutil
import sys
from pathlib import Path

import click

from alors.cli.exclude import exclude_option, excluded
from alors.cli.file_kinds import MODEL, PORTFOLIO, expecting
from alors.cli.messages import last_words, note, show_warning
from alors.errors import InputError, listing
from alors.inference.model import Model
from alors.inference.model_file import load_model
from alors.running.features import Features
from alors.running.portfolio import Portfolio, read_portfolio
from alors.running.solving import Advice, Event, solving
from alors.running.supervisor import require_supported_system

_UNSOLVED = 124  # The exit code of the command `timeout`.


@click.command()
@click.argument("portfolio_path", metavar="PORTFOLIO", callback=expecting(PORTFOLIO))
@click.argument("model_path", metavar="MODEL", callback=expecting(MODEL))
@click.argument("instance", type=click.Path(path_type=Path))
@click.option("--cores", metavar="K", type=click.IntRange(1), default=1, help="Run up to K solvers at once.")
@exclude_option
@click.option("-v", "--verbose", is_flag=True, help="Tell the plan and each run on standard error.")
def solve(
    portfolio_path: str, model_path: str, instance: Path, cores: int, exclude: tuple[str, ...], verbose: bool
) -> None:
    """Solve the file INSTANCE with the solvers of a PORTFOLIO file, as MODEL advises.

    It passes on the standard output and the exit code of the solver that succeeds. If none does, it prints nothing and
    exits with 124.
    """
    require_supported_system()
    portfolio = read_portfolio(portfolio_path)
    model = _usable(load_model(model_path), portfolio, exclude)
    _require_file(instance)

    def advise(features: Features) -> Advice:
        _warn_of_absent(features, model)
        plan = model.plan(features, cores=cores)
        if verbose:
            note(f"Plan{' with the features' if features else ''}: {plan}")
        return Advice(plan, model.ranking(features))

    with solving(portfolio, instance, advise, lambda event: _tell(event, verbose)) as solution:
        if solution is None:
            note(f"No solver succeeded on {instance}.")
            sys.exit(next(code for code in itertools.count(_UNSOLVED) if code not in portfolio.solved))
        shutil.copyfileobj(solution.output, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        sys.exit(solution.exit_code)


def _usable(model: Model, portfolio: Portfolio, exclude: tuple[str, ...]) -> Model:
    """The model without the excluded algorithms, once it is sure that the portfolio can run all the others."""
    maximize = portfolio.quality.maximize if portfolio.quality else None
    if maximize != (None if model.objective.is_runtime else model.objective.maximize):
        learnt = model.objective.describe(model.names.measure)
        raise InputError(f"the model has learnt another measure ({learnt}) than that of {portfolio.path}")
    named = excluded(dict.fromkeys([*model.names.algorithms, *portfolio.algorithms]), exclude)
    if unavailable := [name for name in named if name in model.names.algorithms]:
        model = model.without(unavailable)
    try:
        if absent := [name for name in model.names.algorithms if name not in portfolio.algorithms]:
            raise InputError(f"{portfolio.path} has no command for the model's {listing(absent)}")
        portfolio.require_programs(model.names.algorithms)
    except InputError as error:
        raise InputError(f"{error}. To go on without an algorithm, give --exclude NAME") from None
    return model


def _require_file(instance: Path) -> None:
    if not instance.exists():
        raise InputError(f"the instance {instance} does not exist")
    if not instance.is_file():
        raise InputError(f"the instance {instance} must be an ordinary file, since several programs may read it")


def _warn_of_absent(features: Features, model: Model) -> None:
    if features and (absent := [name for name in model.encoder.numbers if name not in features]):
        show_warning(f"the model knows the features {listing(absent)}, which the feature command did not print")


def _tell(event: Event, verbose: bool) -> None:
    name = event.algorithm or "the feature command"
    is_planned = event.status == "ok" or (event.status == "timeout" and event.algorithm is not None)
    if not is_planned:
        show_warning(f"{name} failed: {event.reason}{last_words(event.outcome.output)}")
    elif verbose:
        note(f"{name}: {event.status} after {event.outcome.time:.3g} s")
