"""How far the runs of a table of runtimes have come, and how long further ones will take."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alors.completion.observations import fit_scale
from alors.data.scenario import Scenario
from alors.inference import normal
from alors.inference.scale import Scale

# A run that was stopped may never finish, however quick all finished runs were. So a rerun is expected to take at
# least this share of its limit.
_LEAST_RERUN_SHARE = 1 / 3


@dataclass(frozen=True)
class TableState:
    """Tables of instances × algorithms.

    Attributes
    ----------
    times : ndarray
        The time of a cell whose run finished, and infinity for any other.
    reached : ndarray
        The time that a cell's run lasted without finishing: its limit if it was stopped, and the cutoff if it failed.
        It is zero for the other cells.
    is_open : ndarray
        Whether the cell was never run, or only stopped.
    scale : Scale or None
        The distribution of all runtimes, or None before any run has ended.
    """

    cutoff: float
    times: np.ndarray
    reached: np.ndarray
    is_open: np.ndarray
    scale: Scale | None

    @classmethod
    def of(cls, scenario: Scenario) -> "TableState":
        objective = scenario.objective
        runs = scenario.runs.current()
        finished = runs[runs.finished]
        times = np.nan_to_num(finished.means(finished.value), nan=np.inf)
        is_open = runs[~runs.stopped].counts() == 0
        reached = np.where(is_open, np.nan_to_num(runs.longest_limits()), objective.time_limit * np.isinf(times))
        return cls(objective.time_limit, times, reached, is_open, None if is_open.all() else fit_scale(runs, objective))

    @cached_property
    def best(self) -> np.ndarray:
        """Each instance's shortest time, or infinity."""
        return self.times.min(axis=1)

    @cached_property
    def solved(self) -> np.ndarray:
        return np.isfinite(self.best)

    @cached_property
    def longest(self) -> np.ndarray:
        """Each instance's longest run that did not finish."""
        return self.reached.max(axis=1)

    @property
    def never_run(self) -> np.ndarray:
        return self.is_open & (self.reached == 0)

    def expected_times(self, rows: np.ndarray, columns: np.ndarray, limits: np.ndarray) -> np.ndarray:
        """The mean cost of these runs, if each takes at least as long as its cell has, and as its instance's best.

        With the survival function S of all runs, one that lasts for t costs t + ∫ S / S(t), integrated up to its limit.
        """
        if self.scale is None:
            return limits
        least = np.where(self.solved, self.best, self.longest)[rows]
        least = np.minimum(np.maximum(least, self.reached[rows, columns]), limits)
        knots, survival, area = self._survival
        further = np.interp(limits, knots, area) - np.interp(least, knots, area)
        times = least + further / np.interp(least, knots, survival)
        return np.clip(times, _LEAST_RERUN_SHARE * limits * (self.reached[rows, columns] > 0), limits)

    @cached_property
    def _survival(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Some times, the share of runs that last beyond each, and its integral up to each."""
        assert self.scale is not None
        knots = np.append(0, self.scale.losses)
        survival = np.append(1, normal.cdf(-self.scale.scores)).clip(1e-9)
        return knots, survival, np.append(0, np.cumsum(np.diff(knots) * survival[:-1]))
