"""alors report"""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from alors.cli.messages import note
from alors.cli.options import jobs_options, json_option, output_option, refuse_input, seed_option
from alors.cli.output import echo_json
from alors.cli.source import load_source, unread_source_options
from alors.errors import InputError, listing
from alors.tables.questions import command_words

if TYPE_CHECKING:
    from alors.report import Report

_FOLDER = click.Path(file_okay=False, path_type=Path)
_LONG_TABLES = ("cactus", "distortion", "points", "pick-neighbours")


@click.command()
@unread_source_options
@output_option("The HTML page to write.")
@click.option("--instance", metavar="ID", help="The instance whose pick and plan to show.  [default: a typical one]")
@click.option("--sample", type=int, default=5000, show_default=True, metavar="N", help="The most instances to analyse.")
@click.option("--tables", type=_FOLDER, help="Also write the tables here, as CSV.")
@click.option("--figures", type=_FOLDER, help="Also write the figures here.")
@click.option(
    "--figure-format", type=click.Choice(["png", "pdf"]), default="png", show_default=True, help="Their format."
)
@json_option
@seed_option
@jobs_options
def report(
    source: str,
    given: dict[str, Any],
    output: Path,
    instance: str | None,
    sample: int,
    tables: Path | None,
    figures: Path | None,
    figure_format: str,
    as_json: bool,
    seed: int,
    jobs: int,
) -> None:
    """Write a page that tells why selection works or fails, and what to do next."""
    from alors.report import make_report  # Matplotlib takes long to import.

    if output.is_dir():
        raise InputError(f"cannot write {output}: it is a folder; name a file, such as report.html")
    as_typed = _as_typed(source, given | ({"seed": seed} if seed else {}))
    scenario = load_source(source, given)
    result = make_report(scenario, instance=instance, sample=sample, random_state=seed, n_jobs=jobs)
    result = replace(result, source=as_typed)
    if tables and tables.is_dir():
        for name in result.tables:
            refuse_input(tables / f"{name}.csv")
    result.save(output)
    if tables:
        result.save_tables(tables)
    if figures:
        result.save_figures(figures, figure_format)
    if as_json:
        echo_json(_content(result))
    else:
        click.echo(_summary(result, explains=instance is not None))
    note(f"Wrote {', '.join(str(path) for path in (output, tables, figures) if path)}")


def _as_typed(source: str, given: dict[str, Any]) -> str:
    """SOURCE and its options, as a shell takes them."""
    words = [source]
    for name, value in given.items():
        for each in value if isinstance(value, tuple) else [value]:
            words += command_words({name: f"{each:.15g}" if isinstance(each, float) else each})
    return shlex.join(words)


def _summary(result: "Report", explains: bool) -> str:
    diagnosis = result.diagnosis
    paragraphs = [
        f"{diagnosis.finding.capitalize()}. {diagnosis.verdict} {diagnosis.advice}",
        "\n".join([*diagnosis.evidence, *_gains_and_losses(result), *result.notes]),
        *([_pick(result)] if explains else []),
        *(f"{what}:\n    {command}" for what, command in result.next_steps),
    ]
    return "\n\n".join(paragraphs)


def _gains_and_losses(result: "Report") -> Iterator[str]:
    if (table := result.speed_ups) is not None:
        ratios = [f"{ratio:.2f} times as fast as the {name}" for name, ratio in table.iloc[0].items()]
        yield f"Speed-up: on one core, with all overheads paid, a warm Solver is {', and '.join(ratios)}."
    if result.regrets and len(worst := result.regrets.worst) and result.diagnosis.finding != "nothing to gain":
        counts = f"{len(worst):,} of {len(result.regrets.instances):,} instances"
        yield f"Loss: {worst['share'].sum():.0%} of it is on {counts}, above all on {listing(worst.index, 3)}."


def _pick(result: "Report") -> str:
    assert result.explanation
    return f"For {result.explanation.instance}, the pick is {result.explanation.pick}. {result.real_result}"


def _content(result: "Report") -> dict[str, Any]:
    diagnosis = result.diagnosis
    explanation = result.explanation
    return {
        "finding": diagnosis.finding,
        "verdict": diagnosis.verdict,
        "standing": diagnosis.standing,
        "need": diagnosis.need,
        "advice": diagnosis.advice,
        "next_steps": [{"what": what, "command": command} for what, command in result.next_steps],
        "evidence": diagnosis.evidence,
        "notes": result.notes,
        "gap": diagnosis.evaluation.gap,
        "explained": explanation and {name: getattr(explanation, name) for name in ("instance", "pick", "rival")},
        "tables": {name: table.reset_index() for name, table in result.tables.items() if name not in _LONG_TABLES},
    }
