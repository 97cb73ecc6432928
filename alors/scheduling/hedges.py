"""Which short runs one lane makes before its main algorithm, given weights on a sample of instances."""

from dataclasses import dataclass

import numpy as np

from alors.scheduling.chances import finish_chance, soft_loss

BUDGETS = np.array([0.001, 0.003, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5])
MOST_HEDGES = 5  # A sixth changed no result on the benchmark suite.
_MOST_CANDIDATES = 50  # Bounds the time and memory that large portfolios take.
_LEAST_FOR_MAIN = 0.1  # Stays clear of the lower end of the grid below.
_LEAST_GAIN = 1e-4  # Keeps runs that would make no difference out of the plans.
_TIME_LEFT = np.linspace(0.025, 1, 40)  # The main algorithm's loss is tabulated for these budgets.


@dataclass(frozen=True, eq=False, repr=False)
class Hedges:
    """The short runs of one lane, as instances × places. A place with a budget of zero is unused."""

    algorithms: np.ndarray
    budgets: np.ndarray

    @classmethod
    def none(cls, main: np.ndarray) -> "Hedges":
        return cls(np.repeat(main[:, None], MOST_HEDGES, axis=1), np.zeros((len(main), MOST_HEDGES)))

    def shortest_first(self) -> "Hedges":
        order = np.argsort(self.budgets, axis=1, kind="stable")
        return Hedges(np.take_along_axis(self.algorithms, order, 1), np.take_along_axis(self.budgets, order, 1))


class Hedger:
    """Keeps adding the short run that lowers the expected loss most, while one does.

    Parameters
    ----------
    times : ndarray
        The sample, instances × algorithms, in units of the time that the lane has.
    par : float
        The loss of a failure.
    penalties : ndarray
        What a hedge must gain for each of `BUDGETS`, since gains on a sample are optimistic.
    """

    def __init__(self, times: np.ndarray, par: float, penalties: np.ndarray) -> None:
        self.times = times
        self.par = par
        self.penalties = penalties
        self.candidates = frequent_winners(times)
        runs = times[:, self.candidates, None].astype(np.float32)
        budgets = BUDGETS.astype(np.float32)
        columns = len(self.candidates) * len(BUDGETS)
        self._solves = finish_chance(runs, budgets).reshape(len(times), columns)
        self._spends = np.minimum(runs, budgets).reshape(len(times), columns)
        self._main_losses: dict[int, np.ndarray] = {}

    def plan(self, weights: np.ndarray, main: np.ndarray, taken: np.ndarray) -> Hedges:
        """Each instance's hedges for its main algorithm. `taken` marks the algorithms that it must not use."""
        hedges = Hedges.none(main)
        for algorithm in set(main.tolist()):  # np.unique would import numpy.ma, which slows `alors solve`.
            rows = main == algorithm
            found = self._greedy(weights[rows], algorithm, taken[rows]).shortest_first()
            if found.budgets.any():
                self._try_main_first(found, weights[rows], algorithm)
            hedges.algorithms[rows] = found.algorithms
            hedges.budgets[rows] = found.budgets
        return hedges

    def _greedy(self, weights: np.ndarray, main: int, taken: np.ndarray) -> Hedges:
        hedges = Hedges.none(np.full(len(weights), main))
        unavailable = taken[:, self.candidates]
        rows = np.arange(len(weights))
        for place in range(MOST_HEDGES):
            gains = self._gains(weights, main, 1 - hedges.budgets[rows].sum(axis=1)) - self.penalties
            gains[unavailable[rows]] = 0
            gains = gains.reshape(len(rows), -1)
            worthwhile = gains.max(axis=1) > _LEAST_GAIN
            if not worthwhile.any():
                break
            rows = rows[worthwhile]
            best = gains.argmax(axis=1)[worthwhile]
            candidate, size = np.divmod(best, len(BUDGETS))
            hedges.algorithms[rows, place] = self.candidates[candidate]
            hedges.budgets[rows, place] = BUDGETS[size]
            unavailable[rows, candidate] = True
            weights = weights[worthwhile] * (1 - self._solves[:, best].T)
        return hedges

    def _gains(self, weights: np.ndarray, main: int, left: np.ndarray) -> np.ndarray:
        """Instances × candidates × budgets: the loss that a hedge saves, less its time and the harm to the main run."""
        nearest = np.abs(left[:, None] - _TIME_LEFT).argmin(axis=1)
        at_stake = weights * self._main_loss(main)[nearest]
        saved = at_stake @ self._solves - weights @ self._spends
        return saved.reshape(len(left), -1, len(BUDGETS)) - self._harm(weights, main, left)[:, None, :]

    def _harm(self, weights: np.ndarray, main: int, left: np.ndarray) -> np.ndarray:
        """Instances × budgets: how much the main run's expected loss rises when that budget is taken from it."""
        after = left[:, None] - BUDGETS
        losses = _interpolate(weights @ self._main_loss(main).T, np.column_stack([left, after]))
        return np.where(after < _LEAST_FOR_MAIN, np.inf, losses[:, 1:] - losses[:, :1])

    def _main_loss(self, main: int) -> np.ndarray:
        """`_TIME_LEFT` × sample: the loss of the main run."""
        if main not in self._main_losses:
            self._main_losses[main] = soft_loss(self.times[:, main], self.par, _TIME_LEFT[:, None]).astype(np.float32)
        return self._main_losses[main]

    def _try_main_first(self, hedges: Hedges, weights: np.ndarray, main: int) -> None:
        """Give a free first place to the main algorithm, if it often ends at once and would only wait for hedges."""
        times = self.times[:, main, None].astype(np.float32)
        waiting, unsolved = self._play(hedges, weights)
        saved = (waiting + unsolved * np.minimum(times.T, 1)) @ finish_chance(times, BUDGETS)
        spent = weights @ np.minimum(times, BUDGETS)
        gains = saved - spent - self._harm(unsolved, main, 1 - hedges.budgets.sum(axis=1))
        worthwhile = (gains.max(axis=1) > _LEAST_GAIN) & (hedges.budgets[:, 0] == 0)
        hedges.budgets[worthwhile, 0] = BUDGETS[gains.argmax(axis=1)[worthwhile]]

    def _play(self, hedges: Hedges, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Instances × sample, weighted: the time that the hedges take, and the chance that all of them fail."""
        waiting = np.zeros_like(weights)
        unsolved = weights.copy()
        for place in np.flatnonzero(hedges.budgets.any(axis=0)):
            rows = hedges.budgets[:, place] > 0
            times = self.times.T[hedges.algorithms[rows, place]].astype(np.float32)
            budgets = hedges.budgets[rows, place, None].astype(np.float32)
            waiting[rows] += unsolved[rows] * np.minimum(times, budgets)
            unsolved[rows] *= 1 - finish_chance(times, budgets)
        return waiting, unsolved

    def failure_chance(self, hedges: Hedges, main: np.ndarray) -> np.ndarray:
        """Instances × sample: the chance that neither the hedges nor the main run succeed."""
        left = 1 - hedges.budgets.sum(axis=1, keepdims=True)
        main_fails = 1 - finish_chance(self.times.T[main].astype(np.float32), left.astype(np.float32))
        others = np.where(hedges.algorithms == main[:, None], 0, hedges.budgets)
        return self._play(Hedges(hedges.algorithms, others), main_fails)[1]


def frequent_winners(times: np.ndarray) -> np.ndarray:
    """The algorithms that are worth trying for short runs: those that are most often the fastest."""
    wins = (np.isfinite(times) & (times == times.min(axis=1, keepdims=True))).sum(axis=0)
    return np.sort(np.argsort(-wins, kind="stable")[:_MOST_CANDIDATES])


def _interpolate(curves: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Each row's curve over `_TIME_LEFT`, at that row's times."""
    position = np.interp(times, _TIME_LEFT, np.arange(len(_TIME_LEFT)))
    below = np.minimum(position.astype(int), len(_TIME_LEFT) - 2)
    rows = np.arange(len(curves))[:, None]
    low = curves[rows, below]
    return low + (position - below) * (curves[rows, below + 1] - low)
