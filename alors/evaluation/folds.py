"""Which instances are held out together, and which train for them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import BaseCrossValidator, GroupKFold

from alors.data.copies import find_copies, find_copies_across, instance_groups, merged_groups
from alors.data.frames import labels_for
from alors.data.leaks import refuse_runs_among_features
from alors.data.scenario import Scenario
from alors.data.sources import distrusted, seen_by_the_search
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
    training_copies : Series, optional
        If `training` is another scenario: for each of its instances that copies one of `scenario`, that one's label.
    """

    scenario: Scenario
    training: Scenario
    fold: pd.Series
    copies: pd.Series
    groups: pd.Series
    training_copies: pd.Series | None = None

    @classmethod
    def into_folds(
        cls, scenario: Scenario, folds: int | pd.Series | None, groups: pd.Series | None, seed: int | None
    ) -> "Split":
        """Cross-validation on all instances."""
        copies = find_copies(scenario)
        merged = merged_groups(copies, _families(scenario, groups))
        given = _given_folds(scenario, folds, groups)
        fold = _seeded_folds(merged, folds, seed) if given is None else given
        return cls(scenario, scenario, fold, copies, merged).beyond_the_search()

    @classmethod
    def holding_out(cls, scenario: Scenario, tested: pd.Index, training: Scenario | None = None) -> "Split":
        """One test of these instances. The others train, unless there is a training scenario."""
        copies = find_copies(scenario)
        fold = pd.Series(1, tested, name="fold")
        split = cls(scenario, scenario, fold, copies, merged_groups(copies, scenario.groups))
        return (split if training is None else split._trained_on(training)).beyond_the_search()

    def _trained_on(self, training: Scenario) -> "Split":
        training = _checked_training(training, self.scenario)
        ours, theirs = find_copies_across(self.scenario, training)
        if theirs.isin(ours).all():
            raise InputError("the training scenario has only the very instances that are tested, or copies of them")
        copies = merged_groups(self.copies, ours)
        shared = theirs.map(dict(zip(ours, copies, strict=True))).dropna()
        return replace(self, training=training, copies=copies, training_copies=shared)

    @property
    def seen_by_the_search(self) -> pd.Series:
        """For each instance of `scenario`, whether it or a copy helped to choose the configurations."""
        seen = [*seen_by_the_search(self.scenario.source), *seen_by_the_search(self.training.source)]
        return self.copies.isin([*self.copies.filter(seen), *self._copies_in_training.filter(seen)])

    def beyond_the_search(self) -> "Split":
        """This split with only those instances tested that the search did not see, if there are any."""
        unseen = ~self.seen_by_the_search[self.fold.index]
        return replace(self, fold=self.fold[unseen]) if unseen.any() else self

    @property
    def tests(self) -> list[pd.Index]:
        """The instances of each fold."""
        return [self.fold.index[self.fold == fold] for fold in self.fold.unique()]

    def training_instances(self, tested: pd.Index) -> pd.Index:
        return self.training.instances.drop(tested) if self.training is self.scenario else self.training.instances

    def safe_instances(self, tested: pd.Index) -> pd.Index:
        """Those that a selector may learn from: the training instances that are no copies of these."""
        copies = self._copies_in_training
        safe = self.training_instances(tested).difference(copies.index[copies.isin(self.copies[tested])], sort=False)
        if safe.empty:
            raise InputError("every training instance of a fold is a copy of a tested one; use seeded folds")
        return safe

    @property
    def seen_in_training(self) -> pd.Series:
        """For each tested instance, whether it or one of its copies is among its training instances."""
        seen = pd.Series(False, self.fold.index)
        copies = self._copies_in_training
        for tested in self.tests:
            seen[tested] = self.copies[tested].isin(copies[copies.index.isin(self.training_instances(tested))])
        return seen

    @property
    def _copies_in_training(self) -> pd.Series:
        return self.copies if self.training_copies is None else self.training_copies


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
        split = Split.into_folds(with_runs(X), self.folds, None, self.random_state)
        for tested in split.tests:
            yield X.instances.get_indexer(split.safe_instances(tested)), X.instances.get_indexer(tested)


def trusted(scenario: Scenario) -> Scenario:
    """The scenario without the algorithms that solving would not use, because they were shown wrong."""
    require_type(scenario, Scenario, "a Scenario, as the functions of aslib_loaders return it")
    if not (unused := distrusted(scenario.source, scenario.algorithms)):
        return scenario
    return scenario.with_runs(scenario.runs.reindexed(scenario.instances, scenario.algorithms.drop(unused)))


def with_runs(scenario: Scenario) -> Scenario:
    """The scenario without distrusted algorithms, and without the instances that have no runs."""
    scenario = trusted(scenario)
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
    if replace(training.objective, worst=0.0) != replace(test.objective, worst=0.0):
        goals = [scenario.objective.describe(scenario.measure) for scenario in (training, test)]
        raise InputError(f"the training scenario has {goals[0]}, but the test scenario has {goals[1]}")
    refuse_runs_among_features(training)
    return training
