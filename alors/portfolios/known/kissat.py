"""Kissat."""

from typing import ClassVar

from alors.portfolios.known.adapter import between, choice, flag
from alors.portfolios.known.sat import PROBED_CONFLICTS, CompetitionSolver, statistic

_STATISTICS = ("conflicts", "decisions", "propagations", "restarts", "chronological", "clauses_binary", "units")
_PROBING = {"probe": [True]}


class Kissat(CompetitionSolver):
    program = "kissat"
    probe_arguments = (f"--conflicts={PROBED_CONFLICTS}", "--statistics")
    probe: ClassVar = {name: statistic(name) for name in _STATISTICS}
    parameters: ClassVar = {
        "stable": choice(1, 0, 2),
        "target": choice(1, 0, 2),
        "phase": flag(True),
        "phasesaving": flag(True),
        "chrono": flag(True),
        "decay": between(5, 200, 50, log=True),
        "bumpreasons": flag(True),
        "restartint": between(1, 1000, 1, log=True),
        "reduceint": between(100, 10_000, 1000, log=True),
        "rephaseint": between(100, 100_000, 1000, log=True),
        "shrink": choice(3, 0, 1, 2),
        "walkinitially": flag(False),
        "walkeffort": between(5, 2000, 50, log=True),
        "preprocess": flag(True),
        "eliminate": flag(True),
        "probe": flag(True),
        "congruence": flag(True, when=_PROBING),
        "factor": flag(True, when=_PROBING),
        "sweep": flag(True, when=_PROBING),
        "vivify": flag(True, when=_PROBING),
    }


SOLVER = Kissat()
