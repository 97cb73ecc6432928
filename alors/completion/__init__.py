"""Matrix completion: from some runs to latent factors and a guess at every other run."""

from alors.completion.base import Completion
from alors.completion.bayesian import Bayesian
from alors.completion.least_squares import LeastSquares
from alors.completion.neighbours import Neighbours
from alors.completion.ranking import Ranking

__all__ = ["Bayesian", "Completion", "LeastSquares", "Neighbours", "Ranking"]
