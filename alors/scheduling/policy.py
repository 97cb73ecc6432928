"""A fitted model's way of planning: a sample of training runs, and how the lanes open on each number of cores."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from alors.data.objective import Objective
from alors.scheduling.chances import finish_chance, penalised
from alors.scheduling.hedges import BUDGETS
from alors.scheduling.optimiser import Lane, Optimiser

# A forest's weights have a long tail of instances that share one leaf by chance, whose failures would draw hedges.
# The powers that thin it out are for a held-out gap of 0 and of 1.
_SHARPNESS = (1.8, 1.0)
_BACKGROUND = (0.0, 0.1)  # Where the neighbours may mislead, other instances show what else might work.
# A short hedge is cheap insurance, but a long one is a bet on a few instances. Values from 0.2 to 0.5 do equally well.
_SQUARE_PENALTY = 0.3

ShortRuns = list[tuple[int, float]]


@dataclass(frozen=True)
class Opening:
    """What the lanes do before the features are known, which is the same for all instances.

    Attributes
    ----------
    static_lanes : int
        The number of lanes that never wait for features.
    presolve : list of (int, float)
        The algorithms and budgets that the last of the other lanes runs before the feature steps.
    left : float
        The share of the cutoff that pre-solving and the features typically leave.
    """

    static_lanes: int
    presolve: ShortRuns = field(default_factory=list)
    left: float = 1.0


@dataclass(frozen=True, eq=False, repr=False)
class Policy:
    """Turns weights on a sample of training instances into lanes. Times and budgets are in cutoffs.

    Attributes
    ----------
    rows, times : ndarray
        The sample's instances, and their runs. Unknown runs are drawn, and a failure is infinity.
    static_lanes, presolvers, presolve_budgets, left : ndarray
        Row k - 1 holds the `Opening` for k cores; an unused pre-solver has a budget of zero. By default no lane waits
        for features.
    held_out_gap : float
        The remaining gap of held-out picks, from 0 to 1. The lower it is, the more plans rely on the nearest instances.
    """

    objective: Objective
    rows: np.ndarray
    times: np.ndarray
    static_lanes: np.ndarray = field(default_factory=lambda: np.ones(1, int))
    presolvers: np.ndarray = field(default_factory=lambda: np.zeros((1, 0), int))
    presolve_budgets: np.ndarray = field(default_factory=lambda: np.zeros((1, 0)))
    left: np.ndarray = field(default_factory=lambda: np.ones(1))
    held_out_gap: float = 0.5

    def with_openings(self, openings: Sequence[Opening]) -> "Policy":
        """This policy with these openings for one core, two cores, and so on."""
        shape = len(openings), max(len(opening.presolve) for opening in openings)
        presolvers = np.zeros(shape, int)
        budgets = np.zeros(shape)
        for row, opening in enumerate(openings):
            for place, (algorithm, budget) in enumerate(opening.presolve):
                presolvers[row, place] = algorithm
                budgets[row, place] = budget
        static_lanes = np.array([opening.static_lanes for opening in openings])
        left = np.array([opening.left for opening in openings])
        return replace(self, static_lanes=static_lanes, presolvers=presolvers, presolve_budgets=budgets, left=left)

    def keeping(self, columns: np.ndarray) -> "Policy":
        """The policy for the algorithms in these columns alone."""
        matches = self.presolvers[:, :, None] == columns
        budgets = np.where(matches.any(axis=2), self.presolve_budgets, 0)
        return replace(self, times=self.times[:, columns], presolvers=matches.argmax(axis=2), presolve_budgets=budgets)

    def opening(self, cores: int) -> Opening:
        """The opening for this many cores. Beyond those that are stored, further lanes wait for features if any does.

        If each algorithm can have a core of its own, features have nothing to decide.
        """
        row = min(cores, len(self.static_lanes)) - 1
        if self.static_lanes[row] > row or cores >= max(2, self.times.shape[1]):
            return Opening(cores)
        runs = zip(self.presolvers[row].tolist(), self.presolve_budgets[row].tolist(), strict=True)
        presolve = [(algorithm, budget) for algorithm, budget in runs if budget > 0]
        return Opening(int(self.static_lanes[row]), presolve, float(self.left[row]))

    def weights(self, near: np.ndarray) -> np.ndarray:
        """The weights that plans are made for, from a prediction's weights on the sample."""
        sharpness, background = (
            float(np.interp(self.held_out_gap, (0, 1), ends)) for ends in (_SHARPNESS, _BACKGROUND)
        )
        near = near.astype(np.float32) ** sharpness
        shares = near / np.maximum(near.sum(axis=1, keepdims=True), 1e-12)
        return (1 - background) * shares + background / len(self.times)

    def static(self, cores: int, first: int | None = None) -> list[Lane]:
        """The lanes that are best for the whole sample. The first main algorithm is by default its single best."""
        if (cores, first) not in self._static_plans:
            best = penalised(self.times, self.objective.par).mean(axis=0).argmin() if first is None else first
            everyone = np.full((1, len(self.times)), 1 / len(self.times))
            optimiser = self._optimiser(1.0)
            mains = optimiser.mains(everyone, np.array([[best]]), min(cores, self.times.shape[1]))
            self._static_plans[cores, first] = optimiser.lanes(everyone, mains)
        return self._static_plans[cores, first]

    def static_part(self, cores: int, opening: Opening) -> list[Lane]:
        """The opening's static lanes. They hedge as little as they would if all the lanes were static."""
        return self.static(cores)[: opening.static_lanes] if opening.static_lanes else []

    def informed(
        self, weights: np.ndarray, picks: np.ndarray, cores: int, opening: Opening, *, hedged: bool = True
    ) -> list[Lane]:
        """The lanes that wait for the features, for instances with these `weights` and single picks."""
        static = self.static_part(cores, opening)
        short_runs = opening.presolve + [(run.name[0], run.budget[0]) for lane in static for run in lane.actions()[:-1]]
        if short_runs:
            weights = weights * unsolved(self.times, short_runs).astype(np.float32)
        given = np.tile([lane.main[0] for lane in static], (len(picks), 1)) if static else picks[:, None]
        optimiser = self._optimiser(opening.left)
        mains = optimiser.mains(weights, given, cores)
        if not hedged:
            return [Lane.without_hedges(main) for main in mains.T[len(static) :]]
        return optimiser.lanes(weights, mains, fixed=len(static))

    def _optimiser(self, left: float) -> Optimiser:
        if left not in self._optimisers:
            par = self.objective.par
            penalties = par * _SQUARE_PENALTY * BUDGETS**2
            self._optimisers[left] = Optimiser(self.times, left, par, penalties)
        return self._optimisers[left]

    @cached_property
    def _optimisers(self) -> dict[float, Optimiser]:
        """Their tables take longer to make than a plan does, so they are kept."""
        return {}

    @cached_property
    def _static_plans(self) -> dict[tuple[int, int | None], list[Lane]]:
        return {}


def unsolved(times: np.ndarray, runs: ShortRuns) -> np.ndarray:
    """The chance that all these short runs fail, on each instance with these times."""
    chances = np.ones(len(times))
    for algorithm, budget in runs:
        chances *= 1 - finish_chance(times[:, algorithm], budget)
    return chances
