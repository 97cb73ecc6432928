"""The interface of cold starts."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from alors.coldstart.neighbourhoods import Neighbourhoods
from alors.inference.locators import Locator


class ColdStart(BaseEstimator, ABC):
    """A regression from encoded features to latent factors.

    Attributes
    ----------
    locator_ : Locator
        All that it has learnt, in a form that answers without scikit-learn.
    """

    locator_: Locator

    def fit(self, features: np.ndarray, factors: np.ndarray) -> Self:
        self.fit_held_out(features, factors, np.arange(len(features)))
        return self

    def predict(self, features: np.ndarray) -> np.ndarray:
        """The latent factors."""
        return self.locator_.factors(np.asarray(features, np.float32))

    @abstractmethod
    def fit_held_out(self, features: np.ndarray, factors: np.ndarray, groups: np.ndarray) -> Neighbourhoods:
        """Fit, and return the training instances' own neighbourhoods, each found without the instance's group.

        `groups` numbers the groups from 0, with no gaps.
        """
