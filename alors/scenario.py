"""The one form that all data takes: runs, features, and what counts as good."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from alors._frames import (
    as_ids,
    check_size,
    feature_table,
    labelled,
    labels_for,
    numeric,
    refuse_cells,
    required_ids,
    rows_for,
)
from alors.errors import InputError, listing, require_known

PENALTY_FACTOR = 10
_BY_INSTANCE = ("performance", "features", "feature_costs", "presolved", "folds", "groups")


@dataclass(frozen=True)
class FeatureStep:
    """Features that are computed together, and the steps that must run before them."""

    provides: tuple[str, ...]
    requires: tuple[str, ...] = ()


class Scenario:
    """Runs of algorithms on instances, and features that describe both.

    Parameters
    ----------
    performance : DataFrame
        Instances × algorithms. A number ran, infinity ran and failed, NaN was never run.
    features : DataFrame, optional
        Instances × features, numeric or categorical, with NaN for missing values.
    maximize : bool
        Whether higher values are better.
    cutoff : float, optional
        The time limit. It makes the measure a runtime: a time at or above it is a failure, which costs ten cutoffs.
        Without it the measure is a quality, and a failure counts as the worst value in the table.
    steps : mapping of str to FeatureStep, optional
        Groups of features. A feature that several steps provide needs all of them. By default, one step "features".
    default_steps : list of str, optional
        The steps for selectors that do not choose their own. By default, all.
    feature_costs, presolved : DataFrame, optional
        Instances × steps: the time that a step took, and whether it solved the instance.
    folds, groups : Series, optional
        Each instance's fold, and its family; seeded folds keep a family together.
    algorithm_features : DataFrame, optional
        Algorithms × features, such as hyperparameters. An algorithm that is only here counts as never run.
    name, measure : str
        Labels for output.

    Attributes
    ----------
    repetitions : DataFrame
        The single runs (instance, algorithm, value) of cells that were run more than once. In `performance` such
        a cell is their mean, each failure penalised first.
    """

    def __init__(
        self,
        performance: pd.DataFrame,
        features: pd.DataFrame | None = None,
        maximize: bool = False,
        cutoff: float | None = None,
        *,
        steps: Mapping[str, FeatureStep] | None = None,
        default_steps: Iterable[str] | None = None,
        feature_costs: pd.DataFrame | None = None,
        presolved: pd.DataFrame | None = None,
        folds: pd.Series | None = None,
        groups: pd.Series | None = None,
        algorithm_features: pd.DataFrame | None = None,
        name: str = "",
        measure: str = "",
    ) -> None:
        self.maximize, self.cutoff = bool(maximize), _checked_cutoff(cutoff, maximize)
        self.name, self.measure = name, measure or ("runtime" if self.cutoff else "quality")
        self.performance = run_table(performance, self.cutoff)
        self.repetitions = pd.DataFrame({"instance": [], "algorithm": [], "value": []})
        self.algorithm_features = None
        if algorithm_features is not None:
            described = feature_table(algorithm_features, "the algorithm feature table", "algorithm")
            algorithms = self.algorithms.union(described.index, sort=False)
            self.performance = self.performance.reindex(columns=algorithms)
            self.algorithm_features = described.reindex(algorithms)
        if self.performance.empty:
            raise InputError("a scenario needs at least one instance and one algorithm")

        given = pd.DataFrame(index=self.instances) if features is None else features
        self.features = rows_for(feature_table(given, "the feature table"), self.instances, "the feature table")
        self.steps = _checked_steps(steps, self.features.columns)
        self.default_steps = self.with_prerequisites(self.steps if default_steps is None else default_steps)
        self.feature_costs = self._by_step(feature_costs, "the table of feature costs")
        refuse_cells(self.feature_costs, self.feature_costs.to_numpy() < 0, "a feature cost cannot be negative")
        self.presolved = self._by_step(presolved, "the table of presolved instances") > 0
        self.folds = None if folds is None else labels_for(folds, self.instances, "fold")
        self.groups = None if groups is None else labels_for(groups, self.instances, "group")

    @classmethod
    def from_runs(cls, runs: pd.DataFrame, features: pd.DataFrame | None = None, **options: Any) -> "Scenario":
        """Build a scenario from one row per run, with the columns instance, algorithm and value.

        Rows for the same cell are repetitions, and a NaN value names a run that was not made. A column `ok` of
        booleans settles what a value alone cannot: False is a failure, and True at exactly the cutoff is a success.
        The other arguments are those of `Scenario`.
        """
        require_known(["instance", "algorithm", "value"], list(runs.columns), "column of runs")
        rows, instances = required_ids(runs["instance"], "the instances of the runs").factorize()
        columns, algorithms = required_ids(runs["algorithm"], "the algorithms of the runs").factorize()
        check_size(len(instances), len(algorithms), "the table of runs")
        self = cls(pd.DataFrame(np.nan, instances, algorithms), features, **options)
        single = pd.DataFrame({"instance": instances[rows], "algorithm": algorithms[columns]})
        single["value"] = _judged(runs, self.cutoff)
        made = single["value"].notna().to_numpy()
        self._average(single[made], (rows * len(self.algorithms) + columns)[made])
        return self

    def _average(self, runs: pd.DataFrame, cells: np.ndarray) -> None:
        values, size = runs["value"].to_numpy(), self.performance.size
        penalised = np.where(np.isinf(values), self._failure_value(values), values)
        count, successes = np.bincount(cells, minlength=size), np.bincount(cells, np.isfinite(values), size)
        mean = np.bincount(cells, penalised, size) / np.where(count > 0, count, np.nan)
        table = np.where((count > 0) & (successes == 0), np.inf, mean).reshape(self.performance.shape)
        self.performance = pd.DataFrame(table, self.instances, self.algorithms)
        self.repetitions = runs[count[cells] > 1].reset_index(drop=True)

    @property
    def instances(self) -> pd.Index:
        return self.performance.index

    @property
    def algorithms(self) -> pd.Index:
        return self.performance.columns

    @property
    def sign(self) -> int:
        """The factor that turns a performance into a loss, and back."""
        return -1 if self.maximize else 1

    @property
    def penalty(self) -> float:
        """The loss of a failed run."""
        return self.sign * self._failure_value(self.performance.to_numpy())

    def _failure_value(self, values: np.ndarray) -> float:
        if self.cutoff:
            return PENALTY_FACTOR * self.cutoff
        finite = values[np.isfinite(values)]
        return self.sign * float(np.max(self.sign * finite)) if finite.size else 0.0

    @property
    def loss(self) -> pd.DataFrame:
        """Performance as models see it: lower is better, a failure is its penalty, and never run is NaN."""
        values = self.performance.to_numpy()
        loss = np.where(np.isinf(values), self.penalty, self.sign * values)
        return pd.DataFrame(loss, self.instances, self.algorithms)

    def with_prerequisites(self, steps: Iterable[str]) -> list[str]:
        """These steps and all that they require, prerequisites first."""
        pending, ordered = list(steps)[::-1], dict[str, None]()
        require_known(reversed(pending), self.steps, "feature step")
        while pending:
            if unmet := [step for step in self.steps[pending[-1]].requires if step not in ordered]:
                pending += reversed(unmet)
            else:
                ordered[pending.pop()] = None
        return list(ordered)

    def features_of(self, steps: Iterable[str]) -> list[str]:
        """The features that are known once these steps have run."""
        paid = set(steps)
        provided = {name for step in paid for name in self.steps[step].provides}
        waiting = {name for step in self.steps.keys() - paid for name in self.steps[step].provides}
        return [name for name in self.features.columns if name in provided and name not in waiting]

    def subset(self, instances: Iterable[Any]) -> "Scenario":
        """The same scenario on these instances alone, in this order."""
        ids = as_ids([instances] if isinstance(instances, str) else instances).rename("instance")
        require_known(ids[self.instances.get_indexer(ids) < 0], self.instances, "instance")
        if ids.empty or ids.has_duplicates:
            raise InputError("a subset needs at least one instance, and each only once")
        part = copy.copy(self)
        for name in _BY_INSTANCE:
            if (table := getattr(self, name)) is not None:
                setattr(part, name, table.loc[ids])
        part.repetitions = self.repetitions[ids.get_indexer(self.repetitions["instance"]) >= 0]
        return part

    def hide(self, hidden: float | np.ndarray | pd.DataFrame, random_state: int | None = 0) -> "Scenario":
        """The same scenario with fewer runs.

        `hidden` is a mask of the cells to forget, or the chance of forgetting each run; then every instance keeps one.
        """
        mask = self._random_mask(hidden, random_state) if isinstance(hidden, Real) else self._given_mask(hidden)
        part, runs = copy.copy(self), self.repetitions
        part.performance = self.performance.mask(mask)
        cells = self.instances.get_indexer(runs["instance"]), self.algorithms.get_indexer(runs["algorithm"])
        part.repetitions = runs[~mask[cells]]
        return part

    def _given_mask(self, mask: Any) -> np.ndarray:
        if isinstance(mask, pd.DataFrame):
            mask = rows_for(labelled(mask, "the mask"), self.instances, "the mask").filter(self.algorithms)
        if np.shape(mask) != self.performance.shape or not np.isin(mask, (0, 1)).all():
            raise InputError("the mask must have True or False for each instance and algorithm")
        return np.asarray(mask, bool)

    def _random_mask(self, share: Any, random_state: int | None) -> np.ndarray:
        if not 0 <= share <= 1:
            raise InputError(f"the share of runs to hide must be between 0 and 1, not {share}")
        by_name = np.ix_(self.instances.argsort().argsort(), self.algorithms.argsort().argsort())
        draws = np.random.default_rng(random_state).random(self.performance.shape)[by_name]
        draws[self.performance.isna().to_numpy()] = -1
        return (draws < share) & (draws < draws.max(axis=1, keepdims=True))

    def _by_step(self, table: pd.DataFrame | None, what: str) -> pd.DataFrame:
        frame = numeric(labelled(pd.DataFrame(index=self.instances) if table is None else table, what), what)
        require_known(frame.columns, self.steps, f"step in {what}")
        return rows_for(frame, self.instances, what).reindex(columns=list(self.steps)).fillna(0.0)

    def __repr__(self) -> str:
        goal = f"cutoff {self.cutoff:g}" if self.cutoff else "maximised" if self.maximize else "minimised"
        sizes = f"{len(self.instances)} instances × {len(self.algorithms)} algorithms"
        return f"<Scenario {self.name!r}: {sizes}, {self.features.shape[1]} features, {self.measure}, {goal}>"


def run_table(performance: Any, cutoff: float | None) -> pd.DataFrame:
    """A wide table of runs with string ids, and infinity for every failure."""
    frame = numeric(labelled(performance, "the table of runs", columns="algorithm"), "the table of runs")
    if "instance" in frame.columns.str.casefold():
        raise InputError("the table of runs has a column 'instance'; make it the index, or read it with load_tables")
    values = frame.to_numpy()
    if cutoff:
        refuse_cells(frame, values < 0, "a runtime cannot be negative")
    return frame.mask(np.isinf(values) | (values >= (cutoff or np.inf)), np.inf)


def _judged(runs: pd.DataFrame, cutoff: float | None) -> np.ndarray:
    values = numeric(runs[["value"]], "the table of runs")["value"].to_numpy()
    failed = np.isinf(values) | (values >= (cutoff or np.inf))
    if "ok" in runs:
        failed = ~runs["ok"].to_numpy(bool) | (failed & (values != cutoff))
    if cutoff and (negative := (values < 0) & ~failed).any():
        run = runs[negative].iloc[0]
        raise InputError(f"a runtime cannot be negative, but '{run.algorithm}' on '{run.instance}' is {run.value}")
    return np.where(failed, np.inf, values)


def _checked_cutoff(cutoff: float | None, maximize: bool) -> float | None:
    if cutoff is None or cutoff == 0:
        return None
    if not isinstance(cutoff, Real) or not 0 < float(cutoff) < np.inf:
        raise InputError(f"the cutoff must be a positive number, not {cutoff!r}")
    if maximize:
        raise InputError("a cutoff makes the measure a runtime, which cannot be maximised: give one or the other")
    return float(cutoff)


def _checked_steps(steps: Mapping[str, FeatureStep] | None, features: pd.Index) -> dict[str, FeatureStep]:
    if steps is None:
        return {"features": FeatureStep(tuple(features))} if len(features) else {}
    provided = [name for step in steps.values() for name in step.provides]
    require_known(provided, features, "feature")
    require_known((name for step in steps.values() for name in step.requires), steps, "feature step")
    if len(orphans := features.difference(provided)):
        raise InputError(f"no feature step provides {listing(orphans)}")
    try:
        TopologicalSorter({name: step.requires for name, step in steps.items()}).prepare()
    except CycleError as error:
        raise InputError(f"feature steps require each other in a circle: {listing(error.args[1])}") from None
    return {name: FeatureStep(tuple(step.provides), tuple(step.requires)) for name, step in steps.items()}
