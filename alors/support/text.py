"""Tables as text: for reading, and as CSV in which users' names stay text when a spreadsheet opens it."""

import re
from typing import Any

import pandas as pd

from alors.support.files import PathLike, atomic

# Text that already starts with apostrophes gets one more, so that the escape can be undone.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def figure(value: float) -> str:
    return f"{value:.4g}" if abs(value) < 9999 else f"{value:.0f}"


def shown(table: pd.DataFrame) -> str:
    return table.rename_axis(None).to_string(float_format=figure, na_rep="")


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Write a table and its index as CSV, whole or not at all, so that reading it gives the same ids."""
    with atomic(path) as scratch:
        _spreadsheet_safe(frame).to_csv(scratch, encoding="utf-8", lineterminator="\n")


def _spreadsheet_safe(frame: pd.DataFrame) -> pd.DataFrame:
    """The same table with an apostrophe before each label and text cell that would be taken for a formula."""
    safe = frame.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(_escaped))
    safe = safe.rename(index=_escaped, columns=_escaped)
    safe.index.names, safe.columns.names = [[_escaped(name) for name in axis.names] for axis in frame.axes]
    return safe


def unescaped(text: str) -> str:
    """Undo the apostrophe of `write_table` for one cell."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _escaped(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
