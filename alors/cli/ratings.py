"""alors ratings: the per-rating study."""

from pathlib import Path

import click

from alors.cli.messages import note
from alors.cli.options import jobs_options, json_option, refuse_options, seed_option
from alors.cli.output import echo_json
from alors.errors import InputError, require_known
from alors.ratings import ErrorTable, Pool, Ratings, Study, study
from alors.support.files import atomic
from aslib_loaders import load_errors, load_movielens, load_predictions, load_ratings, write_aslib
from aslib_loaders.downloads import cache_folder
from aslib_loaders.movielens.reader import is_movielens

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("source", required=False)
@click.option("--users", metavar="FILE", help="Users' content features, for a table of ratings.")
@click.option("--items", metavar="FILE", help="Items' content features, for a table of ratings.")
@click.option("--predictions", metavar="FILE", help="Your algorithms' predictions, in place of the pool.")
@click.option("--errors", metavar="FILE", help="Your algorithms' errors, prediction − rating, in place of the pool.")
@click.option("--drop", metavar="ALGORITHM", multiple=True, help="Leave this algorithm out of the pool. Repeatable.")
@click.option("--memory", type=click.FloatRange(0), metavar="GB", help="What the pool may take.  [default: all free]")
@click.option("--no-cache", is_flag=True, help="Neither read nor keep the pool's predictions on disk.")
@click.option("--top", type=int, metavar="K", help="The number of algorithms in a blend.  [default: 2]")
@click.option("--retrain", is_flag=True, help="Also train the single best on all the ratings that selectors see.")
@click.option("--figures", type=_FOLDER, help="Save the three figures here, as PNG.")
@click.option("--scenario", type=_FOLDER, help="Save the errors as an ASlib scenario, for the other commands.")
@click.option(
    "--level", default="user", show_default=True, help="Its instances: rating, user, item or a content feature."
)
@json_option
@seed_option
@jobs_options
def ratings(
    source: str | None,
    users: str | None,
    items: str | None,
    predictions: str | None,
    errors: str | None,
    drop: tuple[str, ...],
    memory: float | None,
    no_cache: bool,
    top: int | None,
    retrain: bool,
    figures: Path | None,
    scenario: Path | None,
    level: str,
    as_json: bool,
    seed: int,
    jobs: int,
) -> None:
    """Select a recommender algorithm for each rating.

    SOURCE is a MovieLens folder, zip or name (ml-100k, ml-1m, ...), or a table with the columns user, item and
    rating. With --predictions or --errors it is optional, and supplies the features.
    """
    data = _study_source(_load_source(source, users, items), predictions, errors)
    if isinstance(data, ErrorTable):
        refuse_options(["drop", "memory", "no_cache"], "without the pool; to drop an algorithm, remove its column")
    algorithms = _without(drop)
    _check_level(level, data)
    if not scenario:
        refuse_options(["level"], "without --scenario")
    cache = None if no_cache else cache_folder() / "pool"
    pool = Pool(algorithms, random_state=seed, cache=cache, n_jobs=jobs, memory=memory)
    result = study(data, pool, k=top, retrain=retrain, random_state=seed, n_jobs=jobs)
    if as_json:
        echo_json(result.to_dict())
    else:
        click.echo(result)
    if figures:
        _save_figures(result, figures)
    if scenario:
        write_aslib(result.table.scenario(level), scenario)
        note(f"Wrote {scenario}")


def _without(dropped: tuple[str, ...]) -> list[str]:
    """The default pool's algorithms, less these."""
    algorithms = Pool().algorithms
    require_known(dropped, algorithms, "algorithm")
    return [name for name in algorithms if name not in dropped]


def _check_level(level: str, data: Ratings | ErrorTable) -> None:
    """Refuse an unknown level now, and not after the long study."""
    history = data.history if isinstance(data, ErrorTable) else data
    require_known([level], ["rating", *history.levels], "level")


def _load_source(source: str | None, users: str | None, items: str | None) -> Ratings | None:
    if source is not None and not is_movielens(source):
        return load_ratings(source, users=users, items=items)
    found = None if source is None else load_movielens(source)
    if users or items:
        raise InputError("--users and --items go with a SOURCE that is a table of ratings")
    return found


def _study_source(ratings: Ratings | None, predictions: str | None, errors: str | None) -> Ratings | ErrorTable:
    if predictions and errors:
        raise InputError("give --predictions or --errors, not both")
    if predictions:
        return load_predictions(predictions, ratings)
    if errors:
        return load_errors(errors, ratings)
    if ratings is None:
        raise InputError("give a SOURCE of ratings, --predictions or --errors")
    return ratings


def _save_figures(result: Study, folder: Path) -> None:
    from alors.ratings.figures import plot_ranks, plot_rmse, plot_wins  # Matplotlib takes long to import.

    folder.mkdir(parents=True, exist_ok=True)
    for name, plot in {"rmse": plot_rmse, "wins": plot_wins, "ranks": plot_ranks}.items():
        with atomic(folder / f"ratings-{name}.png") as scratch:
            plot(result).figure.figure.savefig(scratch, dpi=110)
    note(f"Wrote three figures to {folder}")
