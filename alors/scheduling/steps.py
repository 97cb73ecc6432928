"""Which feature steps are worth their cost."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from alors.data.steps import FeatureStep, with_prerequisites
from alors.scheduling.chances import soft_loss
from alors.scheduling.costs import Recorded, saving
from alors.scheduling.plan import Action

# As a share of the gap between the single best and the virtual best. Held-out picks cannot resolve less.
_NEGLIGIBLE = 0.03
_MOST_SETS = 4  # Each set takes a trial fit.


def steps_that_pay(
    recorded: Recorded, steps: Mapping[str, FeatureStep], par: float, picks_with: Callable[[list[str]], np.ndarray]
) -> list[str]:
    """The set of steps with which held-out picks do best, its cost paid. `picks_with` gives a set's held-out picks.

    Fewer steps are taken only for the cost that they save, and none at all only if that saving is clear.
    """
    sets = step_sets(recorded, steps, par)[::-1]
    if len(sets) == 1:
        return sets[0]
    lanes = [(names, [Action(picks_with(names))]) for names in sets]
    records = recorded, recorded.with_free_steps()
    finishes = np.array([np.column_stack([record.finish(*lane) for lane in lanes]) for record in records])
    losses = soft_loss(finishes, par)
    savings = saving(*(losses[:, :, :1] - losses))
    best = max((place for place, names in enumerate(sets) if names), key=lambda place: savings[place])
    if not sets[-1] and recorded.safe_saving(*(losses[:, :, best] - losses[:, :, -1])) > 0:
        return []
    return sets[best]


def step_sets(recorded: Recorded, steps: Mapping[str, FeatureStep], par: float) -> list[list[str]]:
    """Growing sets of steps, cheapest first, from none to all.

    A set is left out where the next one costs hardly more: data could not tell them apart, and more features are the
    better bet. The price of a set is what it would cost a selector that is always right.
    """
    virtual_best = replace(recorded, times=recorded.times.min(axis=1, keepdims=True))

    def price(names: Sequence[str]) -> float:
        return float(soft_loss(virtual_best.finish(names, [Action(0)]), par).mean())

    gap = soft_loss(recorded.times, par).mean(axis=0).min() - price([])
    order = sorted(steps, key=lambda step: (price(with_prerequisites([step], steps)), step))
    chain = [with_prerequisites(order[:size], steps) for size in range(len(order) + 1)]
    kept = [chain[-1]]
    for names in reversed(chain[:-1]):
        if price(kept[0]) - price(names) > _NEGLIGIBLE * gap:
            kept.insert(0, names)
    return kept if len(kept) <= _MOST_SETS else [*kept[: _MOST_SETS - 1], kept[-1]]
