"""The built-in features "mip", for mixed-integer programs in MPS or CPLEX's LP format."""

from typing import NamedTuple

import highspy
import numpy as np

from alors.features.connections import colours_of
from alors.features.mip_files import load_model
from alors.features.programs import Columns, LinearProgram, Nonzeros, size_features, structure_features
from alors.features.summaries import share

_INTEGER = int(highspy.HighsVarType.kInteger)
_SEMI_CONTINUOUS = int(highspy.HighsVarType.kSemiContinuous)
_SEMI_INTEGER = int(highspy.HighsVarType.kSemiInteger)
# The LP format has no ranges. HiGHS, SCIP and CBC write one as two rows with these endings.
_RANGE_ENDINGS = {"lo": "up", "_lhs": "_rhs", "_low": ""}
_GREATEST_COST = 1e20  # HiGHS reads any greater one as infinity.


class MixedIntegerProgram(NamedTuple):
    program: LinearProgram
    counts: dict[str, int]


def read(path: str) -> MixedIntegerProgram:
    highs, extensions = load_model(path)
    model = highs.getLp()
    types = np.array(list(map(int, model.integrality_)) or [0] * model.num_col_)
    columns = _columns(model, (types == _INTEGER) | (types == _SEMI_INTEGER))
    nonzeros = _nonzeros(highs)
    lower, upper = np.array(model.row_lower_), np.array(model.row_upper_)
    counts = {
        "variables": model.num_col_,
        "constraints": model.num_row_ - _split_ranges(model.row_names_, nonzeros, lower, upper),
        "integer_variables": columns.integer.sum(),
        "semicontinuous_variables": np.sum((types == _SEMI_CONTINUOUS) | (types == _SEMI_INTEGER)),
        "quadratic_cost_terms": highs.getHessianNumNz() and np.count_nonzero(highs.getModel().hessian_.value_),
        **extensions._asdict(),
    }
    return MixedIntegerProgram(LinearProgram.of(nonzeros, lower, upper, columns), counts)


def sizes(instance: MixedIntegerProgram) -> dict[str, float]:
    columns = instance.program.columns
    return {
        **instance.counts,
        "binary_share": share(columns.binary),
        "general_integer_share": share(columns.integer & ~columns.binary),
        "continuous_share": share(~columns.integer),
        "unbounded_share": share(~columns.bounded),
        "integer_cost_share": share(columns.integer[columns.cost != 0]),
        **size_features(instance.program),
    }


def structure(instance: MixedIntegerProgram) -> dict[str, float]:
    return structure_features(instance.program)


def _columns(model: highspy.HighsLp, integer: np.ndarray) -> Columns:
    sign = -1 if model.sense_ == highspy.ObjSense.kMaximize else 1
    lower, upper = np.array(model.col_lower_), np.array(model.col_upper_)
    return Columns(
        sign * np.clip(model.col_cost_, -_GREATEST_COST, _GREATEST_COST),
        np.where(integer, np.ceil(lower), lower),
        np.where(integer, np.floor(upper), upper),
        integer,
    )


def _nonzeros(highs: highspy.Highs) -> Nonzeros:
    count = highs.getNumCol()
    total = highs.getNumNz()
    _, starts, row, value = highs.getColsEntries(count, np.arange(count, dtype=np.int32))
    column = np.repeat(np.arange(count), np.diff(starts, append=total))
    return Nonzeros(row[:total].astype(np.int64), column, value[:total])  # Without nonzeros, the arrays have one cell.


def _split_ranges(names: list[str], nonzeros: Nonzeros, lower: np.ndarray, upper: np.ndarray) -> int:
    """How many ranges were written as two rows, which have the same terms and the names that writers give them."""
    rows = dict(zip(names, range(len(names)), strict=True))
    endings = tuple(_RANGE_ENDINGS)
    pairs = [
        (rows[name], rows[other])
        for name in names
        if name.endswith(endings)
        for low, high in _RANGE_ENDINGS.items()
        if name.endswith(low) and (other := name.removesuffix(low) + high) in rows
    ]
    if not pairs:
        return 0
    terms = np.zeros(len(names), np.uint64)
    np.add.at(terms, nonzeros.row, colours_of(nonzeros.column, nonzeros.value))
    return sum(int(terms[low] == terms[high] and lower[low] < upper[high]) for low, high in pairs)
