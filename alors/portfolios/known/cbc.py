"""CBC."""

import signal
from collections.abc import Mapping
from typing import Any, ClassVar

from alors.portfolios.known.adapter import (
    GAP,
    NUMBER,
    Finding,
    Invocation,
    between,
    choice,
    last,
    last_value,
    no_answer,
    word,
)
from alors.portfolios.known.instances import handed_over, text_of
from alors.portfolios.known.mip import MipSolver, in_old_dialect

# "Problem is unbounded" is no answer: it speaks of the relaxation, and there may be no integer solution.
_ANSWERS = {
    "Result - Optimal solution found": "optimum",
    "Optimal objective": "optimum",
    "Result - Problem proven infeasible": "unsat",
    "Result - Linear relaxation infeasible": "unsat",
    "Problem is infeasible": "unsat",
    "Pre-processing says infeasible": "unsat",  # "or unbounded", but the relaxation was solved by then.
    "DualInfeasible objective": "unbounded",
}
_ANSWER = f"^({'|'.join(_ANSWERS)})"
_STATUS = r"^(Result - .*|Problem is unbounded|\*\* Current model not valid|No match for .*)"
_VALUE = rf"^(?:Objective value:|Optimal objective) +({NUMBER})"
# Its LP reader takes what it does not know (2x, x+y, constants, squares, indicators) for names, and solves on.
_MISREAD = r"^### CoinLpIO::is_invalid_name\(\): Name (\S*[-+*^<>=:]\S*|\[|\]) contains"
_OF_COLUMNS = "Invalid column names"
# These two appear only if a command of the user's own gives it a file that is not in its dialect.
_HEADING_MISREAD = r"Variable (bin|gen) does not appear"
_SENSE_IGNORED = "MAX found after OBJSENSE"
_TOLD_TO_MAXIMISE = r"^command line .* -*max(?:i|imi[sz]e)? "
_BEYOND_LINEAR = ("SOS\n", "sos\n", "QUADOBJ", "QMATRIX", "QSECTION")

_CUTS = {"cuts": ["on"]}
_HEURISTICS = {"heuristics": ["on"]}


class Cbc(MipSolver):
    program = "cbc"
    evidence = "|".join(
        [_ANSWER, _STATUS, _VALUE, _MISREAD, _OF_COLUMNS, _HEADING_MISREAD, _SENSE_IGNORED, _TOLD_TO_MAXIMISE]
    )
    stop_signal = signal.SIGINT
    probe: ClassVar = {
        "gap": r"^Gap: +-?([\d.]+)",
        "presolved_rows": r"^Cgl0004I processed model has (\d+) rows",
        "presolved_columns": r"^Cgl0004I .* rows, (\d+) columns",
        "cuts": r"^Cbc0013I At root node, (\d+) cuts",
        "cut_passes": r"^Cbc0013I .* in (\d+) passes",
        "iterations": r"^Total iterations: +(\d+)",
    }
    parameters: ClassVar = {
        "preprocess": choice("sos", "off", "on"),
        "cuts": choice("on", "off", "root"),
        "gomoryCuts": choice("ifmove", "off", "root", when=_CUTS),
        "probingCuts": choice("on", "off", "root", when=_CUTS),
        "knapsackCuts": choice("ifmove", "off", "root", when=_CUTS),
        "mixedIntegerRoundingCuts": choice("ifmove", "off", "root", when=_CUTS),
        "twoMirCuts": choice("root", "off", when=_CUTS),
        "zeroHalfCuts": choice("ifmove", "off", "root", when=_CUTS),
        "passCuts": choice(-1, 1, 3, 10, 30, when={"cuts": ["on", "root"]}),  # −1 is CBC's own rule by size.
        "heuristics": choice("on", "off"),
        "feasibilityPump": choice("on", "off", when=_HEURISTICS),
        "Rins": choice("on", "off", when=_HEURISTICS),
        "DivingCoefficient": choice("on", "off", when=_HEURISTICS),
        "nodeStrategy": choice("fewest", "hybrid", "depth", "upfewest", "updepth"),
        "strongBranching": between(0, 20, 5),
        "trustPseudoCosts": between(0, 20, 5),
    }

    def invocation(
        self, instance: str, output: str | None, parameters: Mapping[str, Any], seed: int, probe: bool = False
    ) -> Invocation:
        text, maximise = in_old_dialect(instance)
        path, files = handed_over(instance, text)
        options = {"ratioGap": GAP, **self.changed(parameters)}
        options |= {"randomSeed": seed, "randomCbcSeed": seed} if seed else {}
        options |= {"maxNodes": 0} if probe else {}
        general_first = sorted(options, key=lambda name: name not in ("cuts", "heuristics"))
        settings = [each for name in general_first for each in (f"-{name}", word(options[name]))]
        solution = ["-solution", output] if output else []
        return Invocation([path, *(["-maximize"] if maximise else []), *settings, "-solve", *solution], files)

    def read(self, exit_code: int | None, lines: str) -> Finding:
        if misreading := _misreading(lines):
            return no_answer(exit_code, misreading)
        answer, value = _ANSWERS.get(last(_ANSWER, lines) or ""), last_value(_VALUE, lines)
        if exit_code == 0 and answer:
            return Finding(answer, value if answer == "optimum" else None)
        return no_answer(exit_code, last(_STATUS, lines), value)

    def flaw(self, instance: str) -> str | None:
        if any(f"\n{heading}" in text_of(instance) for heading in _BEYOND_LINEAR):
            return "it can be trusted only with linear programs, and this has a quadratic part or special ordered sets"
        return super().flaw(instance)


def _misreading(lines: str) -> str | None:
    if name := (_OF_COLUMNS in lines and last(_MISREAD, lines)) or last(_HEADING_MISREAD, lines):
        return f"it misreads this LP file, and takes {name!r} for a variable"
    if _SENSE_IGNORED in lines and not last(_TOLD_TO_MAXIMISE, lines):
        return 'it minimises although the file says MAX; the member { solver = "cbc" } does not'
    return None


SOLVER = Cbc()
