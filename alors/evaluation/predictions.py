"""Fitting a selector on one fold's training part, and asking it for picks and plans on the test part."""

import inspect
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from alors.data.frames import as_ids, labelled, rows_for
from alors.data.scenario import Scenario
from alors.errors import DataWarning, InputError, listing, require_known
from alors.evaluation.folds import Split
from alors.evaluation.scoring import Lanes, Plans, read_plans
from alors.scheduling.plan import Action
from alors.support.seeds import seeded

Cores = int | None  # None stands for single picks, and a number for schedules on that many cores.


class Predictions(NamedTuple):
    """A selector's plans for each number of cores, and its ranks if it gives them."""

    plans: dict[Cores, Plans]
    ranks: pd.DataFrame | None

    @classmethod
    def joined(cls, folds: Sequence["Predictions"], order: pd.Index) -> "Predictions":
        plans: dict[Cores, Plans] = defaultdict(dict)
        for fold in folds:
            for cores, fold_plans in fold.plans.items():
                plans[cores] |= fold_plans
        ranks = None if folds[0].ranks is None else pd.concat([fold.ranks for fold in folds]).loc[order]
        return cls(dict(plans), ranks)


def predict_fold(
    selector: Any, split: Split, tested: pd.Index, cores: Iterable[Cores], hide: float = 0.0, seed: int | None = 0
) -> Predictions:
    """Fit a fresh copy of the selector once, and have it plan for the tested instances."""
    visible = split.training.hide(hide, seed) if hide else split.training
    model = seeded(selector, seed) if hasattr(selector, "get_params") else clone(selector, safe=False)
    # That a fold's instances differ from the others is what cross-validation measures, and no fault of the data.
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        model.fit(visible.subset(split.safe_instances(tested)))
        planner = _Planner(model, split.scenario.subset(tested))
        return Predictions({count: planner.plans(count) for count in cores}, planner.ranks)


class _Planner:
    """A fitted selector, which sees of the test instances only the features of the steps that it asks for."""

    def __init__(self, model: Any, test: Scenario) -> None:
        self.model = model
        self.test = test
        self.steps = test.with_prerequisites(getattr(model, "feature_steps_", test.steps))
        self.features = self._features_after(self.steps)
        self.ranks = self._checked_ranks() if hasattr(model, "rank") else None

    def plans(self, cores: Cores) -> Plans:
        if cores is not None and self._schedules_for(cores):
            plans = self._schedules(self.features, cores)
            self._refuse_unpaid_features(plans, cores)
            return plans
        picks = self._picks() if cores in (None, 1) else self._leaders(cores)
        steps = [Action(step, is_step=True) for step in self.steps]
        return {
            instance: [[*steps, Action(name)] for name in names]
            for instance, names in zip(self.test.instances, picks, strict=True)
        }

    def _features_after(self, steps: Iterable[str]) -> pd.DataFrame:
        features = self.test.features
        return features[self.test.features_of(steps)].reindex(columns=features.columns)

    def _checked_ranks(self) -> pd.DataFrame:
        ranks = self.model.rank(self.features)
        if not isinstance(ranks, pd.DataFrame):
            ranks = pd.DataFrame(ranks, self.test.instances, self.test.algorithms)
        ranks = rows_for(labelled(ranks, "the result of rank"), self.test.instances, "the result of rank")
        require_known(ranks.columns, self.test.algorithms, "algorithm")
        return ranks.reindex(columns=self.test.algorithms).fillna(np.finfo(float).max)  # The unranked come last.

    def _picks(self) -> list[list[str]]:
        picks = self.model.recommend(self.features)
        if isinstance(picks, pd.Series):
            picks = rows_for(picks.set_axis(as_ids(picks.index)), self.test.instances, "the result of recommend")
        names = as_ids(picks)
        require_known(names, self.test.algorithms, "algorithm")
        if len(names) != len(self.test.instances):
            raise InputError(f"recommend gave {len(names)} picks for {len(self.test.instances)} instances")
        return [[name] for name in names]

    def _leaders(self, count: Any) -> list[list[str]]:
        """The best-ranked algorithms, one for each core."""
        if self.ranks is None:
            raise InputError("for several cores, a selector needs schedule(features, cores=) or rank(features)")
        places = self.ranks.to_numpy().argsort(axis=1, kind="stable")[:, :count]
        return self.ranks.columns.to_numpy()[places].tolist()

    def _schedules_for(self, cores: int) -> bool:
        if not hasattr(self.model, "schedule"):
            return False
        return cores == 1 or "cores" in inspect.signature(self.model.schedule).parameters

    def _schedules(self, features: pd.DataFrame, cores: int) -> Plans:
        options = {} if cores == 1 else {"cores": cores}
        plans = read_plans(self.model.schedule(features, **options), self.test)
        if absent := [instance for instance in self.test.instances if instance not in plans]:
            raise InputError(f"the result of schedule has no row for {listing(absent)}")
        require_cores(plans, cores)
        return {instance: plans[instance] for instance in self.test.instances}

    def _refuse_unpaid_features(self, plans: Plans, cores: int) -> None:
        """Each run of a lane must stay the same if the features that the lane has not yet waited for are withheld."""
        for paid, beginnings in _beginnings(plans).items():
            features = self._features_after(paid.intersection(self.steps))
            if features.isna().equals(self.features.isna()) or _same_for_all(beginnings, plans):
                continue
            again = self._schedules(features, cores)
            for (instance, lane), actions in beginnings.items():
                if not _begins_with(again[instance], lane, actions):
                    raise InputError(
                        f"the plan for {instance!r} depends on features whose steps it does not list "
                        "earlier in the same lane"
                    )


def require_cores(plans: Plans, cores: int) -> None:
    for instance, lanes in plans.items():
        if len(lanes) > cores:
            raise InputError(f"the plan for {instance!r} has {len(lanes)} lanes, but the number of cores is {cores}")


_Beginnings = dict[tuple[str, int], list[Action]]  # by instance and lane


def _beginnings(plans: Plans) -> dict[frozenset[str], _Beginnings]:
    """For each set of steps, the lanes up to the last run that starts when just those steps are done."""
    found: dict[frozenset[str], _Beginnings] = defaultdict(dict)
    for instance, lanes in plans.items():
        for number, lane in enumerate(lanes):
            paid: frozenset[str] = frozenset()
            for place, action in enumerate(lane, 1):
                if action.is_step:
                    paid |= {action.name}
                else:
                    found[paid][instance, number] = lane[:place]
    return found


def _same_for_all(beginnings: _Beginnings, plans: Plans) -> bool:
    """Whether several instances all begin alike, so that features cannot have played a part."""
    distinct = {(lane, tuple(actions)) for (_, lane), actions in beginnings.items()}
    shared = all(_begins_with(lanes, lane, actions) for lane, actions in distinct for lanes in plans.values())
    return shared and len(plans) > 1


def _begins_with(lanes: Lanes, lane: int, actions: Sequence[Action]) -> bool:
    return lane < len(lanes) and lanes[lane][: len(actions)] == list(actions)
