"""One instance's plan: a lane for each core, of feature steps and timed runs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

from alors.data.steps import FeatureStep
from alors.errors import InputError

TimedRun = tuple[str, float]
WrittenLane = list[str | list[str | float]]


class Action(NamedTuple):
    """One entry of a lane: a run of an algorithm, or a feature step.

    Attributes
    ----------
    name : str
        The algorithm or the step. For arrays of recorded runs it may be a column number, or one for each row.
    budget : float
        The most time that the action gets, or that for each row. Infinity is all the time left.
    is_step : bool
        Whether the action computes features.
    """

    name: Any
    budget: Any = math.inf
    is_step: bool = False


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """What to do on one instance, in order, until it is solved or the cutoff is reached.

    The first four attributes describe the first core's lane, which on one core is the whole plan. Lanes start
    together, and the first to solve the instance ends them all.

    Attributes
    ----------
    presolve : tuple of (algorithm, seconds)
        Short runs before any feature is computed; they are the same for every instance.
    steps : tuple of str
        The feature steps, prerequisites first.
    hedges : tuple of (algorithm, seconds)
        Runs that cover for the main algorithm.
    main : str
        The algorithm that gets all the time left.
    alongside : tuple of Schedule
        What each further core does meanwhile.
    """

    presolve: tuple[TimedRun, ...] = ()
    steps: tuple[str, ...] = ()
    hedges: tuple[TimedRun, ...] = ()
    main: str
    alongside: tuple["Schedule", ...] = ()

    @property
    def per_core(self) -> list["Schedule"]:
        """A one-core schedule for each lane."""
        first = Schedule(presolve=self.presolve, steps=self.steps, hedges=self.hedges, main=self.main)
        return [first, *self.alongside]

    @property
    def lanes(self) -> list[WrittenLane]:
        """Each core's plan, in the form of `to_list`."""
        return [lane.to_list() for lane in self.per_core]

    def to_list(self) -> WrittenLane:
        """The first lane, in the form of the 2017 Open Algorithm Selection Challenge."""
        presolve: WrittenLane = [[name, seconds] for name, seconds in self.presolve]
        hedges: WrittenLane = [[name, seconds] for name, seconds in self.hedges]
        return [*presolve, *self.steps, *hedges, self.main]

    def actions(self) -> list[Action]:
        """The first lane, as the player takes it."""
        presolve = [Action(name, seconds) for name, seconds in self.presolve]
        steps = [Action(name, is_step=True) for name in self.steps]
        hedges = [Action(name, seconds) for name, seconds in self.hedges]
        return [*presolve, *steps, *hedges, Action(self.main)]

    def __str__(self) -> str:
        parts = [*_in_words(self.presolve), *_steps_in_words(self.steps), *_in_words(self.hedges), self.main]
        return " | ".join([" → ".join(parts), *map(str, self.alongside)])


def _in_words(runs: Sequence[TimedRun]) -> list[str]:
    return [f"{name} for {seconds:.3g}" for name, seconds in runs]


def _steps_in_words(steps: Sequence[str]) -> list[str]:
    if not steps:
        return []
    return ["features" if list(steps) == ["features"] else f"features ({', '.join(steps)})"]


def checked_cores(cores: Any) -> int:
    """A user's number of cores."""
    if isinstance(cores, bool) or not isinstance(cores, Integral) or int(cores) < 1:
        raise InputError(f"cores must be a whole number, 1 or more, not {cores!r}")
    return int(cores)


def read_lane(lane: Any, algorithms: Any, steps: Mapping[str, FeatureStep], instance: str) -> list[Action]:
    """The actions of a lane in the challenge's form, checked against a scenario's algorithms and feature steps.

    A name that is both a step and an algorithm is the algorithm in the last place, and the step elsewhere.
    """
    if not isinstance(lane, list | tuple):
        raise InputError(f"the plan for {instance!r} must be a list, not {lane!r}")
    actions: list[Action] = []
    for place, entry in enumerate(lane, 1):
        match entry:
            case str() if entry in steps and not (place == len(lane) and entry in algorithms):
                _require_earlier(steps[entry].requires, actions, entry, instance)
                actions.append(Action(entry, is_step=True))
            case str() if entry in algorithms:
                actions.append(Action(entry))
            case [str(name), Real() as seconds] if name in algorithms and float(seconds) >= 0:
                actions.append(Action(name, float(seconds)))
            case _:
                raise InputError(
                    f"the plan for {instance!r} has {entry!r}, which is no feature step, algorithm or "
                    "[algorithm, seconds] of this scenario"
                )
    return actions


def _require_earlier(prerequisites: Sequence[str], earlier: Sequence[Action], step: str, instance: str) -> None:
    for needed in prerequisites:
        if Action(needed, is_step=True) not in earlier:
            raise InputError(f"the plan for {instance!r} has step {step!r} before {needed!r}, which it needs")
