"""What each lane runs, given weights on a sample of instances. One core is the case of a single lane."""

from dataclasses import dataclass

import numpy as np

from alors.scheduling.chances import finish_chance, risk
from alors.scheduling.hedges import Hedger, Hedges
from alors.scheduling.plan import Action

_DUST = 1e-6  # Avoids 0 / 0, and lets algorithms that add nothing be ordered by their own merit.


@dataclass(frozen=True, eq=False, repr=False)
class Lane:
    """One core's runs for each of some instances: hedges with budgets in cutoffs, and then the main algorithm."""

    hedges: Hedges
    main: np.ndarray

    @classmethod
    def without_hedges(cls, main: np.ndarray) -> "Lane":
        return cls(Hedges.none(main), main)

    def actions(self) -> list[Action]:
        """The runs as the player takes them, for all the instances at once."""
        places = np.flatnonzero(self.hedges.budgets.any(axis=0))
        hedges = [Action(self.hedges.algorithms[:, place], self.hedges.budgets[:, place]) for place in places]
        return [*hedges, Action(self.main)]


class Optimiser:
    """Fills lanes greedily: first every lane's main algorithm, then every lane's hedges.

    Each choice weights an instance of the sample by how likely the other lanes are to fail on it.

    Parameters
    ----------
    times : ndarray
        The sample, instances × algorithms, in cutoffs.
    left : float
        The share of the cutoff that is left when the lanes start.
    par, penalties
        As in `Hedger`.
    """

    def __init__(self, times: np.ndarray, left: float, par: float, penalties: np.ndarray) -> None:
        self._left = left
        self._solvable = np.isfinite(times).any(axis=1)  # No plan makes a difference on the others.
        times = times[self._solvable] / left
        self._hedger = Hedger(times, par, penalties)
        self._risks = (risk(times.T, par) / par).astype(np.float32)
        self._fails = (1 - finish_chance(times.T)).astype(np.float32)
        self._unlike: dict[int, np.ndarray] = {}

    def mains(self, weights: np.ndarray, given: np.ndarray, count: int) -> np.ndarray:
        """Instances × `count`: the `given` main algorithms, then in turn the one that best covers for those so far."""
        if given.shape[1] >= count:
            return given
        weights = self._on_solvable(weights)
        mains = given
        at_risk = self._risks[given].min(axis=1)
        while mains.shape[1] < count:
            gains = (weights * at_risk) @ (1 - self._risks).T * self._independence(mains)
            best = np.where(self._taken(mains), -np.inf, gains).argmax(axis=1)
            at_risk = np.minimum(at_risk, self._risks[best])
            mains = np.column_stack([mains, best])
        return mains

    def _independence(self, mains: np.ndarray) -> np.ndarray:
        """Instances × algorithms: how unlike the nearest of `mains` each algorithm is, from 0 to 1.

        A product of risks assumes that algorithms time out independently, by which even a copy would be a second
        chance. This is the risk that an algorithm really removes on the sample, as a share of what the product says.
        """
        used, places = np.unique(mains, return_inverse=True)
        for main in set(used.tolist()) - self._unlike.keys():
            removed = np.maximum(self._risks[main] - self._risks, 0).sum(axis=1)
            promised = (1 - self._risks) @ self._risks[main]
            self._unlike[main] = (removed + _DUST) / (promised + _DUST)
        return np.array([self._unlike[main] for main in used.tolist()])[places.reshape(mains.shape)].min(axis=1)

    def lanes(self, weights: np.ndarray, mains: np.ndarray, fixed: int = 0) -> list[Lane]:
        """A lane with hedges for each column of `mains`, but for the first `fixed`, which run elsewhere.

        The last lane chooses first, so that the best algorithms give up the least time.
        """
        weights = self._on_solvable(weights)
        taken = self._taken(mains)
        lanes: list[Lane] = []
        for place in reversed(range(fixed, mains.shape[1])):
            main = mains[:, place]
            earlier_fail = self._fails[mains[:, :place]].prod(axis=1)
            hedges = self._hedger.plan(weights * earlier_fail, main, taken)
            lanes.insert(0, Lane(Hedges(hedges.algorithms, hedges.budgets * self._left), main))
            if place > fixed:
                np.put_along_axis(taken, hedges.algorithms, True, axis=1)
                weights = weights * self._hedger.failure_chance(hedges, main)
        return lanes

    def _on_solvable(self, weights: np.ndarray) -> np.ndarray:
        return weights.astype(np.float32, copy=False).compress(self._solvable, axis=1)

    def _taken(self, mains: np.ndarray) -> np.ndarray:
        """Instances × algorithms: whether the algorithm is one of the instance's `mains`."""
        taken = np.zeros((len(mains), len(self._risks)), bool)
        np.put_along_axis(taken, mains, True, axis=1)
        return taken


def best_together(losses: np.ndarray, weights: np.ndarray, first: int, count: int) -> list[int]:
    """For a quality measure: the `first` algorithm, then in turn the one that lowers the expected least loss most.

    `losses` is a sample of instances × algorithms, and `weights` are one instance's weights on it.
    """
    chosen = [first]
    while len(chosen) < min(count, losses.shape[1]):
        least = losses[:, chosen].min(axis=1, keepdims=True)
        expected = weights @ np.minimum(losses, least)
        expected[chosen] = np.inf
        order = np.lexsort((weights @ losses, expected))  # Ties go to the better algorithm.
        chosen.append(int(order[0]))
    return chosen
