"""MiniSat."""

import re
import signal
from collections.abc import Mapping
from typing import Any, ClassVar

from alors.portfolios.known.adapter import Finding, Invocation, between, choice, flag, last, no_answer, switches
from alors.portfolios.known.instances import CheckedSolver, handed_over
from alors.portfolios.known.sat import clauses_of, statistic

_ANSWERS = {"SATISFIABLE": "sat", "UNSATISFIABLE": "unsat"}
_STATUS = r"^(?:s )?(SATISFIABLE|UNSATISFIABLE)$"
_STATISTICS = ("conflicts", "decisions", "propagations", "restarts", "conflict literals")


class Minisat(CheckedSolver):
    program = "minisat"
    evidence = _STATUS
    stop_signal = signal.SIGINT
    # It has no limit on conflicts, so the probe's time ends it.
    probe: ClassVar = {name.replace(" ", "_"): statistic(name) for name in _STATISTICS}
    parameters: ClassVar = {
        "luby": flag(True),
        "rfirst": between(10, 10_000, 100, log=True),
        "rinc": between(1.1, 4.0, 2.0),
        "var-decay": between(0.75, 0.999, 0.95),
        "cla-decay": between(0.9, 0.9999, 0.999),
        "rnd-freq": choice(0.0, 0.005, 0.02, 0.1),
        "rnd-init": flag(False),
        "phase-saving": choice(2, 0, 1),
        "ccmin-mode": choice(2, 0, 1),
        "pre": flag(True),
        "elim": flag(True, when={"pre": [True]}),
        "asymm": flag(False, when={"pre": [True]}),
    }

    def invocation(
        self, instance: str, output: str | None, parameters: Mapping[str, Any], seed: int, probe: bool = False
    ) -> Invocation:
        path, files = handed_over(instance, clauses_of(instance))
        options = {"verb": int(probe), **({"rnd-seed": seed} if seed else {}), **self.changed(parameters)}
        return Invocation([*switches(options, "-"), path, *([output] if output else [])], files)

    def read(self, exit_code: int | None, lines: str) -> Finding:
        status = last(_STATUS, lines)
        return Finding(_ANSWERS[status]) if status else no_answer(exit_code)

    def flaw(self, instance: str) -> str | None:
        """It only warns of missing clauses, and solves the others."""
        text = clauses_of(instance)
        header = re.search(r"^p\s+cnf\s+\d+\s+(\d+)", text, re.MULTILINE)
        if not header:
            return "the file has no line 'p cnf VARIABLES CLAUSES'"
        declared, body = int(header[1]), text[header.end() :]
        if body.count(" 0\n") == declared and "\nc" not in body:
            return None
        found = sum(line.split().count("0") for line in body.splitlines() if not line.startswith("c"))
        return f"the file is cut short: it has {found} of its {declared} clauses" if found < declared else None


SOLVER = Minisat()
