"""How each run of a long table ended, from all the columns that have a say."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from alors.data.runs import Status
from alors.errors import listing
from alors.tables.column import Column
from alors.tables.labels import BOOLEANS, as_text, is_missing
from alors.tables.numbers import any_number, is_number
from alors.tables.table import Table
from aslib_loaders.tables.names import Role
from aslib_loaders.tables.reading import Reading
from aslib_loaders.tables.words import (
    ANY_OTHER,
    NOT_RUN,
    UNSTATED,
    Glossary,
    Meaning,
    failure_of,
    is_wrong,
    meaning,
    word,
)

_SAT_CODES = {"10": Meaning(Status.OK, "sat"), "20": Meaning(Status.OK, "unsat"), "30": Meaning(Status.OK, "optimal")}
_EXIT_CODES = _SAT_CODES | {"0": Meaning(UNSTATED), "124": Meaning(Status.TIMEOUT)}  # The last is that of `timeout`.
_MOST_ANSWERS = 4


@dataclass(frozen=True)
class _Verdicts:
    """What one column says of each row: a status, an answer or None, and whether its word is unknown."""

    status: np.ndarray
    answer: np.ndarray
    unknown: np.ndarray


def read_outcomes(
    table: Table, reading: Reading, value: np.ndarray, status: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's status and answer, given the `value` and `status` that its cell of the measure has."""
    expected = _expected_answers(table, reading)
    answer = np.full(len(status), None, object)
    unknown = {}
    for column in reading.columns(Role.STATUS, Role.ANSWER, Role.EXIT_CODE, Role.CHECK, Role.FAILURE, Role.MESSAGE):
        said = _verdicts(table, reading, column, value, is_checked=pd.notna(expected))
        status = combined(status, said.status)
        answer = np.where(pd.isna(answer), said.answer, answer)
        unknown[column] = said.unknown
    would_count = (status != NOT_RUN) & (status <= Status.OK) & ~(value > (reading.cutoff or np.inf))
    for column, rows in unknown.items():
        _ask_about_words(table, column, rows & would_count)
        status = combined(status, np.where(rows, Status.OTHER, UNSTATED))
    if pd.notna(answer).any() or (status == Status.OK).any():
        status = _without_answer_failed(table, reading, status, ~np.isnan(value))
    return _wrong_answer_failed(table, status, answer, expected), answer


def combined(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """What two columns say together. A failure outweighs a success, and `Status` lists the more telling one first."""
    both_failed = (one > Status.OK) & (other > Status.OK)
    status = np.where(both_failed, np.minimum(one, other), np.maximum(one, other))
    return np.where((one == NOT_RUN) | (other == NOT_RUN), NOT_RUN, status).astype(np.int8)


def _verdicts(table: Table, reading: Reading, name: str, value: np.ndarray, is_checked: np.ndarray) -> _Verdicts:
    """An unknown word is an answer where one is expected, since it can then be checked."""
    column, role = table[name], reading.roles[name]
    meanings = _meanings(column, reading)
    unknown = np.array([found is None for found in meanings], bool)[column.codes]
    status = np.array([found.status if found else UNSTATED for found in meanings], np.int8)[column.codes]
    answer = np.array([found and found.answer for found in meanings], object)[column.codes]
    if role == Role.ANSWER and (own := unknown & is_checked).any():
        status[own], answer[own] = Status.OK, column.each(word)[own]
        unknown &= ~own
    if role == Role.MESSAGE:
        status[~np.isnan(value)] = UNSTATED
    return _Verdicts(status, answer, unknown & ~(np.isnan(value) & column.each(is_missing, bool)))


def _meanings(column: Column, reading: Reading) -> list[Meaning | None]:
    """What each distinct cell means, or None. The reading's own words come first."""
    glossary = Glossary(reading.words, column.name)
    usual = _usual_meanings(column, reading)
    any_other = glossary.get(ANY_OTHER)
    return [
        glossary.get(cell) or (any_other if any_other and is_number(cell) else found or any_other)
        for cell, found in zip(column.distinct, usual, strict=True)
    ]


def _usual_meanings(column: Column, reading: Reading) -> list[Meaning | None]:
    role = reading.roles[column.name]
    if role in (Role.FAILURE, Role.MESSAGE):
        return [Meaning(_flagged(column.name, cell)) for cell in column.distinct]
    if role == Role.EXIT_CODE:
        return _exit_codes(column, is_alone=not reading.columns(Role.STATUS, Role.ANSWER))
    if role == Role.ANSWER:
        return list(map(_answer_meaning, column.distinct))
    meanings = [_status_meaning(cell, column.is_boolean) for cell in column.distinct]
    if role == Role.CHECK:
        return [found and _checked(found, cell) for found, cell in zip(meanings, column.distinct, strict=True)]
    if all(
        found and found.status == Status.OK for found, cell in zip(meanings, column.distinct, strict=True) if word(cell)
    ):
        # Where only successes are written, a blank may be all that tells of a failure.
        is_sole_sign = bool(column.sample) and len(reading.columns(Role.STATUS, Role.ANSWER, Role.FAILURE)) == 1
        return [
            None if is_sole_sign and not word(cell) else found
            for found, cell in zip(meanings, column.distinct, strict=True)
        ]
    return meanings


def _answer_meaning(cell: object) -> Meaning | None:
    """A number, such as an optimum or a count, is an answer too."""
    number = None if isinstance(cell, bool) or is_missing(cell) else any_number(cell)
    if number is None:
        return meaning(cell)
    return Meaning(Status.OK, word(cell)) if np.isfinite(number) else Meaning(Status.OTHER)


def _status_meaning(cell: object, is_flag: bool) -> Meaning | None:
    if word(cell) in BOOLEANS and (is_flag or not is_number(cell)):
        return Meaning(Status.OK if BOOLEANS[word(cell)] else Status.OTHER)
    return None if word(cell) == "maybe" else meaning(cell)  # Provers answer so, but as a status it says nothing.


def _checked(found: Meaning, cell: object) -> Meaning:
    """Only a rejection says something of the run."""
    is_rejection = found.status in (Status.WRONG, Status.CRASH, Status.OTHER) and "unknown" not in word(cell)
    return Meaning(Status.WRONG if is_rejection else UNSTATED)


def _exit_codes(column: Column, is_alone: bool) -> list[Meaning | None]:
    """Beside the codes of SAT solvers, 0 may be a success or "unknown", unless another column tells."""
    codes = list(map(word, column.distinct))
    known = _EXIT_CODES | ({"0": None} if is_alone and not _SAT_CODES.keys().isdisjoint(codes) else {})
    return [known.get(code, Meaning(Status.CRASH)) if is_number(code) else meaning(code) for code in codes]


def _flagged(name: str, cell: object) -> int:
    """The failure that a column's name, such as "memout", or its text announces."""
    spelling = word(cell)
    if is_missing(spelling) or BOOLEANS.get(spelling) is False:
        return UNSTATED
    if is_number(cell) or spelling in BOOLEANS:
        return failure_of(name) or Status.OTHER
    found = meaning(cell)
    return UNSTATED if found and found.status <= Status.OK else failure_of(cell) or Status.CRASH


def _ask_about_words(table: Table, name: str, rows: np.ndarray) -> None:
    if not rows.any():
        return
    column = table[name]
    cells = [as_text(column.distinct[code]) for code in pd.unique(column.codes[rows])]
    keys = [f"{name}:{cell}" for cell in cells] if len(cells) <= _MOST_ANSWERS else [f"{name}:{ANY_OTHER}"]
    answers = {
        "these runs failed": {"words": dict.fromkeys(keys, "failed")},
        "they succeeded": {"words": dict.fromkeys(keys, "ok")},
    }
    for cell in cells[:_MOST_ANSWERS] if len(cells) > 1 else []:
        answers[f"only {cell!r} is a success"] = {"words": {f"{name}:{cell}": "ok", f"{name}:{ANY_OTHER}": "failed"}}
    table.ask(
        f"on {table.place(rows.argmax())}, nothing tells what {listing(cells)} in the column {name!r} says of a run",
        answers | {"the column says nothing of success": {"roles": {name: "ignore"}}},
    )


def _expected_answers(table: Table, reading: Reading) -> np.ndarray:
    expected = np.full(len(table), None, object)
    for column in reading.columns(Role.EXPECTED):
        known = table[column].each(partial(_expected_answer, glossary=Glossary(reading.words, column)))
        expected = np.where(pd.isna(expected), known, expected)
    return expected


def _expected_answer(cell: object, glossary: Glossary) -> str | None:
    found = glossary.get(cell) or meaning(cell)
    return found.answer if found else word(cell)


def _without_answer_failed(table: Table, reading: Reading, status: np.ndarray, has_value: np.ndarray) -> np.ndarray:
    """Where there is a column of answers, a run with nothing in it failed, unless another column says it did not."""
    columns = reading.columns(Role.ANSWER)
    silent = has_value & (status == UNSTATED)
    if not columns or not silent.any():
        return status
    _note_count(table, silent, f"have no answer in {columns[0]!r}, and count as failed")
    return np.where(silent, Status.OTHER, status).astype(np.int8)


def _wrong_answer_failed(table: Table, status: np.ndarray, answer: np.ndarray, expected: np.ndarray) -> np.ndarray:
    checked = pd.notna(answer) & pd.notna(expected) & (status == Status.OK) & (answer != expected)
    wrong = np.zeros(len(status), bool)
    wrong[checked] = [is_wrong(*pair) for pair in zip(answer[checked], expected[checked], strict=True)]
    if wrong.any():
        _note_count(table, wrong, "contradict the expected answer, and count as failed")
    return np.where(wrong, Status.WRONG, status).astype(np.int8)


def _note_count(table: Table, rows: np.ndarray, what: str) -> None:
    table.note(f"{rows.sum():,} of the runs, the first on {table.place(rows.argmax())}, {what}")
