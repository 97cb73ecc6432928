"""Find the best algorithm for one new instance, with runs that a function of the caller's makes."""

import math
from typing import Any

import pandas as pd

from alors.collecting.best_run import Advise, BestRun
from alors.collecting.search import Search
from alors.data.objective import Objective
from alors.errors import InputError, require_amounts, require_counts
from alors.solving.calls import Calls, Run, charging, require_function
from alors.solving.loop import make_runs


def find_best(
    run: Run, advise: Advise, objective: Objective, n: int | None, budget: float | None, costs: Any
) -> Search:
    """Search until `n` runs are made, the budget is spent, or no algorithm is left."""
    require_function(run)
    if n is None and budget is None:
        raise InputError("give a number of runs or a time budget")
    require_counts(n=1 if n is None else n)
    require_amounts(budget=0 if budget is None else budget)
    strategy = BestRun(advise, objective, n, costs)

    def run_or_fail(instance: str, algorithm: str, limit: float) -> float:
        value = float(run(instance, algorithm, limit))
        return math.inf if math.isnan(value) else value

    runner = Calls(run_or_fail, objective, charging(costs, pd.Index([strategy.instance])))
    try:
        make_runs(strategy, runner, math.inf if budget is None else budget)
    except BaseException as error:
        error.runs = strategy.runs()  # type: ignore[attr-defined]
        raise
    return strategy.result()
