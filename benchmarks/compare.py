"""Compare two commits, or two settings, on the benchmark suite. A negative difference means that SECOND is better.

FIRST and SECOND are each a git revision or "." for the working tree. After a colon may come a class of
alors.selectors, as in .:Regression, or parameters of Alors, as in ".:steps='all'". Finished results are kept, so the
same command goes on where it stopped.

Usage: python benchmarks/compare.py 5ee19eb . --data FOLDER
"""

from pathlib import Path

import click
from suite.contenders import ROOT, Contender
from suite.measure import PROTOCOLS
from suite.summary import paired_gaps, seconds, summary
from suite.tasks import WHOLE, tasks
from sweep import show

FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command(help=__doc__)
@click.argument("first")
@click.argument("second")
@click.option("--data", type=FOLDER, envvar="ALORS_DATA", required=True, help="The public data.  [default: ALORS_DATA]")
@click.option("--part", type=click.Choice(["development", "test"]), default="development", show_default=True)
@click.option("--derived", is_flag=True, help="Use only the derived tasks, which are small, as for a slow selector.")
@click.option("--protocol", "protocols", type=click.Choice(PROTOCOLS), multiple=True, default=list(PROTOCOLS))
@click.option("--seeds", type=click.IntRange(1), default=3, show_default=True)
@click.option("--jobs", type=int, default=-1, help="Processes to use.  [default: one per core]")
@click.option("--cache", type=FOLDER, default=ROOT / ".benchmark-cache", help="Where finished results are kept.")
@click.option("--sources", is_flag=True, help="Also print each source's gaps.")
def main(first, second, data, part, derived, protocols, seeds, jobs, cache, sources):
    chosen = [task for task in tasks(part) if not (derived and task.variant == WHOLE)]
    contenders = [Contender.of(text, cache) for text in (first, second)]
    results = [contender.results(chosen, protocols, seeds, data, jobs) for contender in contenders]
    gaps = paired_gaps(*results)
    if sources:
        for figure, table in gaps.droplevel("tuned").groupby("figure", sort=False):
            show(table.droplevel("figure").rename_axis(figure))
    show(summary(gaps))
    show(seconds(*results), digits=2)


if __name__ == "__main__":
    main()
