"""Alors: the estimator that fits completion and cold start, and hands questions on to the fitted model."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from alors.coldstart.base import ColdStart
from alors.coldstart.forest import Forest
from alors.coldstart.regressors import Regressor
from alors.collecting.search import Search
from alors.completion import Bayesian, Completion, Ranking
from alors.completion.base import require_completion
from alors.data.encoding import warn_of_outliers
from alors.data.extension import extended
from alors.data.frames import labelled
from alors.data.objective import DEFAULT_PAR
from alors.data.scenario import Scenario
from alors.errors import InputError, require_known
from alors.inference import model_file
from alors.inference.model import Model, Names
from alors.scheduling.plan import Schedule
from alors.selectors import storage
from alors.selectors.advice import Advice
from alors.selectors.base import Selector
from alors.selectors.deviation import fit_deviation
from alors.selectors.inputs import feature_rows, given_runs, is_named
from alors.selectors.training import Training
from alors.solving.best import find_best
from alors.solving.calls import Run
from alors.support.files import PathLike
from alors.support.seeds import seeded


class Alors(Selector):
    """Algorithm selection as collaborative filtering (Mısır and Sebag 2017).

    Completion gives the training instances latent factors, and cold start maps features to them. The training
    instances near a new one are then a distribution over its performance, which decides the pick and the schedule.

    Methods take `features` as a DataFrame, an array, or one instance's Series, mapping or vector. `runs` are a few
    runs on those instances (warm start): a `Scenario`, a wide DataFrame, a long one (instance, algorithm, a value
    and optionally limit), or one instance's `{algorithm: value}`. Infinity did not finish. Either may be left out.

    Parameters
    ----------
    completion : Completion, optional
        By default `alors.completion.Bayesian()`.
    cold_start : estimator, optional
        `alors.coldstart.Forest()` (the default), `NeuralNetwork()`, or any scikit-learn regressor.
    decision : {"expected_loss", "factors"}
        Pick by the loss to expect or, as the paper does, by the product of the predicted factors with the algorithms'.
    steps : {"auto", "default", "all"} or list of str
        The feature steps to pay for. "auto" takes those that gain more than they cost on held-out training instances.
    cutoff, maximize, par
        As in `Scenario`, for `fit(features, performance)`.

    Attributes
    ----------
    completion_ : Completion
        The fitted completion, with the latent factors.
    feature_steps_ : list of str
        The steps that `recommend` relies on, prerequisites first.
    """

    def __init__(
        self,
        completion: Completion | None = None,
        cold_start: Any = None,
        *,
        decision: str = "expected_loss",
        steps: str | Sequence[str] = "auto",
        cutoff: float | None = None,
        maximize: bool = False,
        par: float = DEFAULT_PAR,
        random_state: int | None = None,
    ) -> None:
        super().__init__(cutoff=cutoff, maximize=maximize, par=par, random_state=random_state)
        self.completion = completion
        self.cold_start = cold_start
        self.decision = decision
        self.steps = steps

    @classmethod
    def classic(cls, **parameters: Any) -> Self:
        """The paper's configuration: ranks, a ranking factorisation, a random forest, and the default steps."""
        forest = Forest(n_trees=100, min_leaf=1, splitter="best")
        return cls(Ranking(), forest, decision="factors", steps="default").set_params(**parameters)

    def set_params(self, **parameters: Any) -> Self:
        """As in scikit-learn. `completion__…` and `cold_start__…` also reach the default parts."""
        for part, default in {"completion": Bayesian, "cold_start": Forest}.items():
            is_reached = any(name.startswith(f"{part}__") for name in parameters)
            if is_reached and parameters.get(part, getattr(self, part)) is None:
                parameters[part] = default()
        return super().set_params(**parameters)

    def _fit(self, scenario: Scenario) -> None:
        require_known([self.decision], ["expected_loss", "factors"], "decision")
        require_completion(self.completion)
        warn_of_outliers(scenario.features)
        seed = int(check_random_state(self.random_state).randint(2**31))
        self.completion_ = seeded(self.completion or Bayesian(), seed).fit(scenario)
        training = Training.of(scenario, self.completion_, self.decision == "factors", seed)
        self.feature_steps_ = training.choose_steps(self.steps)
        encoder, predictor, policy = training.fit(self.feature_steps_, seeded(self._cold_start(), seed))
        deviation = fit_deviation(predictor.rows)
        self.model_ = Model(
            self._names(), encoder, predictor, deviation, policy, scenario.configurations, scenario.source
        )

    def _cold_start(self) -> ColdStart:
        if self.cold_start is None:
            return Forest()
        return self.cold_start if isinstance(self.cold_start, ColdStart) else Regressor(self.cold_start)

    def _names(self) -> Names:
        scenario = self.scenario_
        words = scenario.features.select_dtypes(exclude="number")
        return Names(
            algorithms=list(scenario.algorithms),
            given_algorithms=list(self.algorithms_),
            features=list(self.feature_names_),
            categories={str(name): sorted(column.dropna().unique()) for name, column in words.items()},
            steps=self.feature_steps_,
            measure=scenario.measure,
            label_columns=(scenario.folds is not None) + (scenario.groups is not None),
        )

    def _advice(self, features: Any, runs: Any = None) -> Advice:
        check_is_fitted(self)
        return Advice.of(self.model_, features, runs)

    def _scores(self, features: pd.DataFrame) -> np.ndarray:
        return self.rank(features)[self.scenario_.algorithms].to_numpy()

    def complete(self) -> pd.DataFrame:
        """The training table: known cells kept, a failure as its penalty, and the others as expected values."""
        check_is_fitted(self)
        return self.completion_.complete().loc[self.instances_, self.algorithms_]

    def transform(self, features: Any) -> pd.DataFrame:
        """The latent factors that the features predict."""
        advice = self._advice(features)
        return pd.DataFrame(advice.factors(), advice.instances, self.completion_.instance_factors_.columns)

    def predict(self, features: Any = None, runs: Any = None) -> pd.DataFrame:
        """Each algorithm's expected performance, in the user's units. For runtimes that is PAR-k."""
        return self._advice(features, runs).predict()

    def recommend(self, features: Any = None, runs: Any = None) -> pd.Series:
        """The algorithm with the best expected performance on each instance."""
        return self._advice(features, runs).recommend()

    def rank(self, features: Any = None, runs: Any = None) -> pd.DataFrame:
        """Each algorithm's rank on each instance; 1 is best, and ties go by name."""
        return self._advice(features, runs).rank()

    def uncertainty(self, features: Any = None, runs: Any = None, *, level: float = 0.8) -> pd.DataFrame:
        """For each (instance, algorithm): `expected`, the `chance` of success, and an interval `low` to `high`."""
        return self._advice(features, runs).uncertainty(level)

    def schedule(self, features: Any = None, runs: Any = None, *, cores: int = 1) -> dict[str, Schedule]:
        """A plan for each instance: pre-solving, feature steps, hedges, and the main algorithm.

        With several `cores`, a plan has up to that many `lanes`, which run at the same time.
        """
        return self._advice(features, runs).schedule(cores)

    def suggest(
        self,
        features: Any = None,
        runs: Any = None,
        *,
        n: int | None = None,
        budget: float | None = None,
        costs: pd.Series | pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        """The next runs that do most to find each instance's best algorithm; the limits hold for each instance.

        `n`, `budget`, `costs` and the result are as in `alors.suggest`.
        """
        return self._advice(features, runs).suggest(n, budget, costs)

    def find_best(
        self,
        run: Run,
        features: Any = None,
        *,
        n: int | None = None,
        budget: float | None = None,
        costs: pd.Series | pd.DataFrame | None = None,
    ) -> Search:
        """Find the best algorithm for one new instance, by making the runs that `suggest` chooses, one at a time.

        Parameters
        ----------
        run : callable
            `run(instance, algorithm, limit)` returns the value, or infinity if the run failed or reached the limit,
            as in `alors.collect`. The limit is the time that is left. For runtimes it is also at most the cutoff and
            the best time so far, and a run costs the smaller of its time and its limit.
        features : Series, mapping or one row of a DataFrame, optional
            The instance's features. Their name is passed to `run`.
        n, budget
            The most runs, and the most time that they may take together. Give either or both.
        costs : Series or DataFrame, optional
            For a quality measure, the time that each algorithm takes; a run is made only if it fits. Without it,
            each call of `run` is timed, and the budget holds as far as `run` keeps to its limit.

        Returns
        -------
        Search
            The `algorithm` and `value` of the best run, all the `runs`, and the time `spent`. If `run` raises an
            exception or is interrupted, that exception carries the runs so far in its attribute `runs`.
        """
        check_is_fitted(self)
        return find_best(run, partial(self._advice, features), self.model_.objective, n, budget, costs)

    def update(self, runs: Any = None, features: Any = None, algorithm_features: pd.DataFrame | None = None) -> Self:
        """Add runs, instances or algorithms to the training data, and learn again. On an error nothing changes.

        A run that was measured again is a repetition, and a longer rerun supersedes a stopped run. A `Scenario` also
        brings its features, their costs, its groups and its configurations. A new algorithm needs a row in
        `algorithm_features`, which may have no columns, so that a misspelt name is an error.
        """
        check_is_fitted(self)
        if (given := runs if features is None else features) is not None and not is_named(given):
            raise InputError("name the instances to add: by a DataFrame's index, or by a Series's name")
        old = self.scenario_.with_runs(self.scenario_.runs.reindexed(self.instances_, self.algorithms_))
        old.features = old.features[self.feature_names_]
        if features is None:
            features = runs.features.filter(self.feature_names_) if isinstance(runs, Scenario) else pd.DataFrame()
            features = features.dropna(how="all")
        rows = feature_rows(features, self.feature_names_, [])
        named = None if rows.empty else rows.index
        new_runs = given_runs(pd.DataFrame() if runs is None else runs, old.objective, named, may_repeat=True)
        described = labelled(algorithm_features, "the algorithm feature table", "algorithm")
        grown = extended(old, new_runs, rows, described, runs if isinstance(runs, Scenario) else None)
        self.__dict__.update(vars(clone(self).fit(grown)))
        return self

    def save(self, path: PathLike) -> None:
        """Write the model, with its training data, as arrays and JSON. The file appears whole or not at all."""
        check_is_fitted(self)
        if type(self) is not Alors:
            raise storage.refuse_own_class(self)
        model_file.write(storage.estimator_contents(self), path)

    @classmethod
    def load(cls, path: PathLike) -> "Alors":
        """Read a model file. It holds no code, so it is safe to open one from anywhere."""
        with model_file.opened(path) as contents:
            return storage.restored(Alors, contents)
