"""The field's standard selectors, for comparison. They use the scenario's default feature steps."""

from abc import abstractmethod
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils import check_random_state

from alors.data.encoding import encoded, encoder_of
from alors.data.scenario import Scenario
from alors.scheduling.plan import Schedule
from alors.selectors.base import Selector
from alors.selectors.featureless import mean_losses, rough_losses

_TREES = 100
_TREES_IN_ALL_PAIRS = 4000
_FEWEST_TREES = 9
_SUNNY_NEIGHBOURS = 16


class FeatureSelector(Selector):
    """A selector on features that are filled in and scaled to [-1, 1], and on losses with column means for unknowns."""

    @abstractmethod
    def _learn(self, features: np.ndarray, loss: np.ndarray, was_run: np.ndarray) -> None: ...

    @abstractmethod
    def _judge(self, features: np.ndarray) -> np.ndarray: ...

    def _fit(self, scenario: Scenario) -> None:
        features = scenario.features[self._needed()]
        self.encoder_ = encoder_of(features)
        self.means_ = mean_losses(scenario)
        if self.encoder_.names:
            loss = rough_losses(scenario)
            self.scaler_ = MinMaxScaler((-1, 1), clip=True).fit(encoded(self.encoder_, features))
            self._learn(self._scaled(features), np.where(np.isnan(loss), self.means_, loss), ~np.isnan(loss))

    def _scaled(self, features: pd.DataFrame) -> np.ndarray:
        return self.scaler_.transform(encoded(self.encoder_, features))

    def _scores(self, features: pd.DataFrame) -> np.ndarray:
        if not self.encoder_.names:
            return np.tile(self.means_, (len(features), 1))
        return self._judge(self._scaled(features))

    def _with_ties_broken(self, loss: np.ndarray) -> np.ndarray:
        """Local mean losses whose ties, as where nothing solves any neighbour, go to the better algorithm overall."""
        return loss + 1e-6 * (self.means_ - loss)


class Regression(FeatureSelector):
    """One random forest per algorithm, on the logarithm of PAR-k or on the quality (Hutter et al. 2014)."""

    def _learn(self, features: np.ndarray, loss: np.ndarray, was_run: np.ndarray) -> None:
        objective = self.scenario_.objective
        if objective.is_runtime:
            targets = np.log(loss / objective.time_limit + 1e-6)
        else:
            targets = (loss - loss.min()) / (np.ptp(loss) or 1)
        usable = was_run | ~was_run.any(axis=0)
        forest = RandomForestRegressor(_TREES, max_features="sqrt", random_state=self.random_state)
        self.forests_ = [
            clone(forest).fit(features[rows], target[rows])
            for target, rows in zip(_rounded(targets).T, usable.T, strict=True)
        ]

    def _judge(self, features: np.ndarray) -> np.ndarray:
        predictions = np.column_stack([forest.predict(features) for forest in self.forests_])
        return predictions + 1e-8 * _tie_breaker(self.means_)


class PairwiseForests(FeatureSelector):
    """A forest per pair of algorithms votes, each instance weighted by what the choice costs (SATzilla 2012).

    A forest has 100 trees. With ten algorithms or more it has fewer, down to 9, since the many votes average too.
    """

    def _learn(self, features: np.ndarray, loss: np.ndarray, was_run: np.ndarray) -> None:
        loss = loss / (np.ptp(loss) or 1)
        pairs = list(combinations(range(loss.shape[1]), 2))
        trees = min(_TREES, max(_TREES_IN_ALL_PAIRS // (len(pairs) or 1), _FEWEST_TREES))
        seeds = check_random_state(self.random_state)
        self.forests_ = []
        for first, second in pairs:
            lead = _rounded(loss[:, second] - loss[:, first])
            rows = was_run[:, first] & was_run[:, second] & (lead != 0)
            if rows.any():
                winners = np.where(lead > 0, first, second)
                forest = RandomForestClassifier(trees, max_features="log2", random_state=seeds.randint(2**31))
                self.forests_.append(forest.fit(features[rows], winners[rows], np.abs(lead[rows])))

    def _judge(self, features: np.ndarray) -> np.ndarray:
        scores = np.tile(_tie_breaker(self.means_), (len(features), 1))
        for forest in self.forests_:
            scores[np.arange(len(features)), forest.predict(features)] -= 1
        return scores


class Sunny(FeatureSelector):
    """SUNNY (Amadini et al. 2014): share the time among the algorithms that solve the nearest instances.

    The portfolio is chosen greedily, as in sunny-as2. The single pick is the best algorithm on those instances.
    """

    def _learn(self, features: np.ndarray, loss: np.ndarray, was_run: np.ndarray) -> None:
        self.index_ = NearestNeighbors(n_neighbors=min(_SUNNY_NEIGHBOURS, len(loss))).fit(features)
        self.loss_ = loss

    def _neighbours(self, features: np.ndarray) -> np.ndarray:
        return self.loss_[self.index_.kneighbors(features, return_distance=False)]

    def _judge(self, features: np.ndarray) -> np.ndarray:
        return self._with_ties_broken(self._neighbours(features).mean(axis=1))

    def schedule(self, features: Any) -> dict[str, Schedule]:
        frame = self._features(features)
        if not (self.scenario_.objective.is_runtime and self.encoder_.names):
            return super().schedule(frame)
        plans = [self._plan(loss) for loss in self._neighbours(self._scaled(frame))]
        return dict(zip(frame.index, plans, strict=True))

    def _plan(self, loss: np.ndarray) -> Schedule:
        objective = self.scenario_.objective
        solved = (loss <= objective.time_limit) & (loss < objective.penalty)
        slowness = _tie_breaker(loss.mean(axis=0))
        slots = np.zeros(len(slowness))
        unsolved = np.ones(len(loss), bool)
        while solved[unsolved].any():
            best = (solved[unsolved].sum(axis=0) - slowness).argmax()
            slots[best] = solved[:, best].sum()
            unsolved &= ~solved[:, best]
        slots[self.means_.argmin()] += unsolved.sum()
        *first, last = (algorithm for algorithm in np.argsort(slowness) if slots[algorithm])
        names = self.scenario_.algorithms
        budgets = objective.time_limit * slots / slots.sum()
        hedges = tuple((names[algorithm], float(budgets[algorithm])) for algorithm in first)
        return Schedule(steps=tuple(self.feature_steps_), hedges=hedges, main=names[last])


class Isac(FeatureSelector):
    """ISAC (Kadioglu et al. 2010): the best algorithm of the instance's cluster. K-means stands in for g-means."""

    def _learn(self, features: np.ndarray, loss: np.ndarray, was_run: np.ndarray) -> None:
        k = min(int(np.ceil(np.sqrt(len(loss) / 2))), len(np.unique(features, axis=0)))
        self.clusters_ = KMeans(k, n_init=3, random_state=self.random_state).fit(features)
        self.loss_ = pd.DataFrame(loss).groupby(self.clusters_.labels_).mean().reindex(range(k)).fillna(0).to_numpy()

    def _judge(self, features: np.ndarray) -> np.ndarray:
        return self._with_ties_broken(self.loss_[self.clusters_.predict(features)])


def _tie_breaker(means: np.ndarray) -> np.ndarray:
    """Less than one vote, in the order of the means."""
    return means.argsort(kind="stable").argsort() / len(means)


def _rounded(values: np.ndarray) -> np.ndarray:
    """Without the floating-point dust that a change of units leaves, which would decide between equal splits."""
    return np.round(values * 2**24) / 2**24
