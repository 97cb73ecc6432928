"""The next runs on one new instance. It needs neither SciPy nor scikit-learn."""

import math

import numpy as np
import pandas as pd

from alors.collecting.costs import Costs, believed_times, check_request, given_costs, run_list
from alors.inference.belief import Belief

_OVERHEAD = 0.1  # Each run counts as this share of the time left longer, so that a tiny gain is not worth a quick run.


def next_for_instance(
    sample: Belief,
    made: Belief,
    ranks: pd.Series,
    n: int | None,
    budget: float | None,
    costs: Costs,
    keeps_limits: bool,
) -> pd.DataFrame:
    """Greedily, the runs that most lower the expected best loss.

    Parameters
    ----------
    sample : Belief
        Rows that the instance may have.
    made : Belief
        Its own row, with the runs that ended or were stopped.
    ranks : Series
        The algorithms' ranks, named after the instance. They settle ties, and the first run if time is free.
    keeps_limits : bool
        Whether the runs are sure to be stopped at their limit. If not, their expected times are those under the cutoff.
    """
    objective = sample.scale.objective
    check_request(n, budget, costs, objective)
    left = math.inf if budget is None else budget
    limit = _limit(made, left)
    losses = sample.penalised(sample.quantile(0.5))
    best = losses[:, ~made.unknown].min(axis=1, initial=max(losses.max(), objective.penalty))
    if costs is None:
        times = np.minimum(believed_times(sample), limit if keeps_limits else math.inf).mean(axis=0)
    else:
        times = given_costs(costs, pd.Index([ranks.name]), ranks.index)[0]

    # A run that has outlasted the best time is settled, though it was only stopped.
    is_open = made.unknown & (made.never_run | (made.floor < made.scale.floor(np.array(limit))))
    by_rank = ranks.to_numpy().argsort()
    chosen: list[int] = []
    while len(chosen) != n and (fits := is_open & ~(times > left)).any():
        gains = np.maximum(best[:, None] - losses, 0).mean(axis=0)
        if math.isfinite(left):
            shares_of_time = np.minimum(times, left) / (left or 1)
            gains /= shares_of_time + _OVERHEAD
        elif made.never_run.all() and not chosen:
            gains[:] = 0
        pick = by_rank[np.where(fits, gains, -1)[by_rank].argmax()]
        chosen.append(pick)
        best = np.minimum(best, losses[:, pick])
        is_open[pick] = False
        left -= 0 if budget is None else times[pick]
    return run_list(
        [ranks.name] * len(chosen), ranks.index[chosen], limit if objective.is_runtime else None, times[chosen]
    )


def _limit(made: Belief, budget: float) -> float:
    """The least of the cutoff, the budget and the best time so far: a run that lasts longer cannot be the best."""
    objective = made.scale.objective
    if not objective.is_runtime:
        return math.inf
    return float(made.loss[~made.unknown].min(initial=min(objective.time_limit, budget)))
