"""A fitted model, as far as it is needed to answer."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np

from alors.data.encoder import Encoder
from alors.data.objective import Objective
from alors.errors import InputError, require_known
from alors.inference.belief import Belief
from alors.inference.planning import plans
from alors.inference.prediction import Prediction, ranks
from alors.inference.predictor import Predictor
from alors.inference.warm_start import Deviation
from alors.scheduling.plan import Schedule, checked_cores
from alors.scheduling.policy import Policy
from alors.scheduling.schedules import PlanTerms

_WEIGHTS_AT_ONCE = 4_000_000  # It bounds the memory of a prediction for many instances.
# Far outside the training range, an even chance is left that nothing learnt holds. Then any run is as likely to fail
# as to finish, and its score has three times the spread of all scores.
_DOUBT = 0.5
_VAGUE_SD = 3.0


@dataclass(frozen=True)
class Names:
    """What a model's data is called.

    Attributes
    ----------
    algorithms : list of str
        In sorted order, which is that of the model's columns.
    given_algorithms, features : list of str
        In the order in which the user gave them.
    categories : dict of str to list of str
        Each categorical feature's values in training.
    steps : list of str
        The feature steps that the model relies on, prerequisites first.
    measure : str
        What the runs measure.
    label_columns : int
        How many columns of the training features were folds or groups.
    """

    algorithms: list[str]
    given_algorithms: list[str]
    features: list[str]
    categories: dict[str, list[str]]
    steps: list[str]
    measure: str
    label_columns: int


@dataclass(frozen=True, eq=False, repr=False)
class Query:
    """What is known of some new instances.

    Attributes
    ----------
    features : ndarray
        Their encoded features.
    blind : ndarray
        Whether none of an instance's features is known.
    far : ndarray
        Instances × numeric features: the values that make an instance unlike all training instances.
    runs : Belief or None
        Instances × algorithms, with their known and stopped cells.
    """

    features: np.ndarray
    blind: np.ndarray
    far: np.ndarray
    runs: Belief | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Picks and plans for new instances. `Alors` fits it, and `alors.inference.model_file` stores it.

    Attributes
    ----------
    configurations, source : dict
        Those of the `Scenario` that it learnt from.
    """

    names: Names
    encoder: Encoder
    predictor: Predictor
    deviation: Deviation
    policy: Policy | None
    configurations: dict[str, dict[str, Any]] = field(default_factory=dict)
    source: dict[str, Any] = field(default_factory=dict)

    @property
    def objective(self) -> Objective:
        return self.predictor.rows.scale.objective

    def without(self, algorithms: Collection[str]) -> "Model":
        """The model for a machine on which these algorithms are not available."""
        require_known(algorithms, self.names.algorithms, "algorithm")
        kept = np.flatnonzero([name not in algorithms for name in self.names.algorithms])
        if not len(kept):
            raise InputError("every algorithm is excluded")
        names = replace(
            self.names,
            algorithms=[self.names.algorithms[column] for column in kept],
            given_algorithms=[name for name in self.names.given_algorithms if name not in algorithms],
        )
        deviation = replace(self.deviation, loadings=self.deviation.loadings[kept], noise=self.deviation.noise[kept])
        policy = None if self.policy is None else self.policy.keeping(kept)
        return replace(self, names=names, predictor=self.predictor.keeping(kept), deviation=deviation, policy=policy)

    def query(self, numbers: np.ndarray, words: Mapping[str, list[str | None]], runs: Belief | None = None) -> Query:
        """From features as `Encoder.encode` takes them."""
        blind = np.isnan(numbers).all(axis=1)
        for column in words.values():
            blind &= np.array([word is None for word in column])
        return Query(self.encoder.encode(numbers, words), blind, self.encoder.far_outside(numbers), runs)

    def predictions(self, query: Query, *, all_warm: bool = False) -> Iterator[tuple[np.ndarray, Prediction]]:
        """The positions of some instances and their prediction, until every instance has had one.

        With `all_warm`, an instance without runs also comes alone and as a warm start would see it.
        """
        count = len(query.features)
        size = max(1, _WEIGHTS_AT_ONCE // len(self.predictor.risk))
        runs = query.runs
        warm = np.full(count, all_warm) if runs is None else all_warm | runs.has_runs
        for start in range(0, count, size):
            positions = np.arange(start, min(start + size, count))
            cold = self._cold(query, positions)
            if not warm[positions].all():
                yield positions[~warm[positions]], cold[~warm[positions]]
            for i in np.flatnonzero(warm[positions]):
                own = self._no_runs() if runs is None else runs[positions[i]]
                yield positions[i : i + 1], cold[i : i + 1].given(own, self.deviation, self.predictor.calibration.trust)

    def _cold(self, query: Query, positions: np.ndarray) -> Prediction:
        predictor = self.predictor
        features = query.features[positions]
        blind = query.blind[positions]
        weights = predictor.weights(features, blind)
        risk = predictor.predicted_risk(features, blind, weights)
        cells = predictor.cells(weights, risk, blind)
        if (far := query.far[positions].any(axis=1, keepdims=True)).any():
            centre = cells.scale.failure_score if self.objective.is_runtime else 0.0
            cells = cells.mixed(Belief.gaussian(cells.scale, np.full((1, 1), centre), _VAGUE_SD), _DOUBT * far)
        if self.objective.relative:
            cells = replace(cells, loss=cells.loss.clip(0, 1))
        return Prediction(predictor.rows, weights, cells, risk)

    def _no_runs(self) -> Belief:
        return Belief.gaussian(self.predictor.rows.scale, np.zeros(len(self.names.algorithms)), 1.0)

    def plans(self, query: Query, *, has_features: bool = True, cores: int = 1) -> list[Schedule]:
        """A plan for each instance. Without `has_features`, no feature step is planned."""
        found: dict[int, Schedule] = {}
        steps = tuple(self.names.steps) if has_features else ()
        terms = PlanTerms(self.names.algorithms, steps, checked_cores(cores))
        for positions, prediction in self.predictions(query):
            made = plans(prediction, self.predictor, self.policy, terms)
            found.update(zip(positions.tolist(), made, strict=True))
        return [found[position] for position in range(len(found))]

    def plan(self, features: Mapping[str, Any] | None, *, cores: int = 1) -> Schedule:
        """One instance's plan, from its features by name, or from None if they could not be computed."""
        return self.plans(self._query_of(features), has_features=features is not None, cores=cores)[0]

    def ranking(self, features: Mapping[str, Any] | None) -> list[str]:
        """The algorithms for one instance, from the best to the worst."""
        ((_, prediction),) = self.predictions(self._query_of(features))
        return [self.names.algorithms[column] for column in ranks(prediction.risk)[0].argsort()]

    def _query_of(self, features: Mapping[str, Any] | None) -> Query:
        """A feature that is absent, or no number where one is needed, counts as missing."""
        known = features or {}
        values = [known.get(name) for name in self.encoder.numbers]
        numbers = np.array([[value if isinstance(value, Real) else np.nan for value in values]], float)
        return self.query(numbers, {name: [_word(known.get(name))] for name in self.encoder.categories})


def _word(value: Any) -> str | None:
    if value is None or value != value:
        return None
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
