"""Fitting all that follows completion: the feature steps, the cold start, the warm start and the scheduling policy."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone

from alors.coldstart.base import ColdStart
from alors.coldstart.forest import Forest
from alors.coldstart.neighbourhoods import Neighbourhoods
from alors.completion.base import Completion
from alors.data.copies import instance_groups
from alors.data.encoder import Encoder
from alors.data.encoding import encoded, encoder_of
from alors.data.scenario import Scenario
from alors.errors import InputError
from alors.inference.belief import Belief
from alors.inference.planning import draw_times
from alors.inference.predictor import Predictor
from alors.scheduling.costs import Recorded
from alors.scheduling.policy import Opening, Policy
from alors.scheduling.steps import steps_that_pay
from alors.scheduling.tuning import sample_rows, trial_places, tuned
from alors.selectors.calibration import calibrated_like, featureless_predictor, with_cold_start, with_curves
from alors.selectors.margin import held_out_gap, with_margin

_TRIAL_TREES = 60  # Trials give only a few numbers, for which a small forest is enough.
_STEP_TREES = 40  # Several sets of feature steps are tried, so their forests are smaller still.
_MOST_TRIAL_ROWS = 10_000  # More would hardly change the calibration.


@dataclass(frozen=True)
class Training:
    """The instances that have runs, with their completed rows.

    Attributes
    ----------
    featureless : Predictor
        The completed rows and their factors, before any cold start.
    groups : ndarray
        A number for each instance's family. Held-out estimates leave out whole families, and copies count as one.
    trial : Training or None
        The same instances, completed without their features, if those had a part in the completion. It copies each
        run to the instances with similar features, which would then seem to foresee that run even when it is held out.
        So the feature steps are chosen, and the predictions calibrated, on the trial.
    """

    scenario: Scenario
    featureless: Predictor
    groups: np.ndarray
    seed: int
    trial: "Training | None" = None

    @classmethod
    def of(cls, scenario: Scenario, completion: Completion, by_factors: bool, seed: int) -> "Training":
        has_runs = completion.belief_.has_runs
        if not has_runs.any():
            raise InputError("every run was stopped before it could tell anything; give some runs more time")
        if not has_runs.all():
            scenario = scenario.subset(scenario.instances[has_runs])
        groups = pd.factorize(instance_groups(scenario))[0]
        training = cls(scenario, _featureless(completion, has_runs, by_factors), groups, seed)
        if completion.reads_features and training.featureless.rows.unknown.any() and not scenario.features.empty:
            return replace(training, trial=training._from_runs_alone(completion))
        return training

    def _from_runs_alone(self, completion: Completion) -> "Training":
        rows = np.arange(0, len(self.groups), len(self.groups) // _MOST_TRIAL_ROWS + 1)
        scenario = self.scenario.subset(self.scenario.instances[rows])
        without_features = copy.copy(scenario)
        without_features.features = scenario.features.iloc[:, :0]
        completion = clone(completion).fit(without_features)
        predictor = _featureless(completion, np.ones(len(rows), bool), self.featureless.by_factors)
        return Training(scenario, predictor, pd.factorize(self.groups[rows])[0], self.seed)

    def choose_steps(self, steps: str | Sequence[str]) -> list[str]:
        """The feature steps to pay for, from the parameter of `Alors`."""
        scenario = self.scenario
        if not isinstance(steps, str):
            return scenario.with_prerequisites(steps)
        if steps not in ("auto", "default", "all"):
            raise InputError(f"steps must be 'auto', 'default', 'all' or a list of steps, not {steps!r}")
        if steps == "default":
            return scenario.default_steps
        if steps == "all" or not scenario.objective.is_runtime or not scenario.feature_costs.to_numpy().any():
            return scenario.with_prerequisites(scenario.steps)
        if self.trial is None:
            return self._steps_that_pay(keeps_margin=True)
        # The trial knows less than the model will, so its margin would often forbid every pick, and no step would pay.
        return self.trial._steps_that_pay(keeps_margin=False)

    def _steps_that_pay(self, keeps_margin: bool) -> list[str]:
        rows = self.featureless.rows
        recorded = self._recorded(np.arange(len(rows.loss)), draw_times(rows, np.random.default_rng(self.seed)))
        picks = partial(self._trial_picks, keeps_margin=keeps_margin)
        return steps_that_pay(recorded, self.scenario.steps, self.scenario.par, picks)

    def _trial_picks(self, steps: list[str], keeps_margin: bool) -> np.ndarray:
        """Each instance's held-out pick under a small forest on these steps."""
        _, predictor, held_out = self._fit(steps, Forest(n_trees=_STEP_TREES, random_state=self.seed))
        if held_out is None:
            return np.full(len(self.groups), predictor.mean_loss.argmin())
        if keeps_margin:
            predictor = with_margin(predictor, held_out)
        return predictor.local_risk(held_out).argmin(axis=1)

    def _recorded(self, rows: np.ndarray, times: np.ndarray) -> Recorded:
        """The instances in these rows, with these times for their runs."""
        scenario = self.scenario
        cutoff = scenario.objective.time_limit
        costs = {step: scenario.feature_costs[step].to_numpy()[rows] / cutoff for step in scenario.steps}
        presolved = {step: scenario.presolved[step].to_numpy()[rows] for step in scenario.steps}
        return Recorded(times, costs, presolved, self.groups[rows])

    def _fit(self, steps: list[str], cold_start: ColdStart) -> tuple[Encoder, Predictor, Neighbourhoods | None]:
        features = self.scenario.features[self.scenario.features_of(steps)]
        encoder = encoder_of(features)
        if not encoder.names:
            return encoder, self.featureless, None
        return encoder, *with_cold_start(self.featureless, cold_start, encoded(encoder, features), self.groups)

    def fit(self, steps: list[str], cold_start: ColdStart) -> tuple[Encoder, Predictor, Policy | None]:
        encoder, predictor, held_out = self._fit(steps, cold_start)
        policy = static_policy(predictor.rows, self.seed) if self.scenario.objective.is_runtime else None
        if held_out is None:
            return encoder, predictor, policy
        if self.trial is None:
            predictor = with_curves(with_margin(predictor, held_out), held_out)
        else:
            _, trial, trial_held_out = self.trial._fit(steps, _for_a_trial(cold_start))
            predictor = calibrated_like(predictor, with_curves(trial, trial_held_out) if trial_held_out else trial)
            predictor = with_margin(predictor, held_out)
        return encoder, predictor, policy and self._tuned(policy, steps, predictor, held_out)

    def _tuned(self, policy: Policy, steps: list[str], predictor: Predictor, held_out: Neighbourhoods) -> Policy:
        policy = replace(policy, held_out_gap=held_out_gap(predictor, held_out))
        if not self.scenario.feature_costs[steps].to_numpy().any():
            return policy.with_openings([Opening(static_lanes=0)])  # Free features are always worth waiting for.
        places = trial_places(policy)
        rows = policy.rows[places]
        picks = predictor.local_risk(held_out[rows]).argmin(axis=1)
        recorded = self._recorded(rows, policy.times[places])
        return tuned(policy, steps, recorded, held_out[rows].weights(policy.rows), picks)


def _for_a_trial(cold_start: ColdStart) -> ColdStart:
    if isinstance(cold_start, Forest) and cold_start.n_trees is None:
        return clone(cold_start).set_params(n_trees=_TRIAL_TREES)
    return clone(cold_start)


def _featureless(completion: Completion, rows: np.ndarray, by_factors: bool) -> Predictor:
    belief = completion.belief_ if rows.all() else completion.belief_[rows]
    factors = completion.instance_factors_.to_numpy()[rows]
    return featureless_predictor(belief, factors, completion.algorithm_factors_.to_numpy(), by_factors)


def static_policy(rows: Belief, seed: int) -> Policy:
    """The policy that gives every instance the same schedule, from a sample of these rows."""
    rng = np.random.default_rng(seed)
    sample = sample_rows(len(rows.loss), bool(rows.unknown.any()), rng)
    return Policy(rows.scale.objective, sample, draw_times(rows[sample], rng))
