"""Find the best algorithm for one new instance, by making each run in the light of those before."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import pandas as pd

from alors.data.objective import Objective
from alors.data.run_tables import long_runs
from alors.errors import InputError, require_amounts, require_counts

Run = Callable[[str, str, float], float]


class Advice(Protocol):
    """What a search needs of a model that has been given an instance's features and runs."""

    @property
    def instances(self) -> pd.Index: ...

    def recommend(self) -> pd.Series: ...

    def suggest(self, n: int | None, budget: float | None, costs: Any, keeps_limits: bool) -> pd.DataFrame: ...


@dataclass(frozen=True, eq=False)
class Search:
    """The result of `Alors.find_best`.

    Attributes
    ----------
    algorithm : str
        The algorithm of the best run. If no run finished, it is what the model recommends after those that were made.
    value : float
        The time or quality of that run, or NaN if no run finished.
    runs : DataFrame
        The runs in the order that they were made, with the columns instance, algorithm, value, limit and status.
        Every method that takes `runs` takes this table.
    spent : float
        The time that the runs cost together.
    """

    algorithm: str
    value: float
    runs: pd.DataFrame
    spent: float


def find_best(
    run: Run,
    advise: Callable[[pd.DataFrame | None], Advice],
    objective: Objective,
    n: int | None,
    budget: float | None,
    costs: Any,
) -> Search:
    """Search until `n` runs are made, the budget is spent, or no algorithm is left. `advise` takes the runs so far."""
    if not callable(run):
        raise InputError("the first argument must be a function run(instance, algorithm, limit)")
    if n is None and budget is None:
        raise InputError("give a number of runs or a time budget")
    require_counts(n=1 if n is None else n)
    require_amounts(budget=0 if budget is None else budget)
    searcher = _Searcher(advise, objective, math.inf if budget is None else budget, costs)
    try:
        while len(searcher.made) != n and searcher.make_next_run(run):
            pass
    except BaseException as error:
        error.runs = searcher.runs()  # type: ignore[attr-defined]
        raise
    return searcher.result()


class _Searcher:
    """The runs that were made on the instance, and the time that is left."""

    def __init__(
        self, advise: Callable[[pd.DataFrame | None], Advice], objective: Objective, budget: float, costs: Any
    ) -> None:
        instances = advise(None).instances
        if len(instances) != 1:
            raise InputError(f"a search is for one instance, but the features have {len(instances)} rows")
        self.instance = instances[0]
        self.advise = advise
        self.objective = objective
        self.costs = costs
        self.left = budget
        self.spent = 0.0
        self.made: list[tuple[str, str, float, float]] = []

    def runs(self) -> pd.DataFrame:
        made = pd.DataFrame(self.made, columns=["instance", "algorithm", "value", "limit"])
        return long_runs(made, self.objective).to_frame().drop(columns=["answer", "repetition"])

    def result(self) -> Search:
        best = self._best_run()
        if best is None:
            return Search(self._advice().recommend().item(), math.nan, self.runs(), self.spent)
        return Search(best["algorithm"], float(best["value"]), self.runs(), self.spent)

    def make_next_run(self, run: Run) -> bool:
        """Make the most useful run that fits, and tell whether there was one."""
        limit = self._limit()
        choice = self._choice() if limit > 0 else None
        if choice is None:
            return False
        started = time.perf_counter()
        value = float(run(self.instance, choice["algorithm"], limit))
        elapsed = time.perf_counter() - started
        value = math.inf if math.isnan(value) else value
        if self.objective.is_runtime:
            self._pay(min(value, limit))
            self.made.append((self.instance, choice["algorithm"], value if value <= limit else math.inf, limit))
            return True
        cost = elapsed if self.costs is None else choice["expected_time"]
        self._pay(cost)
        if math.isfinite(value) or cost <= limit:  # A run that the budget stopped tells nothing of a quality.
            self.made.append((self.instance, choice["algorithm"], value, math.nan))
        return True

    def _pay(self, cost: float) -> None:
        self.spent += cost
        self.left -= cost

    def _limit(self) -> float:
        """The time that is left. A runtime is also capped at the best so far, since a longer run cannot win."""
        best = self._best_run() if self.objective.is_runtime else None
        return min(self.left, self.objective.time_limit, math.inf if best is None else best["value"])

    def _choice(self) -> pd.Series | None:
        """The next run, by its expected gain for its time if there is a budget and times can be foreseen."""
        advice = self._advice()
        times_are_known = self.objective.is_runtime or self.costs is not None
        if math.isinf(self.left) or not times_are_known:
            return self._first_untried(advice, None)
        choice = self._first_untried(advice, self.left)
        if choice is None and self.objective.is_runtime:
            # No run is expected to fit, but one may, and its limit keeps it within the budget.
            return self._first_untried(advice, None)
        return choice

    def _first_untried(self, advice: Advice, budget: float | None) -> pd.Series | None:
        """The model may suggest a stopped run again, but here no rerun could have a longer limit."""
        runs = self.runs()
        suggested = advice.suggest(int((runs["status"] == "stopped").sum()) + 1, budget, self.costs, keeps_limits=True)
        untried = suggested[~suggested["algorithm"].isin(runs["algorithm"])]
        return untried.iloc[0] if len(untried) else None

    def _advice(self) -> Advice:
        return self.advise(self.runs() if self.made else None)

    def _best_run(self) -> pd.Series | None:
        runs = self.runs()
        finished = runs[runs["status"] == "ok"]
        return finished.loc[(self.objective.sign * finished["value"]).idxmin()] if len(finished) else None
