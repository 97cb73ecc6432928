"""The choice of runs that are made to their end: by how much each would improve its instance's pick."""

import numpy as np
import pandas as pd

from alors.collecting.costs import Costs, affordable, believed_times, given_costs, run_list
from alors.completion.bayesian import Bayesian
from alors.data.scenario import Scenario
from alors.inference import normal
from alors.inference.belief import Belief

_QUANTILES = 12
_JITTER = 0.5  # The runs of one batch cannot learn from each other, so noise keeps them from all making the same bet.
_OVERHEAD = (
    0.1  # Each run counts as this share of the mean time longer, so that nearly free ones do not take all turns.
)


def whole_runs(
    scenario: Scenario, n: int | None, budget: float | None, costs: Costs, random_state: int | None
) -> pd.DataFrame:
    """At most `n` runs in order of worth, or of worth for their time if there is a budget."""
    rng = np.random.default_rng(random_state)
    known = scenario.loss.notna().to_numpy()
    if known.any():
        belief = Bayesian(random_state=random_state).fit(scenario).belief_
        worth = _knowledge_gradient(belief) * rng.lognormal(sigma=_JITTER, size=known.shape)
        times = believed_times(belief)
    else:
        worth = _in_rotation(known.shape, rng)
        times = np.full(known.shape, scenario.cutoff or np.nan)
    if costs is not None:
        times = given_costs(costs, scenario.instances, scenario.algorithms)
    if budget is not None:
        worth = worth / (times + (_OVERHEAD * times.mean() or 1))

    order = np.argsort(-_spread_out(worth, known), axis=None, kind="stable")[: (~known).sum()]
    if budget is not None:
        order = order[affordable(times.ravel()[order], budget)]
    rows, columns = np.unravel_index(order[:n], known.shape)
    return run_list(scenario.instances[rows], scenario.algorithms[columns], scenario.cutoff, times[rows, columns])


def _in_rotation(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """With nothing known: a worth that takes the instances in turn, each with the next algorithm."""
    rows = rng.permutation(shape[0])[:, None]
    columns = rng.permutation(shape[1])
    return 1 / (1 + (rows - columns) % shape[1] + rows / shape[0])


def _knowledge_gradient(belief: Belief) -> np.ndarray:
    """How much each run is expected to lower the risk of its instance's best pick (Frazier et al. 2008).

    For a Gaussian whose mean lies z deviations from that of its best rival, this is sd · (φ(z) − z Φ(−z)).
    """
    risk = belief.risk()
    sd = _standard_deviation(belief) + 1e-9 * (np.ptp(risk) or 1)
    two_best = np.sort(risk, axis=1)[:, :2]
    rival = np.where(risk <= two_best[:, :1], two_best[:, -1:], two_best[:, :1])
    z = np.abs(risk - rival) / sd
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return sd * (density - z * normal.cdf(-z) + 1e-9)


def _standard_deviation(belief: Belief) -> np.ndarray:
    shares = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    squares = sum((belief.penalised(belief.quantile(share)) - belief.loss) ** 2 for share in shares)
    return np.sqrt(squares / _QUANTILES)


def _spread_out(worth: np.ndarray, known: np.ndarray) -> np.ndarray:
    """An instance's k-th run, made or suggested, counts for a k-th of its worth."""
    worth = np.where(known, -np.inf, worth)
    better_ones = (-worth).argsort(axis=1).argsort(axis=1)
    return worth / (1 + better_ones + known.sum(axis=1, keepdims=True))
