"""Runs as scores on a logarithmic scale, where the effects of instances and of configurations add up."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from alors.data.objective import Objective
from alors.data.runs import Runs

_UNIT_SHARE = 0.01  # Losses below this share of the median one all count as about zero.
_HOPELESS = 2.5  # The bound of a run that did not finish lies at most this far above its instance's best score.
_QUALITY_SPREAD = 0.5  # The scores of an instance's qualities are scaled to this deviation, which is usual for times.


class Scores(NamedTuple):
    """A score for each run, where lower is better. That of a run which did not finish is only a lower bound."""

    row: np.ndarray
    column: np.ndarray
    value: np.ndarray
    is_bound: np.ndarray

    def taking(self, chosen: np.ndarray) -> "Scores":
        return Scores(*(field[chosen] for field in self))

    def by_row(self, column: int, rows: int) -> np.ndarray:
        """Each instance's mean score in a column, or NaN."""
        own = self.taking(self.column == column)
        with np.errstate(invalid="ignore"):
            return np.bincount(own.row, own.value, rows) / np.bincount(own.row, minlength=rows)


class ScoreScale:
    """score = stretch · asinh(loss / unit), which is a logarithm that also takes zero and negative losses."""

    def __init__(self, runs: Runs, objective: Objective) -> None:
        self.objective = objective
        finished = runs[runs.finished]
        losses = objective.sign * finished.value
        sizes = np.abs(losses[losses != 0])
        self._unit = _UNIT_SHARE * float(np.median(sizes) if len(sizes) else runs.limit.clip(max=1).min(initial=1))
        self._stretch = 1.0
        if not objective.is_runtime:
            self._stretch = _QUALITY_SPREAD / (_spread_within_rows(self.score(losses), finished.row) or 1)

    def score(self, losses: np.ndarray | float) -> np.ndarray:
        return self._stretch * np.arcsinh(losses / self._unit)

    def loss(self, scores: np.ndarray) -> np.ndarray:
        return self._unit * np.sinh(np.clip(scores / self._stretch, -300, 300))

    def scores(self, runs: Runs) -> Scores:
        """A failed run counts as hopeless. It is left out if no run of its instance shows what that means."""
        if self.objective.is_runtime:
            reached = np.where(runs.stopped, runs.limit, self.objective.time_limit)
            values = self.score(np.where(runs.finished, runs.value, reached))
        else:
            values = np.where(runs.finished, self.score(self.objective.sign * runs.value), np.inf)
        best = np.full(len(runs.instances), np.inf)
        np.minimum.at(best, runs.row[runs.finished], values[runs.finished])
        bounds = np.minimum(values, best[runs.row] + _HOPELESS)
        scores = Scores(runs.row, runs.column, np.where(runs.finished, values, bounds), ~runs.finished)
        return scores.taking(np.isfinite(scores.value))

    def expected_loss(self, mean: np.ndarray, deviation: np.ndarray | float) -> np.ndarray:
        """That of a run with a normal score. A time beyond the cutoff costs the penalty."""
        if not self.objective.is_runtime:
            return self.loss(mean)
        time, chance = self.time_within(mean, deviation, self.objective.time_limit)
        return time + (1 - chance) * self.objective.penalty

    def time_within(
        self, mean: np.ndarray, deviation: np.ndarray | float, limit: np.ndarray | float
    ) -> tuple[np.ndarray, np.ndarray]:
        """E[time · finishes] and P(finishes) under a limit, for a log-normal time."""
        z = (self.score(limit) - mean) / deviation
        time = self.loss(mean).clip(0) * np.exp(np.square(deviation) / 2) * ndtr(z - deviation)
        return time, ndtr(z)


def _spread_within_rows(scores: np.ndarray, rows: np.ndarray) -> float:
    counts = np.bincount(rows)
    deviations = scores - (np.bincount(rows, scores) / counts.clip(1))[rows]
    return float(np.sqrt((deviations**2).sum() / max(len(rows) - np.count_nonzero(counts), 1)))
