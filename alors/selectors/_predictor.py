"""From features to expected performance, through the training instances that lie near in the latent space."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.sparse import csr_array

from alors.coldstart.base import ColdStart, Neighbourhoods
from alors.coldstart.encoding import Encoder
from alors.inference.belief import Belief, widening
from alors.support.numerics import centred, clearly_best, known_mean

_MOST_HELD_OUT = 20_000
_MOST_BINS = 100


@dataclass(frozen=True)
class Training:
    """The completed training table, and its latent factors."""

    belief: Belief
    risk: np.ndarray
    mean_loss: np.ndarray
    instance_factors: np.ndarray
    algorithm_factors: np.ndarray

    @classmethod
    def of(cls, belief: Belief, instance_factors: np.ndarray, algorithm_factors: np.ndarray) -> "Training":
        return cls(belief, belief.risk(), belief.expected().mean(axis=0), instance_factors, algorithm_factors)

    def with_best_risk(self, held_out: Neighbourhoods, rows: np.ndarray) -> "Training":
        """Count plain PAR10 instead, if that clearly picks better: in some portfolios, slow runs are safe ones."""
        if not self.belief.scale.cutoff:
            return self
        risks = self.risk, (expected := self.belief.expected())
        losses = [expected[rows, held_out.average_runs(risk, self.belief.unknown).argmin(axis=1)] for risk in risks]
        return replace(self, risk=risks[clearly_best(losses, errors=2.5)])


@dataclass
class Predictor:
    """A fitted cold start, with what its held-out predictions say about it.

    Attributes
    ----------
    by_factors : bool
        Score algorithms by the product of the predicted factors with theirs, and not by the neighbours' risk.
    trust : float
        How much of the neighbours' departure from the average instance is real, from 0 to 1.
    loss_curve, chance_curve : ndarray
        The loss and the chance of success that were seen at each score, as two rows x and y.
    widening : float
        The factor on the neighbours' spread with which intervals cover what they claim.
    """

    training: Training
    encoder: Encoder
    cold_start: ColdStart
    by_factors: bool
    trust: float = 1.0
    loss_curve: np.ndarray = field(default_factory=lambda: np.empty((2, 0)))
    chance_curve: np.ndarray = field(default_factory=lambda: np.empty((2, 0)))
    widening: float = 1.0

    def fit(self, features: pd.DataFrame) -> Neighbourhoods:
        """Fit the cold start, calibrate it, and return the training instances' held-out neighbourhoods."""
        if not self.encoder.names:
            self.trust = 0.0
            return self._everyone(len(features))
        held_out = self.cold_start._fit_held_out(self.encoder(features), self.training.instance_factors)
        rows = np.arange(0, len(features), len(features) // _MOST_HELD_OUT + 1)
        near, truth = held_out[rows], self.training.belief[rows]
        known = ~truth.unknown
        if not self.by_factors:
            self.training = self.training.with_best_risk(near, rows)
            risk = near.average_runs(self.training.risk, self.training.belief.unknown)
            self.trust = _trust(risk, self.training.risk[rows], known, self.training)
        scores = self.held_out_scores(near)[known]
        self.loss_curve = _rising_curve(scores, truth.known[known])
        self.chance_curve = _rising_curve(scores, -truth.chance()[known]) * [[1], [-1]]
        spread = self.spread(near)[known]
        self.widening = widening(truth.scale, spread.mean, spread.sd, truth.known[known])
        return held_out

    def held_out_scores(self, near: Neighbourhoods) -> np.ndarray:
        training = self.training
        if self.by_factors:
            return near.average(training.instance_factors) @ training.algorithm_factors.T
        risk = near.average_runs(training.risk, training.belief.unknown)
        return risk - (1 - self.trust) * centred(risk - training.mean_loss)

    def blind(self, features: pd.DataFrame) -> np.ndarray:
        """The instances of which no feature is known: they count as the average instance."""
        return pd.isna(features[self.encoder.names].to_numpy()).all(axis=1)

    def neighbourhoods(self, features: pd.DataFrame) -> Neighbourhoods:
        blind = self.blind(features)
        if blind.all():
            return self._everyone(len(features))
        near = self.cold_start._neighbourhoods(self.encoder(features))
        return near.replacing(blind, self._everyone(len(features))) if blind.any() else near

    def _everyone(self, count: int) -> Neighbourhoods:
        n = len(self.training.risk)
        return Neighbourhoods(csr_array(np.ones((count, 1))), csr_array(np.full((1, n), 1 / n)))

    def factors(self, features: pd.DataFrame) -> np.ndarray:
        factors = np.tile(self.training.instance_factors.mean(axis=0), (len(features), 1))
        if (seen := ~self.blind(features)).any():
            factors[seen] = self.cold_start.predict(self.encoder(features[seen]))
        return factors

    def scores(self, features: pd.DataFrame) -> np.ndarray:
        """What the algorithms are ordered by; `expected` rises with it."""
        if self.by_factors:
            scores = self.factors(features) @ self.training.algorithm_factors.T
        else:
            scores = self.held_out_scores(self.neighbourhoods(features))
        return np.where(self.blind(features)[:, None], self.training.mean_loss, scores)

    def expected(self, features: pd.DataFrame) -> np.ndarray:
        scores, seen = self.scores(features), ~self.blind(features)
        if seen.any() and (self.by_factors or self.training.belief.scale.cutoff):  # else it is a mean loss already
            scores[seen] = np.interp(scores[seen], *self.loss_curve)
        return scores

    def chance(self, features: pd.DataFrame) -> np.ndarray:
        belief, seen = self.training.belief, ~self.blind(features)
        chance = self.neighbourhoods(features).average(belief.chance())
        if seen.any() and belief.scale.cutoff:
            chance[seen] = np.interp(self.scores(features)[seen], *self.chance_curve)
        return chance.clip(0, 1)

    def spread(self, near: Neighbourhoods) -> Belief:
        """The Gaussian with the mean and variance of the neighbours' normal scores."""
        belief = self.training.belief
        mean = near.average(belief.mean)
        variance = near.average(belief.mean**2 + belief.sd**2) - mean**2
        return Belief(belief.scale, np.full_like(mean, np.nan), mean, np.sqrt(variance.clip(1e-4)), self.widening)


def _trust(predicted: np.ndarray, actual: np.ndarray, known: np.ndarray, training: Training) -> float:
    """The slope of actual on predicted departures from the average instance, in how algorithms differ."""
    x, y = (np.where(known, table - training.risk.mean(axis=0), np.nan) for table in (predicted, actual))
    x, y = (np.nan_to_num(table - known_mean(table, 1)[:, None]) for table in (x, y))
    return float(np.clip((x * y).sum() / ((x * x).sum() or 1), 0, 1))


def _rising_curve(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Knots of a strictly rising curve through the isotonic regression of y on x, out to the extremes of y."""
    order = np.argsort(x, kind="stable")
    edges = np.linspace(0, len(x), np.clip(len(x) // 10, 1, _MOST_BINS) + 1).astype(int)
    bin_x, bin_y = (np.add.reduceat(values[order], edges[:-1]) / np.diff(edges) for values in (x, y))
    fit = isotonic_regression(bin_y)
    span = np.ptp(x) or 1.0
    knots = np.array([x.min() - span, *(bin_x[a:b].mean() for a, b in pairwise(fit.blocks)), x.max() + span])
    levels = np.array([y.min(), *fit.x[fit.blocks[:-1]], y.max()])
    return np.array([knots, (1 - 1e-6) * levels + 1e-6 * np.interp(knots, knots[[0, -1]], levels[[0, -1]])])
