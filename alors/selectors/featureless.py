"""The baselines that read no features."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from alors.completion.observations import Observations
from alors.data.scenario import Scenario
from alors.scheduling.plan import Schedule, checked_cores
from alors.scheduling.schedules import PlanTerms, quality_schedule, static_schedule
from alors.selectors.base import Selector
from alors.selectors.training import static_policy
from alors.support.numerics import known_mean


def rough_losses(scenario: Scenario) -> np.ndarray:
    """The losses, where a stopped run counts like the average run that outlasts its limit. NaN was never run."""
    if scenario.runs.stopped.any():
        return Observations.of(scenario).rough_losses()
    return scenario.loss.to_numpy()


def mean_losses(scenario: Scenario) -> np.ndarray:
    """Each algorithm's mean over its runs. One that was never run counts as always failing."""
    return known_mean(rough_losses(scenario), 0, np.nextafter(scenario.penalty, np.inf))


class SingleBest(Selector):
    """Always the algorithm with the best mean on the training instances."""

    def _fit(self, scenario: Scenario) -> None:
        self.feature_steps_ = []
        self.means_ = mean_losses(scenario)

    def _scores(self, features: pd.DataFrame) -> np.ndarray:
        return np.tile(self.means_, (len(features), 1))


class RandomPick(Selector):
    """An algorithm drawn at random for each instance."""

    def _fit(self, scenario: Scenario) -> None:
        self.feature_steps_ = []
        self.seed_ = int(check_random_state(self.random_state).randint(2**31))

    def _scores(self, features: pd.DataFrame) -> np.ndarray:
        generators = (np.random.default_rng([self.seed_, *name.encode()]) for name in features.index)
        return np.array([rng.random(len(self.algorithms_)) for rng in generators])


class StaticSchedule(SingleBest):
    """One greedy schedule for all instances, without features. Its single pick is the single best."""

    def schedule(self, features: Any, *, cores: int = 1) -> dict[str, Schedule]:
        """The same plan for each instance, with up to `cores` lanes."""
        instances = self._features(features).index
        return dict.fromkeys(instances, self._plan(checked_cores(cores)))

    def _plan(self, cores: int) -> Schedule:
        scenario = self.scenario_
        terms = PlanTerms(list(scenario.algorithms), cores=cores)
        single_best = int(self.means_.argmin())
        if not scenario.objective.is_runtime:
            losses = rough_losses(scenario)
            losses = np.where(np.isnan(losses), self.means_, losses)
            return quality_schedule(terms, losses, np.ones(len(losses)), single_best)
        observed = Observations.of(scenario)  # An unknown run is drawn like its algorithm's other runs.
        scores = observed.rough_scores()
        means = known_mean(scores, 0, observed.scale.failure_score + 1)
        policy = static_policy(observed.guessing(means, np.sqrt(known_mean((scores - means) ** 2, 0))), seed=0)
        return static_schedule(policy, terms, single_best)
