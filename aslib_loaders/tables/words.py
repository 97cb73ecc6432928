"""What the words in a table say about a run: how it ended, and what it answered."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from alors.data.runs import Status
from alors.errors import InputError
from alors.tables.column import Column
from alors.tables.labels import as_text, is_missing, plain
from alors.tables.numbers import any_number, is_number
from aslib_loaders.tables.units import duration

# Three more statuses, beside those of `Status`.
UNSTATED = -1  # The run's value decides.
NOT_RUN = -2
UNFINISHED = max(Status) + 1  # It met some other limit than time or memory, and may have a value to show.

ANSWER_TOLERANCE = 1e-3  # Solvers call a value optimal within a relative gap of about a tenth of this.
ANY_OTHER = "*"  # In a mapping of words, it stands for every word that is not known.


class Meaning(NamedTuple):
    status: int
    answer: str | None = None


# All words are written as `word` gives them.
_STATUS_WORDS = {
    Status.OK: "ok okay success succeeded successful solved correct correctunconfirmed verified valid converged pass "
    "passed good noerror locallysolved solvesucceeded",
    Status.STOPPED: "capped censored stopped",
    Status.TIMEOUT: "to tle tmo",
    Status.MEMOUT: "mo mle oom",
    Status.CRASH: "er err abort aborted assertion",
    Status.WRONG: "invalid unsound rejected notverified",
    Status.OTHER: "dnf bad other notapplicable unsupported filewriteexceeded unknown unk starexecunknown maybe gaveup "
    "giveup indeterminate indet resourceout noanswer nosolution notfound notset diverged",
    UNFINISHED: "unfinished unsolved notsolved notconverged suboptimal notoptimal interrupted",
    # These say only that the job ended, or nothing at all.
    UNSTATED: "complete completed done finished missing na nan none null",
    NOT_RUN: "notrun neverrun skipped pruned waiting scheduled pending pendingsubmission enqueued queued preparing "
    "running finishing paused awaitingresults awaitingprocessing processingresults",
}
_ANSWER_WORDS = {
    "sat": "sat satisfiable satverified ssatisfiable",
    "unsat": "unsat uns unsatisfiable unsatverified sunsatisfiable",
    "optimal": "optimal opt optimum optimumfound soptimumfound optimalsolution optimalsolutionfound",
    **{answer: answer for answer in ("true", "false", "yes", "no", "safe", "unsafe")},
    **{answer: answer for answer in ("feasible", "infeasible", "unbounded", "theorem", "countersatisfiable")},
}
_MEANINGS = {
    "": Meaning(UNSTATED),
    **{word: Meaning(status) for status, words in _STATUS_WORDS.items() for word in words.split()},
    **{word: Meaning(Status.OK, answer) for answer, words in _ANSWER_WORDS.items() for word in words.split()},
}
# Failures have too many spellings to list, such as PARSE_ERROR and OUT OF JAVA MEMORY.
_FAILURE_STEMS = {
    Status.TIMEOUT: re.compile(r"timed?out|timelimit|outoftime|maxtime|timeexceeded"),
    Status.MEMOUT: re.compile(r"mem(ory)?(out|limit)|outof\w*memory"),
    Status.WRONG: re.compile(r"wrong|incorrect|witnessinvalid"),
    Status.CRASH: re.compile(
        r"error|exception|crash|seg(mentation)?fault|sigsegv|sigabrt|sigkill|killed|badalloc|traceback|coredump"
    ),
    Status.OTHER: re.compile(r"fail|cancel|(did|could|can)not|unableto"),
    UNFINISHED: re.compile(r"(?<!gap)limit(reached|exceeded)?$|max(imum)?iter"),
}
_NEGATED = re.compile(r"^(no(?!de)|without)|free$")  # As in "no failure".
_TICKS = {**dict.fromkeys("✓✔✅", "ok"), **dict.fromkeys("✗✘❌", "failed")}
_CONTRARIES = [
    *({yes, no} for yes in ("sat", "optimal", "feasible") for no in ("unsat", "infeasible")),
    {"true", "false"},
    {"yes", "no"},
    {"safe", "unsafe"},
    {"theorem", "countersatisfiable"},
]


def word(cell: object) -> str:
    """A cell without case, punctuation and details, so that "TIMEOUT (true)" and "StatusType.TIMEOUT" are "timeout"."""
    if is_number(cell) and not isinstance(cell, bool):
        return as_text(any_number(cell))
    text = as_text(cell)
    return _TICKS.get(text) or plain(re.sub(r"^[A-Za-z]*(Status|State|Condition)[A-Za-z]*\.|(?<=.)\(.*", "", text))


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


def contradicts(answer: str, other: str) -> bool:
    """Whether two answers cannot both be right. "optimal" agrees with "sat", and numbers may differ by rounding."""
    one, another = any_number(answer), any_number(other)
    if one is not None and another is not None:
        return not math.isclose(one, another, rel_tol=ANSWER_TOLERANCE, abs_tol=1e-6)
    return {answer, other} in _CONTRARIES


def is_wrong(answer: str, expected: str) -> bool:
    if all(said in _ANSWER_WORDS or is_number(said) for said in (answer, expected)):
        return contradicts(answer, expected)
    return answer != expected


class Glossary:
    """The meanings that a reading gives to the words of one column, from entries "word" and "column:word"."""

    def __init__(self, words: Mapping[str, str], column: str) -> None:
        prefix = f"{column.casefold()}:"
        own = {key[len(prefix) :]: words[key] for key in words if key.casefold().startswith(prefix)}
        self._meanings = {_key(written): known_meaning(said) for written, said in {**words, **own}.items()}

    def __bool__(self) -> bool:
        return bool(self._meanings)

    def get(self, cell: object) -> Meaning | None:
        return self._meanings.get(_key(cell))


def _key(cell: object) -> str:
    return word(cell) or as_text(cell)


def known_meaning(said: str) -> Meaning:
    """The meaning of a word that is used to explain another."""
    found = meaning(said) if said else None
    if found is None:
        raise InputError(
            f"{said!r} is no meaning that a word can have; give ok, failed, timeout, memout, crash, wrong, stopped, "
            "unfinished, never-run, or an answer such as sat"
        )
    return found


def lower_bound(cell: object) -> str | None:
    """The "60" of a cell such as ">60". It is None for any other cell, and for ">1,200", which has two readings."""
    match = re.fullmatch(r"(?:>=?|≥)\s*(\d.*)", str(cell))
    if match is None or re.fullmatch(r"[1-9]\d{0,2},\d{3}", match[1]):
        return None
    return match[1]


def is_value(cell: object) -> bool:
    """Whether the cell could be the outcome of a run. With a leading zero, as in 007, it is a name."""
    if re.fullmatch(r"0\d[^:]*", as_text(cell)):
        return False
    if is_number(cell) or is_missing(cell):
        return True
    return failure_of(cell) is not None or lower_bound(cell) is not None or duration(as_text(cell)) is not None


def holds_values(column: Column) -> bool:
    """Whether all the cells could be outcomes of runs."""
    return all(map(is_value, column.sample))


def holds_measurements(column: Column) -> bool:
    """Whether the cells are values, and some have decimals."""
    return column.has_decimals and holds_values(column)


def holds_amounts(column: Column) -> bool:
    """Whether some cells are numbers or durations."""
    return bool(column.sample_numbers) or any(duration(as_text(cell)) is not None for cell in column.sample)
