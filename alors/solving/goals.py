"""Spending a budget on a portfolio, with a strategy that is rebuilt from its journal."""

import pandas as pd

from alors.collecting.catalogue import Catalogue
from alors.collecting.choice import strategy_for
from alors.collecting.exploring import Exploring
from alors.collecting.spending import Allowance
from alors.data.scenario import Scenario
from alors.portfolios.history import History
from alors.portfolios.records import SearchRecord
from alors.portfolios.scenarios import scenario_of
from alors.solving.collector import Collector
from alors.solving.filling import compute_features
from alors.solving.loop import make_runs

_SHORTEST_LIMIT = 0.005


def spend(
    history: History, collector: Collector, budget: float, goal: str, seed: int, progress: list[list[float]]
) -> None:
    """Compute features and then make the most useful runs, until the journal's runs have cost `budget` in all.

    A search adds the seconds spent and its estimated loss to `progress` after each round.
    """
    catalogue = _catalogue(history)
    compute_features(history, collector, budget, seed)
    allowance = Allowance(budget, _SHORTEST_LIMIT, history.portfolio.cutoff)
    strategy = strategy_for(goal, _without_runs(history, goal), catalogue, allowance, seed)
    if isinstance(strategy, Exploring):
        strategy.progress = progress
    for result in history.results:
        strategy.tell(result)
    collector.proposed = catalogue.tuned
    make_runs(strategy, collector, budget)
    is_same_goal = ("workload" in history.search) == (goal == "workload")
    if isinstance(strategy, Exploring) and not (history.is_concluded and is_same_goal):
        collector.store([SearchRecord(strategy.findings().facts)])


def _catalogue(history: History) -> Catalogue:
    members = history.portfolio.members
    catalogue = Catalogue(members, {name: each.parameters.space() for name, each in members.items() if each.parameters})
    for configuration in history.configurations.values():
        catalogue.add(configuration)
    return catalogue


def _without_runs(history: History, goal: str) -> Scenario:
    """The members, and the instances that can be run. A selector learns only from those with features."""
    files = list(history.instances.files)
    described = {run.instance for run in history.step_runs} if goal == "selector" else set()
    instances = pd.Index([name for name in files if name in described] or files)
    scenario = scenario_of(history)
    runs = scenario.runs.reindexed(instances, pd.Index(list(history.portfolio.members)))
    return scenario.with_runs(runs[runs.row < 0])
