"""Spend a budget on runs that a function of the caller's makes."""

import math
from collections.abc import Callable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

import pandas as pd

from alors.collecting.catalogue import DEFAULT, Catalogue
from alors.collecting.choice import strategy_for
from alors.collecting.configured import with_search
from alors.collecting.costs import given_costs
from alors.collecting.exploring import Exploring
from alors.collecting.run_log import runs_of
from alors.collecting.spending import Allowance, InRounds
from alors.data.scenario import Scenario
from alors.errors import InputError, require_type
from alors.portfolios.spaces import Parameters
from alors.solving.calls import Calls, Run, charging, require_function
from alors.solving.loop import make_runs

if TYPE_CHECKING:
    from ConfigSpace import ConfigurationSpace


def collect(
    run: Run,
    scenario: Scenario,
    *,
    budget: float,
    goal: str = "selector",
    costs: pd.Series | pd.DataFrame | None = None,
    random_state: int | None = 0,
) -> Scenario:
    """Make the most useful runs within a budget, each under a time limit of its own.

    Parameters
    ----------
    run : callable
        `run(instance, algorithm, limit)` returns the value, or infinity if the run did not finish within the limit.
        A run costs the smaller of its time and its limit, and a rerun starts from the beginning.
    scenario : Scenario
        The instances and algorithms, with any runs that were made before. It is not changed.
    budget : float
        The time for the new runs. It is never passed, as long as `run` keeps to its limits.
    goal : {"selector", "workload"}
        Whether the runs should teach a selector, or find the best algorithm for each of these very instances.
        For a workload, `source["search"]["workload"]` of the result names each instance's best confirmed algorithm.
    costs : Series or DataFrame, optional
        For a quality measure: the time that a run takes, by algorithm or by instance and algorithm. Without it, each
        call of `run` is timed, so that the choice of runs is not reproducible. In both cases `limit` is all the time
        that is left.

    Returns
    -------
    Scenario
        The same scenario with the new runs added. If `run` raises an exception or is interrupted, that exception
        carries the runs so far in its attribute `scenario`.
    """
    if not isinstance(scenario, Scenario):
        raise InputError("collect needs a Scenario, whose table of runs may be all NaN")
    _require_budget(budget)
    require_function(run)
    if costs is not None:
        if scenario.objective.is_runtime:
            raise InputError("costs are for a quality measure; a runtime is its own cost")
        given_costs(costs, scenario.instances, scenario.algorithms)  # A mistake in them should show before any run.
    catalogue = Catalogue(scenario.algorithms, described=scenario.algorithm_features)
    strategy = strategy_for(goal, scenario, catalogue, Allowance(budget, costs=costs), random_state)
    return _filled(scenario, strategy, Calls(run, scenario.objective, charging(costs, scenario.instances)))


def configure(
    run: Callable[[str, dict[str, Any], float], float],
    parameters: "Mapping[str, Any] | ConfigurationSpace",
    features: pd.DataFrame,
    *,
    cutoff: float,
    budget: float,
    random_state: int | None = 0,
) -> Scenario:
    """Search for a few configurations of a solver that complement each other, and make the runs to select among them.

    Parameters
    ----------
    run : callable
        `run(instance, configuration, limit)` gets a dict of the active parameters. It returns the time, or infinity
        if the run failed or did not finish within the limit. A run costs the smaller of its time and its limit.
    parameters : dict or ConfigurationSpace
        The space, as in a portfolio file: ``{"noise": {"range": [0.01, 1.0], "log": True, "default": 0.5}}``.
    features : DataFrame
        A row for each instance. `run` gets the labels of its index.
    cutoff : float
        The longest time that a run may take.
    budget : float
        The time for all runs. It is never passed, as long as `run` keeps to its limits.

    Returns
    -------
    Scenario
        The runs of "default" and of the configurations that were confirmed to add to it. `configurations` has the
        parameters of each, and `source["search"]["best"]` names the best for all instances. If `run` raises an
        exception or is interrupted, that exception carries the result so far in its attribute `scenario`.
    """
    require_function(run, "instance, configuration, limit")
    require_type(features, pd.DataFrame, "the features as a DataFrame with a row for each instance")
    _require_budget(budget)
    if not cutoff or math.isinf(budget):
        raise InputError("configure needs a positive cutoff and a finite budget")
    space = Parameters.parse(parameters)
    scenario = Scenario(pd.DataFrame(math.nan, features.index, [DEFAULT]), features, cutoff=cutoff)
    catalogue = Catalogue([DEFAULT], {DEFAULT: space.space()})
    if not catalogue.variations:
        raise InputError("configure needs a parameter that can take more than one value")
    labels = dict(zip(scenario.instances, features.index, strict=True))

    def run_by_name(instance: str, algorithm: str, limit: float) -> float:
        return run(labels[instance], catalogue.parameters(algorithm), limit)

    strategy = strategy_for("selector", scenario, catalogue, Allowance(budget), random_state)
    return _filled(scenario, strategy, Calls(run_by_name, scenario.objective))


def _require_budget(budget: float) -> None:
    if not (isinstance(budget, Real) and budget >= 0):
        raise InputError(f"the budget must be a time of zero or more, not {budget!r}")


def _filled(scenario: Scenario, strategy: InRounds, runner: Calls) -> Scenario:
    # The margin keeps the caller's own sum of times within the budget, whatever the rounding.
    margin = 1e-12 if scenario.objective.is_runtime else 0
    try:
        make_runs(strategy, runner, strategy.allowance.budget * (1 - margin))
    except BaseException as error:
        error.scenario = _with_results(scenario, strategy, runner)  # type: ignore[attr-defined]
        raise
    return _with_results(scenario, strategy, runner)


def _with_results(scenario: Scenario, strategy: InRounds, runner: Calls) -> Scenario:
    runs = scenario.runs.joined(runs_of(runner.results, scenario.objective))
    if not isinstance(strategy, Exploring):
        return scenario.with_runs(runs)
    kept, facts = strategy.findings()
    runs = runs.reindexed(scenario.instances, pd.Index([*scenario.algorithms, *kept]))
    return with_search(scenario.with_runs(runs), facts, {name: strategy.catalogue.parameters(name) for name in kept})
