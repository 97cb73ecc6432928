"""What the SMT solvers share: SMT-LIB's scripts and responses."""

from alors.portfolios.known.adapter import Finding
from alors.portfolios.known.conventions import SMT_EVIDENCE, read_smt
from alors.portfolios.known.instances import CheckedSolver, text_of

PROBED_RESOURCES = 100_000


class SmtSolver(CheckedSolver):
    evidence = SMT_EVIDENCE
    prints_solution = True

    def read(self, exit_code: int | None, lines: str) -> Finding:
        return read_smt(exit_code, lines)

    def flaw(self, instance: str) -> str | None:
        return None if "check-sat" in text_of(instance) else "the script has no (check-sat); it may be cut short"
