"""What the words in a table say about a run: how it ended, and what it answered."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from alors.data.runs import Status
from aslib_loaders.tables.names import plain
from aslib_loaders.tables.numbers import any_number, is_number, lower_bound

# Two more statuses, beside those of `Status`.
UNSTATED = -1  # The run's value decides.
NOT_RUN = -2


class Meaning(NamedTuple):
    status: int
    answer: str | None = None


# All words are written as `word` gives them.
_STATUS_WORDS = {
    Status.OK: "ok success succeeded successful solved correct correctunconfirmed verified valid converged passed",
    Status.STOPPED: "capped censored stopped",
    Status.TIMEOUT: "to tle tmo",
    Status.MEMOUT: "mo mle oom",
    Status.CRASH: "er err abort aborted assertion",
    Status.WRONG: "invalid unsound",
    Status.OTHER: "dnf unsolved notsolved other notapplicable unsupported rejected filewriteexceeded notverified "
    "unknown starexecunknown maybe gaveup indeterminate resourceout noanswer",
    # These say only that the job ended, or nothing at all.
    UNSTATED: "complete completed done finished missing na nan none null",
    NOT_RUN: "pending pendingsubmission enqueued queued preparing running finishing paused awaitingresults "
    "awaitingprocessing processingresults notrun",
}
_ANSWER_WORDS = {
    "sat": "sat satisfiable satverified",
    "unsat": "unsat unsatisfiable unsatverified",
    "optimal": "optimal optimum optimumfound",
    **{answer: answer for answer in ("true", "false", "yes", "no", "safe", "unsafe", "infeasible")},
    **{answer: answer for answer in ("theorem", "countersatisfiable")},
}
_MEANINGS = {
    "": Meaning(UNSTATED),
    **{word: Meaning(status) for status, words in _STATUS_WORDS.items() for word in words.split()},
    **{word: Meaning(Status.OK, answer) for answer, words in _ANSWER_WORDS.items() for word in words.split()},
}
# Failures have too many spellings to list, such as PARSE_ERROR and OUT OF JAVA MEMORY.
_FAILURE_STEMS = {
    Status.TIMEOUT: re.compile(r"timed?out|timelimit|outoftime"),
    Status.MEMOUT: re.compile(r"mem(ory)?(out|limit)|outof\w*memory"),
    Status.WRONG: re.compile(r"wrong|incorrect|witnessinvalid"),
    Status.CRASH: re.compile(r"error|exception|crash|seg(mentation)?fault|sigsegv|killed"),
    Status.OTHER: re.compile(r"fail"),
}
_NEGATED = re.compile(r"^(no|without)|free$")  # As in "no error".
_CONTRARIES = [
    {"sat", "unsat"},
    {"optimal", "unsat"},
    {"optimal", "infeasible"},
    {"true", "false"},
    {"yes", "no"},
    {"safe", "unsafe"},
    {"theorem", "countersatisfiable"},
]

BLANKS = frozenset(["", "na", "nan", "none", "null"])
BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

_SAMPLE = 100  # So many distinct cells show what kind of column it is. Reading it then checks every one.


def text(cell: object) -> str:
    """A cell of any type as text, which is empty if the cell is missing."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell is pd.NA or (isinstance(cell, float) and np.isnan(cell)):
        return ""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def word(cell: object) -> str:
    """A cell without case, punctuation and details, so that "TIMEOUT (true)" and "StatusType.TIMEOUT" are "timeout"."""
    if is_number(cell) and not isinstance(cell, bool):
        return text(any_number(cell))
    return plain(re.sub(r"^[A-Za-z]*Status[A-Za-z]*\.|(?<=.)\(.*", "", text(cell)))


def meaning(cell: object) -> Meaning | None:
    """What a cell says about its run, or None if it is no known word."""
    spelling = word(cell)
    if spelling in _MEANINGS:
        return _MEANINGS[spelling]
    if _NEGATED.search(spelling):
        return None
    return next((Meaning(status) for status, stem in _FAILURE_STEMS.items() if stem.search(spelling)), None)


def failure_of(cell: object) -> int | None:
    """The status, if the cell is a word for a run that did not finish."""
    found = meaning(cell)
    return found.status if found and found.status > Status.OK else None


def contradicts(answer: str, expected: str) -> bool:
    """Whether an answer is wrong. Known answers must be contraries, since "optimal" agrees with "sat"."""
    if answer in _ANSWER_WORDS and expected in _ANSWER_WORDS:
        return {answer, expected} in _CONTRARIES
    return answer != expected


def sample(cells: pd.Series) -> list[object]:
    """Distinct cells of a column, without the blank ones."""
    return [cell for cell in cells.unique()[:_SAMPLE].tolist() if text(cell)[:1].isdigit() or word(cell) not in BLANKS]


def is_value(cell: object) -> bool:
    """Whether the cell could be the outcome of a run. With a leading zero, as in 007, it is a name."""
    if re.match(r"0\d", text(cell)):
        return False
    return is_number(cell) or word(cell) in BLANKS or failure_of(cell) is not None or lower_bound(cell) is not None


def holds_values(cells: pd.Series) -> bool:
    """Whether all the cells could be outcomes of runs."""
    return all(map(is_value, sample(cells)))


def holds_measurements(cells: pd.Series) -> bool:
    """Whether the cells are values, and some have decimals, which names and counts do not have."""
    return holds_values(cells) and any((any_number(cell) or 0) % 1 > 0 for cell in sample(cells))


def holds_text(cells: pd.Series) -> bool:
    """Whether the column has words and no number."""
    filled = sample(cells)
    return bool(filled) and not any(is_number(cell) and not isinstance(cell, bool) for cell in filled)


def holds_booleans(cells: pd.Series) -> bool:
    """Whether the column has true or false, in some spelling, and nothing else."""
    filled = sample(cells)
    return bool(filled) and all(word(cell) in BOOLEANS for cell in filled)
