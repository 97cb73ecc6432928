"""More features for a scenario from any source."""

import copy
import itertools
from collections.abc import Mapping

import pandas as pd

from alors.data.frames import feature_table, rows_for
from alors.data.scenario import Scenario
from alors.data.steps import FeatureStep
from alors.errors import InputError, listing
from alors.tables.files import Source
from alors.tables.questions import inquiry
from alors.tables.table import Table
from aslib_loaders.tables.features import feature_roles, named_like, read_costs, read_feature_table, read_features
from aslib_loaders.tables.leaks import without_leaks
from aslib_loaders.tables.names import Roles
from aslib_loaders.tables.reading import Reading


def add_features(
    scenario: Scenario,
    features: Source,
    *,
    feature_costs: Source | None = None,
    roles: Mapping[str, str] | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Scenario:
    """The same scenario with the features of a table too. They form a step of their own, "added", which is a default.

    Parameters
    ----------
    scenario : Scenario
    features : path or DataFrame
        A row for every instance of the scenario. Other rows are left out.
    feature_costs, roles, sheet, decimal
        As in `load_tables`.
    """
    given = Reading.stated(roles=roles, decimal=decimal).roles
    unit = scenario.source.get("reading", {}).get("common_unit", "")
    with inquiry() as asked:
        table = read_feature_table(features, sheet=sheet, decimal=decimal, inquiry=asked, roles=given)
        added = _new_features(scenario, table, given)
        costs = 0.0
        if feature_costs is not None:
            cost_table = read_feature_table(feature_costs, "the cost table", decimal=decimal, inquiry=asked)
            costs = read_costs(cost_table, given, scenario.instances, unit).sum(axis=1)
        asked.scenario = _with_step(scenario, added, costs)
    return asked.scenario


def _new_features(scenario: Scenario, table: Table, roles: Roles) -> pd.DataFrame:
    features = named_like(read_features(table, feature_roles(table, roles=roles)), scenario.instances, table)
    features = rows_for(features, scenario.instances, table.name)
    if taken := [name for name in features if name in scenario.features]:
        raise InputError(
            f"{table.name}: the scenario already has the features {listing(taken)}; rename them, or leave them out "
            "with --role COLUMN=ignore or roles="
        )
    return without_leaks(features, scenario.performance, table, set(roles), are_columns=False)


def _with_step(scenario: Scenario, features: pd.DataFrame, costs: pd.Series | float) -> Scenario:
    names = itertools.chain(["added"], (f"added {number}" for number in itertools.count(2)))
    step = next(name for name in names if name not in scenario.steps)
    grown = copy.copy(scenario)
    grown.features = scenario.features.join(feature_table(features, "the feature table"))
    grown.steps = scenario.steps | {step: FeatureStep(tuple(features))}
    grown.default_steps = [*scenario.default_steps, step]
    grown.feature_costs = scenario.feature_costs.assign(**{step: costs})
    grown.presolved = scenario.presolved.assign(**{step: False})
    return grown.with_runs(scenario.runs)
