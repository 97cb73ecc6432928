"""What runs cost, which of them fit a budget, and the table in which they are suggested."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from alors.data.frames import labelled, numeric, refuse_cells
from alors.data.objective import Objective
from alors.errors import InputError, listing, require_counts
from alors.inference.belief import Belief

Costs: TypeAlias = pd.Series | pd.DataFrame | None


def check_request(n: int | None, budget: float | None, costs: Costs, objective: Objective) -> None:
    if n is None and budget is None:
        raise InputError("give a number of runs or a time budget")
    if not all(most is None or most > 0 for most in (n, budget)):
        raise InputError("the number of runs and the time budget must be positive")
    require_counts(n=n or 1)
    if budget is not None and costs is None and not objective.is_runtime:
        raise InputError("with a quality measure, a time budget needs the costs of the runs")


def given_costs(costs: Any, instances: pd.Index, algorithms: pd.Index) -> np.ndarray:
    """Instances × algorithms, from times by algorithm or by cell. A cell that is absent takes its algorithm's mean."""
    what = "the table of costs"
    if isinstance(costs, pd.DataFrame):
        table = numeric(labelled(costs, what), what)
        table = table.reindex(instances).fillna(table.mean())
    else:
        table = labelled(pd.Series(costs).to_frame("every instance").T, what)
    absent = algorithms.difference(table.columns)
    if len(absent):
        raise InputError(f"{what} lacks {listing(absent)}")
    table = numeric(table[algorithms], what)
    refuse_cells(table, ~(np.isfinite(table) & (table >= 0)).to_numpy(), "a cost must be zero or more")
    return np.broadcast_to(table.to_numpy(), (len(instances), len(algorithms)))


def believed_times(belief: Belief) -> np.ndarray:
    """The expected time of each run under the cutoff. It is NaN for a quality, whose value tells nothing of it."""
    objective = belief.scale.objective
    if not objective.is_runtime:
        return np.full(belief.loss.shape, np.nan)
    surcharge = (objective.penalty - objective.time_limit) * (1 - belief.chance)
    return (belief.loss - surcharge).clip(0, objective.time_limit)


def affordable(times: np.ndarray, budget: float) -> np.ndarray:
    """Going down the list, the positions of all runs that still fit."""
    taken = []
    for position, time in enumerate(times.tolist()):
        if time <= budget:
            taken.append(position)
            budget -= time
    return np.array(taken, int)


def run_list(instances: Any, algorithms: Any, limits: np.ndarray | float | None, times: np.ndarray) -> pd.DataFrame:
    """The table of suggested runs. With a quality measure there is no limit, which is NaN."""
    limits = np.nan if limits is None else limits
    return pd.DataFrame({"instance": instances, "algorithm": algorithms, "expected_time": times, "limit": limits})
