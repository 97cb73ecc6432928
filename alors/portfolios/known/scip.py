"""SCIP."""

import re
import signal
from collections.abc import Mapping
from typing import Any, ClassVar

from alors.portfolios.known.adapter import (
    GAP,
    NUMBER,
    Finding,
    Invocation,
    assignments,
    between,
    choice,
    flag,
    last,
    last_value,
    no_answer,
    word,
)
from alors.portfolios.known.instances import ending, handed_over, text_of
from alors.portfolios.known.mip import MipSolver

_ANSWERS = {
    "optimal solution found": "optimum",
    "gap limit reached": "optimum",
    "infeasible": "unsat",
    "unbounded": "unbounded",
}
_STATUS = r"^SCIP Status +: .*\[(.*)\]"
_VALUE = rf"^Primal Bound +: ({NUMBER})"
_PROGRESS = rf"^.*s\|.*\| *({NUMBER}) *\|[^|]*\|[^|]*$"  # A row of the log, which ends in best, gap and completion.
_ERROR = r"^(error reading file.*|file <.*> not found|no reader for input file.*)"


class Scip(MipSolver):
    """A parameter such as ``heuristics/emphasis`` stands for the command ``set heuristics emphasis``."""

    program = "scip"
    evidence = f"{_STATUS}|{_VALUE}|{_PROGRESS}|{_ERROR}"
    stop_signal = signal.SIGINT
    probe: ClassVar = {
        "gap": r"^Gap +: ([\d.]+) %",
        "solutions": r"^Primal Bound .*?(\d+) solutions",
        "presolved_rows": r"^presolved problem has .* and (\d+) constraints",
        "presolved_columns": r"^presolved problem has (\d+) variables",
        "iterations": r"^.*s\|[^|]*\|[^|]*\| *(\d+) \|",
    }
    parameters: ClassVar = {
        "presolving/emphasis": choice("default", "off", "fast", "aggressive"),
        "heuristics/emphasis": choice("default", "off", "fast", "aggressive"),
        "separating/emphasis": choice("default", "off", "fast", "aggressive"),
        "presolving/maxrestarts": choice(-1, 0),
        "separating/maxroundsroot": choice(-1, 1, 3, 10, 30, when={"separating/emphasis": ["default", "fast"]}),
        "separating/maxrounds": choice(-1, 0, 1, when={"separating/emphasis": ["default", "fast"]}),
        "propagating/probing/maxprerounds": choice(-1, 0),
        "branching/pscost/priority": choice(2000, 20_000),  # Above 10,000 it replaces reliability branching.
        "branching/relpscost/maxreliable": between(1.0, 10.0, 5.0, when={"branching/pscost/priority": [2000]}),
        "branching/relpscost/initcand": between(2, 200, 100, log=True, when={"branching/pscost/priority": [2000]}),
        "branching/scorefunc": choice("p", "s"),
        "nodeselection/dfs/stdpriority": choice(0, 300_000),  # Above 200,000 the search is depth first.
        "nodeselection/childsel": choice("h", "d", "u", "p", "l"),
        "conflict/enable": flag(True),
        "misc/usesymmetry": choice(7, 0),
        "lp/pricing": choice("l", "s", "q", "d"),
    }

    def invocation(
        self, instance: str, output: str | None, parameters: Mapping[str, Any], seed: int, probe: bool = False
    ) -> Invocation:
        is_linear = ending(instance) in (".lp", ".mps")
        path, files = handed_over(instance, text_of(instance)) if is_linear else (instance, {})
        options = {"limits/gap": GAP, "randomization/randomseedshift": seed, **self.changed(parameters)}
        options |= {"limits/totalnodes": 1} if probe else {}
        emphases = {name: options.pop(name) for name in list(options) if name.endswith("emphasis")}
        files["alors-scip.set"] = assignments(options)
        commands = [f"set {name.replace('/', ' ')} {_quoted(word(value))}" for name, value in emphases.items()]
        commands += ["set load alors-scip.set"]  # After the emphases, which overwrite other settings.
        commands += [f"read {_quoted(path)}", "optimize", *([f"write solution {_quoted(output)}"] if output else [])]
        return Invocation([each for command in [*commands, "quit"] for each in ("-c", command)], files)

    def read(self, exit_code: int | None, lines: str) -> Finding:
        status, error = last(_STATUS, lines), last(_ERROR, lines)
        value = last_value(_VALUE if status else _PROGRESS, lines)
        if exit_code == 0 and status in _ANSWERS and not error:
            return Finding(_ANSWERS[status], value if _ANSWERS[status] == "optimum" else None)
        return no_answer(exit_code, error or status, value)


def _quoted(text: str) -> str:
    """One word of SCIP's own shell."""
    return re.sub(r"""([\s"'\\])""", r"\\\1", text)


SOLVER = Scip()
