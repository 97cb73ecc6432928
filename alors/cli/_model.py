"""MODEL, FEATURES and --runs, for every command that advises on new instances."""

import functools
import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click
import pandas as pd

from alors.errors import InputError, listing, warn
from alors.selectors import Alors
from aslib_loaders import load_features
from aslib_loaders.new_instances import runs_like

Query = dict[str, Any]  # `features` and `runs`, as the model's methods take them

_HELP = """MODEL is a file that fit wrote. FEATURES is a table with a row per instance; an ASlib folder, zip or name;
a test folder of the 2017 challenge; or 'example'. With --runs it may be left out."""

runs_option = click.option("--runs", metavar="FILE", help="Runs already made on the new instances, wide or long.")


def model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add MODEL, FEATURES and --runs; the command receives `model` and `query`."""

    @click.argument("model")
    @click.argument("features", required=False)
    @runs_option
    @functools.wraps(command)
    def wrapped(model: str, features: str | None, runs: str | None, **options: Any) -> None:
        if features is None and runs is None:
            raise click.UsageError("give FEATURES, --runs FILE, or both")
        loaded = Alors.load(model)
        command(model=loaded, query=load_query(loaded, features, runs), **options)

    wrapped.__doc__ = f"{inspect.getdoc(command)}\n\n{_HELP}"
    return wrapped


def is_model(path: str) -> bool:
    """Whether the file is a zip whose first member is a model's; that still shows in one that was cut short."""
    with suppress(OSError, ValueError), open(path, "rb") as file:
        return file.read(2) == b"PK" and file.read(38).endswith(b"model.json")
    return False


def load_query(model: Alors, features: str | None, runs: str | None) -> Query:
    """Read both files, and try each on the model, so that a fault is told with the name of its file."""
    query: Query = {"features": None, "runs": None}
    if features is not None:
        categorical = model.scenario_.features.select_dtypes(exclude="number").columns
        query["features"] = _without_labels(load_features(features, categorical=categorical), model, features)
        _try(model, query, features)
    if runs is not None:
        query["runs"] = runs_like(runs, model.scenario_.objective, model.scenario_.measure)
        _try(model, query, runs)
    return query


def _try(model: Alors, query: Query, file: str) -> None:
    try:
        model._query(**query)
    except InputError as error:
        raise InputError(f"{file}: {error}") from error


def _without_labels(features: pd.DataFrame, model: Alors, file: str) -> pd.DataFrame:
    """A table laid out like the training one also has the columns of --groups and --fold-column."""
    spare, trained = features.columns.difference(model.feature_names_), model.scenario_
    labels = (trained.groups is not None) + (trained.folds is not None)
    if 0 < len(spare) <= labels and model.feature_names_.isin(features.columns).all():
        warn(f"{file}: {listing(spare)} is no feature of the model; it is taken for groups or folds, and not used")
        return features.drop(columns=spare)
    return features
