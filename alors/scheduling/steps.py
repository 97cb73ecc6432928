"""Which feature steps are worth their cost."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from alors.data.steps import FeatureStep, with_prerequisites
from alors.scheduling.chances import soft_loss
from alors.scheduling.costs import Recorded
from alors.scheduling.plan import Action

# As a share of the selector's loss. Held-out picks cannot resolve less, and more features are then the better bet.
_NEGLIGIBLE = 0.01
_MOST_TRIED = 4  # Each step that is tried takes a trial fit.


def steps_that_pay(
    recorded: Recorded, steps: Mapping[str, FeatureStep], par: float, picks_with: Callable[[list[str]], np.ndarray]
) -> list[str]:
    """The steps with which held-out picks do best, their cost paid. `picks_with` gives a set's held-out picks.

    From the dearest down, a step is dropped, with those that need it, if the picks do better without. The last ones are
    given up only if that saving is clear.
    """
    trials = _StepTrials(recorded, par, picks_with)
    kept = with_prerequisites(steps, steps)
    needs = {step: with_prerequisites([step], steps) for step in steps}
    dearest = sorted(steps, key=lambda step: (-trials.price(needs[step]), -len(needs[step]), step))
    for dropped in dearest[:_MOST_TRIED]:
        fewer = [step for step in kept if dropped not in needs[step]]
        if fewer and trials.is_better(fewer, kept):
            kept = fewer
    return [] if recorded.safe_saving(*(trials.losses(kept) - trials.losses([]))) > 0 else kept


@dataclass(frozen=True)
class _StepTrials:
    recorded: Recorded
    par: float
    picks_with: Callable[[list[str]], np.ndarray]
    _losses: dict[tuple[str, ...], np.ndarray] = field(default_factory=dict)

    def price(self, steps: list[str]) -> float:
        """The mean loss of a selector that pays for these steps and is always right."""
        virtual_best = replace(self.recorded, times=self.recorded.times.min(axis=1, keepdims=True))
        return float(soft_loss(virtual_best.finish(steps, [Action(0)]), self.par).mean())

    def losses(self, steps: list[str]) -> np.ndarray:
        """2 × instances: the losses of the held-out picks, with these steps paid for and with them free."""
        if tuple(steps) not in self._losses:
            picks = [Action(self.picks_with(steps))]
            finishes = [record.finish(steps, picks) for record in (self.recorded, self.recorded.with_free_steps())]
            self._losses[tuple(steps)] = soft_loss(np.array(finishes), self.par)
        return self._losses[tuple(steps)]

    def is_better(self, fewer: list[str], more: list[str]) -> bool:
        """Whether fewer steps save a cost that matters, and more than their picks lose."""
        paid = self.losses(more)[0]
        is_solvable = self.recorded.times.min(axis=1) <= 1
        if self.price(more) - self.price(fewer) <= _NEGLIGIBLE * (paid * is_solvable).mean():
            return False
        return bool(self.losses(fewer)[0].mean() < paid.mean())
