"""Users' text stays text when a spreadsheet opens our CSV files."""

import re
from typing import Any

import pandas as pd

# Text that already starts with apostrophes gets one more, so that the escape can be undone.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def spreadsheet_safe(frame: pd.DataFrame) -> pd.DataFrame:
    """The same table with an apostrophe before each label and text cell that would be taken for a formula."""
    safe = frame.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(_escaped))
    safe = safe.rename(index=_escaped, columns=_escaped)
    safe.index.names, safe.columns.names = [[_escaped(name) for name in axis.names] for axis in frame.axes]
    return safe


def unescaped(text: str) -> str:
    """Undo `spreadsheet_safe` for one cell."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _escaped(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
