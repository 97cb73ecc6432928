"""alors evaluate"""

from pathlib import Path
from typing import Any, NamedTuple

import click
import pandas as pd

from alors.cli.evaluation_options import checked_output, cores_option, folds_option, selector_option
from alors.cli.messages import note
from alors.cli.options import jobs_options, json_option, refuse_options, seed_option, table_option
from alors.cli.output import echo_json
from alors.cli.source import load_source, unread_source_options
from alors.data.scenario import Scenario
from alors.errors import InputError, warn
from alors.evaluation import Comparison, Evaluation, compare, evaluate_completion
from alors.evaluation.benchmark_results import PLOT_SUFFIXES
from alors.support.files import atomic
from alors.support.text import write_table
from aslib_loaders.aslib.plans import read_plans


class _Result(NamedTuple):
    text: str
    json: dict[str, Any]
    picks: pd.DataFrame
    first: Evaluation | None = None


@click.command()
@unread_source_options
@selector_option("Repeat it to compare the others with the first.  [default: alors]")
@click.option("--schedule", is_flag=True, help="Score each instance's schedule, not its single pick.")
@cores_option
@click.option("--plans", metavar="FILE", help="Score another tool's plans: JSON in the 2017 challenge's form.")
@click.option("--train", metavar="SOURCE", help="In place of folds: train, and choose the single best, on this source.")
@click.option("--completion", is_flag=True, help="Score matrix completion on hidden runs, not picks on new instances.")
@click.option(
    "--hide",
    metavar="SHARE",
    type=click.FloatRange(0, 1),
    multiple=True,
    help="Hide this share of the training runs. With --completion, repeat it for several.",
)
@folds_option
@table_option("--picks", help="Write each instance's pick and its score to this CSV file.")
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="With --cores: draw the gap by the number of cores, as .png, .svg or .pdf.",
)
@json_option
@seed_option
@jobs_options
def evaluate(
    source: str,
    given: dict[str, Any],
    completion: bool,
    picks: Path | None,
    plot: Path | None,
    as_json: bool,
    train: str | None,
    **options: Any,
) -> None:
    """Measure how much selection gains over the single best algorithm."""
    _check_options(completion, plot, **options)
    scenario = load_source(source, dict(given))
    if completion:
        result = _completion(scenario, **options)
    else:
        result = _selection(scenario, None if train is None else load_source(train, dict(given)), **options)
    if as_json:
        echo_json({"scenario": scenario.name} | result.json)
    else:
        size = f"{len(scenario.instances):,} instances × {len(scenario.algorithms):,} algorithms"
        click.echo(f"{scenario.name}: {size}, {scenario.objective.describe(scenario.measure)}; {result.text}")
    if picks:
        write_table(result.picks, picks)
        note(f"Wrote {len(result.picks):,} picks to {picks}")
    if plot and result.first:
        _draw_cores(result.first, plot)


def _check_options(
    completion: bool,
    plot: Path | None,
    selector: tuple[str, ...],
    schedule: bool,
    cores: int,
    plans: str | None,
    hide: tuple[float, ...],
    **_: Any,
) -> None:
    if completion:
        refuse_options(["selector", "schedule", "cores", "plans", "train", "folds", "plot"], "with --completion")
    elif len(hide) > 1:
        raise InputError("give --hide once; only --completion takes several shares")
    if plans and not selector and (schedule or hide or plot):
        raise InputError(
            "--schedule, --hide and --plot are for selectors; add --selector to compare one with the plans"
        )
    if plot:
        checked_output(plot, PLOT_SUFFIXES)
        if cores == 1:
            raise InputError("--plot draws the gap by the number of cores; give --cores 2 or more")


def _selection(
    scenario: Scenario,
    train: Scenario | None,
    selector: tuple[str, ...],
    schedule: bool,
    cores: int,
    plans: str | None,
    hide: tuple[float, ...],
    folds: int | None,
    seed: int,
    jobs: int,
) -> _Result:
    if scenario.features.empty and not plans:
        warn("without --features, new instances cannot be told apart; --completion scores what the runs alone tell")
    entrants: dict[str, Any] = {name: name for name in selector}
    if plans:
        entrants["plans"] = read_plans(plans)
    comparison = compare(
        scenario,
        entrants or ["alors"],
        schedule=schedule,
        cores=cores,
        hide=sum(hide),
        folds=folds,
        train=train,
        random_state=seed,
        n_jobs=jobs,
    )
    first, *others = comparison.evaluations.values()
    protocol = [_describe_split(first)]
    if cores > 1:
        protocol.append(f"schedules for {cores} cores")
    elif selector or not plans:
        protocol.append("schedules" if schedule else "single picks")
    protocol += [f"{share:.0%} of the training runs hidden" for share in hide]
    picks = pd.concat({name: part.picks for name, part in comparison.evaluations.items()}, names=["selector"])
    text = f"{', '.join(protocol)}\n\n{comparison if others else first}"
    return _Result(text, _selection_json(comparison), picks.swaplevel(), first)


def _describe_split(result: Evaluation) -> str:
    folds = result.picks["fold"]
    return f"{folds.nunique()} folds" if folds.nunique() > 1 else f"{len(folds):,} instances held out"


def _selection_json(comparison: Comparison) -> dict[str, Any]:
    first, *others = comparison.evaluations.values()
    return {
        "gap": first.gap,
        "verdict": comparison.verdict,
        "selectors": {name: _selector_json(result) for name, result in comparison.evaluations.items()},
        "table": (comparison if others else first).table.reset_index(),
    }


def _selector_json(result: Evaluation) -> dict[str, Any]:
    return {
        "gap": result.gap,
        "interval": result.interval(),
        "beats_single_best": result.beats_single_best,
        "speedups": result.speedups,
        "speedups_per_call": result.speedups_per_call,
        "unknown": result.unknown,
        "notes": result.notes,
        "by_cores": result.by_cores.reset_index(),
    }


def _draw_cores(result: Evaluation, path: Path) -> None:
    from alors.report import plot_cores  # Matplotlib is slow to import.

    figure: Any = plot_cores(result.by_cores).figure
    with atomic(path) as scratch:
        figure.savefig(scratch, dpi=150)
    note(f"Wrote {path}")


def _completion(scenario: Scenario, hide: tuple[float, ...], seed: int, jobs: int, **_: Any) -> _Result:
    shares: dict[str, Any] = {"shares": hide} if hide else {}
    result = evaluate_completion(scenario, random_state=seed, n_jobs=jobs, **shares)
    content = {"verdict": result.verdict, "notes": result.notes, "table": result.table.reset_index()}
    return _Result(f"matrix completion\n\n{result}", content, result.picks.set_index("instance"))
