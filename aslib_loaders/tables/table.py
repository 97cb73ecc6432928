"""The one reader of users' tables: CSV as people save it, Excel, Parquet, ARFF, JSON lines or a DataFrame.

`read_table` finds the header and leaves the cells as they were written. The `Table` then gives columns as ids,
numbers or features, and names the file and line of any cell that will not do:

    table = read_table("ratings.csv")
    users = table.ids(table.require("user", "user id"))
    ratings = table.numbers([table.require("rating")])
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import numpy as np
import pandas as pd

from alors.data.frames import as_ids
from alors.errors import InputError, listing, warn
from alors.support.files import PathLike
from aslib_loaders.archives import existing
from aslib_loaders.tables.formats import NOT_CSV, frame_cells, read_cells
from aslib_loaders.tables.header_rows import as_long_table, with_flat_header
from aslib_loaders.tables.names import bare, plain
from aslib_loaders.tables.numbers import decimal_mark, grouped_by_points, is_number, number

Source: TypeAlias = PathLike | pd.DataFrame

_MISSING = dict.fromkeys(["", "?", "-", "--", "na", "n/a", "#n/a", "<na>", "nan", "null"], np.nan)
_BOOLEAN = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True)
class Table:
    """A user's table.

    Attributes
    ----------
    name : str
        The file, for messages.
    cells : DataFrame
        Indexed by line or row number; rows that were made from one line share its number. Cells of CSV files are
        strings, "" where empty, and others keep their types. Only the first column can be named "".
    unit : str
        What the index counts.
    """

    name: str
    cells: pd.DataFrame
    unit: str = "line"

    def refuse(self, line: object, fault: str) -> NoReturn:
        raise InputError(f"{self.name}, {self.unit} {line}: {fault}")

    def refuse_cell(self, position: int | np.integer, column: str, fault: str) -> NoReturn:
        """Refuse the cell at this position of a column."""
        cell = self.cells[column].iloc[position]
        self.refuse(self.cells.index[position], f"{str(cell)!r} in the column {column!r} {fault}")

    def note(self, text: str) -> None:
        """Give a `DataWarning` about this table."""
        warn(f"{self.name}: {text}")

    def note_unused(self, columns: list[str], why: str = "") -> None:
        """Warn that these columns are left out."""
        verb = "is" if len(columns) == 1 else "are"
        self.note(
            f"{listing(columns, 10)} {verb} not used{why and f' ({why})'}; --role or roles= gives a column a role"
        )

    def with_cells(self, cells: pd.DataFrame) -> "Table":
        return replace(self, cells=cells)

    def find(self, *names: str) -> str | None:
        """The column with the earliest of these names, in any case and spacing, and with or without a unit."""
        for simplified in (plain, bare):
            columns: dict[str, list[str]] = {}
            for column in self.cells:
                columns.setdefault(simplified(column), []).append(column)
            for name in names:
                matches = columns.get(plain(name), [])
                if len(matches) > 1 and name not in matches:
                    raise InputError(f"{self.name} has several columns for {name!r}: {listing(matches)}")
                if matches:
                    return name if name in matches else matches[0]
        return None

    def require(self, *names: str) -> str:
        """Like `find`, for a column that must be there."""
        column = self.find(*names)
        if column is None:
            raise InputError(f"{self.name} needs a column {names[0]!r}; it has {listing(self.cells.columns, 10)}")
        return column

    def ids(self, column: str) -> pd.Index:
        """A column as string ids, none of which may be empty."""
        cells = self.cells[column].astype(object)
        empty = cells.isna() | (cells == "")
        if empty.any():
            self.refuse(empty.idxmax(), f"the column {column!r} is empty" if column else "the first column is empty")
        return as_ids(cells)

    def numbers(self, columns: Iterable[str]) -> pd.DataFrame:
        """Columns as floats, NaN where missing."""
        values, unread = self.parse(list(columns))
        self.refuse_unread(unread, list(values.columns))
        return values

    def features(self, columns: Iterable[str], words: Mapping[str, float] | None = None) -> pd.DataFrame:
        """Columns as floats or, where they mostly hold text, as categories. `words` are read as numbers too."""
        values, unread = self.parse(list(columns), _BOOLEAN | dict(words or {}))
        for position, name in enumerate(values):
            cells = self.cells[name]
            if isinstance(cells.dtype, pd.CategoricalDtype):
                values[name] = cells
            elif unread[:, position].any():
                self._check_categories(name, values[name], unread[:, position])
                values[name] = self.categories(name)
        return values

    def categories(self, column: str) -> pd.Series:
        """A column as text, NaN where missing."""
        cells = self.cells[column]
        labels = pd.Series(as_ids(cells), cells.index)
        return labels.mask(cells.isna() | labels.str.lower().isin(_MISSING)).astype("category")

    def note_similar_names(self, names: pd.Index, kind: str) -> None:
        """Warn of distinct names that differ only in case, width or a final full stop."""
        simplified = names.str.normalize("NFKC").str.casefold().str.rstrip(".")
        similar = names[simplified.duplicated(keep=False)]
        if len(similar):
            self.note(f"{listing(similar)} count as different {kind}")

    def parse(self, columns: list[str], words: Mapping[str, float] | None = None) -> tuple[pd.DataFrame, np.ndarray]:
        """The columns as floats, and a mask of the cells that are neither numbers, blanks nor lower-case `words`."""
        written = {name for name in columns if not pd.api.types.is_numeric_dtype(self.cells[name])}
        mark = self._decimal_mark([name for name in columns if name in written])
        meanings = {**_MISSING, "none": np.nan, **(words or {})}
        values = np.empty((len(self.cells), len(columns)))
        unread = np.zeros(values.shape, bool)
        for position, name in enumerate(columns):
            if name in written:
                parsed = np.array([_value(cell, mark, meanings) for cell in self.cells[name].tolist()], dtype=object)
                values[:, position] = parsed.astype(float)
                unread[:, position] = parsed == None  # noqa: E711 (cell by cell)
            else:
                values[:, position] = self.cells[name].to_numpy(float, na_value=np.nan)
        return pd.DataFrame(values, self.cells.index, columns), unread

    def refuse_unread(self, unread: np.ndarray, columns: list[str]) -> None:
        """Refuse the first cell of a mask that `parse` gave."""
        if unread.any():
            position, column = np.argwhere(unread)[0]
            has_other_mark = is_number(self.cells[columns[column]].iloc[position])
            fault = "has another decimal mark than most numbers here" if has_other_mark else "is not a number"
            self.refuse_cell(position, columns[column], fault)

    def _check_categories(self, name: str, numbers: pd.Series, unread: np.ndarray) -> None:
        texts = as_ids(self.cells[name][unread].unique())
        if numbers.nunique() > len(texts):  # One slip would otherwise turn a column of numbers into categories.
            self.refuse_unread(unread[:, None], [name])
        if texts.str.fullmatch(r"\W?\d[\d.,]*( \D+)?").all():
            self.note(f"{name!r} is read as categories, since {texts[0]!r} is not a plain number")
        self.note_similar_names(texts, f"categories of {name!r}")

    def _decimal_mark(self, columns: list[str]) -> str:
        mark, doubtful = decimal_mark(self.cells[columns].to_numpy(object).ravel())
        if doubtful:
            line = self.cells[columns].isin([doubtful]).any(axis=1).idxmax()
            self.refuse(line, f"{doubtful!r} could have decimals or thousands; save the numbers as in 1234.5")
        if mark == ".":
            self._note_grouping_points(columns)
        return mark

    def _note_grouping_points(self, columns: list[str]) -> None:
        for name in columns:
            if cell := grouped_by_points(self.cells[name].tolist()):
                self.note(f"{cell!r} in the column {name!r} is read with decimals, not as thousands")
                return


def _value(cell: Any, mark: str, meanings: Mapping[str, float]) -> float | None:
    value = number(cell, mark)
    if value is not None:
        return value
    return np.nan if cell is None or cell is pd.NA else meanings.get(str(cell).strip().lower())


def read_table(source: Source, what: str = "the table", sheet: str | None = None, *, of_runs: bool = False) -> Table:
    """Read a file or a DataFrame.

    Parameters
    ----------
    source : path or DataFrame
    what : str
        What to call a DataFrame in messages.
    sheet : str, optional
        The sheet of a workbook, or the member of a zip file.
    of_runs : bool
        Whether the upper rows of a header of several rows name algorithms. The table then becomes a long one.
    """
    if not isinstance(source, pd.DataFrame):
        table = Table(str(source), *read_cells(existing(source), sheet))
    elif sheet is None:
        table = Table(what, frame_cells(source, what), "row")
    else:
        raise InputError(f"{what} is a DataFrame, so it has no sheet {sheet!r}")
    if table.cells.columns.nlevels > 1:
        table = table.with_cells(as_long_table(table.cells, table.name) if of_runs else with_flat_header(table.cells))
    names = table.cells.columns
    if names.has_duplicates:
        raise InputError(f"{table.name} has more than one column named {listing(names[names.duplicated()].unique())}")
    return table


def is_csv(path: Path) -> bool:
    """Whether a file of this name is read as CSV."""
    return path.suffix.lower() not in NOT_CSV
