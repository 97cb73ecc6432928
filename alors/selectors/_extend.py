"""A scenario with more runs, instances or algorithms."""

import copy

import numpy as np
import pandas as pd

from alors._frames import feature_table, numeric
from alors.errors import InputError, listing, require_known, warn
from alors.scenario import Scenario


def extended(
    scenario: Scenario, runs: pd.DataFrame, features: pd.DataFrame, algorithm_features: pd.DataFrame
) -> Scenario:
    """New instances and algorithms come last. An algorithm is new only if `algorithm_features` has a row for it."""
    instances = scenario.instances.union(features.index, sort=False).union(runs.index, sort=False).rename("instance")
    algorithms = scenario.algorithms.union(algorithm_features.index, sort=False).rename("algorithm")
    require_known(runs.columns, algorithms, "algorithm (name a new one in algorithm_features)")
    old, new = (table.reindex(index=instances, columns=algorithms) for table in (scenario.performance, runs))
    _refuse_contradictions(old, new)
    if not scenario.features.empty and len(bare := instances.difference([*scenario.instances, *features.index])):
        warn(f"{listing(bare)} joins the training instances without features; check the name if it should be known")
    grown = copy.copy(scenario)
    grown.performance = old.fillna(new)
    grown.features = _merged(features, scenario.features, instances, "instance")
    grown.feature_costs = scenario.feature_costs.reindex(instances).fillna(scenario.feature_costs.median())
    grown.presolved = scenario.presolved.reindex(instances, fill_value=False)
    if len(instances) > len(scenario.instances):
        grown.folds = grown.groups = None
    described = pd.DataFrame() if scenario.algorithm_features is None else scenario.algorithm_features
    described = _merged(algorithm_features, described, algorithms, "algorithm")
    grown.algorithm_features = None if described.empty else described
    return grown


def _merged(new: pd.DataFrame, old: pd.DataFrame, rows: pd.Index, kind: str) -> pd.DataFrame:
    """New values replace old ones. A feature that has values stays what it is: numbers or categories."""
    what, columns = f"the {kind} feature table", old.columns.union(new.columns, sort=False)
    numbers = old.select_dtypes("number")
    numeric(new.filter(numbers.dropna(axis=1, how="all").columns), f"the numeric features in {what}")
    categories = dict.fromkeys(old.columns.difference(numbers.columns), "category")
    new, old = (table.reindex(index=rows, columns=columns).astype(object) for table in (new, old))
    return feature_table(new.where(new.notna(), old).astype(categories), what, kind)


def _refuse_contradictions(old: pd.DataFrame, new: pd.DataFrame) -> None:
    if (differing := (old.notna() & new.notna()).to_numpy() & ~np.isclose(old, new, rtol=1e-9, atol=0)).any():
        i, j = np.argwhere(differing)[0]
        raise InputError(
            f"the runs of {old.columns[j]!r} on {old.index[i]!r} contradict each other: "
            f"the model has {old.iat[i, j]:g}, and the new one is {new.iat[i, j]:g}"
        )
