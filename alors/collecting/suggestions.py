"""Which runs to make next, for those who make them with a harness of their own."""

import pandas as pd

from alors.collecting.costs import check_request
from alors.collecting.gradient import whole_runs
from alors.collecting.rounds import runs_within
from alors.data.scenario import Scenario


def suggest(
    scenario: Scenario,
    n: int | None = None,
    *,
    budget: float | None = None,
    costs: pd.Series | pd.DataFrame | None = None,
    random_state: int | None = 0,
) -> pd.DataFrame:
    """The runs that teach a selector most, for a training table that is partly filled or empty.

    Make each under its limit, add them to the table with those limits, and ask again: several rounds do better than
    one. A run that was stopped may come again with a longer limit. `alors.collect` makes the rounds for you. To find
    the best algorithm for one new instance, use `Alors.suggest`.

    Parameters
    ----------
    n, budget
        The most runs, and the most time that they are expected to take together. Give either or both. Under a budget,
        runtimes get limits below the cutoff, and instances that look hopeless are left out. Runs that are stopped at
        their limits never take more than 1.5 times the budget, whatever the known runs suggest.
    costs : Series or DataFrame, optional
        The time that a run takes, by algorithm or by instance and algorithm; a cell that is absent takes its
        algorithm's mean. A budget needs it with a quality measure. Runs of known cost are never cut short.

    Returns
    -------
    DataFrame
        The columns instance, algorithm, expected_time and limit, most useful first. With a quality measure the limit
        is NaN.
    """
    check_request(n, budget, costs, scenario.objective)
    scenario = scenario.sorted_by_name()
    if budget is None or costs is not None:
        return whole_runs(scenario, n, budget, costs, random_state)
    return runs_within(scenario, n, budget, random_state)
