"""alors collect"""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

import click

from alors.cli.cluster import connection
from alors.cli.collection import ProgressLine, failure_notes, summary, summary_text
from alors.cli.exclude import exclude_option
from alors.cli.file_kinds import PORTFOLIO, expecting
from alors.cli.messages import note
from alors.cli.options import json_option, refuse_options, seed_option
from alors.cli.output import echo_json
from alors.cli.searched import search_facts, search_paragraphs
from alors.errors import InputError, listing, warn
from alors.portfolios.file import PortfolioFile, read_portfolio
from alors.portfolios.history import History
from alors.portfolios.journal import collecting, read_journal
from alors.running.supervisor import require_supported_system
from alors.running.units import format_time, parse_time
from alors.solving.collector import Collector
from alors.solving.filling import fill
from alors.solving.workers import DaskWorkers, LocalWorkers, Workers
from alors.support.exclusion import excluded


@click.command()
@click.argument("path", metavar="PORTFOLIO", callback=expecting(PORTFOLIO))
@click.option("--budget", metavar="TIME", help="CPU time for all runs, earlier ones included, such as 90s, 20m or 2h.")
@click.option(
    "--goal",
    type=click.Choice(["selector", "workload"]),
    default="selector",
    show_default=True,
    help="What a budget is for: picks on new instances, or making these very instances faster.",
)
@click.option("--jobs", type=int, default=1, show_default=True, help="Runs to make at once; -1 is one per core.")
@click.option("--scheduler", metavar="ADDRESS", help="Make the runs on the Dask cluster with this scheduler.")
@exclude_option
@json_option
@seed_option
def collect(
    path: str,
    budget: str | None,
    goal: str,
    jobs: int,
    scheduler: str | None,
    exclude: tuple[str, ...],
    as_json: bool,
    seed: int,
) -> None:
    """Run the solvers of a PORTFOLIO file on its instances.

    Without --budget it makes every run. With one, it chooses the runs and their time limits, and searches the members'
    parameters. Each run is added to a journal beside the file as it ends, so the same command goes on where it stopped.
    """
    require_supported_system()
    seconds = None if budget is None else parse_time(budget, "--budget")
    if seconds is None:
        refuse_options(["goal"], "without --budget")
    portfolio = read_portfolio(path)
    portfolio = portfolio.without(excluded(portfolio.members, exclude))
    portfolio.find_instances()  # A mistake in the file should leave no journal behind.
    with _workers(portfolio, jobs, scheduler) as workers:
        workers.check(list((portfolio.steps or {}).values()))
        with collecting(portfolio):
            history = History(portfolio, read_journal(portfolio))
            history.warn_of_changes()
            made = _collect(history, workers, seconds, goal, seed)
    _conclude(history, made, seconds, as_json)


@contextmanager
def _workers(portfolio: PortfolioFile, jobs: int, scheduler: str | None) -> Iterator[Workers]:
    if scheduler is not None:
        refuse_options(["jobs"], "with --scheduler, where each thread of a worker makes one run at a time")
        with connection(scheduler) as client, closing(DaskWorkers(portfolio, client)) as workers:
            yield workers
    elif jobs > 0 or jobs == -1:
        with closing(LocalWorkers(portfolio, jobs if jobs > 0 else len(os.sched_getaffinity(0)))) as local:
            yield local
    else:
        raise InputError("--jobs must be positive, or -1 for one run per core")


def _collect(history: History, workers: Workers, budget: float | None, goal: str, seed: int) -> int:
    """Make the runs, and return their number."""
    with closing(ProgressLine(history, budget)) as progress:
        collector = Collector(history, workers, progress.show)
        try:
            if budget is None:
                fill(history, collector)
            else:
                from alors.solving.goals import spend  # Filling the table needs no statistics.

                spend(history, collector, budget, goal, seed, progress.estimates)
        except KeyboardInterrupt:
            journal = history.portfolio.journal_path
            note(f"\nInterrupted. The runs that ended are in {journal}; the same command goes on from them.")
            raise click.exceptions.Exit(130) from None
    return len(collector.made)


def _conclude(history: History, made: int, budget: float | None, as_json: bool) -> None:
    history.warn_of_wrong_answers()
    members = history.portfolio.members
    if distrusted := sorted(history.doubts.unusable(members, has_check=bool(history.portfolio.check)) & set(members)):
        warn(f"a model that is fitted now will not use {listing(distrusted)}, whose answers no 'check' vouches for")
    for text in failure_notes(history):
        warn(text)
    counts = summary(history)
    journal = history.portfolio.journal_path
    missing = len(history.missing())
    if as_json:
        facts = {"journal": str(journal), "made": made, "missing": missing, "spent": history.spent}
        echo_json(facts | {"algorithms": counts} | search_facts(history))
    else:
        click.echo("\n\n".join([summary_text(counts), *search_paragraphs(history)]))
    note(f"Runs made: {made:,}. CPU time spent in all: {format_time(history.spent)}. The journal is {journal}.")
    has_parameters = any(member.parameters for member in members.values())
    if budget is None and has_parameters and not history.search:
        note("The table is full, with the default parameters. Give --budget to search for better ones.")
    elif not missing and not (budget and has_parameters):
        note("The table is full.")
    elif budget is not None:
        left = format_time(max(budget - history.spent, 0))
        note(f"No useful run fits in the {left} left. The budget covers earlier runs too, so raise it to go on.")
