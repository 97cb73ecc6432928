"""The default completion: a latent-factor model that knows what it does not know."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from alors._belief import Belief, widening
from alors._numerics import centred, low_rank
from alors.coldstart.encoding import Encoder
from alors.coldstart.forest import Forest
from alors.completion._censored import CensoredFactors
from alors.completion.base import Completion
from alors.errors import require_counts
from alors.scenario import Scenario

_FIRST_SWEEPS = 20
_ROUNDS = 6
_SWEEPS = 4
_TREES = 20
_MOST_SAMPLES = 10_000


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
        rows = _Prior(scenario.features, known, rng)
        columns = _Prior(scenario.algorithm_features, known.T, rng)
        model.run(_FIRST_SWEEPS)
        for step in [1.0] + [0.5] * (_ROUNDS - 1):
            if rows.informed:
                factors = self._factors(belief.guessing(model.mean(), np.sqrt(model.variance())))
                model.offset += step * (rows(factors, model.filled(), ~known) - model.offset)
            if columns.informed:
                prior = columns(model.columns, model.columns, np.zeros_like(model.columns, bool))
                model.column_offset += step * (prior - model.column_offset)
            model.run(_SWEEPS)
        factor = widening(belief.scale, *model.held_out(), belief.known[known])
        return replace(belief.guessing(model.mean(), np.sqrt(model.variance())), widening=factor)

    def _factors(self, belief: Belief) -> np.ndarray:
        """The leading directions in which instances differ: mostly in which algorithm wins, a little in hardness."""
        views = (0.7, centred(belief.risk())), (1.0, centred(belief.mean)), (0.5, belief.mean.mean(1, keepdims=True))
        table = np.hstack([weight * _standardised(view) for weight, view in views])
        return low_rank(table, min(self.n_factors, belief.mean.shape[1]))[0]


class _Prior:
    """How each row of a table should differ from the mean row, judging by other rows with similar features."""

    def __init__(self, features: pd.DataFrame | None, known: np.ndarray, rng: np.random.RandomState) -> None:
        features = pd.DataFrame(index=range(len(known))) if features is None else features
        run = known.sum(axis=1) > 0
        encoder = Encoder.of(features[run])
        self.informed, self.features, self.run, self.rng = bool(encoder.names), encoder(features), run, rng

    def __call__(self, factors: np.ndarray, values: np.ndarray, guessed: np.ndarray) -> np.ndarray:
        run, prior = self.run, np.zeros_like(values)
        # Each tree sees half of the rows, so that the other half of the trees can judge a row that they never saw.
        size = int(np.clip(run.sum() // 2, 1, _MOST_SAMPLES))
        forest = Forest(n_trees=_TREES, max_samples=size, random_state=self.rng.randint(2**31))
        deviations = values[run] - values[run].mean(axis=0)
        prior[run] = forest._fit_held_out(self.features[run], factors[run]).average_runs(deviations, guessed[run])
        if not run.all():
            prior[~run] = forest._neighbourhoods(self.features[~run]).average_runs(deviations, guessed[run])
        return prior


def _standardised(view: np.ndarray) -> np.ndarray:
    deviations = view - view.mean(axis=0)
    size = np.sqrt(deviations.var(axis=0).sum())
    return deviations / size if size > 1e-9 * np.abs(view).max() else np.zeros_like(view)
