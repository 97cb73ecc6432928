"""A scenario with more runs, instances or algorithms."""

import copy

import numpy as np
import pandas as pd

from alors.data.frames import feature_table, numeric
from alors.data.objective import Objective
from alors.data.runs import Runs
from alors.data.scenario import Scenario
from alors.errors import InputError, listing, require_known, warn


def extended(scenario: Scenario, runs: Runs, features: pd.DataFrame, algorithm_features: pd.DataFrame) -> Scenario:
    """New instances and algorithms come last. An algorithm is new only if `algorithm_features` has a row for it."""
    instances = scenario.instances.union(features.index, sort=False).union(runs.instances, sort=False)
    instances = instances.rename("instance")
    algorithms = scenario.algorithms.union(algorithm_features.index, sort=False).rename("algorithm")
    require_known(runs.algorithms, algorithms, "algorithm (name a new one in algorithm_features)")
    old = scenario.runs.reindexed(instances, algorithms)
    new = _news(old, runs.reindexed(instances, algorithms), scenario.objective)
    if not scenario.features.empty and len(bare := instances.difference([*scenario.instances, *features.index])):
        warn(f"{listing(bare)} joins the training instances without features; check the name if it should be known")

    grown = copy.copy(scenario)
    grown.features = _merged(features, scenario.features, instances, "instance")
    grown.feature_costs = scenario.feature_costs.reindex(instances).fillna(scenario.feature_costs.median())
    grown.presolved = scenario.presolved.reindex(instances, fill_value=False)
    if len(instances) > len(scenario.instances):
        grown.folds = None
        grown.groups = _with_own_groups(scenario.groups, instances)
    described = pd.DataFrame() if scenario.algorithm_features is None else scenario.algorithm_features
    described = _merged(algorithm_features, described, algorithms, "algorithm")
    grown.algorithm_features = None if described.empty else described
    return grown.with_runs(old.joined(new))


def _news(old: Runs, new: Runs, objective: Objective) -> Runs:
    """The new runs that do not repeat old ones. A cell whose end both know must have the same end in both."""
    before, after = (runs[~runs.stopped].performance(objective) for runs in (old, new))
    in_both = ~np.isnan(before) & ~np.isnan(after)
    if (differing := in_both & ~np.isclose(before, after, rtol=1e-9, atol=0)).any():
        i, j = np.argwhere(differing)[0]
        raise InputError(
            f"the runs of {old.algorithms[j]!r} on {old.instances[i]!r} contradict each other: "
            f"the model has {before[i, j]:g}, and the new one is {after[i, j]:g}"
        )
    stopped_no_later = new.stopped & (new.limit <= old.longest_limits()[new.row, new.column])
    return new[~stopped_no_later].without(in_both)


def _with_own_groups(groups: pd.Series | None, instances: pd.Index) -> pd.Series | None:
    """Nothing tells a new instance's family, so it is a family of its own."""
    if groups is None:
        return None
    return groups.astype(str).reindex(instances).fillna(instances.to_series())


def _merged(new: pd.DataFrame, old: pd.DataFrame, rows: pd.Index, kind: str) -> pd.DataFrame:
    """New values replace old ones. A feature that has values stays what it is: numbers or categories."""
    what = f"the {kind} feature table"
    columns = old.columns.union(new.columns, sort=False)
    numbers = old.select_dtypes("number")
    numeric(new.filter(numbers.dropna(axis=1, how="all").columns), f"the numeric features in {what}")
    categories = dict.fromkeys(old.columns.difference(numbers.columns), "category")
    new, old = (table.reindex(index=rows, columns=columns).astype(object) for table in (new, old))
    return feature_table(new.where(new.notna(), old).astype(categories), what, kind)
