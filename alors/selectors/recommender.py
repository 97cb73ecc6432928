"""Alors: completion and cold start, joined."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from alors.coldstart.forest import Forest
from alors.collecting.suggestions import next_for_instance
from alors.completion import Bayesian, Completion, Ranking
from alors.completion.base import require_completion, tidy, uncertainty_columns
from alors.data.extension import extended
from alors.data.frames import as_ids, labelled
from alors.data.run_tables import wide_runs
from alors.data.scenario import Scenario
from alors.errors import InputError, listing, require_known, warn
from alors.scheduling.plan import Schedule
from alors.scheduling.policy import Policy, informed_schedule
from alors.selectors import _model_file
from alors.selectors._inputs import feature_rows, is_named, run_rows
from alors.selectors._learning import as_cold_start, choose_steps, fit_predictor
from alors.selectors._predictor import Training
from alors.selectors._warm import BACKGROUND, Kernel, Mixture, condition
from alors.selectors.base import Selector
from alors.support.files import PathLike
from alors.support.seeds import seeded


class Alors(Selector):
    """Algorithm selection as collaborative filtering (Mısır and Sebag 2017).

    Completion gives the training instances latent factors, and cold start maps features to them. The training
    instances near a new one are then a distribution over its performance, which decides the pick and the schedule.

    Methods take `features` as a DataFrame, an array, or one instance's Series, mapping or vector. `runs` are a few
    runs on those instances (warm start): a `Scenario`, a wide DataFrame, a long one (instance, algorithm,
    value), or one instance's `{algorithm: value}`. Infinity is a failure. Either argument may be left out.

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
    cutoff, maximize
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
        random_state: int | None = None,
    ) -> None:
        super().__init__(cutoff=cutoff, maximize=maximize, random_state=random_state)
        self.completion = completion
        self.cold_start = cold_start
        self.decision = decision
        self.steps = steps

    @classmethod
    def classic(cls, **parameters: Any) -> Self:
        """The paper's configuration: ranks, a ranking factorisation, a random forest, and the default steps."""
        forest = Forest(n_trees=100, min_leaf=1, splitter="best")
        return cls(Ranking(), forest, decision="factors", steps="default").set_params(**parameters)

    def _fit(self, scenario: Scenario) -> None:
        require_known([self.decision], ["expected_loss", "factors"], "decision")
        require_completion(self.completion)
        seed = int(check_random_state(self.random_state).randint(2**31))
        self.completion_ = completion = seeded(self.completion or Bayesian(), seed).fit(scenario)
        run = ~completion.belief_.unknown.all(axis=1)  # an instance without runs has nothing to teach
        scenario, belief = scenario.subset(scenario.instances[run]), completion.belief_[run]
        factors = completion.instance_factors_.to_numpy()[run], completion.algorithm_factors_.to_numpy()
        training, cold_start = Training.of(belief, *factors), seeded(as_cold_start(self.cold_start), seed)
        self.feature_steps_ = steps = choose_steps(scenario, training, self.steps, seed)
        self._predictor, held_out = fit_predictor(scenario, training, steps, cold_start, self.decision == "factors")
        self._kernel = Kernel.of(belief)
        self._policy = Policy.of(belief, np.random.default_rng(seed)) if scenario.cutoff else None
        if self._policy and self._predictor.encoder.names:
            picks = self._predictor.held_out_scores(held_out).argmin(axis=1)
            self._policy = self._policy.tuned(scenario, steps, held_out, picks, self._predictor.trust)

    def complete(self) -> pd.DataFrame:
        """The training table: known cells kept, a failure as its penalty, and the others as expected values."""
        check_is_fitted(self)
        return self.completion_.complete().loc[self.instances_, self.algorithms_]

    def transform(self, features: Any) -> pd.DataFrame:
        """The latent factors that the features predict."""
        frame = self._features(features)
        return pd.DataFrame(self._predictor.factors(frame), frame.index, self.completion_.instance_factors_.columns)

    def predict(self, features: Any = None, runs: Any = None) -> pd.DataFrame:
        """Each algorithm's expected performance, in the user's units; for runtime that is PAR10."""
        frame, loss = self._query(features, runs)
        expected = self._predictor.expected(frame)
        for row, mixture in self._warm(frame, loss):
            expected[row] = mixture.expected()
        return self._labelled(self.scenario_.sign * expected, frame.index)

    def recommend(self, features: Any = None, runs: Any = None) -> pd.Series:
        """The algorithm with the best expected performance on each instance."""
        frame, loss = self._query(features, runs)
        return self._best(self._scores(frame, loss), frame.index)

    def rank(self, features: Any = None, runs: Any = None) -> pd.DataFrame:
        """Each algorithm's rank on each instance; 1 is best, and ties go by name."""
        frame, loss = self._query(features, runs)
        return self._ranks(self._scores(frame, loss), frame.index)

    def uncertainty(self, features: Any = None, runs: Any = None, *, level: float = 0.8) -> pd.DataFrame:
        """For each (instance, algorithm): `expected`, the `chance` of success, and an interval `low` to `high`."""
        (frame, loss), predictor = self._query(features, runs), self._predictor
        spread = predictor.spread(predictor.neighbourhoods(frame))
        expected, chance = predictor.expected(frame), predictor.chance(frame)
        for row, mixture in self._warm(frame, loss):
            expected[row], chance[row] = mixture.expected(), mixture.chance()
            spread.known[row], (spread.mean[row], spread.sd[row]) = mixture.components.known[0], mixture.moments()
        columns = uncertainty_columns(spread, expected, chance, self.scenario_.sign, level)
        return tidy({name: self._labelled(table, frame.index) for name, table in columns.items()})

    def schedule(self, features: Any = None, runs: Any = None) -> dict[str, Schedule]:
        """A plan for each instance: pre-solving, feature steps, hedges, and the main algorithm."""
        (frame, loss), policy = self._query(features, runs), self._policy
        steps = () if features is None else tuple(self.feature_steps_)
        names, main = self.scenario_.algorithms, self._best(self._scores(frame, loss), frame.index)
        if policy is None:
            return {str(instance): Schedule(steps=steps, main=pick) for instance, pick in main.items()}
        if policy.static or features is None:
            plans = [policy.static_schedule(names)] * len(frame)
        else:
            plans = self._by_features(policy, frame, main)
        for row, mixture in self._warm(frame, loss):
            plan = informed_schedule(policy, mixture.sample(500), names.get_loc(main.iloc[row]), names)
            plans[row] = replace(plan, steps=steps)
        return dict(zip(frame.index, plans, strict=True))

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
        frame, loss = self._query(features, runs)
        ranks = self._ranks(self._scores(frame, loss), frame.index)[self.scenario_.algorithms]
        tables = [
            next_for_instance(mixture.sample(1000), ranks.iloc[row], n, budget, costs)
            for row, mixture in self._warm(frame, loss, everywhere=True)
        ]
        return pd.concat(tables, ignore_index=True)

    def update(self, runs: Any = None, features: Any = None, algorithm_features: pd.DataFrame | None = None) -> Self:
        """Add runs, instances or algorithms to the training data, and learn again. On an error nothing changes.

        A new algorithm needs a row in `algorithm_features`, which may have no columns; so a misspelt name is an error.
        """
        check_is_fitted(self)
        if (given := runs if features is None else features) is not None and not is_named(given):
            raise InputError("name the instances to add: by a DataFrame's index, or by a Series's name")
        old = self.scenario_.subset(self.instances_)
        old.performance, old.features = old.performance[self.algorithms_], old.features[self.feature_names_]
        rows = feature_rows(pd.DataFrame() if features is None else features, self.feature_names_, [])
        new_runs = run_rows(pd.DataFrame() if runs is None else runs, old.cutoff, None if rows.empty else rows.index)
        described = labelled(algorithm_features, "the algorithm feature table", "algorithm")
        self.__dict__.update(vars(clone(self).fit(extended(old, wide_runs(new_runs, old.objective), rows, described))))
        return self

    def save(self, path: PathLike) -> None:
        """Write the model, with its training data, as arrays and JSON. The file appears whole or not at all."""
        check_is_fitted(self)
        _model_file.save(self, path)

    @classmethod
    def load(cls, path: PathLike) -> "Alors":
        """Read a model file. It holds no code, so it is safe to open one from anywhere."""
        return _model_file.load(path)

    def _by_features(self, policy: Policy, frame: pd.DataFrame, main: pd.Series) -> list[Schedule]:
        predictor, names = self._predictor, self.scenario_.algorithms
        near = predictor.neighbourhoods(frame)
        if policy.presolve:  # the main algorithm only runs where pre-solving has failed
            unsolved = policy.unsolved(predictor.training.belief.at(0.0) / policy.cutoff)
            main = self._best(predictor.held_out_scores(near.given(unsolved)), frame.index)
        return policy.schedules(near, predictor.trust, names.get_indexer(main), self.feature_steps_, names)

    def _features(self, features: Any) -> pd.DataFrame:
        frame = super()._features(features)
        for name in self._predictor.encoder.categories:
            if len(unseen := as_ids(frame[name].dropna().unique()).difference(self.scenario_.features[name].dropna())):
                warn(f"the feature {name!r} is {listing(unseen)}, which it never was in training")
        return frame

    def _needed(self) -> list[str]:
        return self._predictor.encoder.names

    def _query(self, features: Any, runs: Any) -> tuple[pd.DataFrame, np.ndarray]:
        """The instances' features, and their losses: NaN where there is no run, infinity for a failure."""
        check_is_fitted(self)
        scenario, frame = self.scenario_, None if features is None else self._features(features)
        if runs is None:
            frame = pd.DataFrame(np.nan, pd.Index(["0"], name="instance"), self._needed()) if frame is None else frame
            return frame, np.full((len(frame), len(scenario.algorithms)), np.nan)
        table = run_rows(runs, scenario.cutoff, None if frame is None else frame.index)
        frame = pd.DataFrame(np.nan, table.index, self._needed()) if frame is None else frame
        require_known(table.columns, scenario.algorithms, "algorithm")
        require_known(table.index, frame.index, "instance (it has runs but no features)")
        values = table.reindex(index=frame.index, columns=scenario.algorithms).to_numpy(float)
        return frame, np.where(np.isinf(values), np.inf, scenario.sign * values)

    def _scores(self, features: pd.DataFrame, loss: np.ndarray | None = None) -> np.ndarray:
        scores = self._predictor.scores(features)
        for row, mixture in self._warm(features, loss) if loss is not None else ():
            scores[row] = np.where(np.isinf(loss[row]), np.inf, mixture.expected())  # type: ignore[index]
        return scores

    def _warm(self, frame: pd.DataFrame, loss: np.ndarray, everywhere: bool = False) -> Iterator[tuple[int, Mixture]]:
        """The distribution of each instance that has runs."""
        if not len(rows := np.flatnonzero(everywhere | ~np.isnan(loss).all(axis=1))):
            return
        near, share = self._predictor.neighbourhoods(frame), self._predictor.trust * (1 - BACKGROUND)
        for row in map(int, rows):
            weights = near[np.array([row])].weights().toarray()[0]
            weights = share * weights + (1 - share) / len(weights)
            yield row, condition(self._predictor.training.belief, self._kernel, weights, loss[row])
