"""What counts as good: a short runtime under a cutoff, or a quality in some direction."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from alors.errors import InputError

DEFAULT_PAR = 10


@dataclass(frozen=True)
class Objective:
    """Turns the values of runs into losses, where lower is better, and says what a failure costs.

    Attributes
    ----------
    cutoff : float or None
        The time limit. With one the measure is a runtime, and without one it is a quality.
    maximize : bool
        Whether a higher quality is better.
    par : float
        The k of PAR-k: the number of cutoffs that a failed run costs.
    worst : float
        The worst known loss, which is what a failed run costs if the measure is a quality.
    relative : bool
        Whether a quality counts by its `relative_difference` from the best known value on its instance. Losses,
        predictions and scores are then such differences.
    """

    cutoff: float | None = None
    maximize: bool = False
    par: float = DEFAULT_PAR
    worst: float = 0.0
    relative: bool = False

    @classmethod
    def checked(
        cls, cutoff: Any = None, maximize: bool = False, par: Any = DEFAULT_PAR, relative: bool = False
    ) -> "Objective":
        """The objective that a user's arguments describe. A cutoff of 0 is none, as in ASlib."""
        if not isinstance(par, Real) or not 1 <= float(par) < math.inf:
            raise InputError(f"par is the number of cutoffs that a failure costs; it must be 1 or more, not {par!r}")
        if cutoff is None or cutoff == 0:
            if par != DEFAULT_PAR:
                raise InputError("par counts a failure in cutoffs, so it needs a cutoff")
            return cls(None, bool(maximize), relative=bool(relative))
        if not isinstance(cutoff, Real) or not 0 < float(cutoff) < math.inf:
            raise InputError(f"the cutoff must be a positive number, not {cutoff!r}")
        if maximize:
            raise InputError("a cutoff makes the measure a runtime, which cannot be maximised: give one or the other")
        if relative:
            raise InputError(
                "a relative loss is for a quality, but a cutoff makes the measure a runtime: give one only"
            )
        return cls(float(cutoff), False, float(par))

    def seeing(self, values: np.ndarray) -> "Objective":
        """This objective for a table with these values, the worst of which sets the cost of a failed quality run."""
        if self.is_runtime:
            return self
        if self.relative and np.isinf(values).any():
            return replace(self, worst=1.0)
        losses = self.sign * values[np.isfinite(values)]
        return replace(self, worst=float(losses.max()) if losses.size else 0.0)

    @property
    def is_runtime(self) -> bool:
        """Whether runs take time out of a cutoff. Only then do limits, feature costs and timed plans apply."""
        return self.cutoff is not None

    @property
    def time_limit(self) -> float:
        """The cutoff, or infinity if there is none."""
        return math.inf if self.cutoff is None else self.cutoff

    @property
    def sign(self) -> int:
        """The factor that turns a value into a loss, and back."""
        return -1 if self.maximize else 1

    @property
    def penalty(self) -> float:
        """The loss of a failed run."""
        return self.par * self.time_limit if self.is_runtime else self.worst

    @property
    def score_name(self) -> str:
        """What a mean of losses is called, such as "PAR10"."""
        return f"PAR{self.par:g}" if self.is_runtime else "performance"

    def loss(self, values: np.ndarray) -> np.ndarray:
        """Values as losses. Infinity is a failure, and NaN stays unknown."""
        return np.where(np.isinf(values), self.penalty, self.sign * values)

    def value(self, losses: Any) -> Any:
        """Losses in the user's units and direction."""
        return self.sign * losses

    def describe(self, measure: str) -> str:
        """A few words for output, such as "cutoff 60" or "higher accuracy is better"."""
        if not self.is_runtime:
            goal = f"{'higher' if self.maximize else 'lower'} {measure} is better"
            return f"{goal}, relative to each instance's best" if self.relative else goal
        if self.par == DEFAULT_PAR:
            return f"cutoff {self.cutoff:g}"
        return f"cutoff {self.cutoff:g}, {self.score_name}"


def relative_difference(values: np.ndarray, best: np.ndarray) -> np.ndarray:
    """(value − best) / the larger of their sizes: the primal gap of optimisation contests, with its sign.

    It lies between −1 and 1, whatever the scale. It is 0 where both are 0, and ±1 where their signs differ.
    """
    size = np.maximum(np.abs(values), np.abs(best))
    return ((values - best) / np.where(size > 0, size, 1)).clip(-1, 1)


def timeout_chance(times: np.ndarray, limit: np.ndarray | float, sharpness: float) -> np.ndarray:
    """The chance that a run of this length would outlast the limit on a similar instance.

    Runtimes scatter by factors, so the curve is logistic in log time. It is a half at the limit itself.
    """
    return 1 - 1 / (1 + (times / limit) ** sharpness)
