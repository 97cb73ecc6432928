"""What feature steps cost, and whether a way of avoiding that cost pays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from alors.scheduling.plan import Action
from alors.scheduling.player import Replay, play


@dataclass(frozen=True)
class Recorded:
    """Training instances on which plans can be tried. Times and costs are in cutoffs.

    Attributes
    ----------
    times : ndarray
        Instances × algorithms. Unknown runs are drawn, and a failure is infinity.
    costs, presolved : mapping of str to ndarray
        For each feature step: the time that it takes on each instance, and whether it solves the instance.
    groups : ndarray
        A number for each instance. Instances with the same number are related, and count as one piece of evidence.
    """

    times: np.ndarray
    costs: Mapping[str, np.ndarray]
    presolved: Mapping[str, np.ndarray]
    groups: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Recorded":
        costs = {step: cost[rows] for step, cost in self.costs.items()}
        presolved = {step: solves[rows] for step, solves in self.presolved.items()}
        return Recorded(self.times[rows], costs, presolved, self.groups[rows])

    def with_free_steps(self) -> "Recorded":
        return replace(self, costs={step: np.zeros_like(cost) for step, cost in self.costs.items()})

    def finish(self, steps: Sequence[str], runs: Sequence[Action]) -> np.ndarray:
        """When a lane of these steps and runs solves each instance, were there no cutoff."""
        lane = [*(Action(step, is_step=True) for step in steps), *runs]
        return play(lane, Replay(self.times, self.costs, self.presolved))

    def typical_cost(self, steps: Sequence[str]) -> float:
        """The median time that these steps take, on the instances where they leave any."""
        at_once = replace(self, times=np.zeros((len(self.times), 1)))
        costs = at_once.finish(steps, [Action(0)])
        return float(np.median(costs[costs < 1])) if costs.min() < 1 else 1.0

    def safe_saving(self, paid_gains: np.ndarray, free_gains: np.ndarray) -> np.ndarray:
        """What some changes to a plan gain by avoiding feature costs, less one standard error.

        The gains are given with the steps paid for, and with the steps free, and their first axis is that of the
        instances. A change that relies less on the features may seem to gain even when they are free, but that is
        mostly the luck of a few instances, so it is not counted.
        """
        order = np.argsort(self.groups, kind="stable")
        starts = np.unique(self.groups[order], return_index=True)[1]
        group_sums = np.add.reduceat((paid_gains - paid_gains.mean(axis=0))[order], starts)
        error = np.sqrt((group_sums**2).sum(axis=0)) / len(paid_gains)
        return paid_gains.mean(axis=0) - np.maximum(free_gains.mean(axis=0), 0) - error
