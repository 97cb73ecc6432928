"""From a prediction to plans."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from alors.inference import normal
from alors.inference.belief import Belief
from alors.inference.prediction import Prediction, best
from alors.inference.predictor import Predictor
from alors.scheduling.plan import Schedule
from alors.scheduling.policy import Policy

_WARM_SAMPLE = 500


def plans(
    prediction: Prediction,
    predictor: Predictor,
    policy: Policy | None,
    algorithms: Sequence[str],
    steps: tuple[str, ...],
) -> list[Schedule]:
    """A plan for each instance of the prediction. There is no policy for a quality measure."""
    main = best(prediction.risk)
    if policy is None:
        return [Schedule(steps=steps, main=algorithms[pick]) for pick in main]
    if prediction.is_warm:
        return [replace(_warm_plan(prediction, policy, int(main[0]), algorithms), steps=steps)]
    if policy.static or not steps:
        return [policy.static_schedule(algorithms)] * len(main)
    if policy.presolve:  # The main algorithm only runs where pre-solving has failed.
        unsolved = policy.unsolved(predictor.rows.quantile(0.5) / policy.cutoff)
        weights = prediction.weights * np.maximum(unsolved, 1e-6)
        main = best(predictor.local_risk(weights / weights.sum(axis=1, keepdims=True)))
    weights = prediction.weights[:, policy.rows]
    return policy.schedules(weights, predictor.calibration.trust, main, steps, algorithms)


def _warm_plan(prediction: Prediction, policy: Policy, main: int, algorithms: Sequence[str]) -> Schedule:
    cells = prediction.cells
    if not cells.unknown[0, main] and cells.chance[0, main] in (0, 1):
        return Schedule(main=algorithms[main])
    times = draw_times(prediction.sample(_WARM_SAMPLE), np.random.default_rng(0))
    return replace(policy, times=times).static_schedule(algorithms, main)


def draw_times(belief: Belief, rng: np.random.Generator) -> np.ndarray:
    """One draw of a table of runtimes, in cutoffs, with infinity for a failure."""
    shares = normal.cdf(rng.standard_normal(belief.loss.shape))
    times = belief.quantile(shares) / belief.scale.objective.time_limit
    return times.astype(np.float32).astype(float)  # Rounded, so that the unit of time changes no plan.
