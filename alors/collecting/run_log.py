"""The runs that a strategy knows of: those that have ended, and those under way."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from alors.collecting.strategy import Request, Result, RunKey
from alors.data.objective import Objective
from alors.data.run_tables import long_runs
from alors.data.runs import Runs, Status
from alors.data.scenario import Scenario


def runs_of(results: Iterable[Result], objective: Objective) -> Runs:
    """Results that either finished or did not. One that was stopped tells nothing of a quality, and is left out."""
    rows: list[tuple[object, ...]]
    if objective.is_runtime:
        rows = [(*request, time if status == "ok" else np.inf) for request, status, time, _ in results]
    else:
        rows = [(*request, value) for request, status, _, value in results if status != "timeout"]
    table = pd.DataFrame(rows, columns=[*Request._fields, "value"])
    return long_runs(table if objective.is_runtime else table.drop(columns="limit"), objective)


class RunLog:
    """The runs of a scenario, and all results since.

    Attributes
    ----------
    algorithms : list of str
        The scenario's, and then the others in the order in which they were first named.
    spent : Counter
        The seconds that the new runs have cost, by origin. It includes stopped runs that were made again.
    """

    def __init__(self, scenario: Scenario) -> None:
        self.start = scenario.sorted_by_name()
        self.objective = self.start.objective
        self.instances = self.start.instances
        self.algorithms: list[str] = list(self.start.algorithms)
        self.under_way: dict[RunKey, Request] = {}
        self.spent: Counter[str] = Counter()
        self._rows = {name: row for row, name in enumerate(self.instances)}
        self._columns = {name: column for column, name in enumerate(self.algorithms)}
        self._timings: dict[str, list[float]] = {}
        self._records = self._records_of(self.start.runs.current())
        self._runs: Runs | None = None

    def add(self, result: Result) -> None:
        request = result.request
        self.under_way.pop(request.key, None)
        if request.instance not in self._rows:
            return
        earlier = self._records.pop(request.key, None)
        if earlier is None or earlier[3] != request.limit:
            self.spent[request.origin] += result.cost  # type: ignore[assignment]
            self._timings.setdefault(request.algorithm, []).append(result.cost)
        self._records[request.key] = self._record(result)
        self._runs = None

    def column(self, algorithm: str) -> int:
        """The algorithm's position. One that is new comes last."""
        if algorithm not in self._columns:
            self._columns[algorithm] = len(self.algorithms)
            self.algorithms.append(algorithm)
            self._runs = None
        return self._columns[algorithm]

    def is_needed(self, request: Request) -> bool:
        """Whether the run is not under way, and was never made or only stopped under a shorter limit."""
        record = self._records.get(request.key)
        is_open = record is None or (record[4] == Status.STOPPED and record[3] < request.limit)
        return is_open and request.key not in self.under_way

    def runs(self) -> Runs:
        """The runs that have ended, from the earliest to the latest."""
        if self._runs is None:
            self._runs = self._as_runs(self._records.values())
        return self._runs

    def scenario(self, algorithms: Sequence[str]) -> Scenario:
        """The runs of these algorithms. Those under way count as stopped, so that their time is not planned twice."""
        runs = self.runs()
        if self.objective.is_runtime and self.under_way:
            stopped = (self._record(Result(request, "timeout", request.limit)) for request in self.under_way.values())
            runs = runs.joined(self._as_runs(stopped))
        return self.start.with_runs(runs.reindexed(self.instances, pd.Index(algorithms)))

    def mean_times(self) -> pd.Series:
        """The mean cost of each algorithm's new runs, or NaN without any."""
        means = {name: sum(times) / len(times) for name, times in self._timings.items()}
        return pd.Series(means, index=self.algorithms, dtype=float)

    def _record(self, result: Result) -> tuple[float, ...]:
        request = result.request
        status = Status[result.status.upper()]
        if status == Status.TIMEOUT and self.objective.is_runtime and request.limit < self.objective.time_limit:
            status = Status.STOPPED
        value = result.time if self.objective.is_runtime else np.nan if result.value is None else result.value
        cell = self._rows[request.instance], self.column(request.algorithm)
        return *cell, value, request.limit, status, request.repetition

    def _records_of(self, runs: Runs) -> dict[RunKey, tuple[float, ...]]:
        keys = zip(runs.instances[runs.row], runs.algorithms[runs.column], runs.repetition.tolist(), strict=True)
        table = np.column_stack([runs.row, runs.column, runs.value, runs.limit, runs.status, runs.repetition])
        return dict(zip(keys, map(tuple, table.tolist()), strict=True))

    def _as_runs(self, records: Iterable[tuple[float, ...]]) -> Runs:
        row, column, value, limit, status, repetition = np.array(list(records), float).reshape(-1, 6).T
        return Runs(
            self.instances,
            pd.Index(self.algorithms, name="algorithm"),
            row.astype(np.int32),
            column.astype(np.int32),
            value=value,
            limit=limit,
            status=status.astype(np.int8),
            answer=pd.Categorical.from_codes(np.full(len(row), -1, np.int8), categories=[]),
            repetition=repetition.astype(np.int32),
        )
