"""The built-in features "cnf", for SAT formulas in DIMACS form."""

from typing import NamedTuple

import gbdc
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
from alors.features.contents import scratch_file, text_of
from alors.features.kinds import ending_of

# gbdc takes memory for every number up to the greatest variable, so this many of them at most may be unused.
_MOST_UNUSED_VARIABLES = 20_000_000


class Formula(NamedTuple):
    clauses: Clauses
    text: bytes  # The clauses alone.


def read(path: str) -> Formula:
    problem, body = split_dimacs(text_of(path))
    if problem[:1] == ["wcnf"] or (not problem and (ending_of(path) == ".wcnf" or b"h " in body)):
        raise InputError("it is a MaxSAT formula, whose kind is 'wcnf'")
    if problem and problem[0] != "cnf":
        raise InputError(f"its problem line says {problem[0]!r}, not 'cnf'")
    numbers = whole_numbers(body)
    if not problem and not len(numbers):
        raise InputError("it has neither a problem line nor clauses")
    if np.abs(numbers).max(initial=0) > len(numbers) + _MOST_UNUSED_VARIABLES:
        raise InputError(f"its variables' numbers leave out more than {_MOST_UNUSED_VARIABLES:,}; renumber them")
    clauses = Clauses.of(numbers)
    require_whole(len(clauses.lengths), declared_clauses(problem))
    return Formula(clauses, body)


def sizes(formula: Formula) -> dict[str, float]:
    return {"used_variables": formula.clauses.variables, **clause_features(formula.clauses)}


def base(formula: Formula) -> dict[str, float]:
    """The base features of the Global Benchmark Database."""
    if not formula.clauses.lengths[:1].any():  # gbdc crashes unless there is a first clause with a literal.
        return dict.fromkeys(gbdc.base_feature_names(), np.nan)
    with scratch_file(b"p cnf 0 0\n" + formula.text, ".cnf") as path:
        return gbdc.extract_base_features(path)
