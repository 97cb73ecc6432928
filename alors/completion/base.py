"""The interface of completion methods."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from alors.completion.censored_factors import CensoredFactors
from alors.completion.observations import Observations
from alors.completion.uncertainty import row_per_cell, uncertainty_tables
from alors.data.scenario import Scenario
from alors.errors import InputError
from alors.inference.belief import Belief
from alors.support.numerics import centred, known_mean

_LEAST_SD = 0.1  # A factorisation can fit its few known cells exactly, and is no surer of the others for that.


class Completion(BaseEstimator):
    """A method that fills in a table of runs. To add one, subclass this and write `factorize`.

    Attributes
    ----------
    instance_factors_, algorithm_factors_ : DataFrame
        U and V, with one row per name, in sorted order. A lower product U Vᵀ means a better algorithm.
    """

    reads_features = False

    def factorize(self, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return U and V such that each row of U Vᵀ orders the algorithms as `ranks` does.

        `ranks` holds each instance's known runs as ranks between -1 (best) and 1 (worst), and NaN for the others.
        """
        raise NotImplementedError

    def fit(self, scenario: Scenario | pd.DataFrame) -> Self:
        """Learn from a scenario, or from a table of losses: lower is better, and NaN was never run."""
        scenario = scenario if isinstance(scenario, Scenario) else Scenario(scenario)
        require_runs(scenario)
        return self.holding(scenario, *self._infer(scenario.sorted_by_name()))

    def holding(self, scenario: Scenario, belief: Belief, instances: np.ndarray, algorithms: np.ndarray) -> Self:
        """Take on the result of a fit, whose rows and columns are sorted by name."""
        names = [f"factor_{k + 1}" for k in range(instances.shape[1])]
        self.instances_ = scenario.instances
        self.algorithms_ = scenario.algorithms
        self.belief_ = belief
        self.instance_factors_ = pd.DataFrame(instances, scenario.instances.sort_values(), names)
        self.algorithm_factors_ = pd.DataFrame(algorithms, scenario.algorithms.sort_values(), names)
        return self

    def _infer(self, scenario: Scenario) -> tuple[Belief, np.ndarray, np.ndarray]:
        """Put the factorisation's order on the scale of the runs, with a level for each instance and one slope."""
        observed = Observations.of(scenario)
        runs = _with_stopped_runs_guessed(observed)
        ranks = pd.DataFrame(np.where(observed.never_run, np.nan, runs.loss)).rank(axis=1)
        instances, algorithms = self.factorize(((2 * ranks - 1).div(ranks.count(axis=1), axis=0) - 1).to_numpy())
        order = centred(instances @ algorithms.T)
        scores = np.where(observed.stopped, observed.scale.score(runs.quantile(0.5)), observed.score)
        x = _row_contrasts(np.where(observed.never_run, np.nan, order))
        slope = max(np.nansum(x * _row_contrasts(scores)) / (np.nansum(x * x) + 1e-12), 1e-3)
        mean = slope * order + known_mean(scores - slope * order, 1)[:, None]
        sd = max(np.sqrt(np.nanmean((scores - mean) ** 2)), _LEAST_SD)
        return observed.guessing(mean, sd).where(observed.never_run, runs), instances, algorithms * slope

    def complete(self) -> pd.DataFrame:
        """The table of runs in the user's units: known cells kept, failures as their penalty, the rest as expected."""
        check_is_fitted(self)
        return self._labelled(self.belief_.scale.objective.value(self.belief_.loss))

    def uncertainty(self, level: float = 0.8) -> pd.DataFrame:
        """For each (instance, algorithm): `expected`, the `chance` of success, and an interval `low` to `high`."""
        check_is_fitted(self)
        tables = uncertainty_tables(self.belief_, level)
        return row_per_cell({name: self._labelled(table) for name, table in tables.items()})

    def _labelled(self, table: np.ndarray) -> pd.DataFrame:
        frame = pd.DataFrame(table, self.instance_factors_.index, self.algorithm_factors_.index)
        return frame.loc[self.instances_, self.algorithms_]


def _with_stopped_runs_guessed(observed: Observations) -> Belief:
    """Ranks cannot say "longer than this", so a small censored model first guesses how the stopped runs would end."""
    if not observed.stopped.any():
        return observed.guessing(0.0, 1.0)
    model = CensoredFactors(observed.rough_scores(), observed.lower_bounds(), rank=3)
    model.run(sweeps=20)
    return observed.guessing(*model.predictive())


def _row_contrasts(table: np.ndarray) -> np.ndarray:
    return table - known_mean(table, 1)[:, None]


def require_runs(scenario: Scenario) -> None:
    if scenario.performance.isna().all(axis=None):
        raise InputError("there are no runs to learn from; suggest tells which to make first")


def require_completion(method: object) -> None:
    if not isinstance(method, Completion | None):
        raise InputError(f"{method!r} is no completion method; see alors.completion")
