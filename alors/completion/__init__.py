"""Matrix completion: from some runs to latent factors and a guess at every other run."""

from typing import TYPE_CHECKING

from alors.support.lazy import lazy_members

if TYPE_CHECKING:
    from alors.completion.base import Completion as Completion
    from alors.completion.bayesian import Bayesian as Bayesian
    from alors.completion.least_squares import LeastSquares as LeastSquares
    from alors.completion.neighbours import Neighbours as Neighbours
    from alors.completion.ranking import Ranking as Ranking

_HOMES = {
    "Bayesian": "alors.completion.bayesian",
    "Completion": "alors.completion.base",
    "LeastSquares": "alors.completion.least_squares",
    "Neighbours": "alors.completion.neighbours",
    "Ranking": "alors.completion.ranking",
}

__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_members(__name__, _HOMES)
