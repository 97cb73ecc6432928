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

from alors.coldstart.encoding import Encoder
from alors.data.scenario import Scenario
from alors.inference.belief import Belief
from alors.scheduling.plan import Schedule
from alors.scheduling.policy import Policy
from alors.selectors.base import Selector
from alors.support.numerics import known_mean

_TREES = 100
_TREES_IN_ALL_PAIRS = 4000
_FEWEST_TREES = 9


def mean_losses(scenario: Scenario) -> np.ndarray:
    """Each algorithm's mean over its known runs; one that was never run counts as always failing."""
    return known_mean(scenario.loss.to_numpy(), 0, np.nextafter(scenario.penalty, np.inf))


class SingleBest(Selector):
    """Always the algorithm with the best mean on the training instances."""

    def _fit(self, scenario: Scenario) -> None:
        self.feature_steps_, self.means_ = [], mean_losses(scenario)

    def _scores(self, features: pd.DataFrame) -> np.ndarray:
        return np.tile(self.means_, (len(features), 1))


class RandomPick(Selector):
    """An algorithm drawn at random for each instance."""

    def _fit(self, scenario: Scenario) -> None:
        self.feature_steps_, self.seed_ = [], int(check_random_state(self.random_state).randint(2**31))

    def _scores(self, features: pd.DataFrame) -> np.ndarray:
        generators = (np.random.default_rng([self.seed_, *name.encode()]) for name in features.index)
        return np.array([rng.random(len(self.algorithms_)) for rng in generators])


class StaticSchedule(SingleBest):
    """One greedy schedule for all instances, without features; its single pick is the single best."""

    def schedule(self, features: Any) -> dict[str, Schedule]:
        plans, scenario = super().schedule(features), self.scenario_
        if not scenario.cutoff:
            return plans
        belief = Belief.of(scenario)  # an unknown run is drawn like its algorithm's known ones
        means = known_mean(belief.mean, 0, belief.scale.limit + 1)
        belief = belief.guessing(means, np.sqrt(known_mean((belief.mean - means) ** 2, 0)))
        policy = Policy.of(belief, np.random.default_rng(0))
        return dict.fromkeys(plans, policy.static_schedule(scenario.algorithms, int(self.means_.argmin())))


class FeatureSelector(Selector):
    """A selector on features that are filled in and scaled to [-1, 1], and on losses with column means for unknowns."""

    @abstractmethod
    def _learn(self, features: np.ndarray, loss: np.ndarray, known: np.ndarray) -> None: ...

    @abstractmethod
    def _judge(self, features: np.ndarray) -> np.ndarray: ...

    def _fit(self, scenario: Scenario) -> None:
        features, loss = scenario.features[self._needed()], scenario.loss.to_numpy()
        self.encoder_, self.means_ = Encoder.of(features), mean_losses(scenario)
        if self.encoder_.names:
            self.scaler_ = MinMaxScaler((-1, 1), clip=True).fit(self.encoder_(features))
            self._learn(self._encoded(features), np.where(np.isnan(loss), self.means_, loss), ~np.isnan(loss))

    def _encoded(self, features: pd.DataFrame) -> np.ndarray:
        return self.scaler_.transform(self.encoder_(features))

    def _scores(self, features: pd.DataFrame) -> np.ndarray:
        return self._judge(self._encoded(features)) if self.encoder_.names else np.tile(self.means_, (len(features), 1))

    def _backed_up(self, loss: np.ndarray) -> np.ndarray:
        """Local mean losses whose ties, as where nothing solves any neighbour, go to the better algorithm overall."""
        return loss + 1e-6 * (self.means_ - loss)


class Regression(FeatureSelector):
    """One random forest per algorithm, on log PAR10 or on the quality (Hutter et al. 2014)."""

    def _learn(self, features: np.ndarray, loss: np.ndarray, known: np.ndarray) -> None:
        cutoff = self.scenario_.cutoff
        targets = np.log(loss / cutoff + 1e-6) if cutoff else (loss - loss.min()) / (np.ptp(loss) or 1)
        forest = RandomForestRegressor(_TREES, max_features="sqrt", random_state=self.random_state)
        self.forests_ = [
            clone(forest).fit(features[rows], target[rows])
            for target, rows in zip(_rounded(targets).T, (known | ~known.any(axis=0)).T, strict=True)
        ]

    def _judge(self, features: np.ndarray) -> np.ndarray:
        return np.column_stack([forest.predict(features) for forest in self.forests_]) + 1e-8 * _tie_breaker(
            self.means_
        )


class PairwiseForests(FeatureSelector):
    """A forest per pair of algorithms votes, each instance weighted by what the choice costs (SATzilla 2012).

    A forest has 100 trees. With ten algorithms or more it has fewer, down to 9, since the many votes average too.
    """

    def _learn(self, features: np.ndarray, loss: np.ndarray, known: np.ndarray) -> None:
        self.forests_, loss = {}, loss / (np.ptp(loss) or 1)
        pairs = list(combinations(range(loss.shape[1]), 2))
        trees = min(_TREES, max(_TREES_IN_ALL_PAIRS // (len(pairs) or 1), _FEWEST_TREES))
        seeds = check_random_state(self.random_state)
        for a, b in pairs:
            lead = _rounded(loss[:, b] - loss[:, a])
            if (rows := known[:, a] & known[:, b] & (lead != 0)).any():
                forest = RandomForestClassifier(trees, max_features="log2", random_state=seeds.randint(2**31))
                self.forests_[a, b] = forest.fit(features[rows], np.where(lead > 0, a, b)[rows], np.abs(lead[rows]))

    def _judge(self, features: np.ndarray) -> np.ndarray:
        scores = np.tile(_tie_breaker(self.means_), (len(features), 1))
        for forest in self.forests_.values():
            scores[np.arange(len(features)), forest.predict(features)] -= 1
        return scores


class Sunny(FeatureSelector):
    """SUNNY (Amadini et al. 2014): share the time among the algorithms that solve the nearest instances.

    The portfolio is chosen greedily, as in sunny-as2. The single pick is the best algorithm on those instances.
    """

    def _learn(self, features: np.ndarray, loss: np.ndarray, known: np.ndarray) -> None:
        self.index_, self.loss_ = NearestNeighbors(n_neighbors=min(16, len(loss))).fit(features), loss

    def _neighbours(self, features: np.ndarray) -> np.ndarray:
        return self.loss_[self.index_.kneighbors(features, return_distance=False)]

    def _judge(self, features: np.ndarray) -> np.ndarray:
        return self._backed_up(self._neighbours(features).mean(axis=1))

    def schedule(self, features: Any) -> dict[str, Schedule]:
        frame, cutoff = self._features(features), self.scenario_.cutoff
        if not (cutoff and self.encoder_.names):
            return super().schedule(frame)
        plans = [self._plan(loss, cutoff) for loss in self._neighbours(self._encoded(frame))]
        return dict(zip(frame.index, plans, strict=True))

    def _plan(self, loss: np.ndarray, cutoff: float) -> Schedule:
        solved, speed = loss <= cutoff, _tie_breaker(loss.mean(axis=0))
        slots, unsolved = np.zeros(len(speed)), np.ones(len(loss), bool)
        while solved[unsolved].any():
            best = (solved[unsolved].sum(axis=0) - speed).argmax()
            slots[best], unsolved = solved[:, best].sum(), unsolved & ~solved[:, best]
        slots[self.means_.argmin()] += unsolved.sum()
        *first, last = (a for a in np.argsort(speed) if slots[a])
        names = self.scenario_.algorithms
        hedges = tuple((names[a], float(cutoff * slots[a] / slots.sum())) for a in first)
        return Schedule(steps=tuple(self.feature_steps_), hedges=hedges, main=names[last])


class Isac(FeatureSelector):
    """ISAC (Kadioglu et al. 2010): the best algorithm of the instance's cluster. K-means stands in for g-means."""

    def _learn(self, features: np.ndarray, loss: np.ndarray, known: np.ndarray) -> None:
        k = min(int(np.ceil(np.sqrt(len(loss) / 2))), len(np.unique(features, axis=0)))
        self.clusters_ = KMeans(k, n_init=3, random_state=self.random_state).fit(features)
        self.loss_ = pd.DataFrame(loss).groupby(self.clusters_.labels_).mean().reindex(range(k)).fillna(0).to_numpy()

    def _judge(self, features: np.ndarray) -> np.ndarray:
        return self._backed_up(self.loss_[self.clusters_.predict(features)])


def _tie_breaker(means: np.ndarray) -> np.ndarray:
    """Less than one vote, in the order of the means."""
    return means.argsort(kind="stable").argsort() / len(means)


def _rounded(values: np.ndarray) -> np.ndarray:
    """Without the floating-point dust that a change of units leaves, which would decide between equal splits."""
    return np.round(values * 2**24) / 2**24
