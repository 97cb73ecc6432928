"""Cold starts that predict a point in the latent space; the training instances nearest to it stand for it."""

import warnings
from abc import abstractmethod
from typing import Any

import numpy as np
from scipy.sparse import eye_array
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neighbors import NearestNeighbors
from sklearn.neural_network import MLPRegressor
from sklearn.utils import get_tags

from alors.coldstart.base import ColdStart, Neighbourhoods, equal_weights
from alors.coldstart.encoding import tamed
from alors.errors import InputError, require_amounts, require_counts

_FOLDS = 3


class _PointColdStart(ColdStart):
    @abstractmethod
    def _learn(self, features: np.ndarray, factors: np.ndarray) -> None: ...

    def _fit_held_out(self, features: np.ndarray, factors: np.ndarray) -> Neighbourhoods:
        self.factors_ = factors
        everyone = np.arange(len(factors))
        fold_of = np.random.default_rng(0).permutation(everyone) % _FOLDS  # names often cycle through families
        nearest = np.zeros((len(factors), self._size), int)
        for fold in range(_FOLDS if len(factors) > 1 else 0):
            if (test := fold_of == fold).any():
                self._learn(features[~test], factors[~test])
                nearest[test] = self._nearest(features[test], everyone[~test])
        self._learn(features, factors)
        return self._equally(nearest)

    def _neighbourhoods(self, features: np.ndarray) -> Neighbourhoods:
        return self._equally(self._nearest(features, np.arange(len(self.factors_))))

    @property
    def _size(self) -> int:
        return int(np.sqrt(len(self.factors_)))

    def _nearest(self, features: np.ndarray, among: np.ndarray) -> np.ndarray:
        index = NearestNeighbors(n_neighbors=self._size).fit(self.factors_[among])
        return among[index.kneighbors(self.predict(features), return_distance=False)]

    def _equally(self, nearest: np.ndarray) -> Neighbourhoods:
        n = len(self.factors_)
        return Neighbourhoods(equal_weights(nearest, np.ones(nearest.shape, bool), n), eye_array(n, format="csr"))


class NeuralNetwork(_PointColdStart):
    """A network with one hidden layer of rectified units, trained by Adam on squared error with an L2 penalty."""

    def __init__(
        self, *, n_hidden: int = 64, penalty: float = 0.1, n_epochs: int = 200, random_state: int | None = None
    ) -> None:
        self.n_hidden = n_hidden
        self.penalty = penalty
        self.n_epochs = n_epochs
        self.random_state = random_state

    def _learn(self, features: np.ndarray, factors: np.ndarray) -> None:
        require_counts(n_hidden=self.n_hidden, n_epochs=self.n_epochs)
        require_amounts(penalty=self.penalty)
        network = MLPRegressor(
            hidden_layer_sizes=(self.n_hidden,),
            alpha=self.penalty,
            learning_rate_init=0.003,
            max_iter=self.n_epochs,
            random_state=self.random_state,
        )
        centre, spread = factors.mean(axis=0), np.sqrt(factors.var(axis=0).mean()) or 1.0
        targets = (factors - centre) / spread
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(tamed(features), targets if targets.shape[1] > 1 else targets[:, 0])
        self.weights_ = [network.coefs_[0], network.coefs_[1] * spread]
        self.biases_ = [network.intercepts_[0], network.intercepts_[1] * spread + centre]

    def predict(self, features: np.ndarray) -> np.ndarray:
        hidden = np.maximum(tamed(features) @ self.weights_[0] + self.biases_[0], 0)
        return hidden @ self.weights_[1] + self.biases_[1]


class Regressor(_PointColdStart):
    """Any scikit-learn regressor; one that has a single output is fitted once per factor."""

    def __init__(self, regressor: Any) -> None:
        self.regressor = regressor

    def _learn(self, features: np.ndarray, factors: np.ndarray) -> None:
        if not (isinstance(self.regressor, BaseEstimator) and is_regressor(self.regressor)):
            raise InputError(f"cold_start must be from alors.coldstart or a scikit-learn regressor: {self.regressor!r}")
        joint = get_tags(self.regressor).target_tags.multi_output and factors.shape[1] > 1
        regressor = clone(self.regressor) if joint else MultiOutputRegressor(self.regressor)
        self.regressor_ = regressor.fit(tamed(features), factors)

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self.regressor_.predict(tamed(features))
