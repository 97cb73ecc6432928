"""What `alors collect` does with a portfolio: which strategies it puts under the loop, and in which order."""

import random

from alors.collecting.strategy import InOrder, Request
from alors.portfolios.history import History
from alors.solving.collector import Collector
from alors.solving.loop import make_runs

# Features may take half of a budget, so that runs get the rest, and one instance's features a tenth.
_FEATURE_SHARE = 0.5
_ONE_INSTANCE_SHARE = 0.1
_SHORTEST_LIMIT = 0.005


def fill(history: History, collector: Collector) -> None:
    """Make every run that is missing."""
    make_runs(InOrder(history.missing()), collector)


def spend(history: History, collector: Collector, budget: float, seed: int) -> None:
    """Compute features and then make the most useful runs, until the journal's runs have cost `budget` in all."""
    features = history.missing_features(_ONE_INSTANCE_SHARE * budget)
    random.Random(seed).shuffle(features)  # If not all fit, then those that do are a fair sample.
    on_runs = history.spent - sum(run.cost for run in history.step_runs)
    make_runs(InOrder(features), collector, min(on_runs + _FEATURE_SHARE * budget, budget))
    while (left := budget - history.spent - collector.overrun) > 0:
        made_before = len(collector.made)
        make_runs(InOrder(filter(history.is_needed, _next_round(history, left, seed))), collector, budget)
        if len(collector.made) == made_before:
            return


def _next_round(history: History, left: float, seed: int) -> list[Request]:
    from alors.collecting.rounds import next_runs  # Filling the table needs no statistics.
    from alors.portfolios.scenarios import run_costs, scenario_of

    portfolio = history.portfolio
    described = {run.instance for run in history.step_runs}
    files = history.instances.files
    scenario = scenario_of(history).subset([name for name in files if name in described] or list(files))
    costs = run_costs(history).loc[scenario.instances] if portfolio.quality else None
    runs = next_runs(scenario, left, spent=history.spent, costs=costs, random_state=seed)
    limits = runs["limit"].fillna(portfolio.cutoff).clip(lower=_SHORTEST_LIMIT).tolist()  # A quality has none.
    cells = zip(runs["instance"], runs["algorithm"], limits, strict=True)
    return [Request(instance, algorithm, limit, origin="budget") for instance, algorithm, limit in cells]
