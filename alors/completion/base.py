"""The interface of completion methods."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from alors.data.scenario import Scenario
from alors.errors import InputError, require_level
from alors.inference.belief import Belief
from alors.support.numerics import centred, known_mean


class Completion(BaseEstimator):
    """A method that fills in a table of runs. To add one, subclass this and write `factorize`.

    Attributes
    ----------
    instance_factors_, algorithm_factors_ : DataFrame
        U and V, with one row per name, in sorted order. A lower product U Vᵀ means a better algorithm.
    """

    def factorize(self, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return U and V such that each row of U Vᵀ orders the algorithms as `ranks` does.

        `ranks` holds each instance's known runs as ranks between -1 (best) and 1 (worst), and NaN for the others.
        """
        raise NotImplementedError

    def fit(self, scenario: Scenario | pd.DataFrame) -> Self:
        """Learn from a scenario, or from a table of losses: lower is better, and NaN was never run."""
        scenario = scenario if isinstance(scenario, Scenario) else Scenario(scenario)
        if scenario.performance.isna().all(axis=None):
            raise InputError("there are no runs to learn from; suggest tells which to make first")
        self.instances_, self.algorithms_, self.sign_ = scenario.instances, scenario.algorithms, scenario.sign
        scenario = scenario.sorted_by_name()
        self.belief_, instances, algorithms = self._infer(scenario)
        names = [f"factor_{k + 1}" for k in range(instances.shape[1])]
        self.instance_factors_ = pd.DataFrame(instances, scenario.instances, names)
        self.algorithm_factors_ = pd.DataFrame(algorithms, scenario.algorithms, names)
        self.expected_ = self._expected(scenario)
        return self

    def _expected(self, scenario: Scenario) -> np.ndarray:
        return self.belief_.expected()

    def _infer(self, scenario: Scenario) -> tuple[Belief, np.ndarray, np.ndarray]:
        """Put the factorisation's order on the scale of the runs: a level per instance, and one slope."""
        belief, ranks = Belief.of(scenario), scenario.loss.rank(axis=1)
        instances, algorithms = self.factorize(((2 * ranks - 1).div(ranks.count(axis=1), axis=0) - 1).to_numpy())
        order = centred(instances @ algorithms.T)
        x, y = (t - known_mean(t, 1)[:, None] for t in (np.where(belief.unknown, np.nan, order), belief.mean))
        slope = max(np.nansum(x * y) / (np.nansum(x * x) + 1e-12), 1e-3)
        mean = slope * order + known_mean(belief.mean - slope * order, 1)[:, None]
        sd = max(np.sqrt(np.nanmean((belief.mean - mean) ** 2)), 0.1)
        return belief.guessing(mean, sd), instances, algorithms * slope

    def complete(self) -> pd.DataFrame:
        """The table of runs in the user's units: known cells kept, failures as their penalty, the rest as expected."""
        check_is_fitted(self)
        return self._labelled(self.sign_ * self.expected_)

    def uncertainty(self, level: float = 0.8) -> pd.DataFrame:
        """For each (instance, algorithm): `expected`, the `chance` of success, and an interval `low` to `high`."""
        check_is_fitted(self)
        columns = uncertainty_columns(self.belief_, self.expected_, self.belief_.chance(), self.sign_, level)
        return tidy({name: self._labelled(table) for name, table in columns.items()})

    def _labelled(self, table: np.ndarray) -> pd.DataFrame:
        frame = pd.DataFrame(table, self.instance_factors_.index, self.algorithm_factors_.index)
        return frame.loc[self.instances_, self.algorithms_]


def require_completion(method: object) -> None:
    if not isinstance(method, Completion | None):
        raise InputError(f"{method!r} is no completion method; see alors.completion")


def uncertainty_columns(
    belief: Belief, expected: np.ndarray, chance: np.ndarray, sign: int, level: float
) -> dict[str, np.ndarray]:
    require_level(level)
    low, high = (sign * end for end in belief.interval(level)[::sign])
    return {"expected": sign * expected, "chance": chance, "low": low, "high": high}


def tidy(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Tables of one shape as the columns of a table with a row per (instance, algorithm)."""
    first = next(iter(tables.values()))
    cells = pd.MultiIndex.from_product([first.index, first.columns], names=["instance", "algorithm"])
    return pd.DataFrame({name: table.to_numpy().ravel() for name, table in tables.items()}, cells)
