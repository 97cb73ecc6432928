"""MODEL, FEATURES and --runs, for every command that advises on new instances. It imports no training code."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click
import pandas as pd

from alors.cli.exclude import exclude_option
from alors.cli.file_kinds import MODEL, expecting
from alors.cli.reading import only, reading_options
from alors.data.scenario import Scenario
from alors.errors import InputError, listing, warn
from alors.inference.model import Model
from alors.inference.model_file import load_model
from alors.selectors.advice import Advice
from alors.support.exclusion import excluded
from aslib_loaders.new_instances import features_like, runs_like

_HELP = """MODEL is a file that fit wrote. FEATURES is a table with a row per instance; an ASlib folder, zip or name;
a test folder of the 2017 challenge; or 'example'. With --runs it may be left out."""
_OF_FEATURES = ("roles", "decimal")

runs_option = click.option(
    "--runs",
    metavar="FILE",
    callback=expecting("a table of runs"),
    help="Runs already made on the new instances, wide or long.",
)


def model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add MODEL, FEATURES and --runs; the command receives `advice`."""

    @click.argument("model", callback=expecting(MODEL))
    @click.argument("features", required=False, callback=expecting("a table of features"))
    @runs_option
    @reading_options
    @exclude_option
    @functools.wraps(command)
    def wrapped(
        model: str,
        features: str | None,
        runs: str | None,
        exclude: tuple[str, ...],
        given: dict[str, Any],
        **options: Any,
    ) -> None:
        if features is None and runs is None:
            raise click.UsageError("give FEATURES, --runs FILE, or both")
        command(advice=load_advice(load_model(model), features, runs, exclude, given), **options)

    wrapped.__doc__ = f"{inspect.getdoc(command)}\n\n{_HELP}"
    return wrapped


def load_advice(
    model: Model, features: str | None, runs: str | None, exclude: tuple[str, ...], given: dict[str, Any]
) -> Advice:
    """Read both files and try each on the model in turn, so that a fault is told with the name of its file."""
    if unavailable := excluded(model.names.algorithms, exclude):
        model = model.without(unavailable)
    table = None if features is None else _without_labels(read_new_features(model, features, given), model, features)
    with _blamed_on(features):
        advice = Advice.of(model, table)
    if runs is None:
        only(given, _OF_FEATURES, "features alone; it describes --runs")
        return advice
    made = read_new_runs(model, runs, given)
    if made is not None and unavailable:
        made = made.with_runs(made.runs.reindexed(made.instances, made.algorithms.difference(unavailable)))
    with _blamed_on(runs):
        return Advice.of(model, table, made)


def read_new_features(model: Model, source: str, given: dict[str, Any]) -> pd.DataFrame:
    options = {name: given[name] for name in _OF_FEATURES if name in given}
    return features_like(source, model.source.get("reading"), model.names.categories, **options)


def read_new_runs(model: Model, source: str, given: dict[str, Any]) -> Scenario | None:
    names = model.names
    return runs_like(
        source, model.objective, names.measure, model.source.get("reading"), names.given_algorithms, **given
    )


@contextmanager
def _blamed_on(file: str | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from error


def _without_labels(features: pd.DataFrame, model: Model, file: str) -> pd.DataFrame:
    """A table laid out like the training one also has the columns of --groups and --fold-column."""
    names = model.names
    if not names.features and not features.columns.empty:
        raise InputError(f"the model was fitted without features, so it cannot use {file}; fit it with --features")
    spare = features.columns.difference(names.features)
    if 0 < len(spare) <= names.label_columns and set(names.features) <= set(features.columns):
        warn(f"{file}: {listing(spare)} is no feature of the model; it is taken for groups or folds, and not used")
        return features.drop(columns=spare)
    return features
