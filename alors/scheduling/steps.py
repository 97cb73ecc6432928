"""What feature steps cost, and which sets of them are worth trying."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from alors.scheduling.hedging import soft_loss

_NEGLIGIBLE = 0.03  # of the gap between the single best and the virtual best
_MOST_SETS = 4


def after_steps(scenario: Any, steps: Sequence[str], times: np.ndarray) -> np.ndarray:
    """When each instance is solved if these steps come before runs of these lengths; all in cutoffs."""
    times = times.T
    for step in reversed(steps):
        cost = scenario.feature_costs[step].to_numpy() / scenario.cutoff
        times = cost + np.where(scenario.presolved[step].to_numpy(), 0, times)
    return times.T


def typical_cost(scenario: Any, steps: Sequence[str]) -> float:
    """The median time that these steps take, in cutoffs."""
    return float(np.median(after_steps(scenario, steps, np.zeros(len(scenario.instances)))))


def step_sets(scenario: Any, times: np.ndarray) -> list[list[str]]:
    """Growing sets of steps, cheapest first, from none to all.

    A set is left out where the next one costs hardly more: data could not tell them apart, and more features are the
    better bet. The price of a set is what it would cost a selector that is always right.
    """
    best = times.min(axis=1)
    gap = soft_loss(times, scenario.par).mean(axis=0).min() - soft_loss(best, scenario.par).mean()

    def price(steps: Sequence[str]) -> float:
        return float(soft_loss(after_steps(scenario, steps, best), scenario.par).mean())

    order = sorted(scenario.steps, key=lambda step: (price(scenario.with_prerequisites([step])), step))
    chain = [scenario.with_prerequisites(order[:size]) for size in range(len(order) + 1)]
    kept = [chain[-1]]
    for steps in reversed(chain[:-1]):
        if price(kept[0]) - price(steps) > _NEGLIGIBLE * gap:
            kept.insert(0, steps)
    return kept if len(kept) <= _MOST_SETS else [*kept[: _MOST_SETS - 1], kept[-1]]
