"""A scenario's runs on the scale of normal scores, as the completion methods take them."""

from dataclasses import dataclass

import numpy as np

from alors.data.objective import Objective
from alors.data.runs import Runs, Status
from alors.data.scenario import Scenario
from alors.inference import normal
from alors.inference.belief import Belief
from alors.inference.scale import Scale

_CELLS_AT_ONCE = 100_000  # It bounds the memory of the quadrature.
_MOST_KNOTS = 512
_EXTRAPOLATED_KNOTS = 16
_POWERS = np.linspace(0.05, 1, 20)
_LEAST_CORRELATION = 0.95  # A power curve stands in for the quantiles only if it is this close to them.
_TYPICAL_LOG_SPREAD = 3.0  # The standard deviation of log runtimes, for tables too small to tell it.
_FRAILTY = 3.0  # On the suite's stopped runs, values from 2 to 4 are about equally well calibrated.


@dataclass(frozen=True)
class Observations:
    """What the runs say of each cell. Where no run has ended, `loss`, `chance` and `score` are NaN.

    Attributes
    ----------
    loss, chance, score : ndarray
        The mean loss of the cell's runs, the share of them that finished, and their mean normal score.
    floor : ndarray
        Where all of a cell's runs were stopped, the score that it lies above; elsewhere minus infinity.
    """

    scale: Scale
    loss: np.ndarray
    chance: np.ndarray
    score: np.ndarray
    floor: np.ndarray

    @classmethod
    def of(cls, scenario: Scenario) -> "Observations":
        """The scenario's runs, on a scale that is fitted to them."""
        runs = scenario.runs.judged(scenario.objective)
        return cls.on_scale(runs, fit_scale(runs.current(), scenario.objective))

    @classmethod
    def on_scale(cls, runs: Runs, scale: Scale) -> "Observations":
        runs = runs.current()
        loss = scale.objective.loss(runs.performance(scale.objective))
        chance = runs.means(runs.finished)
        score = runs.means(scale.score(scale.objective.sign * runs.outcome))
        if not runs.stopped.any():
            return cls(scale, loss, chance, score, np.broadcast_to(-np.inf, loss.shape))

        stopped = runs.means(runs.stopped)
        loss[stopped == 1] = np.nan
        floor = scale.floor(np.where(stopped > 0, runs.longest_limits(), np.nan))
        ended = runs[~runs.stopped]
        chance = ended.means(ended.finished)
        score = ended.means(scale.score(ended.outcome))
        # A stopped repetition beside ones that ended counts like the average run that outlasts its limit.
        mixed = (stopped > 0) & (stopped < 1)
        outlasting = Belief.gaussian(scale, np.zeros(mixed.sum()), np.ones(1), floor[mixed])
        guesses = outlasting.loss, outlasting.chance, scale.score(outlasting.quantile(0.5))
        for table, guess in zip((loss, chance, score), guesses, strict=True):
            table[mixed] += stopped[mixed] * (guess - table[mixed])
        return cls(scale, loss, chance, score, np.where(mixed, -np.inf, floor))

    @property
    def unknown(self) -> np.ndarray:
        return np.isnan(self.loss)

    @property
    def stopped(self) -> np.ndarray:
        return self.floor > -np.inf

    @property
    def never_run(self) -> np.ndarray:
        return self.unknown & ~self.stopped

    def lower_bounds(self) -> np.ndarray:
        """For a failed or stopped cell, the score that it is only known to lie above. NaN for the others."""
        failed = self.score > self.scale.failure_score
        return np.where(self.stopped, self.floor, np.where(failed, self.scale.failure_score, np.nan))

    def rough_scores(self) -> np.ndarray:
        """The scores, with the median of all scores above its floor for each stopped cell."""
        scores = self.score.copy()
        scores[self.stopped] = normal.from_log_tail(normal.log_tail(self.floor[self.stopped]) - np.log(2))
        return scores

    def rough_losses(self) -> np.ndarray:
        """The losses, with the mean of all losses above its floor for each stopped cell."""
        return np.where(self.stopped, self.guessing(0.0, 1.0).loss, self.loss)

    def guessing(self, mean: np.ndarray | float, sd: np.ndarray | float) -> Belief:
        """The known cells, and these Gaussians for the others."""
        means, sds = (np.broadcast_to(table, self.loss.shape) for table in (mean, sd))
        tables = {"loss": self.loss, "chance": self.chance, "mean": self.score, "sd": np.zeros(self.loss.shape)}
        tables = {name: table.copy() for name, table in tables.items()}
        step = _CELLS_AT_ONCE // self.loss.shape[1] + 1
        for start in range(0, len(self.loss), step):
            rows = slice(start, start + step)
            unknown = np.isnan(self.loss[rows])
            guesses = Belief.gaussian(self.scale, means[rows][unknown], sds[rows][unknown], self.floor[rows][unknown])
            for name, table in tables.items():
                table[rows][unknown] = getattr(guesses, name)
        return Belief(self.scale, tables["loss"], tables["chance"], tables["mean"], tables["sd"], self.floor)


def fit_scale(runs: Runs, objective: Objective) -> Scale:
    """The scale on which the runs' scores are standard normal, so that units, zeros and heavy tails do not matter."""
    losses, shares, finishing = _kaplan_meier(runs, objective)
    scores = normal.quantile(shares)
    failure_score = float(normal.quantile(finishing))
    if not objective.is_runtime and len(losses) > 2:
        scores = _power_curve(losses, scores)
    worst = objective.time_limit if objective.is_runtime else objective.penalty
    horizon = failure_score
    if runs.stopped.any():
        losses, scores = _extrapolated(losses, scores, horizon, runs, worst)
        failure_score = max(horizon, float(scores[-1]))
    elif worst > losses.max(initial=-np.inf):
        losses = np.append(losses, worst)
        scores = np.append(scores, failure_score)
    can_fail = objective.is_runtime or not runs.finished.all()
    return Scale(objective, losses, scores, failure_score, can_fail, horizon, _FRAILTY)


def _kaplan_meier(runs: Runs, objective: Objective) -> tuple[np.ndarray, np.ndarray, float]:
    """Some losses of finished runs, the share of all runs below each, and the share that finish.

    This is the estimate of Kaplan and Meier (1958). One extra run, half of which finishes, keeps it from 0 and 1.
    """
    losses, counts = np.unique(objective.sign * runs.value[runs.finished], return_counts=True)
    stopped_before = np.searchsorted(np.sort(runs.limit[runs.stopped]), losses)
    at_risk = len(runs) - (np.cumsum(counts) - counts) - stopped_before
    below = 1 - np.cumprod(np.append(1, 1 - counts / at_risk))
    shares = (len(runs) * (below[:-1] + below[1:]) / 2 + 0.5) / (len(runs) + 1)
    positions = np.linspace(0, counts.sum() - 1, min(counts.sum(), _MOST_KNOTS)).round()
    knots = np.unique(np.searchsorted(np.cumsum(counts), positions, side="right"))
    return losses[knots], shares[knots], (len(runs) * below[-1] + 0.5) / (len(runs) + 1)


def _extrapolated(
    losses: np.ndarray, scores: np.ndarray, horizon: float, runs: Runs, cutoff: float
) -> tuple[np.ndarray, np.ndarray]:
    """Continue the scale from the longest run to the cutoff, as if runtimes were log-normal.

    Stopped runs leave open how many runs would finish there. Each timeout at the cutoff is evidence that few would.
    """
    longest_limit = max(runs.limit[runs.stopped].max(), cutoff * 1e-9)
    if longest_limit > losses.max(initial=0):
        losses = np.append(losses, longest_limit)
        scores = np.append(scores, horizon + 1e-6)
    if losses[-1] >= cutoff:
        return losses, scores
    slower = np.flatnonzero(losses > 0)[(losses > 0).sum() // 2 :]
    # A priori the scores rise by one over the typical spread, which steadies the slope if few runs have finished.
    slope = (np.ptp(scores[slower]) + 1 / _TYPICAL_LOG_SPREAD) / (np.ptp(np.log(losses[slower])) + 1)
    slope /= 1 + (runs.status == Status.TIMEOUT).sum()
    further = np.geomspace(losses[-1], cutoff, _EXTRAPOLATED_KNOTS + 1)[1:]
    start = max(horizon, scores[-1])
    return np.append(losses, further), np.append(scores, start + slope * np.log(further / losses[-1]))


def _power_curve(losses: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The power of the distance from the best loss that is most like these scores, if any is. It keeps their ends.

    For a quality, quantiles alone would stretch the tiny differences where many runs nearly tie.
    """
    distances = (losses - losses[0]) / np.ptp(losses)
    curves = (distances + distances[1]) ** _POWERS[:, None]  # At zero, a small power would make the best an outlier.
    correlations = np.corrcoef(scores, curves)[0, 1:]
    if correlations.max() <= _LEAST_CORRELATION:
        return scores
    best = curves[correlations.argmax()]
    return np.interp(best, best[[0, -1]], scores[[0, -1]])
