"""A model's answers for users' tables, as labelled tables. It needs pandas, but not scikit-learn or SciPy."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from alors.collecting.single_instance import next_for_instance
from alors.completion.observations import Observations
from alors.completion.uncertainty import row_per_cell, uncertainty_tables
from alors.data.encoding import numbers_and_words
from alors.data.runs import Runs
from alors.data.sources import distrusted
from alors.errors import InputError, listing, require_known, warn
from alors.inference.belief import Belief
from alors.inference.model import Model, Query
from alors.inference.prediction import best, ranks
from alors.scheduling.plan import Schedule
from alors.selectors.inputs import feature_rows, given_runs


@dataclass(frozen=True)
class Advice:
    """What a model says of some new instances. The methods are those of `Alors`."""

    model: Model
    instances: pd.Index
    query: Query
    has_features: bool

    @classmethod
    def of(cls, model: Model, features: Any = None, runs: Any = None) -> "Advice":
        """From features and runs in any form that `Alors` takes. With neither, there is one unknown instance."""
        frame = None if features is None else checked_features(model, features)
        made = None if runs is None else given_runs(runs, model.objective, None if frame is None else frame.index)
        if frame is None:
            names = pd.Index(["0"], name="instance") if made is None else made.instances
            frame = pd.DataFrame(np.nan, names, model.encoder.names)
        query = model.query(*numbers_and_words(model.encoder, frame))
        if made is not None:
            query = replace(query, runs=_observed(model, made, frame.index, query))
        _warn_of_far_features(model, query, frame.index)
        return cls(model, frame.index, query, has_features=features is not None)

    def recommend(self) -> pd.Series:
        picks = self._algorithms[best(self._risk())]
        return pd.Series(picks, self.instances, name="algorithm")

    def rank(self) -> pd.DataFrame:
        return self._labelled(ranks(self._risk()))

    def predict(self) -> pd.DataFrame:
        loss = self._empty_table()
        for positions, prediction in self.model.predictions(self.query):
            loss[positions] = prediction.cells.loss
        return self._labelled(self.model.objective.value(loss))

    def uncertainty(self, level: float = 0.8) -> pd.DataFrame:
        tables: dict[str, np.ndarray] = {}
        for positions, prediction in self.model.predictions(self.query):
            for name, part in uncertainty_tables(prediction.cells, level).items():
                tables.setdefault(name, self._empty_table())[positions] = part
        return row_per_cell({name: self._labelled(table) for name, table in tables.items()})

    def schedule(self, cores: int = 1) -> dict[str, Schedule]:
        model, query = self.model, self.query
        if self._distrusted:
            model = model.without(self._distrusted)
            kept = ~self._algorithms.isin(self._distrusted)
            query = replace(query, runs=None if query.runs is None else query.runs[:, kept])
        plans = model.plans(query, has_features=self.has_features, cores=cores)
        return dict(zip(self.instances, plans, strict=True))

    def suggest(self, n: int | None, budget: float | None, costs: Any, keeps_limits: bool = False) -> pd.DataFrame:
        order = self.rank()[self._algorithms]
        tables = [
            next_for_instance(
                prediction.sample(1000), prediction.cells[0], order.iloc[positions[0]], n, budget, costs, keeps_limits
            )
            for positions, prediction in self.model.predictions(self.query, all_warm=True)
        ]
        return pd.concat(tables, ignore_index=True)

    def factors(self) -> np.ndarray:
        return self.model.predictor.factors(self.query.features, self.query.blind)

    def _risk(self) -> np.ndarray:
        risk = self._empty_table()
        for positions, prediction in self.model.predictions(self.query):
            risk[positions] = prediction.risk
        risk[:, self._algorithms.isin(self._distrusted)] = np.inf
        return risk

    @property
    def _distrusted(self) -> list[str]:
        """These rank last, and are in no plan."""
        return distrusted(self.model.source, self.model.names.algorithms)

    @property
    def _algorithms(self) -> pd.Index:
        return pd.Index(self.model.names.algorithms, name="algorithm")

    def _empty_table(self) -> np.ndarray:
        return np.empty((len(self.instances), len(self.model.names.algorithms)))

    def _labelled(self, table: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(table, self.instances, self._algorithms)[self.model.names.given_algorithms]


def checked_features(model: Model, features: Any) -> pd.DataFrame:
    """Features as a table that has rows, and the columns that the model needs."""
    frame = feature_rows(features, pd.Index(model.names.features), model.encoder.names)
    if not len(frame):
        raise InputError("the feature table has no rows")
    for name, words in numbers_and_words(model.encoder, frame)[1].items() if model.encoder.categories else ():
        if unseen := sorted(map(str, set(words) - {None, *model.names.categories[name]})):
            warn(f"the feature {name!r} is {listing(unseen)}, which it never was in training")
    return frame


def _observed(model: Model, runs: Runs, instances: pd.Index, query: Query) -> Belief:
    algorithms = pd.Index(model.names.algorithms)
    require_known(runs.algorithms, algorithms, "algorithm")
    require_known(runs.instances, instances, "instance (it has runs but no features)")
    runs = runs.reindexed(instances, algorithms)
    if model.objective.relative:
        runs = _relative_to_the_expected_best(model, runs, query)
    return Observations.on_scale(runs, model.predictor.rows.scale).guessing(0.0, 1.0)


def _relative_to_the_expected_best(model: Model, runs: Runs, query: Query) -> Runs:
    """The best of a few runs need not be the instance's best. It is taken to fall as short as on similar instances."""
    finished = runs[runs.finished].counts() > 0
    shortfall = np.zeros(len(finished))
    for positions, prediction in model.predictions(query):
        for row, weights in zip(positions, prediction.weights, strict=True):
            losses = prediction.rows.loss
            shortfall[row] = weights @ (losses[:, finished[row]].min(axis=1, initial=1) - losses.min(axis=1))
    objective = model.objective
    among_themselves = objective.sign * runs.judged(objective).value
    return replace(runs, value=objective.value(1 - (1 - among_themselves) * (1 - shortfall[runs.row])))


def _warn_of_far_features(model: Model, query: Query, instances: pd.Index) -> None:
    if query.far.any():
        features = np.array(model.encoder.numbers)[query.far.any(axis=0)]
        warn(
            f"on {listing(instances[query.far.any(axis=1)], 3)}, the features {listing(features, 3)} lie far outside "
            "their range in training; the advice there is a guess, and its intervals are widened"
        )
