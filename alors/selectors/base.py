"""What all selectors share."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from alors.completion.base import require_runs
from alors.data.objective import DEFAULT_PAR, Objective
from alors.data.scenario import Scenario
from alors.errors import InputError, require_known
from alors.inference.prediction import best, ranks
from alors.scheduling.plan import Action, Schedule
from alors.scheduling.player import Replay, play
from alors.selectors.inputs import feature_rows, training_scenario


class Selector(BaseEstimator, ABC):
    """An estimator that orders the algorithms for each instance.

    Attributes
    ----------
    scenario_ : Scenario
        The training data, sorted by name.
    algorithms_ : Index
        The algorithms, in the order in which they were given.
    feature_steps_ : list of str
        The steps that `recommend` relies on, prerequisites first.
    configurations_ : dict of str to dict
        The parameters of each algorithm that is a configuration.
    """

    par: float = DEFAULT_PAR  # for subclasses whose constructor does not set it

    def __init__(
        self,
        *,
        cutoff: float | None = None,
        maximize: bool = False,
        par: float = DEFAULT_PAR,
        random_state: int | None = None,
    ) -> None:
        self.cutoff = cutoff
        self.maximize = maximize
        self.par = par
        self.random_state = random_state

    @abstractmethod
    def _fit(self, scenario: Scenario) -> None: ...

    @abstractmethod
    def _scores(self, features: pd.DataFrame) -> np.ndarray:
        """Instances × the algorithms of `scenario_`; lower is better."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from a `Scenario`, or from features and a table of performance, judged by `cutoff` or `maximize`."""
        scenario = training_scenario(X, y, Objective(self.cutoff, self.maximize, self.par))
        require_runs(scenario)
        self.instances_ = scenario.instances
        self.algorithms_ = scenario.algorithms
        self.feature_names_ = scenario.features.columns
        self.feature_steps_ = scenario.default_steps
        self.scenario_ = scenario.sorted_by_name()
        self._fit(self.scenario_)
        return self

    @property
    def configurations_(self) -> dict[str, dict[str, Any]]:
        return self.scenario_.configurations

    def recommend(self, features: Any) -> pd.Series:
        """The algorithm to run on each instance."""
        frame = self._features(features)
        return pd.Series(self.scenario_.algorithms[best(self._scores(frame))], frame.index, name="algorithm")

    def rank(self, features: Any) -> pd.DataFrame:
        """Each algorithm's rank on each instance; 1 is best, and ties go by name."""
        frame = self._features(features)
        return pd.DataFrame(ranks(self._scores(frame)), frame.index, self.scenario_.algorithms)[self.algorithms_]

    def schedule(self, features: Any) -> dict[str, Schedule]:
        """A plan for each instance."""
        picks = self.recommend(features)
        return {str(name): Schedule(steps=tuple(self.feature_steps_), main=pick) for name, pick in picks.items()}

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the picks' mean loss, so that higher is better.

        Only known runs can be picked. If `X` is a `Scenario` with feature costs, the selector pays for its steps.
        """
        check_is_fitted(self)
        trained = self.scenario_
        if isinstance(y, np.ndarray) and y.shape[1:] == self.algorithms_.shape:
            y = pd.DataFrame(y, getattr(X, "index", None), self.algorithms_)
        test = training_scenario(X, y, trained.objective)
        require_known(test.algorithms, trained.algorithms, "algorithm")
        if test.loss.isna().all(axis=None):
            raise InputError("there are no runs to score")
        features = test.features if isinstance(X, Scenario | pd.DataFrame) else X
        loss = test.loss.to_numpy()
        order = self.rank(features)[test.algorithms].to_numpy()
        picks = np.where(np.isnan(loss), np.inf, order).argmin(axis=1)
        picked = loss[np.arange(len(loss)), picks]
        return -float(np.nanmean(_after_steps(picked, test, self.feature_steps_)))

    def _features(self, features: Any) -> pd.DataFrame:
        check_is_fitted(self)
        frame = feature_rows(features, self.feature_names_, self._needed())
        if not len(frame):
            raise InputError("the feature table has no rows")
        return frame

    def _needed(self) -> list[str]:
        return self.scenario_.features_of(self.feature_steps_)


def _after_steps(loss: np.ndarray, test: Scenario, steps: list[str]) -> np.ndarray:
    """Each instance's loss if these feature steps come before the run that has this loss."""
    objective = test.objective
    if not objective.is_runtime:
        return loss
    lane = [*(Action(step, is_step=True) for step in steps if step in test.steps), Action("pick")]
    costs = {step: column.to_numpy() for step, column in test.feature_costs.items()}
    presolved = {step: column.to_numpy() for step, column in test.presolved.items()}
    finish = play(lane, Replay({"pick": loss}, costs, presolved), objective.time_limit)
    already_penalised = np.isinf(finish) & (loss > objective.time_limit)
    return np.where(np.isnan(loss) | already_penalised, loss, objective.loss(finish))
