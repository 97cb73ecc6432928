"""The runner for a function of the caller's, which makes one run at a time."""

import math
import time
from collections.abc import Callable
from functools import cache
from numbers import Real

import pandas as pd

from alors.collecting.costs import Costs, given_costs
from alors.collecting.strategy import Request, Result
from alors.data.objective import Objective
from alors.data.run_tables import LARGEST_VALUE
from alors.errors import InputError

Run = Callable[[str, str, float], float]


def require_function(run: object, arguments: str = "instance, algorithm, limit") -> None:
    if not callable(run):
        raise InputError(f"the first argument must be a function run({arguments})")


def charging(costs: Costs, instances: pd.Index) -> Callable[[Request], float] | None:
    """What each run for a quality costs, if the caller has said so."""
    if costs is None:
        return None

    @cache
    def column(algorithm: str) -> pd.Series:
        return pd.Series(given_costs(costs, instances, pd.Index([algorithm]))[:, 0], instances)

    return lambda request: float(column(request.algorithm)[request.instance])


class Calls:
    """Calls `run(instance, algorithm, limit)`, which returns the value or infinity.

    A runtime costs the smaller of itself and its limit. A quality costs what `cost` says, or else the call is timed.
    """

    slots = 1
    overrun = 0.0

    def __init__(self, run: Run, objective: Objective, cost: Callable[[Request], float] | None = None) -> None:
        self.spent = 0.0
        self.results: list[Result] = []
        self._run = run
        self._objective = objective
        self._cost = cost

    def start(self, request: Request) -> None:
        started = time.perf_counter()
        value = self._checked(self._run(request.instance, request.algorithm, request.limit), request)
        elapsed = time.perf_counter() - started
        if self._objective.is_runtime:
            result = Result(request, "ok" if value < request.limit else "timeout", min(value, request.limit))
        else:
            seconds = elapsed if self._cost is None else self._cost(request)
            status = "ok" if math.isfinite(value) else "other" if seconds <= request.limit else "timeout"
            result = Result(request, status, seconds, value)
        self.spent += result.cost
        self.results.append(result)

    def wait(self) -> list[Result]:
        return self.results[-1:]

    def _checked(self, answer: object, request: Request) -> float:
        """A bad answer is refused at once, before it can spoil the account of the time or the table of runs."""
        least = 0 if self._objective.is_runtime else -LARGEST_VALUE
        if not (isinstance(answer, Real) and (math.isinf(answer) or least <= float(answer) <= LARGEST_VALUE)):
            raise InputError(
                f"run must return the measured value, or infinity if it did not finish, but for {request.algorithm!r} "
                f"on {request.instance!r} it returned {answer!r}"
            )
        return math.inf if math.isinf(answer) else float(answer)
