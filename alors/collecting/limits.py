"""The rule that shares out time among the runs of a table of runtimes.

A selector learns from instances on which some algorithms finish and others are clearly slower. So time goes to two
things. A *search* tries a few algorithms on an unsolved instance, under a long limit. A *comparison* runs the others on
a solved one, but only until they are clearly slower than its best. One number, the effort, sets all limits.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from alors.collecting.state import TableState

_CLEARLY_SLOWER = 3  # A comparison lasts for this many times its instance's best time.
_LEAST_GROWTH = 2  # A rerun starts from the beginning, so it must last at least this many times as long.
_SHORTEST_SHARE = 1 / 50  # No limit is shorter than this share of the effort, since tiny differences decide nothing.
_LEAST_SOLVED_SHARE = 0.1  # A limit under which fewer instances are solved teaches too little, however many it covers.
_FEW_INSTANCES = 5
_BISECTIONS = 12


def search_tries(algorithms: int) -> int:
    """How many algorithms a search tries: the leaders, whose number grows slowly with the portfolio, and one more.

    That one is drawn at random. It may be slow to start, and yet solve what the leaders do not.
    """
    return math.isqrt(algorithms) + 1


class Candidates(NamedTuple):
    """Runs that could be made, as positions in the table."""

    rows: np.ndarray
    columns: np.ndarray
    limits: np.ndarray
    expected_times: np.ndarray

    def taking(self, chosen: np.ndarray | slice) -> "Candidates":
        return Candidates(*(field[chosen] for field in self))


class Allocation:
    """The runs that are due at each level of effort.

    The effort is the limit of a search. Beyond the cutoff it makes searches try more algorithms, and comparisons last
    longer, until every run has the whole cutoff.
    """

    def __init__(self, state: TableState, hopeless: np.ndarray, rng: np.random.Generator) -> None:
        self.state = state
        count, algorithms = state.times.shape
        # Tables are kept with the instances in their turns, and with each one's algorithms in the order to try them.
        rows = rng.permutation(count)
        preference = rng.random((count, algorithms))
        self._tries = search_tries(algorithms)
        leaders = _leaders(state, self._tries - 1)
        preference[:, leaders] = np.arange(-len(leaders), 0)
        self._rows = rows
        self._columns = preference[rows].argsort(axis=1)
        self._reached = state.reached[rows[:, None], self._columns]
        self._is_open = state.is_open[rows[:, None], self._columns]
        self._best = state.best[rows, None]
        self._has_hope = ~hopeless[rows, None]

    def everything(self) -> Candidates:
        """All runs that the table lacks, under the cutoff."""
        return self._listed(self._is_open * self.state.cutoff)

    def first_runs(self, limit: float) -> Candidates:
        """A run under this limit for each cell that has had none."""
        return self._listed((self._is_open & (self._reached == 0) & self._has_hope) * limit)

    def due(self, effort: float) -> Candidates:
        """The searches and comparisons that this effort asks for, instance by instance."""
        cutoff = self.state.cutoff
        longest = min(effort, cutoff)
        comparisons = np.clip(_CLEARLY_SLOWER * self._best, min(_SHORTEST_SHARE * effort, cutoff), longest)
        untried = self._is_worth(longest)
        number = (~untried).sum(axis=1, keepdims=True) + untried.cumsum(axis=1)
        is_search = (number <= self._tries * max(effort / cutoff, 1)) | (self._reached == 0)
        limits = np.where(np.isfinite(self._best), comparisons, longest * (is_search & self._has_hope))
        return self._listed(limits * self._is_worth(limits))

    def effort_for(self, budget: float, cost: Callable[[Candidates], float]) -> float:
        """The least effort whose runs cost the budget, or a higher one if hardly any instance is solved within it."""
        cutoff = self.state.cutoff
        low = min(budget / self._is_open.size, cutoff)
        high = cutoff * max(1 / _SHORTEST_SHARE, self._is_open.shape[1])
        for _ in range(_BISECTIONS):
            middle = math.sqrt(low * high)
            if cost(self.due(middle)) > budget:
                high = middle
            else:
                low = middle
        while high < cutoff and self._solves_too_few(high):
            high *= _LEAST_GROWTH
        return high

    def _solves_too_few(self, limit: float) -> bool:
        state = self.state
        solved = (state.best <= limit).sum()
        tried = ((state.best <= limit) | (_LEAST_GROWTH * state.longest > limit)).sum()
        return bool(solved < _LEAST_SOLVED_SHARE * (tried - _FEW_INSTANCES))

    def _is_worth(self, limits: np.ndarray | float) -> np.ndarray:
        """Whether a run under these limits would tell enough that is new."""
        return self._is_open & ((limits >= _LEAST_GROWTH * self._reached) | (limits == self.state.cutoff))

    def _listed(self, limits: np.ndarray) -> Candidates:
        turns, places = np.nonzero(limits)
        cells = self._rows[turns], self._columns[turns, places], limits[turns, places]
        return Candidates(*cells, self.state.expected_times(*cells))


def _leaders(state: TableState, count: int) -> list[int]:
    """Greedily, the algorithms that add most to those before them: in instances solved, and less so in speed."""
    times = state.times[state.solved]
    slowest = times[np.isfinite(times)].max(initial=0) or 1
    merits = 1 / (1 + times / slowest)
    achieved = np.zeros((len(times), 1))
    leaders = []
    for _ in range(count):
        gains = np.maximum(merits - achieved, 0).sum(axis=0)
        if not gains.any():
            break
        leaders.append(int(gains.argmax()))
        achieved = np.maximum(achieved, merits[:, leaders[-1:]])
    return leaders
