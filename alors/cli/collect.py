"""alors collect"""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

import click

from alors.cli.cluster import connection
from alors.cli.collection import Progress, failure_notes, summary, summary_text
from alors.cli.exclude import exclude_option, excluded
from alors.cli.file_kinds import PORTFOLIO, expecting
from alors.cli.messages import note
from alors.cli.options import json_option, refuse_options, seed_option
from alors.cli.output import echo_json
from alors.errors import InputError, warn
from alors.running.collector import Chooser, Collector
from alors.running.journal import Journal
from alors.running.portfolio import read_portfolio
from alors.running.records import Records, Request
from alors.running.supervisor import require_supported_system
from alors.running.units import format_time, parse_time
from alors.running.workers import DaskWorkers, LocalWorkers, Workers
from aslib_loaders.portfolio import run_costs, scenario_of

_SHORTEST_LIMIT = 0.01  # Linux counts CPU time in ticks of this many seconds.


@click.command()
@click.argument("path", metavar="PORTFOLIO", callback=expecting(PORTFOLIO))
@click.option("--budget", metavar="TIME", help="CPU time for all runs, earlier ones included, such as 90s, 20m or 2h.")
@click.option("--jobs", type=int, default=1, show_default=True, help="Runs to make at once; -1 is one per core.")
@click.option("--scheduler", metavar="ADDRESS", help="Make the runs on the Dask cluster with this scheduler.")
@exclude_option
@json_option
@seed_option
def collect(
    path: str, budget: str | None, jobs: int, scheduler: str | None, exclude: tuple[str, ...], as_json: bool, seed: int
) -> None:
    """Run the solvers of a PORTFOLIO file on its instances.

    Without --budget it makes every run. With one, it chooses the runs and their time limits. Each run is added to a
    journal beside the file as it ends, so the same command goes on where it stopped.
    """
    require_supported_system()
    seconds = None if budget is None else parse_time(budget, "--budget")
    portfolio = read_portfolio(path)
    portfolio = portfolio.without(excluded(portfolio.algorithms, exclude))
    portfolio.find_instances()  # A mistake in the file should leave no journal behind.
    with _workers(jobs, scheduler) as workers:
        workers.check(portfolio, [None, *portfolio.algorithms])
        with closing(Journal(portfolio.journal_path)) as journal:
            records = Records(portfolio, journal.entries)
            records.warn_of_changes()
            made = _collect(journal, records, workers, seconds, seed)
    _conclude(records, made, seconds, as_json)


@contextmanager
def _workers(jobs: int, scheduler: str | None) -> Iterator[Workers]:
    if scheduler is not None:
        refuse_options(["jobs"], "with --scheduler, where each thread of a worker makes one run at a time")
        with connection(scheduler) as client, closing(DaskWorkers(client)) as workers:
            yield workers
    elif jobs > 0 or jobs == -1:
        with closing(LocalWorkers(jobs if jobs > 0 else len(os.sched_getaffinity(0)))) as local:
            yield local
    else:
        raise InputError("--jobs must be positive, or -1 for one run per core")


def _collect(journal: Journal, records: Records, workers: Workers, budget: float | None, seed: int) -> int:
    """Make the runs, and return their number."""
    with closing(Progress(records, budget)) as progress:
        collector = Collector(journal, records, workers, progress.show)
        try:
            if budget is None:
                collector.fill()
            else:
                collector.spend(budget, _chooser(records, seed), seed)
        except KeyboardInterrupt:
            note(f"\nInterrupted. The runs that ended are in {journal.path}; the same command goes on from them.")
            raise click.exceptions.Exit(130) from None
    return len(collector.made)


def _chooser(records: Records, seed: int) -> Chooser:
    from alors.collecting.rounds import next_runs  # Filling the table needs no statistics.

    portfolio = records.portfolio

    def choose(left: float) -> list[Request]:
        scenario = scenario_of(records)
        if described := [entry.instance for entry in records.feature_runs]:
            scenario = scenario.subset(described)
        costs = run_costs(records).loc[scenario.instances] if portfolio.quality else None
        runs = next_runs(scenario, left, spent=records.spent, costs=costs, random_state=seed)
        limits = runs["limit"].fillna(portfolio.cutoff).clip(lower=_SHORTEST_LIMIT).tolist()  # A quality has none.
        cells = zip(runs["instance"], runs["algorithm"], limits, strict=True)
        return [Request(instance, algorithm, 1, limit) for instance, algorithm, limit in cells]

    return choose


def _conclude(records: Records, made: int, budget: float | None, as_json: bool) -> None:
    records.warn_of_disputes()
    for text in failure_notes(records):
        warn(text)
    counts = summary(records)
    journal = records.portfolio.journal_path
    missing = len(records.missing())
    if as_json:
        facts = {"journal": str(journal), "made": made, "missing": missing, "spent": records.spent}
        echo_json(facts | {"algorithms": counts})
    else:
        click.echo(summary_text(counts))
    note(f"Runs made: {made:,}. CPU time spent in all: {format_time(records.spent)}. The journal is {journal}.")
    if not missing:
        note("The table is full.")
    elif budget is not None:
        left = format_time(max(budget - records.spent, 0))
        note(f"No useful run fits in the {left} left. The budget covers earlier runs too, so raise it to go on.")
