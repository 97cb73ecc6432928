"""The built-in features "opb", for the OPB and WBO formats of the pseudo-Boolean competitions."""

import re
from typing import NamedTuple

import numpy as np

from alors.errors import InputError
from alors.features.connections import hashed
from alors.features.contents import fault_at_word, text_of, words_of
from alors.features.programs import Columns, LinearProgram, Nonzeros, size_features, structure_features
from alors.features.summaries import numbered, renumbered, share, spread

_COMMENT = re.compile(rb"\n[ \t]*\*[^\n]*")
_DECLARED = re.compile(rb"\*\s*#variable=\s*\d+\s+#constraint=\s*(\d{1,18})")
_SPACING = {b";": b" ; ", b":": b": ", b"]": b"] ", b"=": b" = ", b"> =": b" >=", b"< =": b" <="}  # In this order.
# Each token has a role, and a statement is a pattern of roles.
_ROLE = re.compile(
    rb"(?P<N>[-+]?\d+(?:\.\d+)?)|(?P<O>m(?:in|ax):)|(?P<S>soft:)|(?P<W>\[\d+\])"
    rb"|(?P<L>~?[A-Za-z_]\w*)|(?P<R>[<>]?=)|(?P<E>;)"
)
_STATEMENTS = re.compile(rb"(?:O(?:NL++)*+E|SN?E)?(?:W?(?:NL++)*+RNE)*+")
_GREATEST = 1e100  # The format allows numbers of any length.


class PseudoBooleanProblem(NamedTuple):
    program: LinearProgram  # Each different product of literals is a column.
    counts: dict[str, float]


class _Tokens(NamedTuple):
    word: np.ndarray  # The place of each token among the `words`.
    words: list[bytes]
    role: np.ndarray
    value: np.ndarray
    statement: np.ndarray

    def where(self, role: str) -> np.ndarray:
        return np.flatnonzero(self.role == ord(role))

    def start_with(self, start: bytes, positions: np.ndarray) -> np.ndarray:
        return np.array([word.startswith(start) for word in self.words])[self.word[positions]]


def read(path: str) -> PseudoBooleanProblem:
    text = text_of(path)
    tokens = _tokens(_COMMENT.sub(b"\n", b"\n" + text)[1:])
    constraints = len(tokens.where("R"))
    if (declared := _DECLARED.match(text)) and constraints < int(declared[1]):
        raise InputError(f"it is cut short: it declares {int(declared[1])} constraints, but has {constraints}")
    literals = tokens.where("L")
    names = numbered([word.removeprefix(b"~") for word in tokens.words])[0]
    variable, variables = renumbered(names[tokens.word[literals]])
    starts = np.flatnonzero(tokens.role[literals - 1] == ord("N"))  # A term starts after its coefficient.
    degrees = np.diff(starts, append=len(literals))
    counts = {
        "variables": variables,
        "constraints": constraints,
        "soft_constraints": len(tokens.where("W")),
        "product_share": share(degrees > 1),
        **spread("term_degree", degrees),
    }
    return PseudoBooleanProblem(_program(tokens, variable, starts, degrees), counts)


def sizes(problem: PseudoBooleanProblem) -> dict[str, float]:
    features = size_features(problem.program)
    del features["mixed_type_row_share"]  # There are no continuous variables.
    return {**problem.counts, "clause_share": share(_clauses(problem.program)), **features}


def structure(problem: PseudoBooleanProblem) -> dict[str, float]:
    return structure_features(problem.program)


def _tokens(text: bytes) -> _Tokens:
    for mark, spaced in _SPACING.items():
        text = text.replace(mark, spaced)
    word, words = numbered(words_of(text))
    roles = [match.lastgroup or "?" if (match := _ROLE.fullmatch(each)) else "?" for each in words]
    role = np.frombuffer("".join(roles).encode(), np.uint8)[word]
    if not len(role):
        raise InputError("it has neither an objective nor constraints")
    if not _STATEMENTS.fullmatch(role.tobytes()):
        sound = _STATEMENTS.match(role.tobytes())
        raise fault_at_word(text, sound.end() if sound else 0, "a constraint such as '+2 x1 -1 x2 >= 1;'")
    values = np.array([float(each) if kind == "N" else 0.0 for each, kind in zip(words, roles, strict=True)])
    ends = role == ord("E")
    return _Tokens(word, words, role, np.clip(values, -_GREATEST, _GREATEST)[word], np.cumsum(ends) - ends)


def _program(tokens: _Tokens, variable: np.ndarray, starts: np.ndarray, degrees: np.ndarray) -> LinearProgram:
    """A row for each statement. That of the objective has no bounds."""
    literals = tokens.where("L")
    negated = tokens.start_with(b"~", literals)
    in_product = np.repeat(degrees > 1, degrees)
    column, columns = renumbered(np.add.reduceat(hashed(2 * variable + (negated & in_product)), starts))
    row = tokens.statement[literals[starts]]
    value = tokens.value[literals[starts] - 1]
    complemented = (negated & ~in_product)[starts]  # c · ~x is c - c · x.
    constants = np.bincount(row, value * complemented, tokens.statement[-1] + 1)
    nonzeros = _summed(Nonzeros(row, column, np.where(complemented, -value, value)), columns)
    objective = nonzeros.at((nonzeros.row == 0) & (tokens.role[0] == ord("O")))
    cost = np.bincount(objective.column, objective.value, columns) * (-1.0 if tokens.words[0] == b"max:" else 1.0)
    ones = np.ones(columns)
    return LinearProgram.of(nonzeros, *_bounds(tokens, constants), Columns(cost, 0 * ones, ones, ones > 0))


def _summed(terms: Nonzeros, columns: int) -> Nonzeros:
    """One nonzero for all terms with the same row and column."""
    cells, cell = np.unique(terms.row * columns + terms.column, return_inverse=True)
    return Nonzeros(cells // columns, cells % columns, np.bincount(cell, terms.value))


def _bounds(tokens: _Tokens, constants: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    relations = tokens.where("R")
    rows = tokens.statement[relations]
    sides = tokens.value[relations + 1] - constants[rows]
    lower, upper = np.full(len(constants), -np.inf), np.full(len(constants), np.inf)
    lower[rows] = np.where(tokens.start_with(b"<", relations), -np.inf, sides)
    upper[rows] = np.where(tokens.start_with(b">", relations), np.inf, sides)
    return lower, upper


def _clauses(program: LinearProgram) -> np.ndarray:
    """Whether each row forbids exactly one assignment of its variables."""
    value = program.nonzeros.value
    excess = program.row_sums(np.maximum(value, 0)) - program.side
    return ~program.equality & (excess > 0) & (excess <= -program.row_maxima(-np.abs(value)))
