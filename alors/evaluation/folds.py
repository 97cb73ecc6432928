"""Which instances are held out together, and which train for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator, GroupKFold

from alors.data.copies import find_copies, instance_groups, merged_groups
from alors.data.frames import labels_for
from alors.data.scenario import Scenario
from alors.errors import InputError, listing, require_type

DEFAULT_FOLDS = 10


@dataclass(frozen=True)
class Split:
    """The instances that are tested, and how they relate to each other and to those that train.

    Attributes
    ----------
    scenario : Scenario
        The runs against which plans are scored.
    training : Scenario
        The instances that train, less the fold that is being tested if `training` is `scenario`.
    fold : Series
        Each tested instance's fold.
    copies, groups : Series
        For each instance of `scenario`: the first of its copies, and its family merged with its copies.
    """

    scenario: Scenario
    training: Scenario
    fold: pd.Series
    copies: pd.Series
    groups: pd.Series

    @classmethod
    def into_folds(
        cls, scenario: Scenario, folds: int | pd.Series | None, groups: pd.Series | None, seed: int | None
    ) -> "Split":
        """Cross-validation on all instances."""
        copies = find_copies(scenario)
        merged = merged_groups(copies, _families(scenario, groups))
        given = _given_folds(scenario, folds, groups)
        fold = _seeded_folds(merged, folds, seed) if given is None else given
        return cls(scenario, scenario, fold, copies, merged)

    @classmethod
    def holding_out(cls, scenario: Scenario, tested: pd.Index, training: Scenario | None = None) -> "Split":
        """One test of these instances. The others train, unless there is a training scenario."""
        copies = find_copies(scenario)
        fold = pd.Series(1, tested, name="fold")
        training = scenario if training is None else _checked_training(training, scenario)
        return cls(scenario, training, fold, copies, merged_groups(copies, scenario.groups))

    @property
    def tests(self) -> list[pd.Index]:
        """The instances of each fold."""
        return [self.fold.index[self.fold == fold] for fold in self.fold.unique()]

    def training_instances(self, tested: pd.Index) -> pd.Index:
        return self.training.instances.drop(tested) if self.training is self.scenario else self.training.instances

    @property
    def seen_in_training(self) -> pd.Series:
        """For each tested instance, whether it or one of its copies is among those that train for it."""
        seen = pd.Series(False, self.fold.index)
        for tested in self.tests:
            trained = self.copies[self.copies.index.isin(self.training_instances(tested))]
            seen[tested] = self.copies[tested].isin(trained)
        return seen


class ScenarioFolds(BaseCrossValidator):
    """The folds of `evaluate`, as the `cv` of scikit-learn's searches when they are fitted on a `Scenario`.

    Parameters
    ----------
    folds : int, optional
        A number of seeded folds, which keep groups and copies together. By default the scenario's own, or else ten.
    random_state : int
        The seed of those folds.
    """

    def __init__(self, folds: int | None = None, random_state: int = 0) -> None:
        self.folds = folds
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(list(self.split(X)))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The positions of the training and the test instances of each fold."""
        fold = assign_folds(with_runs(X), self.folds, seed=self.random_state)
        positions = X.instances.get_indexer(fold.index)
        for label in fold.unique():
            yield positions[fold != label], positions[fold == label]


def with_runs(scenario: Scenario) -> Scenario:
    """The scenario without the instances that have no runs."""
    require_type(scenario, Scenario, "a Scenario, as the functions of aslib_loaders return it")
    has_runs = scenario.performance.notna().any(axis=1)
    if not has_runs.any():
        raise InputError("there are no runs to score; suggest tells which to make first")
    return scenario if has_runs.all() else scenario.subset(scenario.instances[has_runs])


def assign_folds(
    scenario: Scenario, folds: int | pd.Series | None = None, groups: pd.Series | None = None, seed: int | None = 0
) -> pd.Series:
    """Each instance's fold: as given, the scenario's own, or seeded ones that keep groups and copies together."""
    given = _given_folds(scenario, folds, groups)
    if given is not None:
        return given
    return _seeded_folds(instance_groups(scenario, _families(scenario, groups)), folds, seed)


def _families(scenario: Scenario, groups: pd.Series | None) -> pd.Series | None:
    return scenario.groups if groups is None else labels_for(groups, scenario.instances, "group")


def _given_folds(scenario: Scenario, folds: Any, groups: pd.Series | None) -> pd.Series | None:
    """The folds that the caller or the scenario has fixed, or None if they are to be drawn."""
    if folds is None and groups is None:
        folds = scenario.folds
    if not isinstance(folds, int | np.integer | pd.Series | None):
        raise InputError(f"folds must be a number, or a Series with each instance's fold, not {type(folds).__name__}")
    if not isinstance(folds, pd.Series):
        return None
    if groups is not None:
        raise InputError("groups are for seeded folds; give them or each instance's fold, not both")
    given = labels_for(folds, scenario.instances, "fold")
    _require_two(given.nunique())
    return given


def _seeded_folds(groups: pd.Series, count: Any, seed: int | None) -> pd.Series:
    codes, names = pd.factorize(groups, sort=True)
    if count is None:
        count = min(DEFAULT_FOLDS, len(names))
        _require_two(count)
    if not 2 <= count <= len(names):
        raise InputError(f"cannot make {count} folds of {len(names)} instances or groups; copies count as one")
    # GroupKFold evens out the folds' sizes only if it does not shuffle, so the seed goes into the groups' labels.
    labels = -np.random.default_rng(seed).permutation(len(names)).argsort()
    fold = pd.Series(0, groups.index, name="fold")
    for number, (_, tested) in enumerate(GroupKFold(count).split(codes, groups=labels[codes]), 1):
        fold.iloc[tested] = number
    return fold


def _require_two(count: int) -> None:
    if count < 2:
        raise InputError("cross-validation needs at least two folds, and so two instances (or groups) with runs")


def _checked_training(training: Scenario, test: Scenario) -> Scenario:
    training = with_runs(training)
    if differing := set(training.algorithms) ^ set(test.algorithms):
        raise InputError(f"only one of the training and the test scenario has {listing(sorted(differing))}")
    if (training.cutoff, training.maximize, training.par) != (test.cutoff, test.maximize, test.par):
        goals = [scenario.objective.describe(scenario.measure) for scenario in (training, test)]
        raise InputError(f"the training scenario has {goals[0]}, but the test scenario has {goals[1]}")
    if training.instances.isin(test.instances).all() and test.instances.isin(training.instances).all():
        raise InputError("the training scenario has the very instances that are tested")
    return training
