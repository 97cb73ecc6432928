"""The columns of the page's tables, with each cell as it is shown and as it sorts."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from alors.report.numbers import ScoreFormat, number, percent, with_unit

_MOST_ROWS = 1000  # More would make the page large and slow.


class PageCell(NamedTuple):
    """`key` is the exact number behind the text, "" if that is missing, and None for a word."""

    text: str
    key: float | str | None = None
    strong: bool = False


class PageColumn(NamedTuple):
    """`kind` is "number", "word" or "text"; a text may be long. No word of a title is too long for a phone."""

    title: str
    kind: str
    cells: list[PageCell]


@dataclass(frozen=True)
class PageTable:
    """Columns of equal length, of which the first names the rows."""

    columns: list[PageColumn]

    @property
    def rows(self) -> list[tuple[PageCell, ...]]:
        return list(zip(*(column.cells[:_MOST_ROWS] for column in self.columns), strict=True))

    @property
    def length(self) -> int:
        return len(self.columns[0].cells)


def numbers(title: str, values: pd.Series, form: Callable[[float], str] = number, strong: Any = False) -> PageColumn:
    marks = pd.Series(strong, values.index)
    pairs = zip(values.astype(float), marks, strict=True)
    return PageColumn(title, "number", [PageCell(form(value), _key(value), mark) for value, mark in pairs])


def _key(value: float) -> float | str:
    return "" if math.isnan(value) else value


def scores(measure: ScoreFormat, values: pd.Series, title: str = "") -> PageColumn:
    """A quality's own name may be too long for a title, and stands in the page's header."""
    title = title or (measure.name if measure.unit else "mean")
    return numbers(with_unit(title, measure.unit), values, measure.format)


def gains(title: str, measure: ScoreFormat, values: pd.Series) -> PageColumn:
    return numbers(with_unit(title, measure.unit), values)


def results(title: str, measure: ScoreFormat, values: pd.Series, statuses: pd.Series) -> PageColumn:
    """Real runs: a failure is named, and never shown as its penalty."""
    pairs = zip(values.astype(float), statuses, strict=True)
    cells = [PageCell(measure.result(value, status), _key(value)) for value, status in pairs]
    return PageColumn(with_unit(title, measure.unit), "number", cells)


def shares(title: str, values: pd.Series) -> PageColumn:
    return numbers(title, values, lambda value: percent(value, 1))


def words(title: str, values: Iterable[object], kind: str = "text") -> PageColumn:
    return PageColumn(title, kind, [PageCell(str(value)) for value in values])


def yes_or_no(title: str, values: pd.Series) -> PageColumn:
    return words(title, values.map({True: "yes", False: "no"}), "word")
