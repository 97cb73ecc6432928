"""The one reader of users' tables: CSV as people save it, Excel, Parquet, ARFF, JSON lines or a DataFrame.

`read_table` finds the header and leaves the cells as they were written. The `Table` then gives columns as ids,
numbers or features, and names the file and line of any cell that will not do:

    table = read_table("ratings.csv")
    users = table.ids(table.require("user", "user id"))
    ratings = table.numbers([table.require("rating")])
"""

import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from alors.data.frames import as_ids
from alors.errors import InputError, listing, warn
from alors.tables.column import Column
from alors.tables.files import Content, Source, read_content
from alors.tables.grid import labelled_cells
from alors.tables.labels import MISSING, as_text, bare, is_missing, loosely_spelt, plain
from alors.tables.numbers import decimal_mark, grouped_by_points, is_number, number
from alors.tables.questions import Inquiry, Options

DECIMAL_MARKS = {"point": ".", "comma": ","}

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
    row_noun : str
        What the index counts.
    decimal : str, optional
        "point" or "comma". By default the cells show it.
    inquiry : Inquiry, optional
        Where questions are gathered, if the reader has options that answer them.
    title : str
        What stands above the header.
    """

    name: str
    cells: pd.DataFrame
    row_noun: str = "line"
    decimal: str | None = None
    inquiry: Inquiry | None = None
    title: str = ""
    _columns: dict[str, Column] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        names = self.cells.columns
        if names.has_duplicates:
            raise InputError(
                f"{self.name} has more than one column named {listing(names[names.duplicated()].unique())}"
            )

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = Column(name, self.cells[name])
        return self._columns[name]

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def header(self) -> list[str]:
        return self.cells.columns.tolist()

    def with_cells(self, cells: pd.DataFrame) -> "Table":
        return replace(self, cells=cells)

    def place(self, position: int | np.integer) -> str:
        """Where the row at this position stands in the file, such as "line 7"."""
        return f"{self.row_noun} {self.cells.index[position]}"

    def refuse(self, line: object, fault: str) -> NoReturn:
        raise InputError(f"{self.name}, {self.row_noun} {line}: {fault}")

    def note(self, text: str) -> None:
        """Give a `DataWarning` about this table, unless it may come from a provisional answer."""
        if self.inquiry is None or not self.inquiry.questions:
            warn(f"{self.name}: {text}")

    def note_left_out(self, names: list[str], reason: str) -> None:
        """Warn that these columns or rows are not used, if there are any."""
        if names:
            self.note(f"{listing(names, 10)} {'is' if len(names) == 1 else 'are'} left out as {reason}")

    def ask(self, text: str, answers: Mapping[str, Options]) -> None:
        """Gather a question; the caller goes on under a provisional answer. A reader without options refuses."""
        if self.inquiry is None:
            raise InputError(f"{self.name}: {text}")
        self.inquiry.ask(f"{self.name}: {text}.", answers)

    def find(self, *names: str, among: Iterable[str] | None = None) -> str | None:
        """The column with the earliest of these names, in any case and spacing, and with or without a unit."""
        allowed = None if among is None else set(among)
        for spellings in self._spellings:
            for name in names:
                matches = [column for column in spellings.get(plain(name), []) if allowed is None or column in allowed]
                if len(matches) > 1 and name not in matches:
                    raise InputError(f"{self.name} has several columns for {name!r}: {listing(matches)}")
                if matches:
                    return name if name in matches else matches[0]
        return None

    @cached_property
    def _spellings(self) -> list[dict[str, list[str]]]:
        spellings: list[dict[str, list[str]]] = [{}, {}]
        for column in self.header:
            spellings[0].setdefault(plain(column), []).append(column)
            spellings[1].setdefault(bare(column), []).append(column)
        return spellings

    def require(self, *names: str) -> str:
        """Like `find`, for a column that must be there."""
        column = self.find(*names)
        if column is None:
            raise InputError(f"{self.name} needs a column {names[0]!r}; it has {listing(self.header, 10)}")
        return column

    def groups(self, columns: Iterable[str]) -> np.ndarray:
        """For each row a number from 0 on, which it shares with the rows that agree with it in these columns."""
        groups = np.zeros(len(self), np.int64)
        for name in columns:
            groups, _ = pd.factorize(groups * len(self[name].distinct) + self[name].codes)
        return groups

    def count(self, columns: Iterable[str]) -> int:
        """The number of distinct rows in these columns."""
        return int(self.groups(columns).max(initial=-1)) + 1

    def tells_apart(self, keys: list[str], column: str) -> bool:
        """Whether some rows agree in `keys` and differ in `column`."""
        return self.count([*keys, column]) > self.count(keys)

    def ids(self, column: str) -> pd.Index:
        """A column as string ids, none of which may be empty."""
        ids = self[column].each(as_text)
        if (empty := ids == "").any():
            fault = f"the column {column!r} is empty" if column else "the first column is empty"
            self.refuse(self.cells.index[empty.argmax()], fault)
        return pd.Index(ids, dtype=str)

    def numbers(self, columns: Iterable[str]) -> pd.DataFrame:
        """Columns as floats, NaN where missing."""
        values, unread = self.parse(list(columns))
        self._refuse_unread(unread, list(values.columns))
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
        labels = pd.Series(self[column].each(as_text), self.cells.index, str)
        return labels.mask(labels.str.lower().isin(MISSING)).astype("category")

    def note_similar_names(self, names: pd.Index, kind: str) -> None:
        """Warn of distinct names that differ only in case, width or a final full stop."""
        similar = names[loosely_spelt(names).duplicated(keep=False)]
        if len(similar):
            self.note(f"{listing(similar)} count as different {kind}")

    def parse(
        self, columns: list[str], words: Mapping[str, float] | None = None, *, of_one_kind: bool = False
    ) -> tuple[pd.DataFrame, np.ndarray]:
        """The columns as floats, and a mask of the cells that are neither numbers, blanks nor lower-case `words`.

        `of_one_kind` says that all the columns hold the same measure, and so write their numbers alike.
        """
        written = {name: self.cells[name].tolist() for name in columns if self.cells[name].dtype.kind not in "iufb"}
        texts = {name: [cell for cell in cells if isinstance(cell, str)] for name, cells in written.items()}
        mark = DECIMAL_MARKS[self.decimal] if self.decimal else self._decimal_mark(texts, of_one_kind)
        values = np.empty((len(self), len(columns)))
        unread = np.zeros(values.shape, bool)
        for position, name in enumerate(columns):
            if name in written:
                values[:, position], unread[:, position] = _parsed(written[name], mark, words or {})
            else:
                values[:, position] = self.cells[name].to_numpy(float, na_value=np.nan)
        return pd.DataFrame(values, self.cells.index, columns), unread

    def _refuse_unread(self, unread: np.ndarray, columns: list[str]) -> None:
        if unread.any():
            position, column = np.argwhere(unread)[0]
            self.refuse_number(position, columns[column])

    def refuse_number(self, position: int, column: str) -> NoReturn:
        """Refuse a cell that `parse` could not read."""
        cell = self.cells[column].iloc[position]
        fault = "has another decimal mark than most numbers here" if is_number(cell) else "is not a number"
        self.refuse(self.cells.index[position], f"{str(cell)!r} in the column {column!r} {fault}")

    def _check_categories(self, name: str, numbers: pd.Series, unread: np.ndarray) -> None:
        texts = as_ids(self.cells[name][unread].unique())
        if numbers.nunique() > len(texts):  # One slip would otherwise turn a column of numbers into categories.
            self._refuse_unread(unread[:, None], [name])
        if texts.str.fullmatch(r"\W?\d[\d.,]*( \D+)?").all():
            self.note(f"{name!r} is read as categories, since {texts[0]!r} is not a plain number")
        self.note_similar_names(texts, f"categories of {name!r}")

    def _decimal_mark(self, texts: dict[str, list[str]], of_one_kind: bool) -> str:
        together = [text for column in texts.values() for text in column]
        mark, doubtful = decimal_mark(together)
        if mark == "." and not doubtful and self.inquiry is not None:
            doubtful = next(filter(None, map(grouped_by_points, [together] if of_one_kind else texts.values())), None)
        if doubtful:
            column = next(name for name in texts if doubtful in texts[name])
            place = self.place(self.cells[column].tolist().index(doubtful))
            self.ask(
                f"on {place}, {doubtful!r} in the column {column!r} could have decimals or thousands"
                + "; write it without grouping" * (self.inquiry is None),
                {f"a {name} marks decimals": {"decimal": name} for name in DECIMAL_MARKS},
            )
        return mark


def _parsed(cells: list[Any], mark: str, words: Mapping[str, float]) -> tuple[np.ndarray, np.ndarray | bool]:
    """The values of these cells, and which of them could not be read."""
    with contextlib.suppress(TypeError, ValueError):  # Most columns hold plain numbers, which are read at once.
        if mark == "." and "_" not in "".join(cells):
            return np.array([cell or "nan" for cell in cells], float), False
    parsed = np.array([_value(cell, mark, words) for cell in cells], dtype=object)
    return parsed.astype(float), parsed == None  # noqa: E711 (cell by cell)


def _value(cell: Any, mark: str, words: Mapping[str, float]) -> float | None:
    value = number(cell, mark)
    if value is not None:
        return value
    return np.nan if is_missing(cell) else words.get(str(cell).strip().lower())


def content_cells(content: Content) -> pd.DataFrame:
    """The cells of a file whose header has one row."""
    if content.document is not None:
        raise InputError(
            f"{content.name} is JSON of another form than is read; a table in JSON has an object for each row, "
            'such as {"instance": "p1", "algorithm": "a", "time": 1.5}, on a line each or in one list'
        )
    if content.frame is not None:
        return content.frame
    return labelled_cells(content.rows, content.name, rows_are_whole=content.row_noun == "line")


def read_table(source: Source, what: str = "the table", sheet: str | None = None) -> Table:
    """Read a file or a DataFrame.

    Parameters
    ----------
    source : path or DataFrame
    what : str
        What to call a DataFrame in messages.
    sheet : str, optional
        The sheet of a workbook, or the member of a zip file.
    """
    content = read_content(source, what, sheet)
    return Table(content.name, content_cells(content), content.row_noun)
