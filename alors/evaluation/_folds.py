"""Splitting instances into folds."""

import numpy as np
import pandas as pd

from alors.data.frames import labels_for
from alors.data.scenario import Scenario
from alors.errors import InputError

DEFAULT_FOLDS = 10


def assign_folds(
    scenario: Scenario, folds: int | pd.Series | None = None, groups: pd.Series | None = None, seed: int | None = 0
) -> pd.Series:
    """Each instance's fold: as given, the scenario's own, or seeded ones that keep each group together."""
    if folds is None and groups is None:
        folds = scenario.folds
    if not isinstance(folds, int | np.integer | pd.Series | None):
        raise InputError(f"folds must be a number, or a Series with each instance's fold, not {type(folds).__name__}")
    if isinstance(folds, pd.Series):
        if groups is not None:
            raise InputError("groups are for seeded folds; give them or each instance's fold, not both")
        assigned = labels_for(folds, scenario.instances, "fold")
    else:
        groups = scenario.groups if groups is None else labels_for(groups, scenario.instances, "group")
        assigned = _seeded(scenario.instances.to_series() if groups is None else groups.astype(str), folds, seed)
    if assigned.nunique() < 2:
        raise InputError("cross-validation needs at least two folds, and so two instances (or groups) with runs")
    return assigned.rename("fold")


def _seeded(groups: pd.Series, count: int | np.integer | None, seed: int | None) -> pd.Series:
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
