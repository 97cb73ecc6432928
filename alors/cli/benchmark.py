"""alors benchmark"""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from alors import evaluation
from alors.cli.evaluation_options import checked_output, cores_option, folds_option, selector_option
from alors.cli.messages import note
from alors.cli.options import jobs_options, json_option, seed_option
from alors.cli.output import echo_json
from alors.cli.source import load_source, unread_source_options
from alors.data.scenario import Scenario
from alors.errors import InputError, listing
from alors.evaluation.benchmark_results import PLOT_SUFFIXES, TABLE_SUFFIXES


@click.command()
@unread_source_options
@click.argument("others", metavar="[SOURCE]...", nargs=-1)
@selector_option("Repeat it for each selector. NAME+schedule scores its schedules.", required=True)
@click.option("--schedule", is_flag=True, help="Score every selector's schedules, not its single picks.")
@cores_option
@click.option("--hide", metavar="SHARE", type=click.FloatRange(0, 1), default=0.0, help="Hide this share of the runs.")
@folds_option
@click.option("--repeats", metavar="N", type=click.IntRange(1), default=1, help="Average over this many seeds.")
@click.option(
    "--resume",
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep finished evaluations in this folder, and reuse those that are there.",
)
@click.option(
    "-o",
    "--output",
    "outputs",
    metavar="FILE",
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the table as .csv, .md or .tex, or the critical-difference plot as .png, .svg or .pdf. Repeatable.",
)
@json_option
@seed_option
@jobs_options
def benchmark(
    source: str,
    others: tuple[str, ...],
    given: dict[str, Any],
    selector: tuple[str, ...],
    outputs: tuple[Path, ...],
    as_json: bool,
    seed: int,
    jobs: int,
    **options: Any,
) -> None:
    """Compare selectors on many scenarios, with tests of significance.

    A folder of ASlib scenarios stands for all of them. The options that describe a source apply to each.
    """
    for output in outputs:
        checked_output(output, TABLE_SUFFIXES + PLOT_SUFFIXES)
    scenarios = load_sources([source, *others], given)
    result = evaluation.benchmark(scenarios, selector, random_state=seed, n_jobs=jobs, **options)
    if result.trials["error"].notna().all():
        raise InputError("every evaluation failed")
    if as_json:
        echo_json(_as_json(result))
    else:
        click.echo(f"Remaining gap: 0 is the virtual best, and 1 the single best.\n\n{result}")
    for output in outputs:
        result.save(output)
        note(f"Wrote {output}")


def load_sources(sources: list[str], given: dict[str, Any]) -> dict[str, Scenario]:
    """The scenarios by name. One from a folder is named after it, and those that share a name after their paths."""
    paths = [path for source in sources for path in _expanded(source)]
    if repeated := [path for path, count in Counter(paths).items() if count > 1]:
        raise InputError(f"{listing(repeated)} is given more than once")
    scenarios = {path: load_source(path, dict(given)) for path in paths}
    names = {path: Path(path).resolve().name if Path(path).is_dir() else scenarios[path].name for path in paths}
    counts = Counter(names.values())
    return {name if counts[name] == 1 else path: scenarios[path] for path, name in names.items()}


def _expanded(source: str) -> list[str]:
    folders = [str(file.parent) for file in sorted(Path(source).glob("*/description.txt"))]
    return [source] if not folders or Path(source, "description.txt").exists() else folders


def _as_json(result: evaluation.Benchmark) -> dict[str, Any]:
    return {
        "gaps": result.gaps.to_dict("index"),
        "mean_ranks": result.mean_ranks,
        "friedman": result.friedman._asdict(),
        "pairs": result.pairs,
        "trials": result.trials,
        "failures": result.failures,
        "verdict": result.verdict,
    }
