"""SOURCE and its options, for every command that starts from a scenario."""

import functools
import inspect
import os
import re
from collections.abc import Callable
from typing import Any

import click

from alors.cli.exclude import exclude_option
from alors.cli.file_kinds import MODEL, PORTFOLIO, expecting
from alors.cli.options import Seconds
from alors.cli.reading import READING_OPTIONS, gathered_options, only
from alors.data.scenario import Scenario
from alors.errors import InputError
from alors.inference.model_file import is_model
from alors.portfolios.file import is_portfolio
from alors.support.exclusion import excluded
from alors.tables.numbers import is_number
from aslib_loaders import add_features, load_aslib, load_openml, load_openml_export, load_portfolio, load_tables
from aslib_loaders.aslib.catalogue import example_path, is_aslib

SOURCE_HELP = """SOURCE is 'example'; an ASlib folder, zip or name; a table of runs (CSV, Excel, Parquet, ARFF);
a portfolio file (.toml); openml:suite/ID, openml:study/ID or openml:tasks/ID,ID,...;
or openml:FILE for exported evaluations."""


class _Cutoff(Seconds):
    """A time with its unit stays text, since a plain number is in the unit of the table."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        return seconds if is_number(value) else f"{seconds:f}s"


def _feature_files(context: click.Context, option: click.Parameter, paths: tuple[str, ...]) -> tuple[str, ...] | None:
    check = expecting("a table of features")
    return tuple(check(context, option, path) for path in paths) or None


# Each is a keyword of the loaders that take it, and None unless the user gives it.
_OPTIONS: dict[str, dict[str, Any]] = {
    "features": {
        "metavar": "FILE",
        "multiple": True,
        "callback": _feature_files,
        "help": "Table of features, which join any that SOURCE has; may be repeated. Other options describe the first.",
    },
    "cutoff": {"metavar": "TIME", "type": _Cutoff(), "help": "Time limit of the runs, such as 3600 or 1h."},
    "maximize": {"is_flag": True, "help": "Whether higher or lower values are better."},
    "relative": {"is_flag": True, "help": "Whether a quality counts relative to its instance's best known one."},
    "par": {"metavar": "K", "type": click.FloatRange(1), "help": "A failure costs K cutoffs.  [default: 10]"},
    **READING_OPTIONS,
    "feature_sheet": {"metavar": "NAME", "help": "The same for --features."},
    "algorithm_features": {"metavar": "FILE", "help": "Table of the algorithms' features."},
    "feature_costs": {"metavar": "FILE", "help": "Table of the time that each instance's features took."},
    "groups": {"metavar": "COLUMN", "help": "Column of --features with each instance's family, kept in one fold."},
    "fold_column": {"metavar": "COLUMN", "help": "Column of --features with each instance's fold."},
    "flows": {"metavar": "IDS", "help": "OpenML: only these flows, separated by commas."},
    "setups": {"metavar": "IDS", "help": "OpenML: only these setups, separated by commas."},
    "per": {"type": click.Choice(["flow", "setup"]), "help": "OpenML: what counts as one algorithm."},
    "all_qualities": {"is_flag": True, "help": "OpenML: use all qualities as features, not the paper's 11."},
}
_OF_OPENML = ["measure", "maximize", "per", "all_qualities"]
_OF_ADDED_FEATURES = ["feature_costs", "feature_sheet", "roles", "decimal", "features"]
_OF_TABLES = _OPTIONS.keys() - {"flows", "setups", "per", "all_qualities"}


def source_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add SOURCE and the options that describe it; the command receives `scenario`."""

    @functools.wraps(command)
    def wrapped(source: str, given: dict[str, Any], **options: Any) -> None:
        command(scenario=load_source(source, given), **options)

    return unread_source_options(wrapped)


def unread_source_options(command: Callable[..., None]) -> Callable[..., None]:
    """The same for a command that reads SOURCE itself; it receives `source`, and the options that were `given`."""

    @functools.wraps(command)
    def wrapped(given: dict[str, Any], exclude: tuple[str, ...], **options: Any) -> None:
        command(given=given | ({"exclude": exclude} if exclude else {}), **options)

    wrapped.__doc__ = f"{inspect.getdoc(command)}\n\n{SOURCE_HELP}"
    decorated = gathered_options(_OPTIONS)(exclude_option(wrapped))
    return click.argument("source", callback=expecting("a source of runs", PORTFOLIO, MODEL))(decorated)


def load_source(source: str, given: dict[str, Any]) -> Scenario:
    given = dict(given)
    par = given.pop("par", None)
    exclude = given.pop("exclude", ())
    decimal = given.get("decimal")
    feature_files = given.get("features", ())
    if feature_files:
        given["features"] = feature_files[0]
    added = {name: given.pop(name) for name in _OF_ADDED_FEATURES if name in given and _adds_features(source, given)}
    scenario = _read_source(source, given)
    if added:
        scenario = add_features(scenario, sheet=added.pop("feature_sheet", None), **added)
    for file in feature_files[1:]:
        scenario = add_features(scenario, file, decimal=decimal)
    if exclude:
        kept = scenario.algorithms.difference(excluded(scenario.algorithms, exclude), sort=False)
        scenario = scenario.with_runs(scenario.runs.reindexed(scenario.instances, kept))
    return scenario if par is None else scenario.with_par(par)


def _adds_features(source: str, given: dict[str, Any]) -> bool:
    """A table of runs is read together with its features, and so are OpenML's exports with their qualities."""
    if source.startswith("openml:"):
        return "features" in given and not os.path.exists(source.removeprefix("openml:"))
    return "features" in given and (source == "example" or is_portfolio(source) or is_aslib(source))


def _read_source(source: str, given: dict[str, Any]) -> Scenario:
    if is_model(source):
        raise InputError(f"{source} is a model, not a source of runs; recommend, schedule, solve and suggest take it")
    if source.startswith("openml:"):
        return _load_openml(source.removeprefix("openml:"), given)
    if source == "example" and not os.path.isfile(source):
        return load_aslib(example_path(), **only(given, ["measure"], "the example"))
    if is_portfolio(source):
        only(given, [], "a portfolio file")
        return load_portfolio(source)
    if not is_aslib(source):
        only(given, _OF_TABLES, "a table of runs")
        return load_tables(source, folds=given.pop("fold_column", None), **given)
    return load_aslib(source, **only(given, ["measure"], "an ASlib scenario"))


def _load_openml(source: str, given: dict[str, Any]) -> Scenario:
    if os.path.exists(source):
        only(given, [*_OF_OPENML, "features"], "exported OpenML evaluations")
        return load_openml_export(source, given.pop("features", None), **given)
    if not re.fullmatch(r"suite/[\w.-]+|study/\d+|tasks/.+", source):
        raise InputError(f"after 'openml:' comes suite/ID, study/ID, tasks/ID,ID,... or a file; {source!r} is none")
    kind, choice = source.split("/", 1)
    only(given, [*_OF_OPENML, "flows", "setups"], "OpenML")
    given[kind] = int(choice) if kind == "study" else choice
    for name in given.keys() & {"tasks", "flows", "setups"}:
        given[name] = given[name].replace(",", " ").split()
    return load_openml(**given)
