"""A scenario whose algorithms are configurations."""

import copy
from collections.abc import Mapping
from typing import Any

import pandas as pd

from alors.data.frames import feature_table
from alors.data.scenario import Scenario


def with_search(
    scenario: Scenario, facts: Mapping[str, Any], tuned: Mapping[str, Mapping[str, Any]] | None = None
) -> Scenario:
    """The scenario with the facts of a search, and with the parameters of its defaults and tuned configurations."""
    scenario = copy.copy(scenario)
    scenario.source = scenario.source | {"search": dict(facts)}
    parameters = {**facts["defaults"], **(tuned or {})}
    if configurations := {name: dict(parameters[name]) for name in scenario.algorithms if name in parameters}:
        scenario.configurations = configurations
        scenario.algorithm_features = _described(scenario.algorithms, configurations, facts["members"])
    return scenario


def _described(
    algorithms: pd.Index, configurations: Mapping[str, Mapping[str, Any]], members: Mapping[str, str]
) -> pd.DataFrame | None:
    """Each algorithm's member, and the parameters in which a member's configurations differ. None if none do."""
    owners = pd.Series({name: members.get(name, name) for name in algorithms}, name="member")
    parts = []
    for member, names in owners.groupby(owners).groups.items():
        table = pd.DataFrame([configurations.get(name, {}) for name in names], names)
        table = table.loc[:, table.astype(str).nunique() > 1]
        words = table.select_dtypes(exclude="number").columns
        parts.append(table.astype(dict.fromkeys(words, str)).add_prefix(f"{member}."))
    table = pd.concat([owners, *parts], axis=1)
    return feature_table(table, "the table of parameters", "algorithm") if table.shape[1] > 1 else None
