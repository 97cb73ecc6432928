"""From a prediction to plans."""

import numpy as np

from alors.inference import normal
from alors.inference.belief import Belief
from alors.inference.prediction import Prediction, best
from alors.inference.predictor import Predictor
from alors.scheduling.plan import Schedule
from alors.scheduling.policy import Policy, unsolved
from alors.scheduling.schedules import PlanTerms, cold_schedules, quality_schedule, static_schedule, warm_schedule

_WARM_SAMPLE = 500


def plans(prediction: Prediction, predictor: Predictor, policy: Policy | None, terms: PlanTerms) -> list[Schedule]:
    """A plan for each instance of the prediction. There is no policy for a quality measure."""
    picks = best(prediction.risk)
    if policy is None:
        instances = zip(prediction.weights, picks.tolist(), strict=True)
        return [quality_schedule(terms, prediction.rows.loss, weights, pick) for weights, pick in instances]
    if prediction.is_warm:
        return [_warm_plan(prediction, policy, terms, int(picks[0]))]
    if not terms.steps:
        return [static_schedule(policy, terms)] * len(picks)
    if presolve := policy.opening(terms.cores).presolve:  # The pick only matters where pre-solving has failed.
        chances = unsolved(predictor.rows.quantile(0.5) / policy.objective.time_limit, presolve)
        weights = prediction.weights * np.maximum(chances, 1e-6)
        picks = best(predictor.local_risk(weights / weights.sum(axis=1, keepdims=True)))
    return cold_schedules(policy, terms, prediction.weights.take(policy.rows, axis=1), picks)


def _warm_plan(prediction: Prediction, policy: Policy, terms: PlanTerms, pick: int) -> Schedule:
    cells = prediction.cells[0]
    settled = ~cells.unknown & np.isin(cells.chance, (0, 1))
    times = draw_times(prediction.sample(_WARM_SAMPLE), np.random.default_rng(0))
    return warm_schedule(policy, terms, times, settled, pick)


def draw_times(belief: Belief, rng: "np.random.Generator") -> np.ndarray:
    """One draw of a table of runtimes, in cutoffs, with infinity for a failure."""
    shares = normal.cdf(rng.standard_normal(belief.loss.shape))
    times = belief.quantile(shares) / belief.scale.objective.time_limit
    return times.astype(np.float32).astype(float)  # Rounded, so that the unit of time changes no plan.
