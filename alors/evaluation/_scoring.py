"""Playing plans against recorded runs, by the rules of the 2017 Open Algorithm Selection Challenge."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from alors.data.scenario import Scenario
from alors.errors import InputError

_MOST_REPLAYS = 2520


def play_all(scenario: Scenario, plans: Mapping[str, Sequence[Any]], ranks: pd.DataFrame) -> pd.DataFrame:
    """For each instance of `ranks`: the main `algorithm`, `loss`, share `solved`, and whether a run was `unknown`.

    A run that was never made cannot be scored. It is dropped from the plan and, if it was the main one, the first
    algorithm in `ranks` whose run is known stands in for it.
    """
    referee, rows = _Referee(scenario), scenario.instances.get_indexer(ranks.index)
    known = scenario.performance.notna().to_numpy()[rows]
    stand_ins = scenario.algorithms[np.where(known, ranks[scenario.algorithms], np.inf).argmin(axis=1)]
    played = [
        referee.play(row, instance, parse(scenario, instance, plans[instance]), stand_in)
        for row, instance, stand_in in zip(rows, ranks.index, stand_ins, strict=True)
    ]
    return pd.DataFrame(played, ranks.index, ["algorithm", "loss", "solved", "unknown"])


Action = tuple[str, float | None]  # an algorithm and its budget, or a feature step and None


def parse(scenario: Scenario, instance: str, plan: Sequence[Any]) -> list[Action]:
    if not isinstance(plan, list | tuple):
        raise InputError(f"the plan for {instance!r} must be a list, not {plan!r}")
    actions: list[Action] = []
    for place, entry in enumerate(plan, 1):
        match entry:
            case str() if entry in scenario.steps and not (place == len(plan) and entry in scenario.algorithms):
                if early := [step for step in scenario.steps[entry].requires if (step, None) not in actions]:
                    raise InputError(
                        f"the plan for {instance!r} has step {entry!r} before {early[0]!r}, which it needs"
                    )
                actions.append((entry, None))
            case str() if entry in scenario.algorithms:
                actions.append((entry, math.inf))
            case [str(name), Real() as seconds] if name in scenario.algorithms and float(seconds) >= 0:
                actions.append((name, float(seconds)))
            case _:
                raise InputError(
                    f"the plan for {instance!r} has {entry!r}, which is no feature step, algorithm or "
                    "[algorithm, seconds] of this scenario"
                )
    return actions


class _Referee:
    def __init__(self, scenario: Scenario) -> None:
        self.cutoff, self.penalty = scenario.cutoff, scenario.penalty
        self.values, self.loss = scenario.performance.to_numpy(), scenario.loss.to_numpy()
        self.costs, self.presolved = scenario.feature_costs.to_numpy(), scenario.presolved.to_numpy()
        self.column = {name: j for j, name in enumerate(scenario.algorithms)}
        self.step = {name: j for j, name in enumerate(scenario.steps)}
        self.repeats: dict[tuple[str, str], list[float]] = {}
        for instance, algorithm, value in scenario.repetitions.itertuples(index=False):
            self.repeats.setdefault((instance, algorithm), []).append(value)

    def play(self, row: int, instance: str, actions: list[Action], stand_in: str) -> tuple[Any, float, float, bool]:
        runs = [(name, budget) for name, budget in actions if budget is not None]
        if not runs and not self.cutoff:
            raise InputError(f"the plan for {instance!r} names no algorithm")
        runs = runs if self.cutoff else runs[:1]
        main = max(runs, key=lambda run: run[1])[0] if runs else None
        unknown = {name for name, _ in runs if np.isnan(self.values[row, self.column[name]])}
        scored = stand_in if main in unknown else main
        if not self.cutoff:
            cell = row, self.column[str(scored)]
            return scored, self.loss[cell], float(np.isfinite(self.values[cell])), bool(unknown)
        actions = [(stand_in if name == main and main in unknown and b is not None else name, b) for name, b in actions]
        actions = [(name, budget) for name, budget in actions if budget is None or name not in unknown]
        finishes = self._finishes(row, instance, actions)
        solved = finishes <= self.cutoff
        return scored, np.where(solved, finishes, self.penalty).mean(), solved.mean(), bool(unknown)

    def _finishes(self, row: int, instance: str, actions: list[Action]) -> np.ndarray:
        """When the plan solves the instance, for each repetition; a cell with fewer of them starts over."""
        times = {
            name: self.repeats.get((instance, name), [self.values[row, self.column[name]]])
            for name, budget in actions
            if budget is not None
        }
        replays = min(math.lcm(*map(len, times.values())), _MOST_REPLAYS)
        return np.array([self._finish(row, actions, times, replay) for replay in range(replays)])

    def _finish(self, row: int, actions: list[Action], times: dict[str, list[float]], replay: int) -> float:
        clock = 0.0
        for name, budget in actions:
            if budget is None:
                clock += self.costs[row, self.step[name]]
                if self.presolved[row, self.step[name]]:
                    return clock
            elif (time := times[name][replay % len(times[name])]) <= budget:
                return clock + time
            else:
                clock += budget
        return math.inf
