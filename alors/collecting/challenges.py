"""A round of the search for a portfolio: which configurations challenge each family's best, and on which instances."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import ndtr

from alors.collecting.exploring import Forecast
from alors.collecting.scores import ScoreScale

_CONTENDERS = 40
_LOOKAHEAD = 3  # One run seldom changes a choice, so it is valued as the first of this many.
_MOST_PICKS = 150  # in a round
_MOST_RUNS_A_PICK = 4
_SLACK = 0.2  # A limit lies this far, and one deviation of the noise, above the score of the family's best.
_CHEAPNESS = 1.5  # An instance is drawn in proportion to its stake, over its cost to this power.
_LEAST_COST_SHARE = 0.2  # of its family's mean cost. It is added there, since trivial instances tell little.

# Given an instance, a column of the forecast and a limit, it asks for the run and tells whether that was needed.
Ask = Callable[[int, int, float], bool]


class Standing:
    """How each instance is expected to fare with the best configuration of its family.

    Attributes
    ----------
    stake : ndarray
        How fast the expected loss falls with the score. It is greatest for times near the cutoff.
    limit, cost : ndarray
        How long a challenger may run before it has plainly lost, and how long it is expected to.
    """

    def __init__(self, forecast: Forecast, families: np.ndarray, scale: ScoreScale, run_time: float) -> None:
        fit = forecast.fit
        self.families = families
        score = fit.levels + forecast.mean.min(axis=1)[families]
        # Nothing shows how far beyond the cutoff an unsolved instance lies, and most is to be gained if it lies near.
        score = np.minimum(score, scale.score(scale.objective.time_limit))
        deviation = np.sqrt(fit.noise[families])
        self.stake = scale.expected_loss(score + 0.25, deviation) - scale.expected_loss(score - 0.75, deviation) + 1e-12
        self.limit = np.full(len(families), math.inf)
        self.cost = np.full(len(families), run_time)
        if scale.objective.is_runtime:
            self.limit = np.minimum(scale.loss(score + _SLACK + deviation), scale.objective.time_limit).clip(1e-9)
            time, chance = scale.time_within(score + _SLACK, deviation, self.limit)
            self.cost = time + (1 - chance) * self.limit


def challenge(
    forecast: Forecast, standing: Standing, rows: np.ndarray, seconds: float, ask: Ask, rng: np.random.Generator
) -> None:
    """Ask for runs on these instances, always in the family where a second is worth most, until they fill the round."""
    variances = forecast.distribution.variance()
    contests = [
        _Contest(forecast, variances[family], standing, rows[standing.families[rows] == family], seconds, rng)
        for family in np.unique(standing.families[rows])
    ]
    for _ in range(_MOST_PICKS):
        contest = max(contests, key=lambda each: each.worth)
        while contest.worth > 0 and not (cost := contest.ask_next(ask)):
            contest = max(contests, key=lambda each: each.worth)
        if contest.worth <= 0 or (seconds := seconds - cost) <= 0:
            return


class _Contest:
    """The configurations that are most likely to be the best of one family."""

    def __init__(
        self,
        forecast: Forecast,
        variance: np.ndarray,
        standing: Standing,
        rows: np.ndarray,
        seconds: float,
        rng: np.random.Generator,
    ) -> None:
        family = standing.families[rows[0]]
        mean = forecast.mean[family]
        promise = _improvement(mean - mean.min(), np.sqrt(variance))
        promise[mean.argmin()] = np.inf
        self._columns = np.argsort(-promise, kind="stable")[: min(_CONTENDERS, np.isfinite(mean).sum())]
        self._gaps = mean[self._columns] - mean.min()
        self._covariance = forecast.distribution.covariance(family, self._columns)
        self._noise = forecast.fit.noise[family]
        self._is_open = np.ones(len(self._columns), bool)
        self._standing = standing
        self._rows = rows
        self._rng = rng
        costs = standing.cost[rows]
        self._chances = standing.stake[rows] / (costs + _LEAST_COST_SHARE * costs.mean()) ** _CHEAPNESS
        # A pick counts as a small share of the round at least, since it takes time to think.
        cost = np.average(costs, weights=self._chances)
        self._runs_a_pick = min(math.ceil(seconds / _MOST_PICKS / cost), _MOST_RUNS_A_PICK)
        self._stake_a_second = standing.stake[rows].sum() / (cost + seconds / _MOST_PICKS / _MOST_RUNS_A_PICK)
        self._appraise()

    def ask_next(self, ask: Ask) -> float:
        """Ask for runs of the configuration that is worth most, and return their expected cost."""
        rows = []
        for row in self._drawn_rows():
            if ask(row, self._columns[self._next], self._standing.limit[row]):
                rows.append(row)
                if len(rows) == self._runs_a_pick:
                    break
        else:
            self._is_open[self._next] = False
        if rows:
            along = self._covariance[self._next].copy()
            self._covariance -= np.outer(along, along) / (along[self._next] + self._noise / len(rows))
        self._appraise()
        return float(self._standing.cost[rows].sum())

    def _drawn_rows(self) -> Iterator[int]:
        return iter(self._rows[np.argsort(self._rng.exponential(size=len(self._rows)) / self._chances)].tolist())

    def _appraise(self) -> None:
        """The knowledge gradient: how much runs of each contender are expected to improve the family's choice.

        They would move the gap between each rival and the best, which comes first, by a normal amount.
        """
        spread = np.sqrt(np.diagonal(self._covariance).clip(0) + self._noise / _LOOKAHEAD)
        moves = np.abs(self._covariance - self._covariance[0]) / spread
        gains = np.where(self._is_open, _improvement(self._gaps[:, None], moves).max(axis=0) + 1e-12, 0)
        self._next = int(gains.argmax())
        self.worth = gains[self._next] * self._stake_a_second


def _improvement(gap: np.ndarray, deviation: np.ndarray) -> np.ndarray:
    """E max(0, −x) for a normal x whose mean is the gap."""
    z = (gap / (deviation + 1e-9)).clip(max=30)
    return deviation * (np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) - z * ndtr(-z))
