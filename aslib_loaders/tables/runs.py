"""A reading applied to its table: a row for each run, as the table states it. Nothing is guessed here."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from alors.data.frames import check_size
from alors.data.runs import Status
from alors.tables.labels import as_text
from alors.tables.table import Table
from aslib_loaders.tables.directions import metric_name
from aslib_loaders.tables.formats.naming import joined_names
from aslib_loaders.tables.formats.proposal import ProposedReading
from aslib_loaders.tables.names import Role
from aslib_loaders.tables.outcomes import read_outcomes
from aslib_loaders.tables.reading import Reading
from aslib_loaders.tables.values import read_values
from aslib_loaders.tables.words import NOT_RUN, UNFINISHED, UNSTATED

CELL = ["instance", "algorithm"]


@dataclass(frozen=True)
class RunTable:
    """The runs of a table.

    Attributes
    ----------
    table : Table
    reading : Reading
    runs : DataFrame
        A row for each run, or for a name that has none. The columns are instance and algorithm, both categorical;
        value, limit, status (a `Status`, UNSTATED or UNFINISHED) and `row`, a position in `table`; and answer,
        repetition and metric if it has them.
    configurations : dict of str to dict
        The parameters of the algorithms, if the format lists them.
    labels : set of str
        Every name that a role can be given to: those of the columns, the algorithms and the instances.
    """

    table: Table
    reading: Reading
    runs: pd.DataFrame
    configurations: dict[str, dict[str, Any]]
    labels: set[str]

    def with_runs(self, runs: pd.DataFrame) -> "RunTable":
        return replace(self, runs=runs)

    def with_reading(self, **changes: Any) -> "RunTable":
        return replace(self, reading=replace(self.reading, **changes))

    def names(self, key: str) -> pd.Index:
        """The instances or the algorithms."""
        return self.runs[key].cat.categories

    def positions(self, key: str) -> np.ndarray:
        """Each run's position in `names`."""
        return self.runs[key].cat.codes.to_numpy(np.int64)

    @cached_property
    def values(self) -> pd.DataFrame:
        """Instances × algorithms: the mean of the values that stand, infinity if there are only failures, or NaN."""
        instances, algorithms = map(self.names, CELL)
        cell = self.positions("instance") * len(algorithms) + self.positions("algorithm")
        value, status = self.runs["value"].to_numpy(), self.runs["status"].to_numpy()
        stands = (status <= Status.OK) & np.isfinite(value)
        size = len(instances) * len(algorithms)
        counts = np.bincount(cell[stands], minlength=size)
        means = np.bincount(cell[stands], value[stands], size) / np.where(counts, counts, np.nan)
        failed = cell[(status > Status.OK) | np.isinf(value)]
        means[failed[counts[failed] == 0]] = np.inf
        return pd.DataFrame(means.reshape(len(instances), len(algorithms)), instances, algorithms, copy=False)

    def first_place(self, chosen: pd.Series) -> str:
        """Where the first of the runs in this mask stands."""
        return self.table.place(self.runs["row"][chosen].iloc[0])

    def note_runs(self, chosen: pd.Series, what: str) -> None:
        """Count the runs in this mask in a warning, if there are any."""
        if chosen.any():
            self.table.note(f"{chosen.sum():,} of the runs, the first on {self.first_place(chosen)}, {what}")

    def for_scenario(self) -> pd.DataFrame:
        """The runs in the form that `Scenario.from_runs` takes."""
        words = {status.value: status.name.lower() for status in Status} | {UNSTATED: "", UNFINISHED: "other"}
        names = {key: self.names(key)[self.positions(key)] for key in CELL}
        return self.runs.drop(columns="row").assign(**names, status=self.runs["status"].map(words))


def apply(proposal: ProposedReading) -> RunTable:
    """The runs that the proposed reading finds in its table."""
    table, reading = proposal.table, proposal.reading
    instances = joined_names(table, reading.name_parts[Role.INSTANCE])
    table, instances = _without_ignored_rows(table, reading, instances)
    runs = _long_runs(table, reading) if reading.is_long else _wide_runs(table, reading)
    row = runs["row"].to_numpy()
    runs = runs.assign(instance=instances[row], **{name: cells[row] for name, cells in _shared(table, reading).items()})
    algorithms = runs["algorithm"].cat.categories
    check_size(len(instances.categories), len(algorithms), table.name)
    listed = proposal.configurations if len(table) == len(proposal.table) else []
    configurations = {name: values for name, values in zip(runs["algorithm"], listed, strict=False) if values}
    labels = {*proposal.written, *reading.row_roles.keys() & {*algorithms, *_written_instances(proposal)}}
    return _without_pending(RunTable(table, reading, runs, configurations, labels))


def _written_instances(proposal: ProposedReading) -> pd.Index:
    if not proposal.reading.row_roles:
        return pd.Index([])
    return joined_names(proposal.table, proposal.reading.name_parts[Role.INSTANCE]).categories


def _without_ignored_rows(table: Table, reading: Reading, instances: pd.Categorical) -> tuple[Table, pd.Categorical]:
    """They go before their cells are read, since a row of totals may hold anything."""
    kept = ~instances.isin([name for name, role in reading.row_roles.items() if role == Role.IGNORE])
    return (
        (table, instances)
        if kept.all()
        else (table.with_cells(table.cells[kept]), instances[kept].remove_unused_categories())
    )


def _long_runs(table: Table, reading: Reading) -> pd.DataFrame:
    has_values = bool(reading.columns(Role.VALUE))
    value = np.full(len(table), np.nan)
    status = np.full(len(table), UNSTATED, np.int8)
    if has_values:
        value, status = (part[:, 0] for part in read_values(table, reading))
    status, answer = read_outcomes(table, reading, value, status)
    if not has_values and (status == Status.OK).any():
        line = table.cells.index[(status == Status.OK).argmax()]
        table.refuse(line, "the run succeeded, but the table has no column of values")
    algorithm = joined_names(table, reading.name_parts[Role.ALGORITHM])
    runs = pd.DataFrame({"row": np.arange(len(value)), "algorithm": algorithm, "value": value, "status": status})
    return runs.assign(answer=answer) if pd.notna(answer).any() else runs


def _wide_runs(table: Table, reading: Reading) -> pd.DataFrame:
    value, status = read_values(table, reading)
    row, column = np.nonzero(_cells_to_keep(~np.isnan(value) | (status != UNSTATED)))
    algorithm = pd.Categorical.from_codes(column, pd.Index(reading.columns(Role.VALUE), dtype=str))
    return pd.DataFrame(
        {"row": row, "algorithm": algorithm, "value": value[row, column], "status": status[row, column]}
    )


def _cells_to_keep(filled: np.ndarray) -> np.ndarray:
    """The filled cells, and enough empty ones to keep every name, in its order."""
    kept = filled.copy()
    kept[:1] = True
    kept[~kept.any(axis=1), :1] = True
    return kept


def _shared(table: Table, reading: Reading) -> dict[str, np.ndarray]:
    """What all the runs of a row share: the limit, the repetition and the metric."""
    limits, _ = read_values(table, reading, Role.LIMIT)
    # Tools write 0 or -1 for no limit. Of several limits, the shortest is the one that ends a run.
    shared = {"limit": np.fmin.reduce(np.where(limits > 0, limits, np.nan), axis=1, initial=np.nan)}
    for role, read in {Role.REPETITION: as_text, Role.METRIC: metric_name}.items():
        if columns := reading.columns(role):
            shared[role.value] = table[columns[0]].each(read)
    return shared


def _without_pending(found: RunTable) -> RunTable:
    runs = found.runs
    pending = runs["status"] == NOT_RUN
    found.note_runs(pending, "have no final value, and count as never run")
    return found.with_runs(
        runs.assign(value=runs["value"].mask(pending), status=runs["status"].mask(pending, UNSTATED))
    )
