"""The latent space that features are judged against, and what else the diagnostics share."""

import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from alors.coldstart import Forest
from alors.completion import Bayesian, Completion
from alors.data.encoding import encoder_of
from alors.data.frames import as_ids
from alors.data.scenario import Scenario
from alors.errors import InputError
from alors.evaluation.folds import assign_folds, trusted, with_runs
from alors.inference.belief import Belief
from alors.selectors import Alors
from alors.selectors.featureless import mean_losses
from alors.support.numerics import known_mean, low_rank

_QUICK_FOLDS = 3  # A trial that only compares settings need not train on nine tenths of the instances.
_QUICK_SAMPLE = 400  # instances for each tree; the trees together still see nearly all


@dataclass(frozen=True)
class Latent:
    """The instances of a `source` that have runs, sorted by name, with their completed rows and their factors."""

    source: Scenario | Alors
    scenario: Scenario
    belief: Belief
    factors: np.ndarray
    algorithm_factors: np.ndarray

    @classmethod
    def of(cls, source: "Source") -> "Latent":
        if isinstance(source, Latent):
            return source
        if isinstance(source, Scenario):
            usable = trusted(source)
            return cls._from_parts(source, usable.sorted_by_name(), from_runs_alone(usable), source.features.columns)
        if isinstance(source, Alors):
            check_is_fitted(source)
            return cls._from_parts(source, source.scenario_, source.completion_, source.feature_names_)
        raise InputError(f"give a Scenario or a fitted Alors, not a {type(source).__name__}")

    @classmethod
    def _from_parts(
        cls, source: Scenario | Alors, scenario: Scenario, completion: Completion, feature_order: pd.Index
    ) -> "Latent":
        rows = scenario.instances.isin(with_runs(scenario).instances)
        tested = scenario.subset(scenario.instances[rows])
        tested.features = tested.features[feature_order]
        factors = completion.instance_factors_.to_numpy()[rows]
        return cls(source, tested, completion.belief_[rows], factors, completion.algorithm_factors_.to_numpy())

    @cached_property
    def loss(self) -> pd.DataFrame:
        """The completed table: a known loss stands, and the others are expected ones."""
        return pd.DataFrame(self.belief.loss, self.scenario.instances, self.scenario.algorithms)

    @property
    def features(self) -> pd.DataFrame:
        """The initial features, for the diagnostics that cannot do without."""
        if not has_features(self.scenario):
            raise InputError("this needs at least one feature that differs between instances")
        return self.scenario.features

    def paying_steps(self, seed: int | None) -> list[str]:
        """The feature steps that pay. They are the fitted model's own choice, and no diagnostic makes another."""
        model = self.source if isinstance(self.source, Alors) else Alors(random_state=seed).fit(self.source)
        return model.feature_steps_


Source = Scenario | Alors | Latent


def from_runs_alone(scenario: Scenario) -> Completion:
    """A completion that has not seen the features; otherwise they would be judged against their own echo."""
    featureless = copy.copy(scenario)
    featureless.features = scenario.features.iloc[:, :0]
    return Bayesian(random_state=0).fit(featureless)


def mean_loss(scenario: Scenario) -> pd.Series:
    """Each algorithm's mean loss, as `evaluate` judges it when it chooses a single best; sorted by name."""
    return pd.Series(mean_losses(scenario), scenario.algorithms).sort_index()


def single_best(scenario: Scenario) -> str:
    """The single best on all instances. No diagnostic calls another algorithm so."""
    return str(mean_loss(scenario).idxmin())


def has_features(scenario: Scenario) -> bool:
    return bool(encoder_of(scenario.features).names)


def has_feature_costs(scenario: Scenario) -> bool:
    return scenario.objective.is_runtime and bool(scenario.feature_costs.to_numpy().any())


def quick_folds(scenario: Scenario, seed: int | None) -> pd.Series:
    """The folds of `evaluate`, merged into three."""
    return (assign_folds(scenario, seed=seed).rank(method="dense") % _QUICK_FOLDS).astype(int)


def quick_forest(n_trees: int, seed: int | None) -> Forest:
    """A forest for comparing features with each other, whose time does not grow with the table."""
    return Forest(n_trees=n_trees, max_samples=_QUICK_SAMPLE, random_state=seed)


def held_out_masks(scenario: Scenario, seed: int | None) -> list[np.ndarray]:
    folds = quick_folds(scenario, seed).to_numpy()
    return [folds == fold for fold in np.unique(folds)]


def as_ranks(column: pd.Series) -> pd.Series:
    """A numeric feature as ranks, which no outlier can rule; a categorical one as it is."""
    return column.rank() if pd.api.types.is_numeric_dtype(column) else column


def unit_columns(column: pd.Series) -> np.ndarray:
    """A feature in [0, 1], NaN where missing. Categories get a column each, and two of them lie 1 apart in all."""
    if pd.api.types.is_numeric_dtype(column):
        scaled = (column - column.min()) / (column.max() - column.min() or 1)
        values = scaled.to_numpy(float)[:, None]
    else:
        frequent = encoder_of(column.to_frame("x")).categories.get("x", [])
        codes = pd.Index(frequent).get_indexer(as_ids(column))
        values = (codes[:, None] == np.arange(-1, len(frequent))) / 2
    return np.where(column.isna().to_numpy()[:, None], np.nan, values)


def feature_space(features: pd.DataFrame) -> np.ndarray:
    """Instances as points, by the ranks of their features. A missing value lies in the middle."""
    table = np.hstack([unit_columns(as_ranks(column)) for _, column in features.items()])
    return np.where(np.isnan(table), known_mean(table, 0), table)


def plane(points: np.ndarray) -> np.ndarray:
    """Classical multidimensional scaling: for Euclidean distances, that is the two leading principal components."""
    flat, _ = low_rank(points - points.mean(axis=0), 2)
    return np.pad(flat, ((0, 0), (0, 2 - flat.shape[1])))
