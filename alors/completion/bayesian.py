"""The default completion: a latent-factor model with an uncertainty for every cell."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from alors.completion.base import Completion
from alors.completion.censored_factors import CensoredFactors
from alors.completion.observations import Observations
from alors.completion.side_information import SimilarRows, with_similar_algorithms
from alors.completion.uncertainty import calibrated_widening
from alors.data.scenario import Scenario
from alors.errors import require_counts
from alors.inference.belief import Belief
from alors.support.numerics import centred, low_rank

# These trade time for accuracy; more of any gains nothing on the suite.
_FIRST_SWEEPS = 20
_SWEEPS = 4
_TREES = 20
# How far each round moves the prior differences between algorithms. They wait until the hardness has settled.
_CONTRAST_STEPS = (0, 0, 1, 0.5, 0.5, 0.5)


class Bayesian(Completion):
    """Bayesian factor analysis of normal scores, with failed and stopped runs censored and features as a prior.

    It chooses its own rank and regularisation. An instance's prior is the mean row of the instances that a forest on
    the features puts beside it. An algorithm with few runs borrows those of algorithms with similar features.

    Parameters
    ----------
    n_factors : int
        How many factors of the completed table to hand on to cold start; never more than there are algorithms.
    """

    reads_features = True

    def __init__(self, *, n_factors: int = 10, random_state: int | None = None) -> None:
        self.n_factors = n_factors
        self.random_state = random_state

    def _infer(self, scenario: Scenario) -> tuple[Belief, np.ndarray, np.ndarray]:
        require_counts(n_factors=self.n_factors)
        observed = Observations.of(scenario)
        has_gaps = observed.unknown.any() and not observed.never_run.all()
        belief = self._posterior(observed, scenario) if has_gaps else observed.guessing(0.0, 1.0)
        instances = self._factors(belief)
        return belief, instances, np.linalg.lstsq(instances, belief.mean, rcond=1e-8)[0].T

    def _posterior(self, observed: Observations, scenario: Scenario) -> Belief:
        rng = check_random_state(self.random_state)
        similar = SimilarRows(scenario.features, observed.never_run)
        belief, held_out = self._gaussians(observed, similar, scenario.algorithm_features, rng)
        known = ~observed.unknown
        if similar.has_features:
            # A Gaussian on normal scores underrates rare disasters, which decide a mean. Similar instances have them.
            forest = similar.half_sample_forest(2 * _TREES, rng.randint(2**31))
            theirs = similar.mixture(belief, similar.neighbourhoods(self._factors(belief), forest))
            belief = belief.mixed(theirs, observed.never_run * _share_of_neighbours(belief, theirs))
            held_out = held_out.mixed(theirs[known], _share_of_neighbours(held_out, theirs[known]))
        return replace(belief, widening=calibrated_widening(held_out, observed.loss[known]))

    def _gaussians(
        self,
        observed: Observations,
        similar: SimilarRows,
        algorithm_features: pd.DataFrame | None,
        rng: np.random.RandomState,
    ) -> tuple[Belief, Belief]:
        """The table with a Gaussian for each unknown cell; and the known cells, each guessed as if it were hidden."""
        model = self._factorised(observed, similar, rng)
        mean, sd = model.predictive()
        known = ~observed.unknown
        held_out = Belief.gaussian(observed.scale, mean[known], model.residual_sd()[known])
        if algorithm_features is not None:
            scores = observed.rough_scores()
            mean, sd = with_similar_algorithms(mean, sd, scores, algorithm_features, rng.randint(2**31))
        return observed.guessing(mean, sd), held_out

    def _factorised(self, observed: Observations, similar: SimilarRows, rng: np.random.RandomState) -> CensoredFactors:
        """Refit the factors and the instances' priors in turn."""
        runs_per_instance = (~observed.never_run).sum() / similar.has_runs.sum()
        rank = int(np.clip(runs_per_instance, 3, 20))  # An instance cannot tell more factors than it has runs.
        model = CensoredFactors(observed.rough_scores(), observed.lower_bounds(), rank)
        model.run(_FIRST_SWEEPS)
        for step in _CONTRAST_STEPS:
            if similar.has_features:
                factors = self._factors(observed.guessing(*model.predictive()))
                neighbours = similar.neighbourhoods(factors, similar.half_sample_forest(_TREES, rng.randint(2**31)))
                model.offset += similar.prior_change(model.filled(), model.offset, neighbours, step)
            model.run(_SWEEPS)
        return model

    def _factors(self, belief: Belief) -> np.ndarray:
        """The leading directions in which instances differ: mostly in which algorithm wins, a little in hardness."""
        hardness = belief.mean.mean(axis=1, keepdims=True)
        risk = centred(belief.without_guessed_order(belief.risk()))
        scores = centred(belief.without_guessed_order(belief.mean))
        views = [(0.7, risk), (1.0, scores), (0.5, hardness)]
        table = np.hstack([weight * _standardised(view) for weight, view in views])
        return low_rank(table, min(self.n_factors, belief.mean.shape[1]))[0]


def _share_of_neighbours(own: Belief, theirs: Belief) -> np.ndarray:
    """Each guess counts by its precision, so similar instances cannot blur what an instance's own runs make clear."""
    return own.sd**2 / (own.sd**2 + theirs.sd**2)


def _standardised(view: np.ndarray) -> np.ndarray:
    deviations = view - view.mean(axis=0)
    size = np.sqrt(deviations.var(axis=0).sum())
    return deviations / size if size > 1e-9 * np.abs(view).max() else np.zeros_like(view)
