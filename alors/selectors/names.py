"""Selectors by the names that `evaluate` and the command take."""

from collections.abc import Callable
from typing import Any

from alors.errors import require_known
from alors.selectors.baselines import Isac, PairwiseForests, Regression, Sunny
from alors.selectors.featureless import RandomPick, SingleBest, StaticSchedule
from alors.selectors.matchbox import Matchbox
from alors.selectors.recommender import Alors

SELECTORS: dict[str, Callable[[], Any]] = {
    "alors": Alors,
    "classic": Alors.classic,
    "regression": Regression,
    "pairwise": PairwiseForests,
    "sunny": Sunny,
    "isac": Isac,
    "static": StaticSchedule,
    "matchbox": Matchbox,
    "single-best": SingleBest,
    "random": RandomPick,
}


def named(selector: Any) -> tuple[str, Any]:
    """A selector and what to call it, from its name or from itself."""
    if isinstance(selector, str):
        require_known([selector], SELECTORS, "selector")
        return selector, SELECTORS[selector]()
    return type(selector).__name__, selector
