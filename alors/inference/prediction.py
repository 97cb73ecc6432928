"""The one distribution from which every answer about new instances is read."""

from dataclasses import dataclass, replace

import numpy as np

from alors.inference import normal
from alors.inference.belief import Belief
from alors.inference.warm_start import Deviation, condition
from alors.support.numerics import systematic_sample

# Runs can show that the features misled, but only if every training instance keeps some weight.
_BACKGROUND = 0.3


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """For some instances, a distribution over whole rows of the table of runs.

    Attributes
    ----------
    rows : Belief
        The rows that an instance may have.
    weights : ndarray
        Instances × rows: the chance of each. Plans and next runs read from these how algorithms fail together.
    cells : Belief
        Instances × algorithms: each run's distribution alone, with its expected loss, chance and interval.
    risk : ndarray
        Instances × algorithms: what orders the algorithms. The expected loss rises with it.
    is_warm : bool
        Whether it is for one instance that has runs.
    """

    rows: Belief
    weights: np.ndarray
    cells: Belief
    risk: np.ndarray
    is_warm: bool = False

    def __getitem__(self, instances: np.ndarray | slice) -> "Prediction":
        return replace(self, weights=self.weights[instances], cells=self.cells[instances], risk=self.risk[instances])

    def sample(self, size: int) -> Belief:
        """Rows for the first instance, in proportion to their weights."""
        return self.rows[systematic_sample(self.weights[0], size)]

    def given(self, runs: Belief, deviation: Deviation, trust: float) -> "Prediction":
        """The prediction for one instance after its runs, which are one row with the known and stopped cells."""
        share = trust * (1 - _BACKGROUND)
        prior = share * self.weights[0] + (1 - share) / self.weights.shape[1]
        rows, weights = condition(self.rows, deviation, prior, runs)
        after = rows.averaged(weights[None])
        cells = self.cells.mixed(after, self._news_in(runs))
        cells = replace(cells, floor=runs.floor[None]).where(runs.unknown[None], runs)
        failed = ~cells.unknown & (cells.chance == 0)  # It comes last, even behind a run that is as bad.
        return Prediction(rows, weights[None], cells, np.where(failed, np.inf, cells.loss), is_warm=True)

    def _news_in(self, runs: Belief) -> float:
        """How far to move from the calibrated prediction before the runs to the mixture after them, from 0 to 1.

        A run that ended is always news. Stopped runs are news by the chance that one of them would have finished by its
        limit if it finishes at all, so that a run which was stopped at once changes nothing.
        """
        if not runs.unknown.all():
            return 1.0
        cells = self.cells[0]
        by_limit = normal.cdf((runs.floor - cells.mean) / cells.sd)
        by_cutoff = normal.cdf((cells.scale.failure_score - cells.mean) / cells.sd)
        return float(1 - np.prod(1 - np.minimum(by_limit / by_cutoff, 1)))


def without_dust(risk: np.ndarray) -> np.ndarray:
    """Risks to 40 binary digits, so that rounding errors do not break what is really a tie."""
    fraction, exponent = np.frexp(risk)
    return np.ldexp(np.round(fraction * 2.0**40), exponent - 40)


def best(risk: np.ndarray) -> np.ndarray:
    """Each row's best column. Ties go to the first."""
    return without_dust(risk).argmin(axis=1)


def ranks(risk: np.ndarray) -> np.ndarray:
    """Each cell's rank in its row, from 1. Ties go to the first."""
    return without_dust(risk).argsort(axis=1, kind="stable").argsort(axis=1) + 1
