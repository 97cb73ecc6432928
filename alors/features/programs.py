"""Linear programs, and the features that mixed-integer and pseudo-Boolean problems share."""

from typing import NamedTuple, Self

import numpy as np

from alors.features.connections import Edges, colours_of, connection_features
from alors.features.summaries import distinct_share, orders_of_magnitude, ratio, renumbered, share, spread


class Nonzeros(NamedTuple):
    row: np.ndarray
    column: np.ndarray
    value: np.ndarray

    def at(self, chosen: np.ndarray) -> "Nonzeros":
        return Nonzeros(self.row[chosen], self.column[chosen], self.value[chosen])


class Columns(NamedTuple):
    cost: np.ndarray  # To be minimised.
    lower: np.ndarray
    upper: np.ndarray
    integer: np.ndarray

    @property
    def binary(self) -> np.ndarray:
        return self.integer & (self.lower >= 0) & (self.upper <= 1)

    @property
    def bounded(self) -> np.ndarray:
        return np.isfinite(self.lower) & np.isfinite(self.upper)


class LinearProgram(NamedTuple):
    """A program in the one form that does not show which tool wrote it.

    Each row is `terms ≤ side` or `terms = side`, and has a term. Each column has a term or a cost.
    """

    nonzeros: Nonzeros
    side: np.ndarray
    equality: np.ndarray
    columns: Columns

    @classmethod
    def of(cls, nonzeros: Nonzeros, lower: np.ndarray, upper: np.ndarray, columns: Columns) -> Self:
        """The program with the rows `lower ≤ terms ≤ upper`. A range becomes two rows."""
        nonzeros = nonzeros.at(nonzeros.value != 0)
        equality = lower == upper
        below = nonzeros.at(np.isfinite(upper)[nonzeros.row])
        above = nonzeros.at((np.isfinite(lower) & ~equality)[nonzeros.row])
        row = np.concatenate([below.row, above.row + len(upper)])
        column = np.concatenate([below.column, above.column])
        rows = np.bincount(row, minlength=2 * len(upper)) > 0
        used = (np.bincount(column, minlength=len(columns.cost)) > 0) | (columns.cost != 0)
        return cls(
            Nonzeros(renumbered(row)[0], (np.cumsum(used) - 1)[column], np.concatenate([below.value, -above.value])),
            np.concatenate([upper, -lower])[rows],
            np.concatenate([equality, equality])[rows],
            Columns(*(values[used] for values in columns)),
        )

    def row_sums(self, values: np.ndarray | None = None) -> np.ndarray:
        """The sum over each row of a value for each nonzero; by default, the row's length."""
        return np.bincount(self.nonzeros.row, values, len(self.side))

    def row_maxima(self, values: np.ndarray) -> np.ndarray:
        maxima = np.full(len(self.side), -np.inf)
        np.maximum.at(maxima, self.nonzeros.row, values)
        return maxima


def size_features(program: LinearProgram) -> dict[str, float]:
    _, column, value = program.nonzeros
    cost = program.columns.cost
    return {
        "nonzeros": len(value),
        "density": ratio(len(value), len(program.side) * len(cost)),
        "rows_per_column": ratio(len(program.side), len(cost)),
        "equality_share": share(program.equality),
        "zero_side_share": share(program.side == 0),
        "unit_coefficient_share": share(np.abs(value) == 1),
        "whole_coefficient_share": share(value == np.rint(value)),
        "coefficient_range": orders_of_magnitude(value),
        "side_range": orders_of_magnitude(program.side),
        "cost_range": orders_of_magnitude(cost),
        "positive_cost_share": share(cost > 0),
        "negative_cost_share": share(cost < 0),
        **spread("row_length", program.row_sums()),
        **spread("column_length", np.bincount(column, minlength=len(cost))),
        **{f"{name}_share": share(rows) for name, rows in _row_types(program).items()},
    }


def _row_types(program: LinearProgram) -> dict[str, np.ndarray]:
    """Masks of the types of rows, much as MIPLIB names them. Negating an equality does not change its type."""
    _, column, value = program.nonzeros
    lengths = program.row_sums()
    positives = program.row_sums(value > 0)
    binaries = program.row_sums(program.columns.binary[column])
    continuous = program.row_sums(~program.columns.integer[column])
    units = program.row_sums(np.abs(value) == 1) == lengths
    mixed_signs = (positives > 0) & (positives < lengths)
    counting = units & (binaries == lengths) & ~mixed_signs
    of_one = counting & (program.side == np.where(positives > 0, 1, -1))
    return {
        "partitioning": of_one & program.equality,
        "packing": of_one & ~program.equality & (positives > 0),
        "covering": of_one & ~program.equality & (positives == 0),
        "cardinality": counting & ~of_one,
        "knapsack": ~units & (binaries == lengths),
        "variable_bound": (lengths == 2) & (binaries > 0) & mixed_signs & ~program.equality,
        "flow": units & mixed_signs & program.equality,
        "mixed_sign_row": mixed_signs,
        "mixed_type_row": (continuous > 0) & (continuous < lengths),
    }


def structure_features(program: LinearProgram) -> dict[str, float]:
    row, column, value = program.nonzeros
    columns = program.columns
    logarithms = np.log10(np.abs(value))
    sides = np.where(program.equality, np.abs(program.side), program.side)
    values = np.where(program.equality[row], np.abs(value), value)
    # The graph joins each row to its columns. A column that has only a cost is no part of it.
    in_rows = np.bincount(column, minlength=len(columns.cost)) > 0
    colours = np.concatenate([colours_of(sides, program.equality), colours_of(*columns)[in_rows]])
    return {
        "distinct_coefficient_share": distinct_share(colours_of(np.abs(value))),
        "distinct_cost_share": distinct_share(colours_of(columns.cost)),
        "one_way_column_share": share(_one_way_columns(program)),
        **spread("cost", np.abs(columns.cost[columns.cost != 0])),
        **spread("row_range", program.row_maxima(logarithms) + program.row_maxima(-logarithms)),
        **spread("tightness", _tightness(program)),
        **connection_features(Edges.between(row, renumbered(column)[0]), colours_of(values), colours),
    }


def _one_way_columns(program: LinearProgram) -> np.ndarray:
    """Whether each column can be rounded up, or else down, without breaking any row."""
    row, column, value = program.nonzeros
    count = len(program.columns.cost)
    up_locks = np.bincount(column, program.equality[row] | (value > 0), count)
    down_locks = np.bincount(column, program.equality[row] | (value < 0), count)
    return (up_locks == 0) | (down_locks == 0)


def _tightness(program: LinearProgram) -> np.ndarray:
    """For each inequality whose terms have bounds, the share of their range that it forbids."""
    _, column, value = program.nonzeros
    ends = np.clip([program.columns.lower, program.columns.upper], -1e100, 1e100)[:, column] * value
    least = program.row_sums(ends.min(axis=0))
    greatest = program.row_sums(ends.max(axis=0))
    bounded = program.row_sums(~program.columns.bounded[column]) == 0
    rows = bounded & ~program.equality & (least < greatest)
    return np.clip((greatest - program.side)[rows] / (greatest - least)[rows], 0, 1)
