"""Making the runs and feature steps that a portfolio lacks. It needs no statistics."""

import random

from alors.collecting.strategy import InOrder
from alors.portfolios.history import History
from alors.solving.collector import Collector
from alors.solving.loop import make_runs

# Features may take half of a budget, so that runs get the rest, and one instance's features a tenth.
_FEATURE_SHARE = 0.5
_ONE_INSTANCE_SHARE = 0.1


def fill(history: History, collector: Collector) -> None:
    """Make every run that is missing."""
    make_runs(InOrder(history.missing()), collector)


def compute_features(history: History, collector: Collector, budget: float, seed: int) -> None:
    """Make those feature steps that their share of the budget pays for."""
    features = history.missing_features(_ONE_INSTANCE_SHARE * budget)
    random.Random(seed).shuffle(features)  # If not all fit, then those that do are a fair sample.
    on_runs = history.spent - sum(run.cost for run in history.step_runs)
    make_runs(InOrder(features), collector, min(on_runs + _FEATURE_SHARE * budget, budget))
