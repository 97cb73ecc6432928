"""What is known or believed about each cell of a table of runs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from alors.data.objective import timeout_chance
from alors.inference import normal
from alors.inference.scale import Scale

CELL_TABLES = ("loss", "chance", "mean", "sd", "floor")
_QUADRATURE_NODES = 11


@dataclass(frozen=True, eq=False, repr=False)
class Belief:
    """A distribution for each cell. The run finishes with some chance, and then its score is a truncated Gaussian.

    Attributes
    ----------
    loss : ndarray
        The expected loss, with failures at their penalty.
    chance : ndarray
        The chance of finishing. For a cell whose runs have ended it is the share of them that did.
    mean, sd : ndarray
        The Gaussian over the normal score. Where the cell's runs have ended, `sd` is zero.
    floor : ndarray
        The score at which the cell's run was stopped, or minus infinity.
    widening : float
        A factor on `sd` for intervals, with which they cover what they claim.
    """

    scale: Scale
    loss: np.ndarray
    chance: np.ndarray
    mean: np.ndarray
    sd: np.ndarray
    floor: np.ndarray
    widening: float = 1.0

    @classmethod
    def gaussian(cls, scale: Scale, mean: np.ndarray, sd: np.ndarray | float, floor: Any = -np.inf) -> "Belief":
        """Cells whose scores are these Gaussians, given that they lie above `floor`."""
        sd = np.maximum(np.broadcast_to(sd, mean.shape), 1e-9)
        floor = np.broadcast_to(floor, mean.shape)
        loss, chance = _expectation(scale, mean, sd)
        if (stopped := floor > -np.inf).any():
            loss[stopped], chance[stopped] = _expectation_above(scale, mean[stopped], sd[stopped], floor[stopped])
        cells = cls(scale, loss, chance, mean, sd, floor)
        is_untested = stopped.any() or scale.horizon < scale.failure_score
        return cells._with_heavy_tail() if scale.frailty and is_untested else cells

    def _with_heavy_tail(self) -> "Belief":
        """The same cells, with the chance of a run that may be of a kind that never finishes."""
        chance = np.minimum(self.chance, _frail_chance(self.scale, self.mean, self.sd, self.floor))
        lost = (self.chance - chance) * (self.scale.objective.penalty - self.loss_if_finished())
        return replace(self, loss=self.loss + lost, chance=chance)

    def __getitem__(self, index: Any) -> "Belief":
        return replace(self, **{name: getattr(self, name)[index] for name in CELL_TABLES})

    def where(self, mask: np.ndarray, other: "Belief") -> "Belief":
        """This belief where the mask holds, and the other elsewhere."""
        return replace(
            self, **{name: np.where(mask, getattr(self, name), getattr(other, name)) for name in CELL_TABLES}
        )

    @property
    def unknown(self) -> np.ndarray:
        """The cells in which no run has ended."""
        return self.sd > 0

    @property
    def never_run(self) -> np.ndarray:
        """The unknown cells of which not even a stopped run tells anything."""
        return self.unknown & (self.floor == -np.inf)

    @property
    def has_runs(self) -> np.ndarray:
        """Whether each row has a run that tells something."""
        return np.asarray(~self.never_run.all(axis=1))

    def without_guessed_order(self, table: np.ndarray) -> np.ndarray:
        """A table of these cells, with its mean throughout each row where runs were stopped and none finished.

        Such a row shows that its instance is hard, but not which algorithm is best on it. The differences that a model
        extrapolates there are as large as the penalty, and would outweigh those that were measured elsewhere.
        """
        has_stopped = (self.floor > -np.inf).any(axis=1, keepdims=True)
        if not has_stopped.any():
            return table
        has_finished = (~self.unknown & (self.chance > 0)).any(axis=1, keepdims=True)
        return np.where(has_stopped & ~has_finished, table.mean(axis=1, keepdims=True), table)

    def expected(self) -> np.ndarray:
        """Each cell's expected loss."""
        return self.loss

    def loss_if_finished(self) -> np.ndarray:
        """Each cell's expected loss if its run finishes."""
        failures = (1 - self.chance) * self.scale.objective.penalty
        loss = (self.loss - failures) / np.maximum(self.chance, 1e-9)
        return np.where(self.chance < 1, loss.clip(self.scale.losses[0], self.scale.losses[-1]), self.loss)

    def risk(self, sharpness: float = 1.0) -> np.ndarray:
        """The loss to expect on a *similar* instance, where a run that came near the cutoff may time out.

        Rare timeouts decide a mean of penalised times. Counting near misses lets every run inform the choice.
        """
        objective = self.scale.objective
        if not objective.is_runtime:
            return self.loss
        near_miss = self.chance * timeout_chance(self.loss_if_finished(), objective.time_limit, sharpness)
        return self.loss + near_miss * (objective.penalty - objective.time_limit)

    def quantile(self, share: np.ndarray | float, widening: float = 1.0) -> np.ndarray:
        """The loss that this share of each cell's runs stay within; infinity if that takes in failures.

        For uniform random shares, this is a draw of the table.
        """
        share = np.broadcast_to(share, self.loss.shape)
        finishes = (share < self.chance) | (self.chance == 1)
        values = np.where(finishes, self.loss_if_finished(), np.inf)
        drawn = finishes & self.unknown
        cells = self[drawn]
        sd = widening * cells.sd
        bounds = (cells.floor - cells.mean) / sd, (self.scale.ceiling - cells.mean) / sd
        values[drawn] = self.scale.loss(
            cells.mean + sd * normal.truncated_quantile(share[drawn] / cells.chance, *bounds)
        )
        return values

    def interval(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        """The best and the worst loss of an interval that holds the run with this chance.

        It is central unless it reaches failure. Then it holds all failures, and leaves out only the best runs.
        """
        upper = (1 + level) / 2
        lower = np.where(self.chance <= upper, 1 - level, 1 - upper)
        best, worst = (self.quantile(share, self.widening) for share in (lower, upper))
        return self.penalised(best), self.penalised(worst)

    def penalised(self, values: np.ndarray) -> np.ndarray:
        """Losses with the penalty in place of infinity."""
        return np.where(np.isinf(values), self.scale.objective.penalty, values)

    def averaged(self, weights: Any) -> "Belief":
        """Mixtures of these rows, one for each row of `weights`. The Gaussian has the mixture's mean and variance."""
        mean = weights @ self.mean
        variance = weights @ (self.mean**2 + self.sd**2) - mean**2
        chance = 1 - weights @ (1 - self.chance)  # Exactly one where nothing fails.
        floor = np.broadcast_to(-np.inf, mean.shape)
        return Belief(self.scale, weights @ self.loss, chance.clip(0, 1), mean, np.sqrt(variance.clip(1e-4)), floor)

    def mixed(self, other: "Belief", share: np.ndarray | float) -> "Belief":
        """Each cell is the other's with the chance `share`, and else this one's."""
        shift = other.mean - self.mean
        variance = self.sd**2 + share * (other.sd**2 - self.sd**2) + share * (1 - share) * shift**2
        return replace(
            self,
            loss=self.loss + share * (other.loss - self.loss),
            chance=self.chance + share * (other.chance - self.chance),
            mean=self.mean + share * shift,
            sd=np.sqrt(variance),
        )


def _expectation(scale: Scale, mean: np.ndarray, sd: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The expected loss and the chance of finishing: the loss's smooth part by quadrature, and its jump exactly."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(_QUADRATURE_NODES)
    smooth = np.zeros_like(mean)
    for node, weight in zip(nodes, weights / weights.sum(), strict=True):
        smooth += weight * scale.loss(mean + node * sd)
    chance = normal.cdf((scale.failure_score - mean) / sd) if scale.can_fail else np.ones_like(mean)
    return smooth + (scale.objective.penalty - scale.losses[-1]) * (1 - chance), chance


def _expectation_above(
    scale: Scale, mean: np.ndarray, sd: np.ndarray, floor: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The same, given that the score lies above the floor. The quadrature is over the quantiles of finished runs."""
    low = (floor - mean) / sd
    high = (scale.failure_score - mean) / sd
    chance = (-np.expm1(normal.log_tail(high) - normal.log_tail(low))).clip(0, 1)
    nodes, weights = np.polynomial.legendre.leggauss(_QUADRATURE_NODES)
    finished = np.zeros_like(mean)
    for share, weight in zip((nodes + 1) / 2, weights / 2, strict=True):
        finished += weight * scale.loss(mean + sd * normal.truncated_quantile(share, low, high))
    return chance * finished + (1 - chance) * scale.objective.penalty, chance


def _frail_chance(scale: Scale, mean: np.ndarray, sd: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """The chance of finishing, if the Gaussian's hazard has an unknown factor of mean 1.

    With a gamma factor of variance v, a run outlasts the cumulative hazard H with the chance (1 + v H)^(−1/v). The
    scale's frailty holds in full for the hazard beyond the horizon. For that before it, it holds by the chance that the
    run should have ended already, so a run that was stopped at once is like one that was never made.
    """
    ends = floor, np.maximum(floor, scale.horizon), scale.failure_score
    at_floor, at_horizon, at_cutoff = (-normal.log_tail((end - mean) / sd) for end in ends)
    hazard = np.maximum(at_cutoff - at_floor, 1e-12)
    tested = (at_horizon - at_floor) * np.exp(-at_floor)
    variance = scale.frailty * np.maximum(1 - tested / hazard, 1e-12)
    return -np.expm1(-np.log1p(variance * hazard) / variance)
