"""Splitting instances into folds."""

import numpy as np
import pandas as pd

from alors._frames import labelled, rows_for
from alors.errors import InputError
from alors.scenario import Scenario

DEFAULT_FOLDS = 10


def assign_folds(
    scenario: Scenario, folds: int | pd.Series | None = None, groups: pd.Series | None = None, seed: int | None = 0
) -> pd.Series:
    """Each instance's fold: as given, the scenario's own, or seeded ones that keep each group together."""
    if folds is None and groups is None:
        folds = scenario.folds
    if isinstance(folds, pd.Series):
        assigned = _by_instance(folds, scenario, "folds")
    else:
        groups = scenario.groups if groups is None else _by_instance(groups, scenario, "groups")
        assigned = _seeded(scenario.instances.to_series() if groups is None else groups.astype(str), folds, seed)
    if assigned.nunique() < 2:
        raise InputError("cross-validation needs at least two folds, and so two instances (or groups) with runs")
    return assigned.rename("fold")


def _by_instance(labels: pd.Series, scenario: Scenario, kind: str) -> pd.Series:
    what = f"the table of {kind}"
    return rows_for(labelled(pd.Series(labels).dropna().to_frame(), what), scenario.instances, what).iloc[:, 0]


def _seeded(groups: pd.Series, count: int | None, seed: int | None) -> pd.Series:
    """Shuffle the groups, then hand each to the fold that is smallest so far, the largest groups first."""
    sizes = groups.value_counts().sort_index()
    if count is not None and not 2 <= count <= len(sizes):
        raise InputError(f"cannot make {count} folds of {len(sizes)} instances or groups")
    sizes = sizes.iloc[np.random.default_rng(seed).permutation(len(sizes))].sort_values(ascending=False, kind="stable")
    loads, fold_of = np.zeros(count or min(DEFAULT_FOLDS, len(sizes))), {}
    for group, size in sizes.items():
        fold_of[group] = (fold := int(loads.argmin())) + 1
        loads[fold] += size
    return groups.map(fold_of)
