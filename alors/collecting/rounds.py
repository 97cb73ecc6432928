"""The next round of runs under a budget."""

import numpy as np
import pandas as pd

from alors.collecting.suggestions import suggest
from alors.data.scenario import Scenario

_GROWTH = 3


def next_runs(
    scenario: Scenario,
    budget: float,
    *,
    spent: float,
    costs: pd.Series | pd.DataFrame | None = None,
    random_state: int | None = 0,
) -> pd.DataFrame:
    """The next round of runs in order of worth, with the columns instance, algorithm, limit and expected_time.

    `budget` is the time that is left. The table is empty when no useful run fits. With a quality measure the limit
    is NaN.
    """
    if not scenario.objective.is_runtime:
        size = max(len(scenario.instances) // 2, int(scenario.performance.count().sum()) // 2, 1)
        runs = suggest(scenario, size, budget=max(budget, 1e-12), costs=costs, random_state=random_state)
        return runs.assign(limit=np.nan)[["instance", "algorithm", "limit", "expected_time"]]
    scenario = scenario.sorted_by_name()
    cutoff = scenario.objective.time_limit
    rows, columns = np.nonzero(scenario.loss.isna().to_numpy())
    reached = scenario.limits.fillna(0).to_numpy()[rows, columns]
    limit = np.minimum(np.maximum(_GROWTH * reached, (budget + spent) / scenario.performance.size), cutoff)
    turn = np.random.default_rng(random_state).permutation(len(scenario.instances))[rows]
    order = np.lexsort([turn, limit])
    order = order[limit[order] <= min(budget, 2 * limit.min(initial=np.inf))]
    cells = {"instance": scenario.instances[rows[order]], "algorithm": scenario.algorithms[columns[order]]}
    return pd.DataFrame(cells | {"limit": limit[order], "expected_time": limit[order]})
