"""The page's tables: only the columns that apply, with each cell as it is shown and as it sorts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd

from alors.report.conclusions import Conclusions
from alors.report.contents import Contents
from alors.report.numbers import Measure, decimals, number, percent

_MOST_ROWS = 1000  # More would make the page large and slow.
_MOST_NEIGHBOURS = 8


class Cell(NamedTuple):
    """`key` is the exact number behind the text, "" if that is missing, and None for a word."""

    text: str
    key: float | str | None = None
    strong: bool = False


class Column(NamedTuple):
    """`kind` is "number", "word" or "text"; a text may be long."""

    title: str
    kind: str
    cells: list[Cell]


@dataclass(frozen=True)
class Table:
    """Columns of equal length, of which the first names the rows."""

    columns: list[Column]

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells[:_MOST_ROWS] for column in self.columns), strict=True))

    @property
    def length(self) -> int:
        return len(self.columns[0].cells)


def _numbers(title: str, values: pd.Series, form: Callable[[float], str] = number, strong: Any = False) -> Column:
    marks = pd.Series(strong, values.index)
    cells = [
        Cell(form(value), "" if math.isnan(value) else value, mark)
        for value, mark in zip(values.astype(float), marks, strict=True)
    ]
    return Column(title, "number", cells)


def _scores(measure: Measure, values: pd.Series) -> Column:
    return _numbers(measure.name, values, measure.format)


def _shares(title: str, values: pd.Series) -> Column:
    return _numbers(title, values, lambda value: percent(value, 1))


def _words(title: str, values: Any, kind: str = "text") -> Column:
    return Column(title, kind, [Cell(str(value)) for value in values])


def _yes_or_no(title: str, values: pd.Series) -> Column:
    return _words(title, values.map({True: "yes", False: "no"}), "word")


def scores(report: Contents, found: Conclusions, measure: Measure) -> Table:
    table = report.diagnosis.evaluation.table
    if report.relevance is None:
        table = table.drop(report.diagnosis.evaluation.name)
    columns = [_words("selector", table.index), _scores(measure, table.iloc[:, 0])]
    if found.has_failures:
        columns.append(_shares("solved", table["solved"]))
    if found.has_gain:
        columns.append(_numbers("gap", table["gap"], decimals))
    return Table(columns)


def features(table: pd.DataFrame) -> Table:
    important = table["importance"] > table["importance_threshold"]
    agrees = table["rank_agreement"] > table["agreement_threshold"]
    columns = [
        _words("feature", table.index),
        _yes_or_no("keep", table["keep"]),
        _numbers("importance", table["importance"], lambda value: decimals(value, 5), important),
        _numbers("importance threshold", table["importance_threshold"], lambda value: decimals(value, 5)),
        _numbers("rank agreement", table["rank_agreement"], lambda value: decimals(value, 3), agrees),
        _numbers("agreement threshold", table["agreement_threshold"], lambda value: decimals(value, 3)),
    ]
    if table["missing"].any():
        columns.append(_shares("missing", table["missing"]))
    if (table["flags"] != "").any():
        pairs = zip(table["flags"], table["repeats"], strict=True)
        columns.append(_words("flags", [flags.replace("redundant", f"repeats {other}") for flags, other in pairs]))
    return Table(columns)


def steps(table: pd.DataFrame, found: Conclusions) -> Table:
    table = table.sort_values("added", ascending=False, kind="stable")
    columns = [
        _words("step", table.index),
        _yes_or_no("pays", table["pays"]),
        _numbers("added", table["added"], strong=table["pays"]),
        _numbers("at least", table["low"]),
        _numbers("at most", table["high"]),
        _numbers("alone", table["net"]),
    ]
    if found.has_costs:
        columns += [_numbers("alone, if free", table["gain"]), _numbers("cost", table["cost"])]
    return Table([*columns, _numbers("features", table["features"])])


def algorithms(report: Contents, found: Conclusions, measure: Measure) -> Table:
    table = report.portfolio.algorithms
    columns = [_words("algorithm", table.index)]
    if found.has_gain:
        columns.append(_yes_or_no("keep", table["keep"]))
    columns += [
        _numbers("Shapley value", table["shapley"]),
        _numbers("marginal", table["marginal"]),
        _numbers("wins", table["wins"]),
        _scores(measure, table["performance"]),
    ]
    if found.has_failures:
        columns.append(_shares("solved", table["solved"]))
    if (table["runs"] < len(report.scenario.instances)).any():
        columns.append(_numbers("known runs", table["runs"]))
    if table["stopped"].any():
        columns.append(_numbers("stopped runs", table["stopped"]))
    if found.algorithms.twins:
        columns.append(_words("twin of", table["twin"]))
    return Table(columns)


def subsets(table: pd.DataFrame, measure: Measure) -> Table:
    """Each subset as its difference from the one before, since lists of many names are hard to compare."""
    members: list[list[str]] = [[], *table["algorithms"]]
    changes = [_change(before, after) for before, after in pairwise(members)]
    return Table(
        [
            _numbers("size", table.index.to_series()),
            _scores(measure, table["performance"]),
            _shares("share of the gain", 1 - table["gap"]),
            _words("algorithms", changes),
        ]
    )


def _change(before: list[str], after: list[str]) -> str:
    added = ", ".join(name for name in after if name not in before)
    removed = ", ".join(name for name in before if name not in after)
    if not before:
        return added
    return f"add {added}; drop {removed}" if removed else f"add {added}"


def cores(table: pd.DataFrame, measure: Measure) -> Table:
    return Table(
        [
            _numbers("cores", table.index.to_series()),
            _scores(measure, table.iloc[:, 0]),
            _numbers("gap", table["gap"], decimals),
            _yes_or_no("helps", table["helps"]),
        ]
    )


def neighbours(table: pd.DataFrame, measure: Measure) -> Table:
    table = table.head(_MOST_NEIGHBOURS)
    return Table(
        [
            _words("instance", table.index),
            _shares("weight", table["weight"]),
            _numbers("pick", table["pick"], measure.format),
            _numbers("rival", table["rival"], measure.format),
            _words("best", table["best"]),
        ]
    )
