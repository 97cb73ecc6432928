"""SOURCE and its options, for every command that starts from a scenario."""

import functools
import inspect
import os
import re
from collections.abc import Callable, Collection
from typing import Any

import click

from alors.cli.exclude import exclude_option
from alors.cli.file_kinds import MODEL, PORTFOLIO, expecting
from alors.cli.options import Seconds
from alors.data.scenario import Scenario
from alors.errors import InputError
from alors.inference.model_file import is_model
from alors.portfolios.file import is_portfolio
from alors.support.exclusion import excluded
from aslib_loaders import add_features, load_aslib, load_openml, load_openml_export, load_portfolio, load_tables
from aslib_loaders.aslib.catalogue import example_path, is_aslib
from aslib_loaders.tables.names import Role

SOURCE_HELP = """SOURCE is 'example'; an ASlib folder, zip or name; a table of runs (CSV, Excel, Parquet, ARFF);
a portfolio file (.toml); openml:suite/ID, openml:study/ID or openml:tasks/ID,ID,...;
or openml:FILE for exported evaluations."""


def _parsed_roles(_: click.Context, __: click.Parameter, settings: tuple[str, ...]) -> dict[str, str] | None:
    roles = {}
    for setting in settings:
        column, equals, role = setting.rpartition("=")
        if not equals:
            raise click.BadParameter(f"{setting!r} is not COLUMN=ROLE, such as depth=ignore")
        roles[column] = role.strip().lower()
    return roles or None


# Each is a keyword of the loaders that take it, and None unless the user gives it.
_OPTIONS: dict[str, dict[str, Any]] = {
    "features": {
        "metavar": "FILE",
        "callback": expecting("a table of features"),
        "help": "Table of the instances' features, which join any that SOURCE has.",
    },
    "cutoff": {"metavar": "TIME", "type": Seconds(), "help": "Time limit of the runs, such as 3600 or 1h."},
    "maximize": {"is_flag": True, "help": "Whether higher or lower values are better; a table's default is lower."},
    "par": {"metavar": "K", "type": click.FloatRange(1), "help": "A failure costs K cutoffs.  [default: 10]"},
    "measure": {"metavar": "NAME", "help": "Performance measure, where the source has several."},
    "role": {
        "metavar": "COLUMN=ROLE",
        "multiple": True,
        "callback": _parsed_roles,
        "help": f"What a table's column means; may be repeated. Roles: {', '.join(Role)}.",
    },
    "sheet": {"metavar": "NAME", "help": "The sheet of a workbook, or member of a zip, that holds the runs."},
    "feature_sheet": {"metavar": "NAME", "help": "The same for --features."},
    "blank_timeouts": {"is_flag": True, "help": "Read a table's blank cells as timeouts, not as never run."},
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
_OF_ADDED_FEATURES = ["feature_costs", "feature_sheet", "role", "features"]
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
    def wrapped(**options: Any) -> None:
        given = {name: value for name in _OPTIONS if (value := options.pop(f"source_{name}")) is not None}
        if exclude := options.pop("exclude"):
            given["exclude"] = exclude
        command(given=given, **options)

    wrapped.__doc__ = f"{inspect.getdoc(command)}\n\n{SOURCE_HELP}"
    decorated: Callable[..., None] = exclude_option(wrapped)
    for name, settings in reversed(_OPTIONS.items()):
        decorated = click.option(_flag(name), f"source_{name}", default=None, **settings)(decorated)
    return click.argument("source", callback=expecting("a source of runs", PORTFOLIO, MODEL))(decorated)


def _flag(name: str) -> str:
    return "--maximize/--minimize" if name == "maximize" else f"--{name.replace('_', '-')}"


def load_source(source: str, given: dict[str, Any]) -> Scenario:
    par = given.pop("par", None)
    exclude = given.pop("exclude", ())
    added = {name: given.pop(name) for name in _OF_ADDED_FEATURES if name in given and _adds_features(source, given)}
    scenario = _read_source(source, given)
    if added:
        roles, sheet = added.pop("role", None), added.pop("feature_sheet", None)
        scenario = add_features(scenario, roles=roles, sheet=sheet, **added)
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
        return load_tables(source, folds=given.pop("fold_column", None), roles=given.pop("role", None), **given)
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


def only(given: dict[str, Any], allowed: Collection[str], kind: str) -> dict[str, Any]:
    if foreign := [_flag(name) for name in given if name not in allowed]:
        raise InputError(f"{', '.join(foreign)} cannot be used with {kind}")
    return given
