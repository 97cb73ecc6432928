"""Cold start: from an instance's initial features to its latent factors."""

from alors.coldstart.forest import Forest
from alors.coldstart.regressors import NeuralNetwork

__all__ = ["Forest", "NeuralNetwork"]
