"""Reading MPS and LP files with HiGHS, and refusing those that it would misread."""

import re

import highspy
import numpy as np

from alors.errors import InputError
from alors.features.contents import file_with, text_of
from alors.features.mip_dialects import Extensions, linear_lp, linear_mps, without_spaces_in_names

_MPS_START = re.compile(rb"(?:\s|\*[^\n]*+)*+(?:NAME|ROWS|OBJSENSE|OBJNAME)\b")
# HiGHS only warns of the last two, and reads another model than the one that was meant.
_FAULT = re.compile(r"^ERROR|COLUMNS section is not defined|^WARNING: Variables .* have the same name")
_RANGE_VARIABLE = "~r_"  # The LP format has no ranges, so GLPK adds a variable for each.


class _SpacesInNamesError(InputError):
    """HiGHS was about to turn to its reader of fixed MPS, which is not safe with a damaged file."""


def load_model(path: str) -> tuple[highspy.Highs, Extensions]:
    """The linear part of the model, and what was left out of it."""
    text = text_of(path)
    if not text.isascii():  # highspy fails on names that are not UTF-8.
        text = re.sub(rb"[\x80-\xff]", lambda byte: b"_%x" % ord(byte[0]), text)
    ending, linear_part = (".mps", linear_mps) if _MPS_START.match(text) else (".lp", linear_lp)
    try:
        return _read(text, ending, path), Extensions()
    except InputError as error:  # Few files are in a dialect, and looking for one takes longer than reading.
        spaces = isinstance(error, _SpacesInNamesError)
    linear, extensions = linear_part(without_spaces_in_names(text) if spaces else text)
    return _read(linear, ending, path), extensions


def _read(text: bytes, ending: str, original: str) -> highspy.Highs:
    highs = highspy.Highs()
    highs.setOptionValue("log_to_console", False)
    highs.setOptionValue("large_matrix_value", np.inf)
    with file_with(text, ending, original) as path:
        highs.cbLogging.subscribe(lambda event: _stop_at_fault(event.message, path))
        status = highs.readModel(path)
    if status == highspy.HighsStatus.kError or not highs.getNumCol():
        raise InputError(_refusal("it has no variables"))
    if _RANGE_VARIABLE.encode() in text:
        _restore_glpk_ranges(highs)
    return highs


def _stop_at_fault(message: str, path: str) -> None:
    if "with spaces" in message:
        raise _SpacesInNamesError(_refusal(_reason(message, path)))
    if _FAULT.search(message):
        raise InputError(_refusal(_reason(message, path)))


def _refusal(reason: str) -> str:
    return f"it is not a whole model in MPS or CPLEX's LP format ({reason}); the kind 'file' suits any other format"


def _reason(message: str, path: str) -> str:
    """The first line of one of HiGHS's messages, with the number of the line that it points to."""
    line = re.search(re.escape(path) + r":(\d+)", message)
    reason = message.partition(":")[2].strip().partition("\n")[0].replace(path, "the file").removesuffix(": ignored")
    return f"line {line[1]}: {reason[:200]}" if line else reason[:200]


def _restore_glpk_ranges(highs: highspy.Highs) -> None:
    """Turn each `terms - r = side` with `0 ≤ r ≤ width` back into a range."""
    named = [column for column, name in enumerate(highs.getLp().col_names_) if name.startswith(_RANGE_VARIABLE)]
    added = [column for column in named if highs.getCol(column)[4] == 1]
    for column in added:
        row = int(highs.getColEntries(column)[1][0])
        side = highs.getRow(row)[1]
        highs.changeRowBounds(row, side, side + highs.getCol(column)[3])
    highs.deleteCols(len(added), np.array(added, np.int32))
