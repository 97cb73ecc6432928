"""A Bayesian bilinear baseline."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.decomposition import PCA

from alors.completion.observations import Observations
from alors.data.encoder import compressed
from alors.data.encoding import encoded, encoder_of
from alors.selectors.baselines import FeatureSelector
from alors.support.numerics import flat, known_mean, low_rank, outer_rows

_TRAITS = 5
_MOST_INPUTS = 40
_SWEEPS = 30


class Matchbox(FeatureSelector):
    """In the manner of Matchbox (Stern et al. 2009): score = (A x)·(B y) + bias, with Gaussian priors on A and B.

    x is the instance's features. y is the algorithm's features and, for up to 40 algorithms or where there are no
    features, its identity. Inference is variational Bayes, where the original passes messages.
    """

    def _learn(self, features: np.ndarray, loss: np.ndarray, was_run: np.ndarray) -> None:
        self.inputs_ = PCA(min(_MOST_INPUTS, *features.shape), svd_solver="full").fit(features)
        x = self._inputs(features)
        y = self._algorithm_inputs()
        scores = Observations.of(self.scenario_).rough_scores()
        scores = scores - known_mean(scores, 1)[:, None]
        scores = np.nan_to_num(scores) / (np.nanstd(scores) or 1)
        traits = low_rank(scores, _TRAITS)[1] * np.sqrt(len(y))
        moments = outer_rows(traits)
        precision = 2.0
        for _ in range(_SWEEPS):
            self.map_, left, left_moments = _linear_map(x, was_run * precision, scores, traits, moments)
            _, traits, moments = _linear_map(y, was_run.T * precision, scores.T, left, left_moments)
            errors = scores**2 - 2 * scores * (left @ traits.T) + flat(left_moments) @ flat(moments).T
            precision = 1 / (errors[was_run].mean() + 1e-3)
        self.traits_ = traits

    def _inputs(self, features: np.ndarray) -> np.ndarray:
        """A constant input gives each algorithm its bias."""
        return np.column_stack([np.ones(len(features)), self.inputs_.transform(features)])

    def _algorithm_inputs(self) -> np.ndarray:
        described = self.scenario_.algorithm_features
        count = len(self.algorithms_)
        parts = [np.ones((count, 1))]
        if described is not None and (encoder := encoder_of(described)).names:
            parts.append(low_rank(compressed(encoded(encoder, described)), _MOST_INPUTS)[0])
        if len(parts) == 1 or count <= _MOST_INPUTS:
            parts.append(np.eye(count))
        return np.hstack(parts)

    def _judge(self, features: np.ndarray) -> np.ndarray:
        return self._inputs(features) @ self.map_ @ self.traits_.T


def _linear_map(
    inputs: np.ndarray, precision: np.ndarray, scores: np.ndarray, traits: np.ndarray, moments: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The posterior mean of one side's map given the other side's traits, and its own traits' first two moments."""
    d = inputs.shape[1]
    k = traits.shape[1]
    pairs = flat(outer_rows(inputs))
    gram = (pairs.T @ (precision @ flat(moments))).reshape(d, d, k, k).swapaxes(1, 2).reshape(d * k, d * k)
    cov = cho_solve(cho_factor(gram + np.eye(d * k)), np.eye(d * k))
    mean = (cov @ (inputs.T @ (precision * scores) @ traits).ravel()).reshape(d, k)
    spread = (pairs @ cov.reshape(d, k, d, k).swapaxes(1, 2).reshape(d * d, k * k)).reshape(-1, k, k)
    return mean, inputs @ mean, outer_rows(inputs @ mean) + spread
