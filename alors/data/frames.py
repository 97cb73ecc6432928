"""Users' tables in one shape: string ids, no duplicates, numbers where numbers are meant."""

from typing import Any

import numpy as np
import pandas as pd

from alors.errors import InputError, listing

MAX_CELLS = 200_000_000


def check_size(rows: int, columns: int, what: str) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(f"{what} would have {rows:,} × {columns:,} cells; the limit is {MAX_CELLS:,}")


def as_ids(labels: Any) -> pd.Index:
    """Labels as strings; 7, 7.0 and "7" are one id."""
    if isinstance(labels, pd.Series):
        labels = pd.Index(labels.array, tupleize_cols=False)
    index = labels if isinstance(labels, pd.Index) else pd.Index(list(labels), tupleize_cols=False)
    if index.inferred_type == "string":
        return index
    return pd.Index([str(int(x) if isinstance(x, float) and x.is_integer() else x) for x in index], dtype=str)


def required_ids(labels: pd.Series | pd.Index, what: str) -> pd.Index:
    """Labels as strings, none of which may be missing."""
    if (missing := pd.isna(labels.to_numpy())).any():
        raise InputError(f"{what}: entry {missing.argmax() + 1} has no name")
    return as_ids(labels)


def as_frame(table: Any, what: str) -> pd.DataFrame:
    try:
        return pd.DataFrame(table)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be a DataFrame or a 2-D array, not this {type(table).__name__}") from error


def labelled(table: Any, what: str, rows: str = "instance", columns: str | None = None) -> pd.DataFrame:
    """A DataFrame whose rows and columns have unique string names."""
    frame = as_frame(table, what)
    check_size(len(frame), len(frame.columns), what)
    index = required_ids(frame.index, f"the rows of {what}").rename(rows)
    header = required_ids(frame.columns, f"the columns of {what}").rename(columns)
    for labels in (index, header):
        if labels.has_duplicates:
            raise InputError(f"{what}: {listing(labels[labels.duplicated()].unique())} appears more than once")
    return frame.set_axis(index).set_axis(header, axis=1)


def numeric(frame: pd.DataFrame, what: str) -> pd.DataFrame:
    """The same table as floats, or an error that names the first cell that is not a number."""
    try:
        values = frame.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        parsed = frame.apply(pd.to_numeric, errors="coerce")
        refuse_cells(frame, (parsed.isna() & frame.notna()).to_numpy(), f"{what} must hold numbers")
        values = parsed.to_numpy(dtype=float, na_value=np.nan)
    return pd.DataFrame(values, frame.index, frame.columns)


def refuse_cells(frame: pd.DataFrame, bad: np.ndarray, rule: str) -> None:
    if bad.any():
        i, j = np.argwhere(bad)[0]
        raise InputError(f"{rule}, but {frame.columns[j]!r} on {frame.index[i]!r} is {frame.iat[i, j]}")


def feature_table(table: Any, what: str, rows: str = "instance") -> pd.DataFrame:
    """Features as floats or, where a column holds anything else, as strings; missing values are NaN."""
    frame = labelled(table, what, rows)
    return pd.DataFrame({name: _feature(column) for name, column in frame.items()}, frame.index)


def _feature(column: pd.Series) -> pd.Series:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        try:
            numbers = column.astype(float)
            return numbers.where(np.isfinite(numbers))
        except (TypeError, ValueError):
            pass
    return pd.Series(as_ids(column), column.index, dtype=object).where(column.notna(), np.nan)


def rows_for(frame: Any, ids: pd.Index, what: str) -> Any:
    """The rows of a table or series for these ids, all of which it must have."""
    if len(absent := ids.difference(frame.index)):
        bare = {str(name).lstrip("0").casefold(): name for name in frame.index}
        alike = bare.get(str(absent[0]).lstrip("0").casefold())
        hint = "" if alike is None else f"; it has {alike!r}, but ids are text and must match exactly"
        raise InputError(f"{what} has no row for {listing(absent)}{hint}")
    return frame.loc[ids].set_axis(ids)


def labels_for(labels: pd.Series, ids: pd.Index, kind: str) -> pd.Series:
    """The fold or group of each of these ids."""
    what = f"the table of {kind}s"
    return rows_for(labelled(pd.Series(labels).dropna().to_frame(kind), what)[kind], ids, what)
