"""The solvers that a portfolio can name: how each is called, and what its output means.

Only the standard library is used, and only the adapters that are asked for are imported.
"""

import importlib

from alors.errors import require_known
from alors.portfolios.known.adapter import GAP, Finding, Invocation, KnownSolver
from alors.portfolios.known.conventions import CONVENTIONAL_EVIDENCE, read_conventions

__all__ = [
    "CONVENTIONAL_EVIDENCE",
    "GAP",
    "NAMES",
    "Finding",
    "Invocation",
    "KnownSolver",
    "known_solver",
    "read_conventions",
]

NAMES = ("highs", "scip", "cbc", "glpk", "z3", "cvc5", "kissat", "cadical", "minisat")


def known_solver(name: str) -> KnownSolver:
    """The adapter of one of `NAMES`."""
    require_known([name], NAMES, "solver")
    solver: KnownSolver = importlib.import_module(f"{__name__}.{name}").SOLVER
    return solver
