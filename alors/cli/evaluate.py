"""alors evaluate"""

from pathlib import Path
from typing import Any

import click
import pandas as pd

from alors.cli._messages import note
from alors.cli._options import jobs_options, json_option, seed_option, table_option
from alors.cli._output import echo_json, objective
from alors.cli._source import source_options
from alors.data.scenario import Scenario
from alors.errors import InputError, warn
from alors.evaluation import Comparison, compare, evaluate_completion
from alors.selectors.names import SELECTORS
from alors.support.text import write_table
from aslib_loaders.aslib.plans import read_plans

Result = tuple[str, dict[str, Any], pd.DataFrame]  # for reading, for JSON, and the picks


@click.command()
@source_options
@click.option(
    "--selector",
    metavar="NAME",
    multiple=True,
    help=f"One of {', '.join(SELECTORS)}. Repeat it to compare the others with the first.  [default: alors]",
)
@click.option("--schedule", is_flag=True, help="Score each instance's schedule, not its single pick.")
@click.option("--plans", metavar="FILE", help="Score another tool's plans: JSON in the 2017 challenge's form.")
@click.option("--completion", is_flag=True, help="Score matrix completion on hidden runs, not picks on new instances.")
@click.option(
    "--hide",
    metavar="SHARE",
    type=click.FloatRange(0, 1),
    multiple=True,
    help="Hide this share of the training runs. With --completion, repeat it for several.",
)
@click.option("--folds", metavar="N", type=click.IntRange(2), help="Seeded folds.  [default: the source's own, or 10]")
@table_option("--picks", help="Write each instance's pick and its score to this CSV file.")
@json_option
@seed_option
@jobs_options
def evaluate(scenario: Scenario, completion: bool, picks: Path | None, as_json: bool, **options: Any) -> None:
    """Measure how much selection gains over the single best algorithm."""
    text, content, rows = (_completion if completion else _selection)(scenario, **options)
    if as_json:
        echo_json({"scenario": scenario.name} | content)
    else:
        size = f"{len(scenario.instances):,} instances × {len(scenario.algorithms):,} algorithms"
        click.echo(f"{scenario.name}: {size}, {objective(scenario)}; {text}")
    if picks:
        write_table(rows, picks)
        note(f"Wrote {len(rows):,} picks to {picks}")


def _selection(
    scenario: Scenario,
    selector: tuple[str, ...],
    schedule: bool,
    plans: str | None,
    hide: tuple[float, ...],
    folds: int | None,
    seed: int,
    jobs: int,
) -> Result:
    if len(hide) > 1:
        raise InputError("give --hide once; only --completion takes several shares")
    if plans and not selector and (schedule or hide):
        raise InputError("--schedule and --hide are for selectors; add --selector to compare one with the plans")
    if scenario.features.empty and not plans:
        warn("without --features, new instances cannot be told apart; --completion scores what the runs alone tell")
    entrants: dict[str, Any] = {name: name for name in selector or ([] if plans else ["alors"])}
    entrants |= {"plans": read_plans(plans)} if plans else {}
    result = compare(scenario, entrants, schedule=schedule, hide=sum(hide), folds=folds, random_state=seed, n_jobs=jobs)
    rows = pd.concat({name: part.picks for name, part in result.evaluations.items()}, names=["selector"])
    first, *others = result.evaluations.values()
    count = rows["fold"].nunique()
    protocol = [f"{count} folds" if count > 1 else f"{len(first.picks):,} instances held out"]
    protocol += ["schedules" if schedule else "single picks"] * (list(entrants) != ["plans"])
    protocol += [f"{share:.0%} of the training runs hidden" for share in hide]
    return f"{', '.join(protocol)}\n\n{result if others else first}", _selection_json(result), rows.swaplevel()


def _selection_json(result: Comparison) -> dict[str, Any]:
    each = {
        name: {"gap": part.gap, "interval": part.interval(), "unknown": part.unknown, "notes": part.notes}
        for name, part in result.evaluations.items()
    }
    first, *others = result.evaluations.values()
    table = (result if others else first).table.reset_index()
    return {"gap": first.gap, "verdict": result.verdict, "selectors": each, "table": table}


def _completion(scenario: Scenario, hide: tuple[float, ...], seed: int, jobs: int, **others: Any) -> Result:
    if foreign := [f"--{name}" for name, value in others.items() if value]:
        raise InputError(f"{', '.join(foreign)} cannot be used with --completion")
    shares: dict[str, Any] = {"shares": hide} if hide else {}
    result = evaluate_completion(scenario, random_state=seed, n_jobs=jobs, **shares)
    content = {"verdict": result.verdict, "notes": result.notes, "table": result.table.reset_index()}
    return f"matrix completion\n\n{result}", content, result.picks.set_index("instance")
