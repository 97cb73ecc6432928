"""Clauses in DIMACS form, and the features that SAT and MaxSAT share."""

import re
from typing import NamedTuple, Self

import numpy as np

from alors.errors import InputError
from alors.features.contents import fault_at
from alors.features.summaries import ratio, renumbered, share, spread

_REMARK = re.compile(rb"\n[ \t]*[cp][^\n]*")
_PROBLEM_LINE = re.compile(rb"\n[ \t]*p[ \t]([^\n]*)")
_TRAILER = re.compile(rb"\n[ \t]*%[\s0]*\Z")  # SATLIB's files end with the lines "%" and "0".


class Clauses(NamedTuple):
    """For each literal its clause, its variable and its sign. Only the variables that occur have numbers."""

    clause: np.ndarray
    variable: np.ndarray
    positive: np.ndarray
    lengths: np.ndarray
    variables: int

    @classmethod
    def of(cls, numbers: np.ndarray) -> Self:
        """The clauses in a run of literals, where 0 ends each."""
        if len(numbers) and numbers[-1] != 0:
            raise InputError("it is cut short: its last clause does not end with 0")
        ends = np.flatnonzero(numbers == 0)
        lengths = np.diff(ends, prepend=-1) - 1
        literals = numbers[numbers != 0]
        variable, variables = renumbered(np.abs(literals))
        return cls(np.repeat(np.arange(len(ends)), lengths), variable, literals > 0, lengths, variables)


def split_dimacs(text: bytes) -> tuple[list[str], bytes]:
    """The words of the problem line, and the text with its comments, problem line and trailer blanked."""
    lines = b"\n" + text
    problem = _PROBLEM_LINE.search(lines)
    body = _REMARK.sub(b"\n", lines)
    if b"%" in body:
        body = _TRAILER.sub(b"\n", body)
    return problem[1].decode(errors="replace").split() if problem else [], body[1:]


def declared_clauses(problem: list[str]) -> int:
    if problem and (len(problem) < 3 or not all(word.isdecimal() for word in problem[1:3])):
        raise InputError(f"its problem line, 'p {' '.join(problem)}', lacks the numbers of variables and clauses")
    return int(problem[2]) if problem else 0


def require_whole(found: int, declared: int) -> None:
    if found < declared:
        raise InputError(
            f"its problem line declares {declared} clauses, but it has {found}: it is cut short, or that line is wrong"
        )


def whole_numbers(body: bytes) -> np.ndarray:
    """The numbers of a text that must hold nothing else."""
    characters = np.frombuffer(b" " + body, np.uint8)
    signs = np.flatnonzero(characters == ord("-"))
    misplaced = (characters[signs - 1] > ord(" ")) | (characters[signs + 1] < ord("1"))
    if misplaced.any() or body.translate(None, b"0123456789- \t\n"):
        fault = re.search(rb"[^-0-9 \t\n]|-(?![1-9])|\S-", body)
        raise fault_at(body, fault.start() if fault else 0, "a clause")
    numbers = np.fromstring(body, np.int64, sep=" ") if body.strip() else np.zeros(0, np.int64)
    if max(numbers.max(initial=0), -int(numbers.min(initial=0))) >= 10**18:
        raise InputError("a variable's number has more than 18 digits")
    return numbers


def clause_features(clauses: Clauses) -> dict[str, float]:
    lengths = clauses.lengths
    positives = np.bincount(clauses.clause[clauses.positive], minlength=len(lengths))
    occurrences = np.bincount(clauses.variable, minlength=clauses.variables)
    positive_occurrences = np.bincount(clauses.variable[clauses.positive], minlength=clauses.variables)
    return {
        "literals": len(clauses.variable),
        "clauses_per_variable": ratio(len(lengths), clauses.variables),
        "unit_clause_share": share(lengths == 1),
        "binary_clause_share": share(lengths == 2),
        "ternary_clause_share": share(lengths == 3),
        "horn_clause_share": share(positives <= 1),
        "positive_clause_share": share(positives == lengths),
        "negative_clause_share": share(positives == 0),
        "positive_literal_share": share(clauses.positive),
        "pure_variable_share": share((positive_occurrences == 0) | (positive_occurrences == occurrences)),
        **spread("clause_length", lengths),
        **spread("occurrences", occurrences),
        **spread("sign_imbalance", np.abs(2 * positive_occurrences - occurrences) / occurrences),
    }
