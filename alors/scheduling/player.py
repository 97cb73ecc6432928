"""The rules by which a plan is played: those of the 2017 Open Algorithm Selection Challenge, for each lane.

A lane's actions take turns on one clock. Each gets its budget or the time left, whichever is less, and a run never
resumes. The first action that solves the instance ends the plan. Scoring, tuning and real execution all go through
`play`, and differ only in how an action is attempted.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from alors.scheduling.plan import Action

Attempt = Callable[[Action, Any], tuple[Any, Any]]


def play(lane: Iterable[Action], attempt: Attempt, cutoff: float = math.inf) -> np.ndarray:
    """The time at which a lane solves the instance, or infinity.

    Parameters
    ----------
    lane : iterable of Action
        It is read one action at a time, so a generator may decide what follows the steps once they have run.
    attempt : callable
        ``attempt(action, limit)`` returns whether the action solved the instance, and the time that it took. If it
        returns arrays, then as many instances or repetitions are played at once.
    cutoff : float
        The time at which the lane is given up.
    """
    clock = np.zeros(())
    finish = np.full((), np.inf)
    for action in lane:
        time_left = cutoff - clock if math.isfinite(cutoff) else math.inf
        solved, seconds = attempt(action, np.minimum(action.budget, time_left))
        clock = clock + seconds
        finish = np.where(solved, np.minimum(finish, clock), finish)
        if np.all(np.isfinite(finish) | (clock > cutoff)):
            break
    return finish


def play_lanes(lanes: Iterable[Iterable[Action]], attempt: Attempt, cutoff: float = math.inf) -> np.ndarray:
    """The time at which the first of these lanes solves the instance. Each lane pays for the steps that it lists."""
    finish = np.full((), np.inf)
    for lane in lanes:
        finish = np.minimum(finish, play(lane, attempt, cutoff))
    return finish


@dataclass(frozen=True, eq=False, repr=False)
class Replay:
    """Attempts actions on recorded runs. A run that fails uses up its whole limit.

    Attributes
    ----------
    times : mapping or ndarray
        Each algorithm's time by its name, as a number or an array, with infinity for a failure. It may also be a table
        of instances × algorithms, and actions then name columns.
    costs, presolved : mapping
        By a step's name: the time that it takes, and whether it solves the instance.
    """

    times: Mapping[Any, Any] | np.ndarray
    costs: Mapping[Any, Any] = field(default_factory=dict)
    presolved: Mapping[Any, Any] = field(default_factory=dict)

    def __call__(self, action: Action, limit: Any) -> tuple[Any, Any]:
        if action.is_step:
            cost = self.costs[action.name]
            return self.presolved.get(action.name, False) & (cost <= limit), cost
        time = self._time(action.name)
        return np.isfinite(time) & (time <= limit), np.clip(limit, 0, time)

    def _time(self, algorithm: Any) -> Any:
        if isinstance(self.times, np.ndarray):
            return self.times[np.arange(len(self.times)), algorithm]
        return self.times[algorithm]
