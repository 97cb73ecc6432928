"""The built-in features "wcnf", for MaxSAT formulas in the formats of the MaxSAT Evaluation before and since 2022."""

import re
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from alors.errors import InputError
from alors.features.clauses import (
    Clauses,
    clause_features,
    declared_clauses,
    require_whole,
    split_dimacs,
    whole_numbers,
)
from alors.features.connections import Edges, colours_of, connection_features
from alors.features.contents import fault_at, text_of
from alors.features.summaries import distinct_share, numbered, orders_of_magnitude, renumbered, share, spread

_WEIGHT = rb"(?:h|\d{1,30}(?:\.\d+)?(?:e\+?\d\d?)?)"
_LEADING_WEIGHT = re.compile(rb"\n[ \t]*+(%b)(?=[ \t])" % _WEIGHT)
_NO_CLAUSE = re.compile(rb"(?m)^(?![ \t]*+(?:%b(?:[ \t]++-?[1-9]\d*+)*+[ \t]++0[ \t]*+)?$)" % _WEIGHT)


class WeightedFormula(NamedTuple):
    clauses: Clauses
    weights: np.ndarray  # Infinity for a hard clause.


def read(path: str) -> WeightedFormula:
    problem, body = split_dimacs(text_of(path))
    if problem and problem[0] not in ("cnf", "wcnf"):
        raise InputError(f"its problem line says {problem[0]!r}, not 'wcnf'")
    declared = declared_clauses(problem)
    if problem[:1] == ["cnf"]:
        clauses = Clauses.of(whole_numbers(body))
        formula = WeightedFormula(clauses, np.ones(len(clauses.lengths)))
    else:
        formula = _weighted(body, _top(problem))
    if not problem and not len(formula.weights):
        raise InputError("it has neither a problem line nor clauses")
    require_whole(len(formula.weights), declared)
    return formula


def sizes(formula: WeightedFormula) -> dict[str, float]:
    clauses, weights = formula
    hard = np.isinf(weights)
    in_soft_clauses = np.bincount(clauses.variable[~hard[clauses.clause]], minlength=clauses.variables) > 0
    return {
        "variables": clauses.variables,
        "clauses": len(weights),
        "hard_clauses": hard.sum(),
        "soft_clauses": (~hard).sum(),
        "hard_share": share(hard),
        "soft_variable_share": share(in_soft_clauses),
        "soft_unit_share": share(clauses.lengths[~hard] == 1),
        "distinct_weight_share": distinct_share(weights[~hard]),
        "weight_range": orders_of_magnitude(weights[~hard]),
        **spread("weight", weights[~hard]),
        **spread("hard_length", clauses.lengths[hard]),
        **spread("soft_length", clauses.lengths[~hard]),
        **clause_features(clauses),
    }


def structure(formula: WeightedFormula) -> dict[str, float]:
    """Features of the graph that joins each clause to its variables."""
    clauses, weights = formula
    edges = Edges.between(renumbered(clauses.clause)[0], clauses.variable)
    return connection_features(edges, colours_of(clauses.positive, weights[clauses.clause]))


def _top(problem: list[str]) -> Decimal:
    """The least weight that makes a clause hard. A float would not tell it from the next smaller one."""
    if len(problem) > 3 and not re.fullmatch(_WEIGHT, problem[3].encode()):
        raise InputError(f"the weight of hard clauses in its problem line, {problem[3]!r}, is not a number")
    return _exact(problem[3] if len(problem) > 3 else "h")


def _exact(weight: str) -> Decimal:
    return Decimal("Infinity" if weight == "h" else weight)


def _weighted(body: bytes, top: Decimal) -> WeightedFormula:
    if fault := _NO_CLAUSE.search(body):
        raise fault_at(body, fault.start(), "a weight, literals and 0")
    parts = _LEADING_WEIGHT.split(b"\n" + body)
    numbers, words = numbered(parts[1::2])
    exact = [_exact(word.decode()) for word in words]
    weights = np.array([np.inf if weight >= top else float(weight) for weight in exact])
    return WeightedFormula(Clauses.of(whole_numbers(b"".join(parts[::2]))), weights[numbers])
