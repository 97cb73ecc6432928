"""The one form that all data takes: runs, features, and what counts as good."""

import copy
from collections.abc import Iterable, Mapping
from numbers import Real
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from alors.data.frames import as_ids, feature_table, labelled, labels_for, numeric, refuse_cells, rows_for
from alors.data.hiding import given_mask, random_mask
from alors.data.objective import DEFAULT_PAR, Objective
from alors.data.run_tables import long_runs, wide_runs
from alors.data.runs import Runs
from alors.data.steps import FeatureStep, checked_steps, known_after, with_prerequisites
from alors.errors import InputError, require_amounts, require_known

_BY_INSTANCE = ("features", "feature_costs", "presolved", "folds", "groups")


class Scenario:
    """Runs of algorithms on instances, and features that describe both.

    Parameters
    ----------
    performance : DataFrame
        Instances × algorithms. A number ran, infinity ran and did not finish, NaN was never run.
    features : DataFrame, optional
        Instances × features, numeric or categorical, with NaN for missing values.
    maximize : bool
        Whether higher values are better.
    cutoff : float, optional
        The time limit. It makes the measure a runtime: a time at or above it is a failure, which costs `par` cutoffs.
        Without it the measure is a quality, and a failure counts as the worst value in the table.
    limits : DataFrame or float, optional
        Instances × algorithms: each run's own time limit, by default the cutoff. A run that did not finish under a
        limit below the cutoff was stopped, which says only that it takes longer than that.
    par : float
        The k of PAR-k: the number of cutoffs that a failure costs.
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
    relative : bool
        Whether a quality counts by its difference from the best known value on its instance, as a share of the
        larger of the two. A failure then counts as 1. Use it where the instances' values differ in scale.
    overhead : float
        The time that each solve costs a selector, and not the single best.
    configurations : mapping of str to dict, optional
        The parameters of each algorithm that is a configuration.
    source : mapping, optional
        How the runs were obtained, in a form that JSON can hold. A model keeps it.

    Attributes
    ----------
    performance : DataFrame
        Each cell's mean over the runs that ended, with each failure penalised first; infinity if none finished.
        It is read-only.
    column_roles : mapping
        For a scenario that `load_tables` read: the role of each column, under "runs" and "features".
    """

    column_roles: Mapping[str, Mapping[str, str]] = MappingProxyType({})

    def __init__(
        self,
        performance: pd.DataFrame | Runs,
        features: pd.DataFrame | None = None,
        maximize: bool = False,
        cutoff: float | None = None,
        *,
        limits: pd.DataFrame | float | None = None,
        par: float = DEFAULT_PAR,
        steps: Mapping[str, FeatureStep] | None = None,
        default_steps: Iterable[str] | None = None,
        feature_costs: pd.DataFrame | None = None,
        presolved: pd.DataFrame | None = None,
        folds: pd.Series | None = None,
        groups: pd.Series | None = None,
        algorithm_features: pd.DataFrame | None = None,
        name: str = "",
        measure: str = "",
        relative: bool = False,
        overhead: float = 0.0,
        configurations: Mapping[str, Mapping[str, Any]] | None = None,
        source: Mapping[str, Any] | None = None,
    ) -> None:
        objective = Objective.checked(cutoff, maximize, par, relative)
        self.cutoff = objective.cutoff
        self.maximize = objective.maximize
        self.par = objective.par
        self.relative = objective.relative
        self.name = name
        self.measure = measure or ("runtime" if objective.is_runtime else "quality")
        require_amounts(overhead=overhead)
        self.overhead = float(overhead)
        self.source = dict(source or {})

        runs = performance if isinstance(performance, Runs) else wide_runs(performance, objective, limits)
        self.algorithm_features = None
        if algorithm_features is not None:
            described = feature_table(algorithm_features, "the algorithm feature table", "algorithm")
            runs = runs.reindexed(runs.instances, runs.algorithms.union(described.index, sort=False))
            self.algorithm_features = described.reindex(runs.algorithms)
        if 0 in runs.shape:
            raise InputError("a scenario needs at least one instance and one algorithm")
        self._hold(runs)
        self.configurations = {str(name): dict(values) for name, values in (configurations or {}).items()}
        require_known(self.configurations, self.algorithms, "algorithm in configurations")

        given = pd.DataFrame(index=self.instances) if features is None else features
        self.features = rows_for(feature_table(given, "the feature table"), self.instances, "the feature table")
        self.steps = checked_steps(steps, self.features.columns)
        self.default_steps = self.with_prerequisites(self.steps if default_steps is None else default_steps)
        self.feature_costs = self._by_step(feature_costs, "the table of feature costs")
        refuse_cells(self.feature_costs, self.feature_costs.to_numpy() < 0, "a feature cost cannot be negative")
        self.presolved = self._by_step(presolved, "the table of presolved instances") > 0
        self.folds = None if folds is None else labels_for(folds, self.instances, "fold")
        self.groups = None if groups is None else labels_for(groups, self.instances, "group")

    @classmethod
    def from_runs(cls, runs: pd.DataFrame, features: pd.DataFrame | None = None, **options: Any) -> "Scenario":
        """Build a scenario from one row per run, with the columns instance, algorithm and value.

        Rows for the same cell are repetitions, and a NaN value names a run that was not made. The other arguments are
        those of `Scenario`. These columns are optional:

        ok : bool
            False is a failure, and True at exactly the cutoff is a success.
        status : str
            "ok", "stopped", "timeout", "memout", "crash", "wrong" or "other". Without one of them, the value decides.
        limit : float
            The run's own time limit. A timeout under a limit below the cutoff is a stopped run.
        answer, repetition
            They are kept with the run.
        """
        if options.get("limits") is not None:
            raise InputError("give the limits of single runs in a column 'limit'")
        objective = Objective.checked(options.get("cutoff"), options.get("maximize", False))
        return cls(long_runs(runs, objective), features, **options)

    def _hold(self, runs: Runs) -> None:
        table = runs.performance(Objective(self.cutoff, self.maximize, self.par))
        table.flags.writeable = False
        self._runs = runs
        self._performance = self._labelled(table)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Selectors and results hold a scenario too, so plain `pickle.load` gives none of them half restored."""
        if "_performance" not in state:
            raise InputError("this pickle is from an earlier release of alors: open it with alors.load_pickle(path)")
        vars(self).update(state)

    @property
    def performance(self) -> pd.DataFrame:
        return self._performance.copy(deep=False)

    @property
    def runs(self) -> Runs:
        """The single runs."""
        return self._runs

    @property
    def instances(self) -> pd.Index:
        return self._runs.instances

    @property
    def algorithms(self) -> pd.Index:
        return self._runs.algorithms

    @property
    def objective(self) -> Objective:
        plain = Objective(self.cutoff, self.maximize, self.par, relative=self.relative)
        return plain.seeing(self.runs.judged(plain).outcome if self.relative else self._performance.to_numpy())

    @property
    def sign(self) -> int:
        """The factor that turns a performance into a loss, and back."""
        return Objective(maximize=self.maximize).sign

    @property
    def penalty(self) -> float:
        """The loss of a failed run."""
        return self.objective.penalty

    @property
    def loss(self) -> pd.DataFrame:
        """Performance as models see it: lower is better, a failure is its penalty, and an unknown end is NaN.

        The end is unknown where the run was never made, and where it was stopped.
        """
        objective = self.objective
        values = self.runs.judged(objective).performance(objective) if self.relative else self._performance.to_numpy()
        loss = self._labelled(objective.loss(values))
        return loss.mask(self.stopped) if self._runs.stopped.any() else loss

    @property
    def limits(self) -> pd.DataFrame:
        """The longest limit that each cell was run under, and NaN where it was never run."""
        return self._labelled(self.runs.longest_limits())

    @property
    def stopped(self) -> pd.DataFrame:
        """Whether all of a cell's runs were stopped, so that it is only known to take longer than its limit."""
        runs = self.runs
        return self._labelled(runs.means(runs.stopped) == 1)

    @property
    def solved(self) -> pd.DataFrame:
        """Of each cell's runs that ended, the share that finished; NaN where none ended."""
        runs = self.runs
        ended = runs[~runs.stopped]
        return self._labelled(ended.means(ended.finished))

    @property
    def repetitions(self) -> pd.DataFrame:
        """The single runs (instance, algorithm, value) of the cells in which more than one run ended."""
        runs = self.runs
        ended = runs[~runs.stopped]
        repeated = ended[ended.counts()[ended.row, ended.column] > 1]
        return repeated.to_frame()[["instance", "algorithm"]].assign(value=repeated.outcome)

    def with_prerequisites(self, steps: Iterable[str]) -> list[str]:
        """These steps and all that they require, prerequisites first."""
        return with_prerequisites(steps, self.steps)

    def features_of(self, steps: Iterable[str]) -> list[str]:
        """The features that are known once these steps have run."""
        known = known_after(steps, self.steps)
        return [name for name in self.features.columns if name in known]

    def with_runs(self, runs: Runs) -> "Scenario":
        """The same scenario with other runs. They may name fewer instances and algorithms, or another order."""
        part = copy.copy(self)
        part._hold(runs)
        for name in _BY_INSTANCE:
            if (table := getattr(self, name)) is not None:
                setattr(part, name, table.loc[runs.instances])
        if self.algorithm_features is not None:
            part.algorithm_features = self.algorithm_features.reindex(runs.algorithms)
        part.configurations = {name: values for name, values in self.configurations.items() if name in runs.algorithms}
        return part

    def with_par(self, par: float) -> "Scenario":
        """The same scenario with another cost of a failure."""
        changed = copy.copy(self)
        changed.par = Objective.checked(self.cutoff, self.maximize, par).par
        return changed.with_runs(self.runs)

    def absolute(self) -> "Scenario":
        """The same scenario with its own values as losses. Only there can a missing run be better than the best."""
        changed = copy.copy(self)
        changed.relative = False
        return changed

    def subset(self, instances: Iterable[Any]) -> "Scenario":
        """The same scenario on these instances alone, in this order."""
        ids = as_ids([instances] if isinstance(instances, str) else instances)
        require_known(ids[self.instances.get_indexer(ids) < 0], self.instances, "instance")
        if ids.empty or ids.has_duplicates:
            raise InputError("a subset needs at least one instance, and each only once")
        return self.with_runs(self.runs.reindexed(ids, self.algorithms))

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of instances and of algorithms."""
        return self._runs.shape

    def __getitem__(self, positions: Any) -> "Scenario":
        """The subset at these positions. With `shape`, this lets scikit-learn split a scenario into folds."""
        if isinstance(positions, int | str):
            raise TypeError("a scenario takes a list of positions; subset takes the names of instances")
        return self.subset(self.instances.to_numpy()[positions])

    def sorted_by_name(self) -> "Scenario":
        """Models see instances, algorithms and features in this order, so that the order in a file changes nothing."""
        ordered = self.with_runs(self.runs.reindexed(self.instances.sort_values(), self.algorithms.sort_values()))
        ordered.features = ordered.features.sort_index(axis=1)
        if ordered.algorithm_features is not None:
            ordered.algorithm_features = ordered.algorithm_features.sort_index(axis=1)
        return ordered

    def hide(self, hidden: float | np.ndarray | pd.DataFrame, random_state: int | None = 0) -> "Scenario":
        """The same scenario with fewer runs.

        `hidden` is a mask of the cells to forget, or the chance of forgetting each run; then every instance keeps one.
        """
        table = self.performance
        mask = random_mask(table, hidden, random_state) if isinstance(hidden, Real) else given_mask(table, hidden)
        return self.with_runs(self.runs.without(mask))

    def _by_step(self, table: pd.DataFrame | None, what: str) -> pd.DataFrame:
        frame = numeric(labelled(pd.DataFrame(index=self.instances) if table is None else table, what), what)
        require_known(frame.columns, self.steps, f"step in {what}")
        return rows_for(frame, self.instances, what).reindex(columns=list(self.steps)).fillna(0.0)

    def _labelled(self, table: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(table, self.instances, self.algorithms, copy=False)

    def __repr__(self) -> str:
        sizes = f"{len(self.instances)} instances × {len(self.algorithms)} algorithms"
        goal = self.objective.describe(self.measure)
        return f"<Scenario {self.name!r}: {sizes}, {self.features.shape[1]} features, {goal}>"
