"""Columns of numbers in a wide table that describe the instances, and would otherwise pass for algorithms."""

import re

import numpy as np

from alors.tables.column import Column
from alors.tables.labels import is_named, names, terms
from alors.tables.table import Table
from aslib_loaders.tables.formats.naming import free_columns
from aslib_loaders.tables.names import KNOWN_NAMES, NAME_PARTS, TIMES, Role, Roles, names_status
from aslib_loaders.tables.words import holds_measurements

_SIZES = (
    "vars|variables|clauses|literals|constraints|nodes|vertices|edges|arcs|rows|cols|columns|nonzeros|nnz|jobs|"
    "machines|cities|customers|items|samples|features|attributes|classes|bytes|lines|dim|dimensions?|threads|cores"
)
_SIZE = re.compile(
    rf"((n|nb|no|nr|num|number|total) ?(of )?)?({_SIZES})( count)?|((file|instance|problem|input) ?)?size"
)
_LIKE_A_SIZE = re.compile(r"(n|nb|num|number|is|has) \D+|.+ (count|size|density|ratio)")
# Names with digits are left alone, since they spell the settings of an algorithm.
_LIKE_A_STATISTIC = re.compile(
    r"(\D* )?(ratio|speedup|density|diff|difference|[kmg]i?b)( \D*)?"
    rf"|(avg|average|mean) (\D* )?(degree|length|{_SIZES})"
    rf"|(clause|var|edge|node|{_SIZES}) (per )?(clause|var|edge|node|{_SIZES})"
)
_OTHER_MEASURES = TIMES + names(
    "memory, feature time, feature cost, density, ratio, difficulty, hardness, length, weight, rank, optimum, "
    "optimal value, opt, best known, best known value, bks, lower bound, upper bound, lb, ub, bound, std, stddev, stdev"
)
_FEW_ROWS = 5  # In fewer, an algorithm's values may be whole numbers by chance.
_MANY_ROWS = 10  # An algorithm's values may well be 1, 2, 3, but hardly 1 to 10.
_CLOSE = 0.25


def describes_instances(column: Column) -> bool:
    """Whether the name is that of a size or a part of a name, and the cells are no measurements."""
    is_size = _SIZE.fullmatch(" ".join(terms(column.name))) is not None
    is_label = is_named(column.name, KNOWN_NAMES[Role.INSTANCE], NAME_PARTS[Role.INSTANCE])
    return (is_size and column.is_whole) or (is_label and not holds_measurements(column))


def ask_about_numbers(table: Table, roles: Roles, cutoff: float | None) -> Roles:
    """Ask about each free column that is unlike the algorithms beside it. Meanwhile it is ignored."""
    free = [column for column in free_columns(table, roles) if table[column].sample]
    algorithms = [*free, *(column for column, role in roles.items() if role == Role.VALUE)]
    measured = [table[column] for column in algorithms if table[column].has_decimals]
    has_others = any(not table[column].is_boolean for column in algorithms)
    doubts = {}
    for column in free if len(algorithms) > 1 else []:
        is_flag = has_others and _is_flag(table[column], measured)
        doubt = "has only 0 and 1, like a flag" if is_flag else _doubt(table[column], measured, algorithms, cutoff)
        if doubt:
            doubts[column] = doubt
    for column, doubt in doubts.items():
        meanings = {"it is an algorithm": "value", "it describes the instances": "feature", "it is neither": "ignore"}
        table.ask(f"{column!r} {doubt}", {said: {"roles": {column: role}} for said, role in meanings.items()})
    return dict.fromkeys(doubts, Role.IGNORE) if len(doubts) < len(algorithms) else {}


def _is_flag(column: Column, measured: list[Column]) -> bool:
    rows = len(column.codes)
    return column.is_boolean and len(column.sample) == 2 and (rows >= _MANY_ROWS or (rows > 2 and bool(measured)))


def _doubt(column: Column, measured: list[Column], algorithms: list[str], cutoff: float | None) -> str | None:
    name = " ".join(terms(column.name))
    is_letter = name in ("n", "m", "k") and any(len(other) > 1 for other in algorithms)
    is_statistic = _SIZE.fullmatch(name) or _LIKE_A_STATISTIC.fullmatch(name)
    if is_letter or is_statistic or is_named(name, _OTHER_MEASURES, ("version",)) or names_status(name):
        return "is not named like an algorithm"
    if not column.is_whole:
        return None
    if column.name.startswith("#") or _LIKE_A_SIZE.fullmatch(name):
        return "is not named like an algorithm"
    if _numbers_rows(column):
        return "numbers the rows"
    is_alone = len(measured) > 1 or len(algorithms) == 2
    if measured and is_alone and len(column.codes) >= _FEW_ROWS and not _is_like_runs(column, measured[0], cutoff):
        return "has whole numbers, where other columns have decimals"
    return None


def _numbers_rows(column: Column) -> bool:
    if not column.is_unique or len(column.codes) < _MANY_ROWS:
        return False
    numbers = column.rough_numbers
    return numbers.min() in (0, 1) and np.ptp(numbers) == len(numbers) - 1


def _is_like_runs(column: Column, other: Column, cutoff: float | None) -> bool:
    """Whether the column is constant, has timeouts, or follows the values of an algorithm."""
    numbers = column.rough_numbers
    if len(column.sample) == 1 or (numbers == cutoff).any():
        return True
    both = np.isfinite(numbers) & np.isfinite(other.rough_numbers)
    distance = np.abs(numbers - other.rough_numbers)[both]
    return bool(2 * (distance <= _CLOSE * np.abs(numbers[both])).sum() > both.sum())
