"""Cold starts that predict a point in the latent space. The training instances nearest to it stand for it."""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import eye_array
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neighbors import NearestNeighbors
from sklearn.neural_network import MLPRegressor
from sklearn.utils import get_tags

from alors.coldstart.base import ColdStart
from alors.coldstart.neighbourhoods import Neighbourhoods, equal_weights
from alors.data.encoder import compressed
from alors.errors import InputError, require_amounts, require_counts
from alors.inference.locators import Nearest, Network

_FOLDS = 3
FactorMap = Callable[[np.ndarray], np.ndarray]


class PointColdStart(ColdStart):
    """A cold start whose held-out predictions come from three folds."""

    @abstractmethod
    def _learn(self, inputs: np.ndarray, factors: np.ndarray) -> FactorMap: ...

    def fit_held_out(self, features: np.ndarray, factors: np.ndarray, groups: np.ndarray) -> Neighbourhoods:
        inputs = compressed(features)
        fold_of = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % _FOLDS
        folds = np.unique(fold_of)
        nearest = np.zeros((len(factors), int(np.sqrt(len(factors)))), int)
        for fold in folds if len(folds) > 1 else ():
            test = fold_of == fold
            train = np.flatnonzero(~test)
            points = self._learn(inputs[train], factors[train])(inputs[test])
            index = NearestNeighbors(n_neighbors=min(nearest.shape[1], len(train))).fit(factors[train])
            found = train[index.kneighbors(points, return_distance=False)]
            nearest[test] = found[:, np.arange(nearest.shape[1]) % found.shape[1]]
        self.locator_ = Nearest(self._learn(inputs, factors), factors)
        weights = equal_weights(nearest, np.ones(nearest.shape, bool), len(factors))
        return Neighbourhoods(weights, eye_array(len(factors), format="csr"))


class NeuralNetwork(PointColdStart):
    """A network with one hidden layer of rectified units, trained by Adam on squared error with an L2 penalty."""

    def __init__(
        self, *, n_hidden: int = 64, penalty: float = 0.1, n_epochs: int = 200, random_state: int | None = None
    ) -> None:
        self.n_hidden = n_hidden
        self.penalty = penalty
        self.n_epochs = n_epochs
        self.random_state = random_state

    def _learn(self, inputs: np.ndarray, factors: np.ndarray) -> Network:
        require_counts(n_hidden=self.n_hidden, n_epochs=self.n_epochs)
        require_amounts(penalty=self.penalty)
        network = MLPRegressor(
            hidden_layer_sizes=(self.n_hidden,),
            alpha=self.penalty,
            learning_rate_init=0.003,
            max_iter=self.n_epochs,
            random_state=self.random_state,
        )
        centre = factors.mean(axis=0)
        spread = np.sqrt(factors.var(axis=0).mean()) or 1.0
        targets = (factors - centre) / spread
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(inputs, targets if targets.shape[1] > 1 else targets[:, 0])
        return Network(
            hidden_weights=network.coefs_[0],
            hidden_biases=network.intercepts_[0],
            output_weights=network.coefs_[1] * spread,
            output_biases=network.intercepts_[1] * spread + centre,
        )


class Regressor(PointColdStart):
    """Any scikit-learn regressor. One that has a single output is fitted once for each factor."""

    def __init__(self, regressor: Any) -> None:
        self.regressor = regressor

    def _learn(self, inputs: np.ndarray, factors: np.ndarray) -> FactorMap:
        if not (isinstance(self.regressor, BaseEstimator) and is_regressor(self.regressor)):
            raise InputError(f"cold_start must be from alors.coldstart or a scikit-learn regressor: {self.regressor!r}")
        predicts_jointly = get_tags(self.regressor).target_tags.multi_output and factors.shape[1] > 1
        regressor = clone(self.regressor) if predicts_jointly else MultiOutputRegressor(self.regressor)
        return regressor.fit(inputs, factors).predict
