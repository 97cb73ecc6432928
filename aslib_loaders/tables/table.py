"""The one reader of users' tables: CSV as people save it, Excel, Parquet, ARFF or a DataFrame.

`read_table` finds the header and leaves the cells as they were written. The `Table` then gives columns as ids,
numbers or features, and names the file and line of any cell that will not do:

    table = read_table("ratings.csv")
    users = table.ids(table.require("user", "user id"))
    ratings = table.numbers([table.require("rating")])
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import numpy as np
import pandas as pd

from alors.data.frames import as_ids, check_size
from alors.errors import InputError, import_extra, listing, warn
from alors.support.files import PathLike
from aslib_loaders.archives import existing
from aslib_loaders.tables._grid import read_csv, read_xlsx
from aslib_loaders.tables._numbers import decimal_mark, grouped_by_points, is_number, number

Source: TypeAlias = PathLike | pd.DataFrame

_MISSING = dict.fromkeys(["", "?", "-", "na", "n/a", "#n/a", "<na>", "nan", "null"], np.nan)
_BOOLEAN = {"true": 1.0, "false": 0.0}


def plain(name: object) -> str:
    """A column name or a word without regard to case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", str(name)).casefold()


@dataclass(frozen=True)
class Table:
    """A user's table.

    Attributes
    ----------
    name : str
        The file, for messages.
    cells : DataFrame
        Indexed by line or row number. Cells of CSV files are strings, "" where empty; others keep their types.
        Only the first column can be named "".
    unit : str
        What the index counts.
    """

    name: str
    cells: pd.DataFrame
    unit: str = "line"

    def refuse(self, line: object, fault: str) -> NoReturn:
        raise InputError(f"{self.name}, {self.unit} {line}: {fault}")

    def find(self, *names: str) -> str | None:
        """The column with the earliest of these names, in any case and with any spacing."""
        for name in names:
            matches = [column for column in self.cells if plain(column) == plain(name)]
            if len(matches) > 1 and name not in matches:
                raise InputError(f"{self.name} has several columns for {name!r}: {listing(matches)}")
            if matches:
                return name if name in matches else matches[0]
        return None

    def require(self, *names: str) -> str:
        """Like `find`, for a column that must be there."""
        if (column := self.find(*names)) is None:
            raise InputError(f"{self.name} needs a column {names[0]!r}; it has {listing(self.cells.columns, 10)}")
        return column

    def ids(self, column: str) -> pd.Index:
        """A column as string ids, none of which may be empty."""
        cells = self.cells[column].astype(object)
        if (empty := cells.isna() | (cells == "")).any():
            self.refuse(empty.idxmax(), f"the {f'column {column!r}' if column else 'first column'} is empty")
        return as_ids(cells)

    def numbers(self, columns: Iterable[str], words: Mapping[str, float] | None = None) -> pd.DataFrame:
        """Columns as floats, NaN where missing. `words` gives the values of lower-case words such as "timeout"."""
        values, unread = self._parse(list(columns), words or {})
        for i, j in np.argwhere(unread.to_numpy(bool))[:1]:
            self._refuse_text(values.index[i], values.columns[j])
        return values

    def features(self, columns: Iterable[str], words: Mapping[str, float] | None = None) -> pd.DataFrame:
        """Columns as floats or, where they mostly hold text, as categories."""
        values, unread = self._parse(list(columns), _BOOLEAN | dict(words or {}))
        for name in values:
            cells = self.cells[name]
            if isinstance(cells.dtype, pd.CategoricalDtype):
                values[name] = cells
            elif unread[name].any():
                values[name] = self._doubted_categories(name, values[name], unread[name])
        return values

    def _doubted_categories(self, name: str, numbers: pd.Series, unread: pd.Series) -> pd.Series:
        cells = self.cells[name]
        texts = as_ids(cells[unread].unique())
        if numbers.nunique() > len(texts):  # One slip would otherwise turn a column of numbers into categories.
            self._refuse_text(unread.idxmax(), name)
        if texts.str.fullmatch(r"\W?\d[\d.,]*( \D+)?").all():
            warn(f"{self.name}: {name!r} is read as categories, since {texts[0]!r} is not a plain number")
        self.doubt_spellings(texts, f"categories of {name!r}")
        return self.categories(name)

    def doubt_spellings(self, names: pd.Index, kind: str) -> None:
        """Warn of distinct names that differ only in case, width or a final full stop."""
        if len(alike := names[names.str.normalize("NFKC").str.casefold().str.rstrip(".").duplicated(keep=False)]):
            warn(f"{self.name}: {listing(alike)} count as different {kind}")

    def categories(self, column: str) -> pd.Series:
        """A column as text, NaN where missing."""
        labels = pd.Series(as_ids(cells := self.cells[column]), cells.index)
        return labels.mask(cells.isna() | labels.str.lower().isin(_MISSING)).astype("category")

    def _refuse_text(self, line: object, column: str) -> NoReturn:
        cell = self.cells.at[line, column]
        fault = "has another decimal mark than most numbers here" if is_number(cell) else "is not a number"
        self.refuse(line, f"{cell!r} in the column {column!r} {fault}")

    def _parse(self, columns: list[str], words: Mapping[str, float]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The columns as floats, and a mask of the cells that are neither numbers nor known words."""
        written = [name for name in columns if not pd.api.types.is_numeric_dtype(self.cells[name])]
        mark, meanings = self._decimal_mark(written), {**_MISSING, "none": np.nan, **words}
        values, unread = {}, pd.DataFrame(False, self.cells.index, columns)
        for name in written:
            parsed = np.array([_value(cell, mark, meanings) for cell in self.cells[name].tolist()], dtype=object)
            values[name], unread[name] = parsed.astype(float), parsed == None  # noqa: E711 (cell by cell)
        floats = {name: values[name] if name in values else self.cells[name].astype(float) for name in columns}
        return pd.DataFrame(floats, self.cells.index, columns), unread

    def _decimal_mark(self, columns: list[str]) -> str:
        mark, doubtful = decimal_mark(self.cells[columns].to_numpy(object).ravel())
        if doubtful:
            line = self.cells[columns].isin([doubtful]).any(axis=1).idxmax()
            self.refuse(line, f"{doubtful!r} could have decimals or thousands; save the numbers as in 1234.5")
        for name in columns if mark == "." else ():
            if cell := grouped_by_points(self.cells[name].tolist()):
                warn(f"{self.name}: {cell!r} in the column {name!r} is read with decimals, not as thousands")
                break
        return mark


def _value(cell: Any, mark: str, meanings: Mapping[str, float]) -> float | None:
    if (value := number(cell, mark)) is not None:
        return value
    return np.nan if cell is None or cell is pd.NA else meanings.get(str(cell).strip().lower())


def read_table(source: Source, what: str = "the table") -> Table:
    """Read a file by its suffix, as CSV unless that says otherwise. `what` names a DataFrame in messages."""
    if isinstance(source, pd.DataFrame):
        table = Table(what, _frame_cells(source, what), "row")
    elif (path := existing(source)).suffix.lower() in _READERS:
        reader, unit = _READERS[path.suffix.lower()]
        table = Table(str(source), reader(path), unit)
    else:
        table = Table(str(source), read_csv(path))
    if (names := table.cells.columns).has_duplicates:
        raise InputError(f"{table.name} has more than one column named {listing(names[names.duplicated()].unique())}")
    return table


def _frame_cells(frame: pd.DataFrame, what: str) -> pd.DataFrame:
    """The frame as if it were saved and read again: its index becomes the first column, and rows count from 1."""
    check_size(len(frame), len(frame.columns), what)
    cells = frame.set_axis(as_ids(frame.columns), axis=1).reset_index(drop=True)
    for level, name in reversed(list(enumerate(frame.index.names))):
        labels, is_taken = frame.index.get_level_values(level), str(name) in cells
        if not (is_taken and labels.equals(pd.Index(cells[str(name)].to_numpy().ravel()))):
            cells.insert(0, "" if name is None or is_taken else str(name), labels, allow_duplicates=True)
    return cells.set_axis(pd.RangeIndex(1, len(cells) + 1))


def _read_parquet(path: Path) -> pd.DataFrame:
    parquet = import_extra("pyarrow.parquet", "parquet")
    try:
        with parquet.ParquetFile(path) as file:
            check_size(file.metadata.num_rows, file.metadata.num_columns, str(path))
            return _frame_cells(file.read().to_pandas(), str(path))
    except InputError:
        raise
    except (ValueError, OSError) as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from error


def _read_arff(path: Path) -> pd.DataFrame:
    from aslib_loaders.arff_files import read_arff

    return read_arff(path)


_READERS = {
    ".xlsx": (read_xlsx, "row"),
    ".xlsm": (read_xlsx, "row"),
    ".parquet": (_read_parquet, "row"),
    ".pq": (_read_parquet, "row"),
    ".arff": (_read_arff, "line"),
}


def is_csv(path: Path) -> bool:
    return path.suffix.lower() not in _READERS
