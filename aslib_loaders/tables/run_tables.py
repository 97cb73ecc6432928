"""What the columns of a user's table mean: names, features, and runs in the wide or the long layout."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from alors.errors import InputError, listing, warn
from aslib_loaders.assembly import long_form, one_row_each
from aslib_loaders.tables._numbers import is_number, number
from aslib_loaders.tables.table import Table, plain

CELL = ["instance", "algorithm"]
INSTANCE = (
    *("instance", "instance_id", "instance_name"),
    *("dataset", "data_id", "openml_data_id", "task_id", "problem", "benchmark", "name", "id"),
)
ALGORITHM = ("algorithm", "algorithm_id", "algorithm_name", "algo", "solver", "configuration", "config", "method")
REPETITION = ("repetition", "rep", "repeat", "seed", "trial")
TIMEOUTS = ("timeout", "time out", "time-out", "timed out", "time limit")
FAILURES = (
    *(*TIMEOUTS, "to", "t/o", "dnf", "unsolved"),
    *("memout", "mo", "oom", "out of memory", "crash", "crashed", "error", "fail", "failed", "failure"),
)

_STATUS, _SOLVED = ("status", "runstatus"), ("solved", "ok", "success")
_VALUE, _TIME = ("value", "performance"), ("runtime", "runtime_s", "time", "time_s", "cpu_time", "seconds")
_IS_OK = dict.fromkeys(["ok", "success", "solved", "done", "finished", "completed"], True)
_IS_OK |= dict.fromkeys(["sat", "unsat", "satisfiable", "unsatisfiable", "optimal", "optimum", "optimumfound"], True)
_IS_OK |= dict.fromkeys([*map(plain, FAILURES), "notapplicable", "other", "unknown"], False)
_IS_SOLVED = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_BLANK = ("", "na", "nan", "none", "null")
_SUMMARIES = ("total", "totals", "grandtotal", "sum", "mean", "average")


def key_column(table: Table, names: tuple[str, ...]) -> str:
    """The column that names the rows: one called by one of `names`, or else the first."""
    first, *others = table.cells.columns
    if first == "" and not all(str(cell).isdecimal() for cell in table.cells[""]):
        return first
    # Past the first three, a name such as "problem" could also be a feature's.
    if column := table.find(*(names[:3] if _could_be_names(table.cells[first]) else names)):
        return column
    # An unnamed first column of whole numbers holds ids, unless it only counts rows that the next column names.
    if first == "" and others and _counts_rows(table.cells[""]) and _could_be_names(table.cells[others[0]]):
        return others[0]
    _check_first_column(table, names[0])
    return first


def _counts_rows(cells: pd.Series) -> bool:
    return [str(cell) for cell in cells] == [str(i) for i in range(len(cells))]


def _could_be_names(cells: pd.Series) -> bool:
    return cells.is_unique and 2 * sum(isinstance(cell, str) and not _is_value(cell) for cell in cells) > len(cells)


def _is_value(cell: object) -> bool:
    if re.match(r"0\d", str(cell)):
        return False
    return is_number(cell) or str(cell).lower() in (*FAILURES, *_BLANK, "?")


def _holds_measurements(cells: pd.Series) -> bool:
    return all(map(_is_value, cells)) and any((number(cell) or number(cell, ",") or 0) % 1 > 0 for cell in cells)


def _check_first_column(table: Table, key: str) -> None:
    first, *others = table.cells.columns
    if first and others and all(map(_is_value, others)):
        raise InputError(f"{table.name} seems to have no header; if it has, name its first column {key!r}")
    if _holds_measurements(table.cells[first]):
        raise InputError(f"{table.name} needs a column {key!r}; its first column, {first!r}, holds values, not names")


def row_names(table: Table, key: str) -> pd.Index:
    names = table.ids(key)
    if len(names) and plain(names[-1]) in _SUMMARIES:
        warn(f"{table.name}: the last row, {names[-1]!r}, is read like any other; remove it if it sums them up")
    return names


def other_columns(table: Table, *taken: str | None) -> list[str]:
    return [column for column in table.cells if column and column not in taken]


def read_features(
    table: Table, keys: tuple[str, ...], labels: Collection[str] = (), categorical: Collection[str] = ()
) -> pd.DataFrame:
    """A row for each name; the columns in `labels` are read as ids."""
    key, repetition = key_column(table, keys), table.find(REPETITION[0])
    if table.cells.empty or not (columns := other_columns(table, key, repetition)):
        raise InputError(f"{table.name} needs rows, and columns beside the names, split by commas, semicolons or tabs")
    given = {name: table.ids(name) for name in labels} | {c: table.categories(c) for c in columns if c in categorical}
    features = table.features([c for c in columns if c not in given], dict.fromkeys(FAILURES, np.nan))
    features = features.assign(**given)[columns].set_axis(row_names(table, key).rename(keys[0]))
    if features.index.has_duplicates and not repetition:
        position = features.index.duplicated().argmax()
        table.refuse(table.cells.index[position], f"{features.index[position]!r} appears more than once")
    return one_row_each(features)


def read_runs(table: Table, measure: str | None, is_runtime: bool) -> tuple[pd.DataFrame, str]:
    """The runs, indexed by line, and the measure's name.

    The columns are instance, algorithm and value, and, where the table has them, repetition and ok (NA if blank).
    """
    algorithm, repetition = (_label_column(table, names) for names in (ALGORITHM, REPETITION))
    if algorithm:
        runs, measure = _long_runs(table, algorithm, repetition, measure, is_runtime)
    else:
        runs = _wide_runs(table, repetition)
    if repetition:
        runs["repetition"] = table.cells[repetition].astype(object).map(str).loc[runs.index].to_numpy()
    if runs.empty:
        raise InputError(f"{table.name} has a header but no rows")
    for key in CELL:
        table.doubt_spellings(pd.Index(runs[key].unique()), f"{key}s")
    return runs, measure or ""


def _label_column(table: Table, names: tuple[str, ...]) -> str | None:
    """The column of this name, unless it holds runs: an algorithm may be called "solver" or "REP"."""
    return column if (column := table.find(*names)) and not _holds_measurements(table.cells[column]) else None


def _wide_runs(table: Table, repetition: str | None) -> pd.DataFrame:
    if len(table.cells.columns) < 2:
        raise InputError(f"{table.name} has one column only; separate its cells by commas, semicolons or tabs")
    instance = key_column(table, INSTANCE)
    instances = pd.Series(row_names(table, instance), table.cells.index)
    algorithms = other_columns(table, instance, repetition)
    if repetition and instances.is_unique and table.cells[repetition].nunique() > 1:
        warn(f"{table.name}: {repetition!r} is read as the number of the repetition; rename it if it is an algorithm")
    try:
        runs = long_form(_values(table, algorithms))
    except InputError as error:
        if all(any(map(_is_value, table.cells[name])) for name in algorithms):
            raise
        raise InputError(f"{error}; without a column 'algorithm', each column is one algorithm") from None
    lines = runs["instance"].to_numpy()
    return runs.assign(instance=instances.loc[lines].to_numpy()).set_axis(lines)


def _long_runs(
    table: Table, algorithm: str, repetition: str | None, measure: str | None, is_runtime: bool
) -> tuple[pd.DataFrame, str]:
    instance = table.require(*INSTANCE)
    rest = other_columns(table, instance, algorithm, repetition, table.find("expected_time"))  # as suggest writes it
    outcome, meanings = _outcome_column(table, [column for column in rest if plain(column) != plain(measure or "")])
    rest = [column for column in rest if column != outcome]
    runs = pd.DataFrame({"instance": table.ids(instance), "algorithm": table.ids(algorithm)}, table.cells.index)
    column = table.require(measure) if measure else _value_column(table, rest, is_runtime)
    runs["value"] = _values(table, [column])[column] if column else np.nan
    if outcome:
        runs["ok"] = _statuses(table, outcome, meanings)
    if not column and "ok" in runs and runs["ok"].any():
        table.refuse(runs["ok"].fillna(False).idxmax(), "the run succeeded, but the table has no column of values")
    return runs, column or ""


def _outcome_column(table: Table, columns: list[str]) -> tuple[str | None, dict[str, bool]]:
    """The column that tells which runs succeeded, by its name or else by its words, and what those mean."""
    for names, meanings in ((_STATUS, _IS_OK), (_SOLVED, _IS_SOLVED)):
        if (column := table.find(*names)) in columns:
            return column, meanings
    for column in columns if len(columns) > 1 else ():
        words = {plain(cell) for cell in table.cells[column].unique()} - set(_BLANK)
        if plain(column) in map(plain, FAILURES) and words and words <= _IS_SOLVED.keys():
            return column, {word: not solved for word, solved in _IS_SOLVED.items()}
        if words <= _IS_OK.keys() and words & set(map(plain, FAILURES)):
            return column, _IS_OK
    return None, {}


def is_measure(column: str, is_runtime: bool) -> bool:
    """Whether this is a usual name for a column of values."""
    return plain(column) in map(plain, _VALUE + (_TIME if is_runtime else ()))


def _value_column(table: Table, rest: list[str], is_runtime: bool) -> str | None:
    if len(rest) < 2:
        return rest[0] if rest else None
    likely = [column for column in rest if is_measure(column, is_runtime)]
    if len(likely) != 1:
        raise InputError(f"{table.name} has the columns {listing(rest, 10)}; say which of them is the measure")
    warn(f"{table.name}: {likely[0]!r} is the measure; {listing(c for c in rest if c != likely[0])} is not used")
    return likely[0]


def _values(table: Table, columns: list[str]) -> pd.DataFrame:
    return table.numbers(columns, dict.fromkeys(FAILURES, np.inf))


def _statuses(table: Table, column: str, meanings: dict[str, bool]) -> pd.Series:
    cells = table.cells[column].astype(object).map(str)
    words = cells.map({cell: plain(cell.removesuffix(".0")) for cell in cells.unique()})
    if (unknown := ~words.isin([*meanings, *_BLANK])).any():
        known = "ok, sat, unsat, optimal, timeout, memout, crash or other" if "ok" in meanings else "true or false"
        table.refuse(line := unknown.idxmax(), f"{cells[line]!r} in the column {column!r} is not {known}")
    return words.map(meanings).astype("boolean")


def refuse_negative_times(runs: pd.DataFrame, table: Table, cutoff: float | None) -> None:
    if cutoff and (negative := runs["value"] < 0).any():
        counted = negative & runs["ok"].fillna(True).to_numpy(bool) if "ok" in runs else negative
        for line, run in runs[counted].head(1).iterrows():
            table.refuse(line, f"{run['algorithm']!r} on {run['instance']!r} has the negative time {run['value']:g}")


def without_copies(runs: pd.DataFrame, keys: list[str], table: Table) -> pd.DataFrame:
    """Drop runs that repeat an earlier one; two that agree in `keys` and not in their outcome are an error."""
    repeated = runs.duplicated(keys, keep=False) & runs["value"].notna()
    if not repeated.any():
        return runs
    runs = runs[~(repeated & runs.duplicated([*keys, "value"]))]
    made = runs[runs["value"].notna()]
    if (clashes := made.duplicated(keys, keep=False)).any():
        clash = next(rows for _, rows in made[clashes].groupby(keys, sort=False))
        (one, other), run = clash.index[:2], clash.iloc[0]
        raise InputError(
            f"{table.name}, {table.unit}s {one} and {other} contradict each other: {run['algorithm']!r} on "
            f"{run['instance']!r} is {run['value']:g} and {clash['value'].iloc[1]:g}"
        )
    return runs
