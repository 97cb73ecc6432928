"""Alors, and the field's standard selectors on the same interface."""

from alors.selectors.baselines import Isac, PairwiseForests, RandomPick, Regression, SingleBest, StaticSchedule, Sunny
from alors.selectors.matchbox import Matchbox
from alors.selectors.recommender import Alors

__all__ = [
    "Alors",
    "Isac",
    "Matchbox",
    "PairwiseForests",
    "RandomPick",
    "Regression",
    "SingleBest",
    "StaticSchedule",
    "Sunny",
]
