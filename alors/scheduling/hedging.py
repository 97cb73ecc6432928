"""Which other algorithms to try before the main one, for a weighted sample of instances.

Times are in cutoffs, and infinite for a failure. A sampled run of length t stands for similar instances too, so it ends
within a budget b with the chance 1 / (1 + (t / b)³), and not with certainty or never.
"""

import numpy as np

BUDGETS = np.array([0.001, 0.003, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5])
_MOST_HEDGES = 5
_MOST_CANDIDATES = 50
_LEAST_FOR_MAIN = 0.1
_LEAST_GAIN = 1e-4
_TIME_LEFT = np.linspace(0.025, 1, 40)


def finish_chance(times: np.ndarray, budget: np.ndarray | float) -> np.ndarray:
    ratio = times / budget
    return 1 / (1 + ratio * ratio * ratio)


def soft_loss(times: np.ndarray, par: float, budget: np.ndarray | float = 1.0) -> np.ndarray:
    """The PAR10 to expect when a run gets this budget."""
    return np.minimum(times, budget) + (par - budget) * (1 - finish_chance(times, budget))


class Hedger:
    """Greedy schedules: keep adding the short run that lowers the expected loss most, while one does."""

    def __init__(self, times: np.ndarray, par: float, left: float = 1.0) -> None:
        """`times` is the sample, instances × algorithms; `left` is the time that the features leave."""
        self.par = par
        self.left, self.solvable = left, np.isfinite(times).any(axis=1)
        self.times = times[self.solvable] / left
        wins = (self.times == self.times.min(axis=1, keepdims=True)).sum(axis=0)
        self.candidates = np.sort(np.argsort(-wins, kind="stable")[:_MOST_CANDIDATES])
        runs, shape = self.times[:, self.candidates, None], (len(self.times), len(self.candidates) * len(BUDGETS))
        self.solves = finish_chance(runs, BUDGETS).astype(np.float32).reshape(shape)
        self.spends = np.minimum(runs, BUDGETS).astype(np.float32).reshape(shape)

    def plan(self, weights: np.ndarray, main: np.ndarray, toll: float) -> tuple[np.ndarray, np.ndarray]:
        """The algorithms and budgets of each row's hedges, shortest first; unused places have a budget of zero.

        A hedge must gain `toll` times its budget: gains on a sample are optimistic, and the toll is the discount.
        """
        algorithms, budgets = np.zeros((len(main), _MOST_HEDGES), int), np.zeros((len(main), _MOST_HEDGES))
        for algorithm in np.unique(main) if np.isfinite(toll) else ():
            rows = main == algorithm
            algorithms[rows], budgets[rows] = self._greedy(weights[rows][:, self.solvable], algorithm, toll)
        order = np.argsort(budgets, axis=1, kind="stable")
        return np.take_along_axis(algorithms, order, 1), np.take_along_axis(budgets, order, 1) * self.left

    def _greedy(self, weights: np.ndarray, main: int, toll: float) -> tuple[np.ndarray, np.ndarray]:
        algorithms, budgets = np.full((len(weights), _MOST_HEDGES), main), np.zeros((len(weights), _MOST_HEDGES))
        main_loss = soft_loss(self.times[:, main], self.par, _TIME_LEFT[:, None]).astype(np.float32)
        rows, weights = np.arange(len(weights)), weights.astype(np.float32)
        for place in range(_MOST_HEDGES):
            gains = self._gains(weights, main_loss, 1 - budgets[rows].sum(axis=1)) - toll * BUDGETS
            gains[(algorithms[rows, :, None] == self.candidates).any(axis=1)] = 0  # the main one, and those in use
            gains = gains.reshape(len(rows), -1)
            worthwhile = gains.max(axis=1) > _LEAST_GAIN
            rows, best = rows[worthwhile], gains.argmax(axis=1)[worthwhile]
            if not len(rows):
                break
            algorithms[rows, place] = self.candidates[best // len(BUDGETS)]
            budgets[rows, place] = BUDGETS[best % len(BUDGETS)]
            weights = weights[worthwhile] * (1 - self.solves[:, best].T)
        return algorithms, budgets

    def _gains(self, weights: np.ndarray, main_loss: np.ndarray, left: np.ndarray) -> np.ndarray:
        """Rows × candidates × budgets: the loss that a hedge saves, less its time and the harm to the main run."""
        after = left[:, None] - BUDGETS
        now = _interpolate(weights @ main_loss.T, np.column_stack([left, after]))
        at_stake = weights * main_loss[np.abs(left[:, None] - _TIME_LEFT).argmin(axis=1)]
        saved = (at_stake @ self.solves - weights @ self.spends).reshape(len(left), -1, len(BUDGETS))
        return saved - np.where(after < _LEAST_FOR_MAIN, np.inf, now[:, 1:] - now[:, :1])[:, None, :]


def _interpolate(curves: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Each row's curve over `_TIME_LEFT`, at that row's times."""
    position = np.interp(times, _TIME_LEFT, np.arange(len(_TIME_LEFT)))
    below = position.astype(int).clip(max=len(_TIME_LEFT) - 2)
    low, high = np.take_along_axis(curves, below, 1), np.take_along_axis(curves, below + 1, 1)
    return low + (position - below) * (high - low)


def finish_times(times: np.ndarray, algorithms: np.ndarray, budgets: np.ndarray, main: np.ndarray) -> np.ndarray:
    """When each row's plan solves that row's instance, were there no cutoff."""
    needed = np.take_along_axis(times, np.column_stack([algorithms, main]), 1)
    limits = np.column_stack([budgets, np.full(len(main), np.inf)])
    starts = np.column_stack([np.zeros(len(main)), budgets.cumsum(axis=1)])
    return np.where((needed <= limits) & (limits > 0), starts + needed, np.inf).min(axis=1)
