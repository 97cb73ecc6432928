"""Scoring plans against recorded runs.

The end of a run is unknown if it was never made, or if it was stopped. A stopped run is known not to finish within its
limit, and a run that was never made is treated as one that was stopped at once.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from alors.data.frames import as_ids
from alors.data.scenario import Scenario
from alors.errors import InputError
from alors.scheduling.plan import Action, Schedule, read_lane
from alors.scheduling.player import Replay, play_lanes

Lanes = list[list[Action]]
Plans = dict[str, Lanes]

_MOST_REPLAYS = 2520  # Every number of repetitions up to ten divides it.


class Score(NamedTuple):
    """What a plan achieved on one instance.

    Attributes
    ----------
    named : str or None
        The plan's main algorithm, which is the one with the longest budget in its first lane.
    algorithm : str or None
        The same, or the algorithm that was scored in its place.
    loss, solved : float
        Means over the repetitions. The loss is NaN if no run of the instance is known to have ended.
    unknown : bool
        Whether the result depends on a run whose end is unknown.
    least, most : float
        The loss if all such runs end as well as they still can, and if they all fail.
    """

    named: str | None
    algorithm: str | None
    loss: float
    solved: float
    unknown: bool
    least: float
    most: float


def read_plans(plans: Any, scenario: Scenario) -> Plans:
    """Check `{instance: plan}`. A plan is a `Schedule`, a list in the challenge's form, or a list of such lists."""
    if not isinstance(plans, Mapping) or not plans:
        raise InputError("plans must map instances to plans, as in {instance: [step, [algorithm, seconds], algorithm]}")
    algorithms = set(scenario.algorithms)
    return {
        instance: [read_lane(lane, algorithms, scenario.steps, instance) for lane in _lanes_of(plan)]
        for instance, plan in zip(as_ids(plans), plans.values(), strict=True)
    }


def _lanes_of(plan: Any) -> Sequence[Any]:
    if isinstance(plan, Schedule):
        return plan.lanes
    if isinstance(plan, list | tuple) and plan and all(map(_is_lane, plan)):
        return plan
    return [plan]


def _is_lane(entry: Any) -> bool:
    """Whether an entry is a list of names and lists, and so no `[algorithm, seconds]`."""
    return isinstance(entry, list | tuple) and all(isinstance(part, str | list | tuple) for part in entry)


def loss_bounds(scenario: Scenario) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The least and the most that each cell's loss can be. An unknown quality is no better than the best known one."""
    loss = scenario.loss
    if scenario.objective.is_runtime:
        least = loss.fillna(np.nextafter(scenario.limits, np.inf)).fillna(0.0)
    else:
        least = loss.fillna(loss.min(axis=None))
    return least, loss.fillna(scenario.penalty)


class Scorer:
    """Scores plans on the runs of one scenario."""

    def __init__(self, scenario: Scenario) -> None:
        self.objective = scenario.objective
        self.instances = scenario.instances
        self.algorithms = scenario.algorithms
        self.column = {name: column for column, name in enumerate(scenario.algorithms)}
        self.values = scenario.performance.to_numpy()
        self.known = scenario.loss.notna().to_numpy()
        self.limits = scenario.limits.fillna(0.0).to_numpy()
        self.least, self.most = (bound.to_numpy() for bound in loss_bounds(scenario))
        self.costs = scenario.feature_costs.to_dict("index")
        self.presolved = scenario.presolved.to_dict("index")
        self.repetitions: dict[tuple[str, str], list[float]] = {}
        for instance, algorithm, value in scenario.repetitions.itertuples(index=False):
            self.repetitions.setdefault((instance, algorithm), []).append(value)

    def __call__(self, plans: Plans, ranks: pd.DataFrame) -> pd.DataFrame:
        """A `Score` for each instance of `ranks`, whose order tells which known run stands in for an unknown one."""
        score = self._score_times if self.objective.is_runtime else self._score_quality
        rows = self.instances.get_indexer(ranks.index)
        orders = ranks[self.algorithms].to_numpy().argsort(axis=1, kind="stable")
        scores = [
            score(row, plans[instance], order) for instance, row, order in zip(ranks.index, rows, orders, strict=True)
        ]
        return pd.DataFrame(scores, ranks.index)

    def _is_known(self, row: int, algorithm: str) -> bool:
        return bool(self.known[row, self.column[algorithm]])

    def _stand_ins(self, row: int, mains: Sequence[str | None], order: np.ndarray) -> list[str | None]:
        """The lanes' main algorithms, with the best-ranked spare one in place of each whose run is unknown."""
        spare = (name for name in self.algorithms[order[self.known[row, order]]] if name not in mains)
        return [name if name is None or self._is_known(row, name) else next(spare, None) for name in mains]

    def _score_quality(self, row: int, lanes: Lanes, order: np.ndarray) -> Score:
        """The first algorithm of each lane runs, and the best result counts."""
        firsts = [runs[0].name for runs in map(_runs_of, lanes) if runs]
        if not firsts:
            raise InputError(f"the plan for {self.instances[row]!r} names no algorithm")
        columns = [self.column[name] for name in firsts]
        unknown = not self.known[row, columns].all()
        scored = [name for name in self._stand_ins(row, firsts, order) if name is not None] if unknown else firsts
        best = min(scored, key=lambda name: self.most[row, self.column[name]])
        cell = (row, self.column[best])
        solved = float(np.isfinite(self.values[cell]))
        bounds = (self.least[row, columns].min(), self.most[row, columns].min())
        return Score(firsts[0], best, self.most[cell], solved, unknown, *bounds)

    def _score_times(self, row: int, lanes: Lanes, order: np.ndarray) -> Score:
        mains = [_main_of(lane) for lane in lanes]
        most, solved = self._play(row, lanes)
        all_known = all(self._is_known(row, run.name) for lane in lanes for run in _runs_of(lane))
        least = most if all_known else self._play(row, lanes, unknown_runs_finish=True)[0]
        if least == most:
            return Score(mains[0], mains[0], most, solved, False, least, most)
        if not self.known[row].any():
            return Score(mains[0], None, np.nan, np.nan, True, least, most)
        stand_ins = self._stand_ins(row, mains, order)
        known_lanes = [self._known_part(row, lane, stand_in) for lane, stand_in in zip(lanes, stand_ins, strict=True)]
        return Score(mains[0], stand_ins[0], *self._play(row, known_lanes), True, least, most)

    def _known_part(self, row: int, lane: list[Action], stand_in: str | None) -> list[Action]:
        """The lane with each unknown run cut off at its limit. The stand-in gets the rest of the main one's budget."""
        main = _main_of(lane)
        actions = []
        for action in lane:
            if action.is_step or self._is_known(row, action.name):
                actions.append(action)
                continue
            limit = min(action.budget, self.limits[row, self.column[action.name]])
            actions.append(Action(action.name, limit))
            if action.name == main and stand_in is not None:
                actions.append(Action(stand_in, action.budget - limit))
        return actions

    def _play(self, row: int, lanes: Lanes, unknown_runs_finish: bool = False) -> tuple[float, float]:
        """The mean loss and the share solved over the repetitions. A cell with fewer of them starts over."""
        instance = self.instances[row]
        names = {run.name for lane in lanes for run in _runs_of(lane)}
        times = {name: self._times(row, name, unknown_runs_finish) for name in names}
        replays = min(math.lcm(*map(len, times.values())), _MOST_REPLAYS)
        repeated = {name: np.resize(values, replays) for name, values in times.items()}
        replay = Replay(repeated, self.costs[instance], self.presolved[instance])
        finishes = play_lanes(lanes, replay, self.objective.time_limit)
        return float(self.objective.loss(finishes).mean()), float(np.isfinite(finishes).mean())

    def _times(self, row: int, algorithm: str, unknown_runs_finish: bool) -> list[float]:
        cell = (row, self.column[algorithm])
        if self.known[cell]:
            return self.repetitions.get((self.instances[row], algorithm), [self.values[cell]])
        return [self.least[cell] if unknown_runs_finish else math.inf]


def _runs_of(lane: list[Action]) -> list[Action]:
    return [action for action in lane if not action.is_step]


def _main_of(lane: list[Action]) -> str | None:
    runs = _runs_of(lane)
    return max(runs, key=lambda run: run.budget).name if runs else None
