"""Alors, and the field's standard selectors on the same interface."""

from typing import TYPE_CHECKING

from alors.support.lazy import lazy_members

if TYPE_CHECKING:
    from alors.selectors.baselines import Isac as Isac
    from alors.selectors.baselines import PairwiseForests as PairwiseForests
    from alors.selectors.baselines import Regression as Regression
    from alors.selectors.baselines import Sunny as Sunny
    from alors.selectors.estimators import EstimatorSelector as EstimatorSelector
    from alors.selectors.featureless import RandomPick as RandomPick
    from alors.selectors.featureless import SingleBest as SingleBest
    from alors.selectors.featureless import StaticSchedule as StaticSchedule
    from alors.selectors.matchbox import Matchbox as Matchbox
    from alors.selectors.recommender import Alors as Alors

_HOMES = {
    "Alors": "alors.selectors.recommender",
    "EstimatorSelector": "alors.selectors.estimators",
    "Isac": "alors.selectors.baselines",
    "Matchbox": "alors.selectors.matchbox",
    "PairwiseForests": "alors.selectors.baselines",
    "RandomPick": "alors.selectors.featureless",
    "Regression": "alors.selectors.baselines",
    "SingleBest": "alors.selectors.featureless",
    "StaticSchedule": "alors.selectors.featureless",
    "Sunny": "alors.selectors.baselines",
}

__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_members(__name__, _HOMES)
