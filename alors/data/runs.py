"""Single runs, and the tables of instances × algorithms that sum them up."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pandas as pd

from alors.data.objective import Objective, relative_difference

_COLUMNS = ("row", "column", "value", "limit", "status", "answer", "repetition")


class Status(IntEnum):
    """How a run ended. It finished (OK), it was STOPPED at a limit below the cutoff, or it failed in some way."""

    OK = 0
    STOPPED = 1
    TIMEOUT = 2
    MEMOUT = 3
    CRASH = 4
    WRONG = 5
    OTHER = 6


@dataclass(frozen=True, eq=False)
class Runs:
    """An entry for each run that was made. `alors.data.run_tables` builds it from users' tables.

    A cell is an instance and an algorithm. Several runs of a cell are its repetitions, except that a stopped run is
    superseded by any run of its cell that had a longer limit.

    Attributes
    ----------
    instances, algorithms : Index
        The names, which include those without runs.
    row, column : ndarray
        Each run's position in `instances` and in `algorithms`.
    value : ndarray
        The time or quality. For a run that did not finish it is whatever was recorded, or NaN.
    limit : ndarray
        The time that the run was given; infinity if there was no limit.
    status : ndarray
        Values of `Status`.
    answer : Categorical
        What the algorithm answered, such as "sat"; missing where that is not known.
    repetition : ndarray
        The run's number within its cell.
    """

    instances: pd.Index
    algorithms: pd.Index
    row: np.ndarray
    column: np.ndarray
    value: np.ndarray
    limit: np.ndarray
    status: np.ndarray
    answer: pd.Categorical
    repetition: np.ndarray

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, chosen: np.ndarray) -> "Runs":
        return replace(self, **{name: getattr(self, name)[chosen] for name in _COLUMNS})

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.instances), len(self.algorithms)

    @property
    def cell(self) -> np.ndarray:
        """Each run's position in a flattened table."""
        return self.row.astype(np.int64) * len(self.algorithms) + self.column

    @property
    def finished(self) -> np.ndarray:
        return self.status == Status.OK

    @property
    def stopped(self) -> np.ndarray:
        return self.status == Status.STOPPED

    @property
    def outcome(self) -> np.ndarray:
        """The value of a run that finished, and infinity for any other."""
        return np.where(self.finished, self.value, np.inf)

    def reindexed(self, instances: pd.Index, algorithms: pd.Index) -> "Runs":
        """The runs of these instances and algorithms, which may be fewer, more, or in another order."""
        row = instances.get_indexer(self.instances).astype(np.int32)[self.row]
        column = algorithms.get_indexer(self.algorithms).astype(np.int32)[self.column]
        names = {"instances": instances.rename("instance"), "algorithms": algorithms.rename("algorithm")}
        return replace(self, row=row, column=column, **names)[(row >= 0) & (column >= 0)]

    def without(self, cells: np.ndarray) -> "Runs":
        """The runs outside the cells of this mask."""
        return self[~cells[self.row, self.column]]

    def joined(self, other: "Runs") -> "Runs":
        """These runs and the other's. Names that only the other has come last."""
        instances = self.instances.union(other.instances, sort=False)
        algorithms = self.algorithms.union(other.algorithms, sort=False)
        parts = [part.reindexed(instances, algorithms) for part in (self, other)]
        numbers = [name for name in _COLUMNS if name != "answer"]
        columns = {name: np.concatenate([getattr(part, name) for part in parts]) for name in numbers}
        answer = pd.Categorical(np.concatenate([np.asarray(part.answer, object) for part in parts]))
        return replace(parts[0], answer=answer, **columns)

    def current(self) -> "Runs":
        """These runs without the stopped ones that a longer rerun has superseded."""
        if not self.stopped.any():
            return self
        longest = self.longest_limits()[self.row, self.column]
        return self[~self.stopped | (self.limit == longest)]

    def judged(self, objective: Objective) -> "Runs":
        """These runs with the values that the objective counts, which differ from their own only if it is relative."""
        if not objective.relative:
            return self
        losses = np.where(self.finished, objective.sign * self.value, np.nan)
        least = np.full(len(self.instances), np.nan)
        np.fmin.at(least, self.row, losses)
        return replace(self, value=objective.value(relative_difference(losses, least[self.row])))

    def counts(self) -> np.ndarray:
        """The number of runs in each cell."""
        return self._sums(None)

    def longest_limits(self) -> np.ndarray:
        """Each cell's longest limit; NaN without a run."""
        limits = np.full(self.shape, np.nan)
        np.fmax.at(limits.reshape(-1), self.cell, self.limit)
        return limits

    def means(self, values: np.ndarray) -> np.ndarray:
        """Each cell's mean of a number that is given for each run; NaN without a run."""
        with np.errstate(invalid="ignore"):
            return self._sums(values) / self.counts()

    def performance(self, objective: Objective) -> np.ndarray:
        """Each cell's mean over the runs that ended, with each failure penalised first.

        It is infinity where no run finished, and NaN where none was made.
        """
        ended = self[~self.stopped] if self.stopped.any() else self
        outcome = ended.outcome
        table = objective.value(ended.means(objective.seeing(outcome).loss(outcome)))
        unfinished = np.zeros(self.shape, bool)
        unfinished[self.row, self.column] = True
        unfinished[self.row[self.finished], self.column[self.finished]] = False
        table[unfinished] = np.inf
        return table

    def _sums(self, values: np.ndarray | None) -> np.ndarray:
        return np.bincount(self.cell, values, self.shape[0] * self.shape[1]).reshape(self.shape)

    def to_frame(self) -> pd.DataFrame:
        """A row for each run, in the form that `Scenario.from_runs` takes."""
        words = np.array([status.name.lower() for status in Status])
        return pd.DataFrame(
            {
                "instance": self.instances[self.row],
                "algorithm": self.algorithms[self.column],
                "value": self.value,
                "limit": self.limit,
                "status": words[self.status],
                "answer": self.answer,
                "repetition": self.repetition,
            }
        )
