"""What is known and guessed about each cell of a table of runs."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri

from alors.data.scenario import Scenario

_KNOTS = 512
_MOST_CELLS = 3000
_LEAST_LIKENESS = 0.95
_POWERS = np.linspace(0.05, 1, 20)
_WIDENINGS = 2 ** np.linspace(-1, 1.5, 21)
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(11)


def failures(scenario: Scenario) -> np.ndarray:
    """Which cells are failures; with repetitions, that includes a penalised mean past the cutoff."""
    return scenario.performance.to_numpy() > (scenario.cutoff or np.finfo(float).max)


@dataclass(frozen=True)
class Scale:
    """The increasing map from losses to normal scores, on which the models are Gaussian.

    It follows the quantiles of the known runs, so units, zeros and heavy tails do not matter. For a quality it is
    smoothed to a power curve, since quantiles would stretch the tiny differences where many runs nearly tie. A failure
    is censored: its score is only known to lie above `limit`.
    """

    losses: np.ndarray
    scores: np.ndarray
    limit: float
    penalty: float
    cutoff: float | None
    can_fail: bool

    @classmethod
    def of(cls, scenario: Scenario) -> "Scale":
        loss, failed = scenario.loss.to_numpy(), failures(scenario)
        solved = np.sort(loss[~np.isnan(loss) & ~failed])
        total = len(solved) + failed.sum() + 1
        losses = np.unique(solved[np.linspace(0, len(solved) - 1, min(len(solved), _KNOTS)).round().astype(int)])
        midranks = (np.searchsorted(solved, losses, "left") + np.searchsorted(solved, losses, "right") + 1) / 2
        scores, limit = ndtri(midranks / total), float(ndtri((len(solved) + 0.5) / total))
        if not scenario.cutoff and len(losses) > 2:
            scores = _smoothed(losses, scores)
        if (worst := scenario.cutoff or scenario.penalty) > losses.max(initial=-np.inf):
            losses, scores = np.append(losses, worst), np.append(scores, limit)
        return cls(losses, scores, limit, scenario.penalty, scenario.cutoff, bool(scenario.cutoff or failed.any()))

    def score(self, loss: np.ndarray, failed: np.ndarray) -> np.ndarray:
        """Normal scores; a failure gets the median of the censored tail."""
        scores = np.where(failed, -ndtri(ndtr(-self.limit) / 2), np.interp(loss, self.losses, self.scores))
        return np.where(np.isnan(loss), np.nan, scores)

    def loss(self, score: np.ndarray) -> np.ndarray:
        return np.where(score > self.limit, self.penalty, np.interp(score, self.scores, self.losses))

    def risk(self, loss: np.ndarray) -> np.ndarray:
        """The loss to expect on a *similar* instance: a run of length t times out there with chance t / (t + cutoff).

        Near misses so count against an algorithm, which lets every run inform a choice that rare timeouts decide.
        """
        if not self.cutoff:
            return loss
        return np.where(loss > self.cutoff, loss, loss + (self.penalty - self.cutoff) * loss / (loss + self.cutoff))

    def chance(self, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
        """The chance that a Gaussian score is not a failure."""
        return ndtr((self.limit - mean) / np.maximum(sd, 1e-9)) if self.can_fail else np.ones_like(mean)

    def expect(self, values: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
        """The mean of a function that is given at the knots: its smooth part by quadrature, its jump exactly."""
        smooth = np.zeros_like(mean)
        for node, weight in zip(_NODES, _NODE_WEIGHTS / _NODE_WEIGHTS.sum(), strict=True):
            smooth += weight * np.interp(mean + node * sd, self.scores, values)
        return smooth + (self.penalty - values[-1]) * (1 - self.chance(mean, sd))


def _smoothed(losses: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The power of the distance from the best loss that is most like these scores, if any is; it keeps their ends."""
    distances = (losses - losses[0]) / np.ptp(losses)
    curves = (distances + distances[1]) ** _POWERS[:, None]  # At zero, a small power would make the best an outlier.
    likeness = np.corrcoef(scores, curves)[0, 1:]
    best = curves[likeness.argmax()]
    return np.interp(best, best[[0, -1]], scores[[0, -1]]) if likeness.max() > _LEAST_LIKENESS else scores


@dataclass(frozen=True)
class Belief:
    """A Gaussian over each cell's normal score. Where the loss is `known` (not NaN), it stands and `sd` is zero."""

    scale: Scale
    known: np.ndarray
    mean: np.ndarray
    sd: np.ndarray
    widening: float = 1.0  # of intervals alone: real errors have other tails than a Gaussian

    @classmethod
    def of(cls, scenario: Scenario) -> "Belief":
        """The known cells alone; the others are NaN until `guessing` fills them."""
        scale, loss = Scale.of(scenario), scenario.loss.to_numpy()
        return cls(scale, loss, scale.score(loss, failures(scenario)), np.zeros_like(loss))

    def guessing(self, mean: np.ndarray, sd: np.ndarray | float) -> "Belief":
        unknown = self.unknown
        return replace(self, mean=np.where(unknown, mean, self.mean), sd=np.where(unknown, sd, 0.0))

    def __getitem__(self, index: np.ndarray | tuple[np.ndarray | slice, ...]) -> "Belief":
        return replace(self, known=self.known[index], mean=self.mean[index], sd=self.sd[index])

    @property
    def unknown(self) -> np.ndarray:
        return np.isnan(self.known)

    def expected(self) -> np.ndarray:
        return self._filled(self.known, self.scale.losses)

    def risk(self) -> np.ndarray:
        return self._filled(self.scale.risk(self.known), self.scale.risk(self.scale.losses))

    def _filled(self, known: np.ndarray, at_knots: np.ndarray) -> np.ndarray:
        table, unknown = known.copy(), self.unknown
        table[unknown] = self.scale.expect(at_knots, self.mean[unknown], self.sd[unknown])
        return table

    def chance(self) -> np.ndarray:
        return np.where(self.unknown, self.scale.chance(self.mean, self.sd), self.mean <= self.scale.limit)

    def at(self, deviations: np.ndarray | float) -> np.ndarray:
        """The loss this many standard deviations above the mean: a quantile or, for normal noise, a draw."""
        return np.where(self.unknown, self.scale.loss(self.mean + deviations * self.sd), self.known)

    def interval(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        """The best and worst loss of a central interval; one that reaches failure gives all its slack to the best."""
        reach = self.widening * ndtri((1 + level) / 2)
        may_fail = self.mean + reach * self.sd > self.scale.limit
        return self.at(np.where(may_fail, -self.widening * ndtri(level), -reach)), self.at(reach)


def widening(scale: Scale, mean: np.ndarray, sd: np.ndarray, loss: np.ndarray) -> float:
    """The factor on these held-out Gaussians with which their 80% intervals cover 80% of the true losses.

    An interval that holds failure alone cannot shrink. It is left out, or the others would have to make up for it.
    """
    mean, sd, loss = (cells[:: len(loss) // _MOST_CELLS + 1] for cells in (mean, sd, loss))
    misses = []
    for factor in _WIDENINGS:
        low, high = Belief(scale, np.full_like(mean, np.nan), mean, sd, factor).interval(0.8)
        covered = ((low <= loss) & (loss <= high))[low < scale.penalty]
        misses.append(abs(covered.sum() - 0.8 * len(covered)) / (len(covered) + 1) + abs(np.log(factor)) / 100)
    return float(_WIDENINGS[np.argmin(misses)])
