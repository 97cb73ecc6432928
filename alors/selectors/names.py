"""Selectors by the names that `evaluate` and the command take."""

import pkgutil
from collections.abc import Callable
from typing import Any

from alors.errors import InputError, require_known
from alors.selectors.baselines import Isac, PairwiseForests, Regression, Sunny
from alors.selectors.estimators import as_selector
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
    """What to call a selector, and the selector itself.

    It may be given by one of the names above, as "module:name", as a scikit-learn estimator, or as itself.
    """
    if not isinstance(selector, str):
        return type(selector).__name__, as_selector(selector)
    if ":" in selector:
        return selector, as_selector(_imported(selector))
    require_known([selector], SELECTORS, "selector")
    return selector, SELECTORS[selector]()


def _imported(name: str) -> Any:
    """The object that "module:name" names or, if that is a class or a function, what it returns."""
    try:
        found = pkgutil.resolve_name(name)
        is_factory = isinstance(found, type) or (callable(found) and not hasattr(found, "fit"))
        return found() if is_factory else found
    except Exception as error:  # The module is the user's, and may raise anything.
        raise InputError(f"cannot load the selector {name!r}: {type(error).__name__}: {error}") from error
