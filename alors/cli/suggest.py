"""alors suggest"""

from pathlib import Path
from typing import Any

import click
import pandas as pd

from alors.cli.file_kinds import expecting
from alors.cli.messages import note
from alors.cli.model_input import load_advice, runs_option
from alors.cli.options import Seconds, json_option, refuse_options, seed_option, table_option
from alors.cli.output import give_rows, working
from alors.cli.reading import READING_OPTIONS, only
from alors.cli.source import load_source, unread_source_options
from alors.errors import InputError
from alors.inference.model_file import is_model, load_model
from aslib_loaders.tables.costs import read_run_costs

_ALL_MADE = "Every run has been made. Only new instances or algorithms can teach the selector more."
_OVER_BUDGET = "No useful run that is left fits the budget."


@click.command()
@unread_source_options
@click.argument("features", required=False, callback=expecting("a table of features"))
@runs_option
@click.option("-n", metavar="N", type=click.IntRange(1), help="The most runs.")
@click.option("--budget", metavar="TIME", type=Seconds(), help="The most time for them, such as 3600 or 1h.")
@click.option("--costs", metavar="FILE", help="Run times, as a table of runs or as the columns algorithm and time.")
@table_option("-o", "--output", help="Write the runs to this CSV file.")
@json_option
@seed_option
def suggest(
    source: str,
    given: dict[str, Any],
    features: str | None,
    runs: str | None,
    n: int | None,
    budget: float | None,
    costs: str | None,
    output: Path | None,
    as_json: bool,
    seed: int,
) -> None:
    """Tell which runs to make next, and under which time limits.

    For a table of runs, partly filled or empty, they are the runs that teach a selector most. If SOURCE is a model,
    they are the runs that do most to find the best algorithm for a new instance, which FEATURES and --runs describe;
    -n and --budget then hold for each instance. FEATURES is the same as --features.
    """
    if n is None and budget is None:
        raise click.UsageError("give -n, --budget, or both")
    if features and given.setdefault("features", (features,)) != (features,):
        raise click.UsageError("give FEATURES or --features, not both")
    if is_model(source):
        rows = _for_instances(source, given, runs, n, budget, costs)
    elif runs:
        raise InputError("--runs goes with a model; add new runs to the table itself")
    else:
        rows = _for_table(source, given, n, budget, costs, seed)
    blank = [column for column in ("expected_time", "limit") if rows[column].isna().all()]
    give_rows(rows, blank, as_json, output)
    if rows.empty:
        note(_ALL_MADE if budget is None else _OVER_BUDGET)


def _for_table(
    source: str, given: dict[str, Any], n: int | None, budget: float | None, costs: str | None, seed: int
) -> pd.DataFrame:
    from alors.collecting import suggestions  # A model's suggestions need no training code.

    scenario = load_source(source, given)
    times = read_run_costs(costs, scenario.instances, scenario.algorithms) if costs else None
    with working("choosing"):
        return suggestions.suggest(scenario, n, budget=budget, costs=times, random_state=seed)


def _for_instances(
    source: str, given: dict[str, Any], runs: str | None, n: int | None, budget: float | None, costs: str | None
) -> pd.DataFrame:
    refuse_options(["seed"], "with a model, whose suggestions are not random")
    model = load_model(source)
    only(given, ["features", "exclude", *READING_OPTIONS], "a model")
    features, *more = given.pop("features", [None])
    if more:
        raise InputError("a model takes its instances' features from one table; join the files")
    advice = load_advice(model, features, runs, given.pop("exclude", ()), given)
    algorithms = pd.Index(advice.model.names.given_algorithms)
    times = read_run_costs(costs, advice.instances, algorithms) if costs else None
    with working("choosing"):
        return advice.suggest(n, budget, times)
