"""The default completion: a latent-factor model that knows what it does not know."""

import numpy as np
import pandas as pd

from alors._belief import Belief
from alors._numerics import centred, low_rank
from alors.coldstart.encoding import Encoder
from alors.coldstart.forest import Forest
from alors.completion._censored import CensoredFactors
from alors.completion.base import Completion
from alors.scenario import Scenario

_ROUNDS = 2
_SWEEPS = 15


class Bayesian(Completion):
    """Bayesian factor analysis of normal scores, with failures censored and features as a prior.

    It chooses its own rank and regularisation. An instance's prior is the mean row of the instances that a forest on
    the features puts beside it, and an algorithm's prior comes from its features in the same way.

    Parameters
    ----------
    n_factors : int
        How many factors of the completed table to hand on to cold start; never more than there are algorithms.
    """

    def __init__(self, *, n_factors: int = 10, random_state: int | None = None) -> None:
        self.n_factors = n_factors
        self.random_state = random_state

    def _infer(self, scenario: Scenario) -> tuple[Belief, np.ndarray, np.ndarray]:
        belief = Belief.of(scenario)
        if belief.unknown.any():
            belief = self._posterior(belief, scenario)
        instances = self._factors(belief)
        return belief, instances, np.linalg.lstsq(instances, belief.mean, rcond=1e-8)[0].T

    def _posterior(self, belief: Belief, scenario: Scenario) -> Belief:
        known = ~belief.unknown
        rank = int(np.clip(known.sum() / known.any(axis=1).sum(), 3, 20))
        model = CensoredFactors(belief.mean, belief.scale.limit, rank)
        model.run(2 * _SWEEPS)
        for _ in range(_ROUNDS):
            filled, factors = model.filled(), self._factors(belief.guessing(model.mean(), np.sqrt(model.variance())))
            rows = self._prior(scenario.features, factors, filled, known.any(axis=1))
            columns = self._prior(scenario.algorithm_features, model.columns, model.columns, known.any(axis=0))
            if not (rows.any() or columns.any()):
                break
            model.offset, model.column_offset = rows, columns
            model.run(_SWEEPS)
        return belief.guessing(model.mean(), np.sqrt(model.variance()))

    def _prior(
        self, features: pd.DataFrame | None, factors: np.ndarray, values: np.ndarray, run: np.ndarray
    ) -> np.ndarray:
        """How each row of `values` should differ from the mean row, judging by other rows with similar features."""
        prior = np.zeros_like(values)
        if features is None or not (encoder := Encoder.of(features[run])).names:
            return prior
        encoded, forest = encoder(features), Forest(n_trees=60, random_state=self.random_state)
        deviations = values[run] - values[run].mean(axis=0)
        prior[run] = forest._fit_held_out(encoded[run], factors[run]).average(deviations)
        prior[~run] = forest._neighbourhoods(encoded[~run]).average(deviations)
        return prior

    def _factors(self, belief: Belief) -> np.ndarray:
        """The leading directions in which instances differ: mostly in which algorithm wins, a little in hardness."""
        views = (0.7, centred(belief.risk())), (1.0, centred(belief.mean)), (0.5, belief.mean.mean(1, keepdims=True))
        table = np.hstack([weight * _standardised(view) for weight, view in views])
        return low_rank(table, min(self.n_factors, belief.mean.shape[1]))[0]


def _standardised(view: np.ndarray) -> np.ndarray:
    deviations = view - view.mean(axis=0)
    size = np.sqrt(deviations.var(axis=0).sum())
    return deviations / size if size > 1e-9 * np.abs(view).max() else np.zeros_like(view)
