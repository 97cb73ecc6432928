"""How to schedule in one scenario, learnt from plans for training instances that were held out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from alors.data.objective import Objective
from alors.scheduling.hedging import BUDGETS, Hedger, finish_chance, finish_times, soft_loss
from alors.scheduling.plan import Schedule
from alors.scheduling.steps import after_steps, typical_cost
from alors.support.numerics import clearly_best

_TOLLS = (1.0, 0.1, 3.0)  # the first stands unless another is clearly better
_BACKGROUND = 0.05
_MOST_TRIALS = 600
_CHUNK = 1000
_MOST_PRESOLVERS = 2
_PRESOLVE_BUDGETS = np.append([0.0001, 0.0003], BUDGETS[BUDGETS <= 0.02])


@dataclass(frozen=True)
class Policy:
    """Turns weights on training instances into schedules.

    Attributes
    ----------
    rows, times : ndarray
        A sample of training instances, and their runs in cutoffs; unknown runs are drawn from the completion.
    left : float
        The share of the cutoff that pre-solving and the features typically leave.
    toll : float
        How reluctantly to hedge; see `Hedger.plan`.
    static : bool
        Whether one schedule for all instances, without features, does better.
    presolve : list of (int, float)
        Algorithms and budgets to run before the features.
    """

    objective: Objective
    rows: np.ndarray
    times: np.ndarray
    left: float = 1.0
    toll: float = _TOLLS[0]
    static: bool = True
    presolve: Sequence[tuple[int, float]] = ()

    @property
    def cutoff(self) -> float:
        return self.objective.time_limit

    def keeping(self, columns: np.ndarray) -> "Policy":
        """The policy for these algorithms alone."""
        position = {int(column): i for i, column in enumerate(columns)}
        presolve = [(position[algorithm], budget) for algorithm, budget in self.presolve if algorithm in position]
        return replace(self, times=self.times[:, columns], presolve=presolve)

    def tuned(self, scenario: Any, steps: Sequence[str], held_out: Any, picks: np.ndarray, trust: float) -> "Policy":
        """Try each choice on held-out training instances, and keep the best."""
        par = self.objective.par
        trials = np.sort(np.unique(self.rows, return_index=True)[1])[:_MOST_TRIALS]
        rows, times = self.rows[trials], self.times[trials]
        scenario, main = scenario.subset(scenario.instances[rows]), picks[rows]
        left = max(1 - typical_cost(scenario, steps), 0.1)
        hedger, weights = Hedger(self.times, par, left), self.weights(held_out[rows].weights_on(self.rows), trust)
        weights[rows[:, None] == self.rows] = 0
        outcomes = [
            after_steps(scenario, steps, finish_times(times, *hedger.plan(weights, main, toll), main))
            for toll in _TOLLS
        ]
        best = clearly_best([_penalised(outcome, par) for outcome in outcomes], errors=1)
        finish, presolve = outcomes[best], list[tuple[int, float]]()
        if scenario.feature_costs[list(steps)].to_numpy().any():
            presolve, finish = _presolvers(times, finish, par)
            # The static schedule is fitted to these very instances, so it has to win by more.
            if clearly_best([_penalised(finish, par), _penalised(self._static_finish(times), par)], errors=3):
                return self
        left -= sum(budget for _, budget in presolve)
        return replace(self, left=left, toll=_TOLLS[best], static=False, presolve=presolve)

    def weights(self, near: np.ndarray, trust: float) -> np.ndarray:
        """Weights on the sample: the neighbours as far as they are trusted, and all instances for the rest."""
        share = trust * (1 - _BACKGROUND)
        return share * near / np.maximum(near.sum(axis=1, keepdims=True), 1e-12) + (1 - share) / len(self.rows)

    def unsolved(self, times: np.ndarray) -> np.ndarray:
        """The chance that pre-solving fails on instances with these runs."""
        chances = np.ones(len(times))
        for algorithm, budget in self.presolve:
            chances *= 1 - finish_chance(times[:, algorithm], budget)
        return chances

    def _static_plan(self, main: int | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        last = np.array([_penalised(self.times, self.objective.par).mean(axis=0).argmin() if main is None else main])
        everyone = np.full((1, len(self.times)), 1 / len(self.times))
        return *Hedger(self.times, self.objective.par).plan(everyone, last, self.toll), last

    def _static_finish(self, times: np.ndarray) -> np.ndarray:
        return finish_times(times, *(np.repeat(part, len(times), axis=0) for part in self._static_plan()))

    def static_schedule(self, names: Sequence[str], main: int | None = None) -> Schedule:
        return self._written(*self._static_plan(main), names)[0]

    def schedules(
        self, near: np.ndarray, trust: float, main: np.ndarray, steps: Sequence[str], names: Sequence[str]
    ) -> list[Schedule]:
        unsolved = self.unsolved(self.times)  # hedges only matter where pre-solving has failed
        presolve = tuple((names[algorithm], self._seconds(budget)) for algorithm, budget in self.presolve)
        hedger, plans = Hedger(self.times, self.objective.par, self.left), []
        for rows in np.array_split(np.arange(len(main)), len(main) // _CHUNK + 1):
            weights = self.weights(near[rows], trust) * unsolved
            plans += self._written(*hedger.plan(weights, main[rows], self.toll), main[rows], names)
        return [replace(plan, presolve=presolve, steps=tuple(steps)) for plan in plans]

    def _written(
        self, hedges: np.ndarray, budgets: np.ndarray, main: np.ndarray, names: Sequence[str]
    ) -> list[Schedule]:
        labels = np.array(names, object)
        return [
            Schedule(hedges=tuple((a, self._seconds(b)) for a, b in zip(*runs, strict=True) if b > 0), main=last)
            for *runs, last in zip(labels[hedges], budgets, labels[main], strict=True)
        ]

    def _seconds(self, budget: float) -> float:
        return float(f"{budget * self.cutoff:.6g}")


def _penalised(finish: np.ndarray, par: float) -> np.ndarray:
    return np.where(finish > 1, par, finish)


def _presolvers(times: np.ndarray, finish: np.ndarray, par: float) -> tuple[list[tuple[int, float]], np.ndarray]:
    """Short runs that save more on easy instances than they delay the rest, and the finish times with them."""
    chosen: list[tuple[int, float]] = []
    for _ in range(_MOST_PRESOLVERS):
        runs = times[:, :, None]
        new = np.where(runs <= _PRESOLVE_BUDGETS, runs, finish[:, None, None] + _PRESOLVE_BUDGETS)
        gains = soft_loss(finish, par)[:, None, None] - soft_loss(new, par)
        safe_gain = gains.mean(axis=0) - 2 * gains.std(axis=0) / np.sqrt(len(gains))
        safe_gain[[algorithm for algorithm, _ in chosen]] = 0
        algorithm, size = np.unravel_index(safe_gain.argmax(), safe_gain.shape)
        if safe_gain[algorithm, size] <= 0:
            break
        chosen.insert(0, (int(algorithm), float(_PRESOLVE_BUDGETS[size])))
        finish = new[:, algorithm, size]
    return chosen, finish
