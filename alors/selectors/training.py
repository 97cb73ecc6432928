"""Fitting all that follows completion: the feature steps, the cold start, the warm start and the scheduling policy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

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
from alors.inference.warm_start import Deviation
from alors.scheduling.hedging import soft_loss
from alors.scheduling.policy import Policy
from alors.scheduling.steps import after_steps, step_sets
from alors.selectors.calibration import featureless_predictor, with_cold_start, with_curves
from alors.support.numerics import centred, clearly_best, low_rank

_TRIAL_TREES = 60  # Trials only compare sets of steps, for which a small forest is enough.
_POLICY_DRAWS = 3  # of each row that has unknown runs
_POLICY_SAMPLE = 4000
# How far a new instance lies from the training instance that it resembles, as shares of the table's own spread.
_LEVEL_SPREAD = 0.5
_CONTRAST_SPREAD = 0.4
_FACTOR_SPREAD = 0.35
_OWN_NOISE = 0.03
_DEVIATION_RANK = 20
_DEVIATION_SAMPLE = 5000


@dataclass(frozen=True)
class Training:
    """The instances that have runs, with their completed rows.

    Attributes
    ----------
    featureless : Predictor
        The completed rows and their factors, before any cold start.
    groups : ndarray
        A number for each instance's family. Held-out estimates leave out whole families, and copies count as one.
    """

    scenario: Scenario
    featureless: Predictor
    groups: np.ndarray
    seed: int

    @classmethod
    def of(cls, scenario: Scenario, completion: Completion, by_factors: bool, seed: int) -> "Training":
        rows = completion.belief_
        factors = completion.instance_factors_.to_numpy()
        has_runs = ~rows.never_run.all(axis=1)
        if not has_runs.any():
            raise InputError("every run was stopped before it could tell anything; give some runs more time")
        if not has_runs.all():
            scenario = scenario.subset(scenario.instances[has_runs])
            rows = rows[has_runs]
        predictor = featureless_predictor(rows, factors[has_runs], completion.algorithm_factors_.to_numpy(), by_factors)
        return cls(scenario, predictor, pd.factorize(instance_groups(scenario))[0], seed)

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
        return self._steps_that_pay()

    def _steps_that_pay(self) -> list[str]:
        times = draw_times(self.featureless.rows, np.random.default_rng(self.seed))
        sets = step_sets(self.scenario, times)
        if len(sets) == 1:
            return sets[0]
        losses = {tuple(steps): self._trial_losses(steps, times) for steps in sets}
        without = losses.pop((), None)
        best = min(losses, key=lambda steps: losses[steps].mean())
        return [] if without is not None and clearly_best([losses[best], without]) else list(best)

    def _trial_losses(self, steps: list[str], times: np.ndarray) -> np.ndarray:
        """Each instance's held-out loss under a small forest on these steps, their cost included."""
        _, predictor, held_out = self._fit(steps, Forest(n_trees=_TRIAL_TREES, random_state=self.seed))
        picks = predictor.mean_loss.argmin() if held_out is None else predictor.local_risk(held_out).argmin(axis=1)
        picked = times[np.arange(len(times)), picks]
        return soft_loss(after_steps(self.scenario, steps, picked), self.scenario.par)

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
        if policy:
            picks = predictor.local_risk(held_out).argmin(axis=1)
            policy = policy.tuned(self.scenario, steps, held_out, picks, predictor.calibration.trust)
        return encoder, with_curves(predictor, held_out), policy


def static_policy(rows: Belief, seed: int) -> Policy:
    """The policy that gives every instance the same schedule, from a sample of these rows."""
    rng = np.random.default_rng(seed)
    sample = np.tile(np.arange(len(rows.loss)), _POLICY_DRAWS if rows.unknown.any() else 1)
    sample = rng.permutation(sample)[:_POLICY_SAMPLE]
    return Policy(rows.scale.objective, sample, draw_times(rows[sample], rng))


def fit_deviation(rows: Belief) -> Deviation:
    """A new instance deviates from a training instance in the directions in which those differ from each other."""
    scores = rows.mean[:: len(rows.mean) // _DEVIATION_SAMPLE + 1]
    differences = scores - scores.mean(axis=0)
    contrasts = centred(differences)
    factors, directions = low_rank(contrasts, _DEVIATION_RANK)
    unexplained = (contrasts - factors @ directions.T).var(axis=0)
    level = np.full(scores.shape[1], differences.mean(axis=1).std())
    loadings = np.column_stack([_LEVEL_SPREAD * level, _FACTOR_SPREAD * directions * factors.std(axis=0)])
    noise = _FACTOR_SPREAD**2 * unexplained + _OWN_NOISE * contrasts.var() + 1e-6
    return Deviation(loadings, _CONTRAST_SPREAD, noise)
