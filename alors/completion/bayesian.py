"""The default completion: a latent-factor model that knows what it does not know."""

from dataclasses import replace

import numpy as np
from sklearn.utils import check_random_state

from alors.completion._censored import CensoredFactors
from alors.completion._side_information import Similar, instance_prior, with_similar_algorithms, with_similar_instances
from alors.completion.base import Completion
from alors.data.scenario import Scenario
from alors.errors import require_counts
from alors.inference.belief import Belief, widening
from alors.support.numerics import centred, low_rank

_FIRST_SWEEPS = 20
_ROUNDS = 6
_SWEEPS = 4


class Bayesian(Completion):
    """Bayesian factor analysis of normal scores, with failures censored and features as a prior.

    It chooses its own rank and regularisation. An instance's prior is the mean row of the instances that a forest on
    the features puts beside it. An algorithm with few runs borrows those of algorithms with similar features.

    Parameters
    ----------
    n_factors : int
        How many factors of the completed table to hand on to cold start; never more than there are algorithms.
    """

    def __init__(self, *, n_factors: int = 10, random_state: int | None = None) -> None:
        self.n_factors = n_factors
        self.random_state = random_state

    def _infer(self, scenario: Scenario) -> tuple[Belief, np.ndarray, np.ndarray]:
        require_counts(n_factors=self.n_factors)
        belief = Belief.of(scenario)
        if belief.unknown.any():
            belief = self._posterior(belief, scenario)
        instances = self._factors(belief)
        return belief, instances, np.linalg.lstsq(instances, belief.mean, rcond=1e-8)[0].T

    def _posterior(self, belief: Belief, scenario: Scenario) -> Belief:
        """Refit the factors and the priors in turn; each round's priors are averaged with those before."""
        known, rng = ~belief.unknown, check_random_state(self.random_state)
        rank = int(np.clip(known.sum() / known.any(axis=1).sum(), 3, 20))
        model = CensoredFactors(belief.mean, belief.scale.limit, rank)
        similar = Similar(scenario.features, belief.unknown)
        model.run(_FIRST_SWEEPS)
        for step in [1.0] + [0.5] * (_ROUNDS - 1):
            if similar.informed:
                factors = self._factors(belief.guessing(model.mean(), np.sqrt(model.variance())))
                prior = instance_prior(similar, model.filled(), factors, rng.randint(2**31))
                model.offset += step * (prior - model.offset)
            model.run(_SWEEPS)
        factor = widening(belief.scale, *model.held_out(), belief.known[known])
        belief = replace(belief.guessing(model.mean(), np.sqrt(model.variance())), widening=factor)
        described = scenario.algorithm_features
        return belief if described is None else with_similar_algorithms(belief, described, rng.randint(2**31))

    def _expected(self, scenario: Scenario) -> np.ndarray:
        expected, unknown = self.belief_.expected(), self.belief_.unknown
        if not unknown.any() or not (similar := Similar(scenario.features, unknown)).informed:
            return expected
        seed = check_random_state(self.random_state).randint(2**31)
        return with_similar_instances(similar, expected, self.instance_factors_.to_numpy(), seed)

    def _factors(self, belief: Belief) -> np.ndarray:
        """The leading directions in which instances differ: mostly in which algorithm wins, a little in hardness."""
        views = (0.7, centred(belief.risk())), (1.0, centred(belief.mean)), (0.5, belief.mean.mean(1, keepdims=True))
        table = np.hstack([weight * _standardised(view) for weight, view in views])
        return low_rank(table, min(self.n_factors, belief.mean.shape[1]))[0]


def _standardised(view: np.ndarray) -> np.ndarray:
    deviations = view - view.mean(axis=0)
    size = np.sqrt(deviations.var(axis=0).sum())
    return deviations / size if size > 1e-9 * np.abs(view).max() else np.zeros_like(view)
