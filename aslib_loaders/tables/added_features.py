"""More features for a scenario from any source."""

import copy
import itertools
from collections.abc import Mapping

import pandas as pd

from alors.data.frames import feature_table, rows_for
from alors.data.scenario import Scenario
from alors.data.steps import FeatureStep
from alors.errors import InputError, listing
from aslib_loaders.tables.features import feature_roles, named_like, read_costs, read_features
from aslib_loaders.tables.table import Source, read_table


def add_features(
    scenario: Scenario,
    features: Source,
    *,
    feature_costs: Source | None = None,
    roles: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> Scenario:
    """The same scenario with the features of a table too. They form a step of their own, "added", which is a default.

    Parameters
    ----------
    scenario : Scenario
    features : path or DataFrame
        A row for every instance of the scenario. Other rows are left out.
    feature_costs, roles, sheet
        As in `load_tables`.
    """
    table = read_table(features, "the feature table", sheet)
    added = named_like(read_features(table, feature_roles(table, roles=roles)), scenario.instances, table)
    added = rows_for(added, scenario.instances, table.name)
    if taken := [name for name in added if name in scenario.features]:
        raise InputError(f"{table.name}: the scenario already has the features {listing(taken)}; rename or ignore them")
    costs = 0.0
    if feature_costs is not None:
        cost_table = read_table(feature_costs, "the cost table")
        known = named_like(read_costs(cost_table, {}), scenario.instances, cost_table)
        costs = rows_for(known, scenario.instances, cost_table.name).sum(axis=1)
    return _with_step(scenario, added, costs)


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
