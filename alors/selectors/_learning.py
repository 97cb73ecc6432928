"""Fitting what follows completion: the feature steps, the cold start and the scheduling policy."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from alors.coldstart.base import ColdStart, Neighbourhoods
from alors.coldstart.encoding import Encoder
from alors.coldstart.forest import Forest
from alors.coldstart.regressors import Regressor
from alors.data.scenario import Scenario
from alors.errors import InputError
from alors.scheduling.hedging import soft_loss
from alors.scheduling.policy import draw_times
from alors.scheduling.steps import after_steps, step_sets
from alors.selectors._predictor import Predictor, Training
from alors.support.numerics import clearly_best

_TRIAL_TREES = 60


def as_cold_start(estimator: Any) -> ColdStart:
    return Forest() if estimator is None else estimator if isinstance(estimator, ColdStart) else Regressor(estimator)


def fit_predictor(
    scenario: Scenario, training: Training, steps: Sequence[str], cold_start: ColdStart, by_factors: bool = False
) -> tuple[Predictor, Neighbourhoods]:
    features = scenario.features[scenario.features_of(steps)]
    predictor = Predictor(training, Encoder.of(features), cold_start, by_factors)
    return predictor, predictor.fit(features)


def choose_steps(scenario: Scenario, training: Training, steps: str | Sequence[str], seed: int) -> list[str]:
    if not isinstance(steps, str):
        return scenario.with_prerequisites(steps)
    if steps not in ("auto", "default", "all"):
        raise InputError(f"steps must be 'auto', 'default', 'all' or a list of steps, not {steps!r}")
    if steps == "default":
        return scenario.default_steps
    if steps == "all" or not scenario.cutoff or not scenario.feature_costs.to_numpy().any():
        return scenario.with_prerequisites(scenario.steps)
    times = draw_times(training.belief, np.random.default_rng(seed))
    sets = step_sets(scenario, times)
    if len(sets) == 1:
        return sets[0]
    losses = {tuple(steps): _trial_losses(scenario, training, steps, times, seed) for steps in sets}
    without = losses.pop((), None)
    best = min(losses, key=lambda steps: losses[steps].mean())
    return [] if without is not None and clearly_best([losses[best], without]) else list(best)


def _trial_losses(scenario: Scenario, training: Training, steps: list[str], times: np.ndarray, seed: int) -> np.ndarray:
    """Each instance's held-out loss under a small forest on these steps, their cost included."""
    predictor, held_out = fit_predictor(scenario, training, steps, Forest(n_trees=_TRIAL_TREES, random_state=seed))
    picked = times[np.arange(len(times)), predictor.held_out_scores(held_out).argmin(axis=1)]
    return soft_loss(after_steps(scenario, steps, picked))
