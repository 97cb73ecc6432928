"""Seeding of scikit-learn estimators."""

from typing import Any

from sklearn.base import clone


def seeded(estimator: Any, seed: int | None) -> Any:
    """A fresh copy in which every `random_state` that was left open is the seed."""
    parameters = estimator.get_params()
    open_seeds = [name for name, value in parameters.items() if name.endswith("random_state") and value is None]
    return clone(estimator).set_params(**dict.fromkeys(open_seeds, seed))
