"""A scenario with more runs, instances or algorithms."""

import copy
from dataclasses import replace

import numpy as np
import pandas as pd

from alors.data.frames import feature_table, numeric
from alors.data.objective import Objective
from alors.data.runs import Runs, Status
from alors.data.scenario import Scenario
from alors.data.sources import merged_sources, replaced_algorithms
from alors.errors import InputError, listing, require_known, warn


def extended(
    scenario: Scenario, runs: Runs, features: pd.DataFrame, algorithm_features: pd.DataFrame, origin: Scenario | None
) -> Scenario:
    """New instances and algorithms come last. An algorithm is new only if `algorithm_features` has a row for it.

    `origin` is the scenario that the runs come from, if any. If it shows that a solver was replaced, the old runs go.
    """
    instances = scenario.instances.union(features.index, sort=False).union(runs.instances, sort=False)
    instances = instances.rename("instance")
    algorithms = scenario.algorithms.union(algorithm_features.index, sort=False).rename("algorithm")
    require_known(runs.algorithms, algorithms, "algorithm (name a new one in algorithm_features)")
    old = scenario.runs.reindexed(instances, algorithms)
    if origin is not None:
        old = old[~algorithms.isin(replaced_algorithms(scenario.source, origin.source))[old.column]]
    all_runs = _combined(old, runs.reindexed(instances, algorithms), scenario.objective)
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
    if origin is not None:
        _take_facts(grown, origin)
    return grown.with_runs(all_runs)


def _combined(old: Runs, new: Runs, objective: Objective) -> Runs:
    """The old runs and the new ones, each once. Another measurement of a cell is a repetition."""
    new = new[~(new.stopped & (new.limit <= old.longest_limits()[new.row, new.column]))]
    before, after = (runs[~runs.stopped].performance(objective) for runs in (old, new))
    only_restated = np.isclose(before, after, rtol=1e-9, atol=0) & (new.counts() <= old.counts())
    new = new.without(only_restated)
    wrong = new[new.status == Status.WRONG]  # A run that was shown wrong since then keeps its value.
    old = old[~_identities(old, old.value).isin(_identities(wrong, wrong.value))]
    new = new[new.stopped | ~_identities(new, new.outcome).isin(_ended(old))]
    last = np.zeros(old.shape, int)
    np.maximum.at(last, (old.row, old.column), old.repetition)
    return old.joined(replace(new, repetition=last[new.row, new.column] + _places(new.cell) + 1))


def _ended(runs: Runs) -> pd.MultiIndex:
    ended = runs[~runs.stopped]
    return _identities(ended, ended.outcome)


def _identities(runs: Runs, values: np.ndarray) -> pd.MultiIndex:
    """What tells runs apart: their cell, their value, and how many runs before them have the same."""
    return pd.MultiIndex.from_arrays([runs.cell, values, _places(runs.cell, values, runs.stopped)])


def _places(*keys: np.ndarray) -> np.ndarray:
    return pd.Series(keys[0]).groupby(list(keys), dropna=False).cumcount().to_numpy()


def _take_facts(grown: Scenario, origin: Scenario) -> None:
    """What the new runs' scenario has measured or recorded takes the place of guesses."""
    for name, step in grown.steps.items():
        # Steps of other names stand for this one as far as they give its features.
        giving = [other for other, theirs in origin.steps.items() if set(theirs.provides) & set(step.provides)]
        alike = [name] if name in origin.steps else giving
        if (costs := origin.feature_costs[alike].sum(axis=1)).any():
            grown.feature_costs.loc[origin.instances, name] = costs
        grown.presolved.loc[origin.instances, name] |= origin.presolved[alike].any(axis=1)
    if grown.groups is not None and origin.groups is not None:
        grown.groups = origin.groups.astype(str).combine_first(grown.groups.astype(str))
    if changed := [name for name, own in origin.configurations.items() if grown.configurations.get(name, own) != own]:
        raise InputError(f"{listing(changed)} has other parameters than in the model; learn anew with fit")
    grown.configurations = grown.configurations | origin.configurations
    grown.source = merged_sources(grown.source, origin.source)
    grown.overhead = origin.overhead or grown.overhead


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
