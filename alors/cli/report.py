"""alors report"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from alors.cli._messages import note
from alors.cli._options import jobs_options, json_option, output_option, refuse_input, seed_option
from alors.cli._output import echo_json
from alors.cli._source import source_options
from alors.data.scenario import Scenario
from alors.errors import InputError

if TYPE_CHECKING:
    from alors.report import Report

_FOLDER = click.Path(file_okay=False, path_type=Path)
_LONG_TABLES = ("cactus", "distortion", "points", "pick-neighbours")


@click.command()
@source_options
@output_option("The HTML page to write.")
@click.option("--instance", metavar="ID", help="The instance whose pick to explain.  [default: a typical one]")
@click.option("--sample", type=int, metavar="N", help="The most instances to analyse.  [default: 5000]")
@click.option("--tables", type=_FOLDER, help="Also write the tables here, as CSV.")
@click.option("--figures", type=_FOLDER, help="Also write the figures here.")
@click.option(
    "--figure-format", type=click.Choice(["png", "pdf"]), default="png", show_default=True, help="Their format."
)
@json_option
@seed_option
@jobs_options
def report(
    scenario: Scenario,
    output: Path,
    instance: str | None,
    sample: int | None,
    tables: Path | None,
    figures: Path | None,
    figure_format: str,
    as_json: bool,
    seed: int,
    jobs: int,
) -> None:
    """Write a page that tells why selection works or fails."""
    from alors.report._report import SAMPLE, make_report  # Matplotlib takes long to import.

    if output.is_dir():
        raise InputError(f"cannot write {output}: it is a folder; name a file, such as report.html")
    sample = SAMPLE if sample is None else sample
    result = make_report(scenario, instance=instance, sample=sample, random_state=seed, n_jobs=jobs)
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
        diagnosis = result.diagnosis
        click.echo(
            "\n".join(
                [f"{diagnosis.finding.capitalize()}. {diagnosis.verdict}", "", *diagnosis.evidence, *result.notes]
            )
        )
    note(f"Wrote {', '.join(str(path) for path in (output, tables, figures) if path)}")


def _content(result: "Report") -> dict[str, Any]:
    diagnosis, explanation = result.diagnosis, result.explanation
    return {
        "finding": diagnosis.finding,
        "verdict": diagnosis.verdict,
        "evidence": diagnosis.evidence,
        "notes": result.notes,
        "gap": diagnosis.evaluation.gap,
        "explained": explanation and {name: getattr(explanation, name) for name in ("instance", "pick", "rival")},
        "tables": {name: table.reset_index() for name, table in result.tables.items() if name not in _LONG_TABLES},
    }
