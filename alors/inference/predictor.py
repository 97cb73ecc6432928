"""From weights on the training instances to what is expected of a new instance."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from alors.inference.belief import Belief
from alors.inference.locators import Locator
from alors.support.numerics import centred

# A guess was made from its row's few runs and from the other rows, so it mostly repeats what those already say.
_GUESS_WEIGHT = 1 / 3


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """What held-out training instances showed about the predictions.

    Attributes
    ----------
    trust : float
        How much of a predicted departure from the average instance is real, from 0 to 1.
    risks, losses, chances : ndarray
        The knots of two curves: the mean loss and the share of finished runs that were seen at each predicted risk.
        They are empty where the risk is an expected loss as it stands.
    widening : float
        The factor on the neighbours' spread with which intervals cover what they claim.
    """

    trust: float
    risks: np.ndarray
    losses: np.ndarray
    chances: np.ndarray
    widening: float

    @classmethod
    def without_curves(cls, trust: float) -> "Calibration":
        return cls(trust, np.empty(0), np.empty(0), np.empty(0), 1.0)


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """The completed training table, a cold start that finds similar rows in it, and their calibration.

    Attributes
    ----------
    rows : Belief
        The training instances that have runs.
    risk : ndarray
        Their losses, with near misses counted.
    regret : ndarray
        The table whose local mean orders the algorithms, in the units of `risk`. The single best may have a head start.
    mean_loss : ndarray
        Each algorithm's mean loss. The lowest marks the single best.
    instance_factors, algorithm_factors : ndarray
        The latent factors.
    locator : Locator or None
        None if no feature is used.
    by_factors : bool
        Order the algorithms by the product of the predicted factors with theirs, as the paper does.
    """

    rows: Belief
    risk: np.ndarray
    regret: np.ndarray
    mean_loss: np.ndarray
    instance_factors: np.ndarray
    algorithm_factors: np.ndarray
    locator: Locator | None
    by_factors: bool
    calibration: Calibration

    def keeping(self, columns: np.ndarray) -> "Predictor":
        """The predictor for these algorithms alone."""
        return replace(
            self,
            rows=self.rows[:, columns],
            risk=self.risk[:, columns],
            regret=self.regret[:, columns],
            mean_loss=self.mean_loss[columns],
            algorithm_factors=self.algorithm_factors[columns],
        )

    def factors(self, features: np.ndarray, blind: np.ndarray) -> np.ndarray:
        """The latent factors. A `blind` instance, of which no feature is known, counts as the average one."""
        factors = np.tile(self.instance_factors.mean(axis=0), (len(features), 1))
        if self.locator and not blind.all():
            factors[~blind] = self.locator.factors(features[~blind])
        return factors

    def weights(self, features: np.ndarray, blind: np.ndarray) -> np.ndarray:
        """Instances × training instances; each row sums to one."""
        weights = np.full((len(features), len(self.risk)), 1 / len(self.risk))
        if self.locator and not blind.all():
            weights[~blind] = self.locator.weights(features[~blind])
        return weights

    def predicted_risk(self, features: np.ndarray, blind: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """What orders the algorithms; the expected loss rises with it."""
        risk = self.factors(features, blind) @ self.algorithm_factors.T if self.by_factors else self.local_risk(weights)
        return np.where(blind[:, None], self.mean_loss, risk)

    def local_risk(self, weights: Any) -> np.ndarray:
        """The same from weights alone. `regret` decides the order, and `risk` the level and size of the differences."""
        if self.by_factors:
            return weights @ self.instance_factors @ self.algorithm_factors.T
        risk = self._trusted(self.local_mean(weights, self.risk))
        order = centred(self.local_regret(weights))
        sizes = order.std(axis=1, keepdims=True)
        stretch = risk.std(axis=1, keepdims=True) / np.where(sizes > 0, sizes, 1)
        return risk.mean(axis=1, keepdims=True) + stretch * order

    def local_regret(self, weights: Any) -> np.ndarray:
        """The trusted part of the neighbours' regret. The lowest is the pick."""
        return self._trusted(self.local_mean(weights, self.regret))

    def local_mean(self, weights: Any, table: np.ndarray) -> np.ndarray:
        return local_mean(weights, table, self._never_run)

    @cached_property
    def _never_run(self) -> np.ndarray:
        return self.rows.never_run

    def _trusted(self, local: np.ndarray) -> np.ndarray:
        """Shrink the differences between algorithms toward the average ones, so that useless features do no harm."""
        return local - (1 - self.calibration.trust) * centred(local - self.mean_loss)

    def cells(self, weights: Any, risk: np.ndarray, blind: np.ndarray) -> Belief:
        """Each run's distribution: that of the neighbours' runs, with the loss and chance seen at its risk."""
        calibration = self.calibration
        cells = self.rows.averaged(weights)
        loss = risk
        chance = cells.chance
        if len(calibration.risks):
            loss = np.where(blind[:, None], risk, np.interp(risk, calibration.risks, calibration.losses))
            if cells.scale.objective.is_runtime:
                chance = np.where(blind[:, None], chance, np.interp(risk, calibration.risks, calibration.chances))
        return replace(cells, loss=loss, chance=chance.clip(0, 1), widening=calibration.widening)


def local_mean(weights: Any, table: np.ndarray, guessed: np.ndarray) -> np.ndarray:
    """Weighted means of a completed table's rows. In how the algorithms differ, a guess counts for less than a run."""
    if not guessed.any():
        return weights @ table
    level = table.mean(axis=1, keepdims=True)
    worth = np.where(guessed, _GUESS_WEIGHT, 1.0)
    return weights @ level + (weights @ (worth * (table - level))) / (weights @ worth)
