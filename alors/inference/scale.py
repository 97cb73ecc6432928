"""The map between losses and normal scores, on which the models are Gaussian."""

from dataclasses import dataclass

import numpy as np

from alors.data.objective import Objective
from alors.inference import normal


@dataclass(frozen=True, eq=False, repr=False)
class Scale:
    """An increasing map from losses to normal scores. `alors.completion.observations` fits it.

    Attributes
    ----------
    losses, scores : ndarray
        The knots of the map.
    failure_score : float
        A run fails if its score lies above this.
    can_fail : bool
        Whether runs fail at all. With a quality measure they may never have.
    horizon : float
        The score of the longest time that any run lasted. Beyond it the map is extrapolated.
    frailty : float
        The variance of the unknown factor on a run's hazard, where no run has tested that hazard.
    """

    objective: Objective
    losses: np.ndarray
    scores: np.ndarray
    failure_score: float
    can_fail: bool
    horizon: float = 0.0
    frailty: float = 0.0

    @property
    def ceiling(self) -> float:
        """The highest score of a run that finishes."""
        return self.failure_score if self.can_fail else np.inf

    def score(self, values: np.ndarray) -> np.ndarray:
        """The scores of losses. Infinity is a failure, and gets the median score of all failures. NaN stays NaN."""
        median_failure = normal.from_log_tail(normal.log_tail(np.array(self.failure_score)) - np.log(2))
        scores = np.where(np.isinf(values), median_failure, np.interp(values, self.losses, self.scores))
        return np.where(np.isnan(values), np.nan, scores)

    def floor(self, limits: np.ndarray) -> np.ndarray:
        """The scores that runs stopped at these limits lie above; minus infinity for NaN, or below all known runs."""
        return np.where(limits >= self.losses[0], np.interp(limits, self.losses, self.scores), -np.inf)

    def loss(self, scores: np.ndarray) -> np.ndarray:
        """The losses of runs that finish with these scores."""
        return np.interp(scores, self.scores, self.losses)
