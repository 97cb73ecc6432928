"""The built-in features "mip", for mixed-integer programs in MPS or CPLEX's LP format, which HiGHS reads."""

import re
from typing import NamedTuple

import highspy
import numpy as np

from alors.errors import InputError
from alors.features.connections import colours_of
from alors.features.contents import file_with, text_of
from alors.features.mip_dialects import Extensions, linear_lp, linear_mps
from alors.features.programs import Columns, LinearProgram, Nonzeros, size_features, structure_features
from alors.features.summaries import share

_MPS_START = re.compile(rb"(?:\s|\*[^\n]*+)*+(?:NAME|ROWS|OBJSENSE|OBJNAME)\b")
# HiGHS only warns of these, and reads another model than the one that was meant.
_DAMAGE = re.compile(r"^ERROR|COLUMNS section is not defined|^WARNING: Variables .* have the same name")
_INTEGER = int(highspy.HighsVarType.kInteger)
_SEMI_CONTINUOUS = int(highspy.HighsVarType.kSemiContinuous)
_SEMI_INTEGER = int(highspy.HighsVarType.kSemiInteger)
# The LP format has no ranges. HiGHS, SCIP and CBC write one as two rows with these endings, and GLPK adds a variable.
_RANGE_ENDINGS = {"lo": "up", "_lhs": "_rhs", "_low": ""}
_RANGE_VARIABLE = "~r_"
_GREATEST_COST = 1e20  # HiGHS reads any greater one as infinity.


class MixedIntegerProgram(NamedTuple):
    program: LinearProgram
    counts: dict[str, int]


def read(path: str) -> MixedIntegerProgram:
    highs, extensions = _loaded(text_of(path), path)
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


def _loaded(text: bytes, path: str) -> tuple[highspy.Highs, Extensions]:
    if not text.isascii():  # highspy fails on names that are not UTF-8.
        text = re.sub(rb"[\x80-\xff]", lambda byte: b"_%x" % ord(byte[0]), text)
    ending, linear_part = (".mps", linear_mps) if _MPS_START.match(text) else (".lp", linear_lp)
    try:
        return _read_by_highs(text, ending, path), Extensions()
    except InputError:  # Few files have extensions, and looking for them takes longer than reading.
        linear, extensions = linear_part(text)
        return _read_by_highs(linear, ending, path), extensions


def _read_by_highs(text: bytes, ending: str, original: str) -> highspy.Highs:
    highs = highspy.Highs()
    highs.setOptionValue("log_to_console", False)
    highs.setOptionValue("large_matrix_value", np.inf)
    log: list[str] = []
    highs.cbLogging.subscribe(lambda event: log.append(event.message))
    with file_with(text, ending, original) as path:
        status = highs.readModel(path)
    faults = [_reason(message, path) for message in log if _DAMAGE.search(message)]
    if faults or status == highspy.HighsStatus.kError or not highs.getNumCol():
        reason = faults[0] if faults else "it has no variables"
        raise InputError(
            f"it is not a whole model in MPS or CPLEX's LP format ({reason}); the kind 'file' suits any other format"
        )
    if _RANGE_VARIABLE.encode() in text:
        _restore_glpk_ranges(highs)
    return highs


def _reason(message: str, path: str) -> str:
    """The first line of one of HiGHS's messages, with the number of the line that it points to."""
    line = re.search(re.escape(path) + r":(\d+)", message)
    reason = message.partition(":")[2].strip().partition("\n")[0].replace(path, "the file").removesuffix(": ignored")
    return f"line {line[1]}: {reason[:200]}" if line else reason[:200]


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


def _restore_glpk_ranges(highs: highspy.Highs) -> None:
    """Turn each `terms - r = side` with `0 ≤ r ≤ width` back into a range."""
    named = [column for column, name in enumerate(highs.getLp().col_names_) if name.startswith(_RANGE_VARIABLE)]
    added = [column for column in named if highs.getCol(column)[4] == 1]
    for column in added:
        row = int(highs.getColEntries(column)[1][0])
        side = highs.getRow(row)[1]
        highs.changeRowBounds(row, side, side + highs.getCol(column)[3])
    highs.deleteCols(len(added), np.array(added, np.int32))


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
