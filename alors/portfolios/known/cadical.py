"""CaDiCaL."""

from typing import ClassVar

from alors.portfolios.known.adapter import between, choice, flag
from alors.portfolios.known.sat import PROBED_CONFLICTS, CompetitionSolver, statistic

_STATISTICS = ("conflicts", "decisions", "propagations", "restarts", "chronological", "learned_lits")
_INPROCESSING = {"inprocessing": [True]}


class Cadical(CompetitionSolver):
    program = "cadical"
    probe_arguments = ("-c", str(PROBED_CONFLICTS))
    probe: ClassVar = {name: statistic(name) for name in _STATISTICS}
    parameters: ClassVar = {
        "stabilize": flag(True),
        "stabilizeonly": flag(False, when={"stabilize": [True]}),
        "target": choice(1, 0, 2),
        "phase": flag(True),
        "rephase": flag(True),
        "walk": flag(True, when={"rephase": [True]}),
        "chrono": choice(1, 0, 2),
        "score": flag(True),
        "scorefactor": between(800, 999, 950, when={"score": [True]}),
        "bumpreason": flag(True),
        "restart": flag(True),
        "restartint": between(1, 1000, 2, log=True, when={"restart": [True]}),
        "reducetarget": between(30, 95, 75),
        "shrink": choice(3, 0, 1, 2),
        "inprocessing": flag(True),
        "elim": flag(True, when=_INPROCESSING),
        "probe": flag(True, when=_INPROCESSING),
        "subsume": flag(True, when=_INPROCESSING),
        "vivify": flag(True, when=_INPROCESSING),
    }


SOLVER = Cadical()
