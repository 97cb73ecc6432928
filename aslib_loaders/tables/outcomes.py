"""How each run ended, from all the columns that have a say: value, status, failure flag, message and answer."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd

from alors.data.runs import Status
from aslib_loaders.tables.names import Role, Roles, columns_with
from aslib_loaders.tables.numbers import is_number, lower_bound
from aslib_loaders.tables.table import Table
from aslib_loaders.tables.words import (
    BLANKS,
    BOOLEANS,
    NOT_RUN,
    UNSTATED,
    Meaning,
    contradicts,
    failure_of,
    meaning,
    word,
)


def read_values(table: Table, columns: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Rows × columns: the number in each cell, and the status of a cell such as "timeout" or ">60"."""
    parsed, unread = table.parse(columns)
    values = parsed.to_numpy(copy=True)
    status = np.full(values.shape, UNSTATED, np.int8)
    for position in np.flatnonzero(unread.any(axis=0)):
        rows = unread[:, position]
        cells = table.cells[columns[position]][rows]
        bounds = _each(cells, lower_bound).astype(float)
        values[rows, position] = bounds
        status[rows, position] = np.where(np.isnan(bounds), _each(cells, _status_in_place_of_value), Status.STOPPED)
    table.refuse_unread(unread & (status == UNSTATED), columns)
    return values, status


def _status_in_place_of_value(cell: object) -> int:
    found = meaning(cell)
    return found.status if found and found.status != Status.OK else UNSTATED


def _each(cells: pd.Series, function: Callable[[Any], Any]) -> np.ndarray:
    """The function of each cell, computed once for each distinct one."""
    codes, distinct = pd.factorize(cells.to_numpy(object), use_na_sentinel=False)
    return np.array([function(cell) for cell in distinct], dtype=object)[codes]


def combined(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """What two columns say together. A failure outweighs a success, and `Status` lists the more telling one first."""
    both_failed = (one > Status.OK) & (other > Status.OK)
    status = np.where(both_failed, np.minimum(one, other), np.maximum(one, other))
    return np.where((one == NOT_RUN) | (other == NOT_RUN), NOT_RUN, status).astype(np.int8)


def read_outcomes(
    table: Table, roles: Roles, has_value: np.ndarray, status: np.ndarray, declared: Collection[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's status and answer, given the `status` that its cell of the measure has.

    In a column that the user `declared` to hold answers, a word that is not known is an answer too.
    """
    expected = _expected_answers(table, roles)
    answer = np.full(len(status), None, object)
    for column in columns_with(roles, Role.STATUS, Role.ANSWER):
        is_open = (pd.notna(expected) | (column in declared)) & (roles[column] == Role.ANSWER)
        said, answered = _read_words(table, column, roles[column], is_open)
        status = combined(status, said)
        answer = np.where(pd.isna(answer), answered, answer)
    for column in columns_with(roles, Role.FAILURE, Role.MESSAGE):
        counts = ~has_value | (roles[column] == Role.FAILURE)
        status = combined(status, np.where(counts, _read_flag(table, column), UNSTATED))
    if pd.notna(answer).any() or (status == Status.OK).any():
        status = _without_answer_failed(table, roles, status, has_value)
    else:
        _note_bare_completion(table, roles)
    return _wrong_answer_failed(table, status, answer, expected), answer


def _read_words(table: Table, column: str, role: Role, is_open: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The statuses and answers of a column. A word that is not known is an answer in the open rows, or refused."""
    codes, distinct = pd.factorize(table.cells[column].to_numpy(object), use_na_sentinel=False)
    known = [_status_meaning(cell) if role == Role.STATUS else meaning(cell) for cell in distinct]
    unknown = np.array([found is None for found in known], bool)[codes] & ~is_open
    if unknown.any():
        fault = "is not a known word such as ok, sat, unsat, timeout, memout, crash, wrong or unknown"
        table.refuse_cell(unknown.argmax(), column, f"{fault}; the column can be given another role with --role")
    meanings = [found or Meaning(Status.OK, word(cell)) for found, cell in zip(known, distinct, strict=True)]
    statuses = np.array([found.status for found in meanings], np.int8)
    answers = np.array([found.answer for found in meanings], object)
    return statuses[codes], answers[codes]


def _status_meaning(cell: object) -> Meaning | None:
    if word(cell) in BOOLEANS:
        return Meaning(Status.OK if BOOLEANS[word(cell)] else Status.OTHER)
    return None if word(cell) == "maybe" else meaning(cell)  # Provers answer so, but as a status it says nothing.


def _read_flag(table: Table, column: str) -> np.ndarray:
    """The failure that a column's name, such as "memout", or its text announces."""

    def status_of(cell: object) -> int:
        spelling = word(cell)
        if spelling in BLANKS or BOOLEANS.get(spelling) is False:
            return UNSTATED
        if is_number(cell) or spelling in BOOLEANS:
            return failure_of(column) or Status.OTHER
        found = meaning(cell)
        return UNSTATED if found and found.status <= Status.OK else failure_of(cell) or Status.CRASH

    return _each(table.cells[column], status_of).astype(np.int8)


def _expected_answers(table: Table, roles: Roles) -> np.ndarray:
    expected = np.full(len(table.cells), None, object)
    for column in columns_with(roles, Role.EXPECTED):
        expected = np.where(pd.isna(expected), _each(table.cells[column], _expected_answer), expected)
    return expected


def _expected_answer(cell: object) -> str | None:
    found = meaning(cell)
    return found.answer if found else word(cell)


def _without_answer_failed(table: Table, roles: Roles, status: np.ndarray, has_value: np.ndarray) -> np.ndarray:
    """Where there is a column of answers, a run with nothing in it failed, unless another column says it did not."""
    columns = columns_with(roles, Role.ANSWER)
    silent = has_value & (status == UNSTATED)
    if not columns or not silent.any():
        return status
    _note_count(table, silent, f"have no answer in {columns[0]!r}, and count as failed")
    return np.where(silent, Status.OTHER, status).astype(np.int8)


def _wrong_answer_failed(table: Table, status: np.ndarray, answer: np.ndarray, expected: np.ndarray) -> np.ndarray:
    checked = pd.notna(answer) & pd.notna(expected) & (status == Status.OK)
    wrong = np.zeros(len(status), bool)
    wrong[checked] = [contradicts(*pair) for pair in zip(answer[checked], expected[checked], strict=True)]
    if wrong.any():
        _note_count(table, wrong, "contradict the expected answer, and count as failed")
    return np.where(wrong, Status.WRONG, status).astype(np.int8)


def _note_bare_completion(table: Table, roles: Roles) -> None:
    columns = columns_with(roles, Role.STATUS, Role.ANSWER)
    if any("complete" in map(word, table.cells[column].unique()) for column in columns):
        table.note("'complete' says only that a job ended; the table has no answers, so such a run counts as solved")


def _note_count(table: Table, rows: np.ndarray, what: str) -> None:
    table.note(f"{rows.sum():,} of the runs, the first on {table.unit} {table.cells.index[rows.argmax()]}, {what}")
