"""The strategy that finds the best algorithm for one new instance, by making each run in the light of those before."""

import math
from collections.abc import Callable
from typing import Any, Protocol

import pandas as pd

from alors.collecting.run_log import runs_of
from alors.collecting.search import Search
from alors.collecting.strategy import Request, Result
from alors.data.objective import Objective
from alors.errors import InputError


class Adviser(Protocol):
    """What a search needs of a model that has been given an instance's features and runs."""

    @property
    def instances(self) -> pd.Index: ...

    def recommend(self) -> pd.Series: ...

    def suggest(self, n: int | None, budget: float | None, costs: Any, keeps_limits: bool) -> pd.DataFrame: ...


Advise = Callable[[pd.DataFrame | None], Adviser]


class BestRun:
    """Asks for up to `n` runs, one at a time. `advise` takes the runs so far."""

    def __init__(self, advise: Advise, objective: Objective, n: int | None, costs: Any) -> None:
        instances = advise(None).instances
        if len(instances) != 1:
            raise InputError(f"a search is for one instance, but the features have {len(instances)} rows")
        self.instance = instances[0]
        self._advise = advise
        self._objective = objective
        self._n = n
        self._costs = costs
        self._results: list[Result] = []

    def ask(self, left: float) -> Request | None:
        limit = self._limit(left)
        algorithm = self._choice(left) if limit > 0 and len(self._results) != self._n else None
        return None if algorithm is None else Request(self.instance, algorithm, limit, origin="search")

    def tell(self, result: Result) -> None:
        self._results.append(result)

    def runs(self) -> pd.DataFrame:
        return runs_of(self._results, self._objective).to_frame().drop(columns=["answer", "repetition"])

    def result(self) -> Search:
        best = self._best_run()
        spent = sum((result.cost for result in self._results), 0.0)
        if best is None:
            return Search(self._adviser().recommend().item(), math.nan, self.runs(), spent)
        return Search(best["algorithm"], float(best["value"]), self.runs(), spent)

    def _limit(self, left: float) -> float:
        """The time that is left. A runtime is also capped at the best so far, since a longer run cannot win."""
        best = self._best_run() if self._objective.is_runtime else None
        return min(left, self._objective.time_limit, math.inf if best is None else best["value"])

    def _choice(self, left: float) -> str | None:
        """The next run, by its expected gain for its time if there is a budget and times can be foreseen."""
        adviser = self._adviser()
        times_are_known = self._objective.is_runtime or self._costs is not None
        if math.isinf(left) or not times_are_known:
            return self._first_untried(adviser, None)
        choice = self._first_untried(adviser, left)
        if choice is None and self._objective.is_runtime:
            # No run is expected to fit, but one may, and its limit keeps it within the budget.
            return self._first_untried(adviser, None)
        return choice

    def _first_untried(self, adviser: Adviser, budget: float | None) -> str | None:
        """The model may suggest a stopped run again, but here no rerun could have a longer limit."""
        runs = self.runs()
        count = int((runs["status"] == "stopped").sum()) + 1
        suggested = adviser.suggest(count, budget, self._costs, keeps_limits=True)["algorithm"]
        return next(iter(suggested[~suggested.isin(runs["algorithm"])]), None)

    def _adviser(self) -> Adviser:
        runs = self.runs()
        return self._advise(runs if len(runs) else None)

    def _best_run(self) -> pd.Series | None:
        runs = self.runs()
        finished = runs[runs["status"] == "ok"]
        return finished.loc[(self._objective.sign * finished["value"]).idxmin()] if len(finished) else None
