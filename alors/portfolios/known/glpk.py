"""GLPK."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from alors.portfolios.known.adapter import (
    GAP,
    NUMBER,
    Finding,
    Invocation,
    choice,
    flag,
    last,
    last_value,
    no_answer,
)
from alors.portfolios.known.instances import ending, handed_over
from alors.portfolios.known.mip import MipSolver, in_old_dialect

_HAS_INTEGERS = r"^GLPK Integer Optimizer|^\+ *\d+: "
_MIP_OPTIMUM = "^INTEGER OPTIMAL SOLUTION FOUND|^RELATIVE MIP GAP TOLERANCE REACHED"
_LP_OPTIMUM = "^OPTIMAL (?:LP )?SOLUTION FOUND"
_MIP_VALUE = rf"^(?:\+ *\d+: (?:mip =|>>>>>)|Objective value =|Solution found by heuristic:) +({NUMBER})"
_LP_VALUE = rf"^(?:[ *#~]? *\d+: obj|Objective value) = +({NUMBER})"
_INFEASIBLE = r"^(?:LP|PROBLEM) HAS NO (?:PRIMAL |INTEGER )?FEASIBLE SOLUTION"
_UNBOUNDED = "LP HAS UNBOUNDED PRIMAL SOLUTION"
_ERROR = r"^(.*:\d+: (?!warning).*|Invalid option.*|.* HAS NO DUAL FEASIBLE SOLUTION)"

# Only the fixed format may leave out the name of a vector, or have spaces in the name of a row.
_BLANK_VECTOR = re.compile(r"\n(?:RHS|RANGES|BOUNDS) *\n(?:\*.*\n)* .. {11}\S")
_NAME_FIELD = 11  # A name in the fixed format, with the spaces around it.
_SPACED_ROW = re.compile(r"\n +[NLGE] +\S+ +[^\s$]")


class Glpk(MipSolver):
    """A parameter that is true is a switch of its name, a number follows its name, and a text is a switch itself."""

    program = "glpsol"
    evidence = "|".join(
        [_HAS_INTEGERS, _MIP_OPTIMUM, _LP_OPTIMUM, _MIP_VALUE, _LP_VALUE, _INFEASIBLE, _UNBOUNDED, _ERROR]
    )
    probe: ClassVar = {  # It has no limit on nodes, so the probe's time ends it.
        "gap": r"^\+ *\d+: .* ([\d.]+)% \(",
        "open_nodes": r"^\+ *\d+: .* \((\d+); \d+\)",
        "closed_nodes": r"^\+ *\d+: .* \(\d+; (\d+)\)",
        "iterations": r"^[+*] *(\d+): ",
    }
    parameters: ClassVar = {
        "branching": choice("drtom", "pcost", "mostf", "first", "last"),
        "backtracking": choice("bestb", "bestp", "dfs", "bfs"),
        "gomory": flag(False),
        "mir": flag(False),
        "cover": flag(False),
        "clique": flag(False),
        "fpump": flag(False),
        "presolver": choice("intopt", "nointopt"),
        "simplex": choice("primal", "dual", when={"presolver": ["nointopt"]}),
    }

    def invocation(
        self, instance: str, output: str | None, parameters: Mapping[str, Any], seed: int, probe: bool = False
    ) -> Invocation:
        text, maximise = in_old_dialect(instance)
        is_lp = ending(instance) == ".lp"
        path, files = handed_over(instance, text if is_lp else _with_upper_bounds(_with_constant_negated(text)))
        form = "--lp" if is_lp else "--mps" if _is_fixed(text) else "--freemps"
        options = {"max": maximise, "mipgap": GAP, **self.changed(parameters)}
        switches = [each for name, value in options.items() for each in _switch(name, value)]
        solution = ["--output", output] if output else []
        return Invocation([form, path, *switches, *solution], files)

    def time_limit(self, seconds: float) -> dict[str, Any]:
        return {"tmlim": max(1, round(seconds))}  # It takes only whole seconds.

    def read(self, exit_code: int | None, lines: str) -> Finding:
        is_mip = last(_HAS_INTEGERS, lines) is not None
        value = last_value(_MIP_VALUE if is_mip else _LP_VALUE, lines)
        if exit_code == 0 and last(_MIP_OPTIMUM if is_mip else _LP_OPTIMUM, lines):
            return Finding("optimum", value)
        if exit_code == 0 and last(_INFEASIBLE, lines):
            return Finding("unsat")
        if exit_code == 0 and _UNBOUNDED in lines:  # Of a relaxation, this does not prove an integer solution.
            return no_answer(exit_code, "the relaxation is unbounded") if is_mip else Finding("unbounded")
        return no_answer(exit_code, last(_ERROR, lines), value if is_mip else None)


def _switch(name: str, value: object) -> list[str]:
    if isinstance(value, bool):
        return [f"--{name}"] if value else []
    return [f"--{value}"] if isinstance(value, str) else [f"--{name}", str(value)]


def _is_fixed(text: str) -> bool:
    columns = text.find("\nCOLUMNS")
    return bool(_SPACED_ROW.search(text, 0, columns) or _BLANK_VECTOR.search(text, text.find("\nRHS", columns)))


def _with_constant_negated(text: str) -> str:
    """Other solvers take the objective's right-hand side for minus its constant, and GLPK for the constant itself."""
    objective = re.search(r"\n +N +(\S+)", text)
    start = text.find("\nRHS")
    if not objective or start < 0 or text.find(f" {objective[1]} ", start) < 0:
        return text
    # A line ends in one or two pairs of a row and a number, and a row's name may be a number too.
    entry = re.compile(rf"( {re.escape(objective[1])} )( *)({NUMBER})(?=(?: +\S+ +\S+)? *\n)|\n[A-Z]")
    found = entry.search(text, start + 1)
    return text[: found.start()] + _negated(*found.groups()) + text[found.end() :] if found and found[1] else text


def _negated(name: str, space: str, number: str) -> str:
    """The entry with the other sign, and in the fixed format in the same columns."""
    if number[0] in "+-":
        return name + space + ("+" if number[0] == "-" else "-") + number[1:]
    has_room = len(name + space) > _NAME_FIELD
    return f"{name}{space[:-1] if has_room else space}-{number}"


def _with_upper_bounds(text: str) -> str:
    """An integer variable with only a lower bound has no upper one in other solvers, and the bound 1 in GLPK."""
    start, end = text.rfind("\nBOUNDS"), text.rfind("\nENDATA")
    lower = re.findall(rf"\n +(?:LO|LI|MI)( .*?)(?: +{NUMBER})? *(?=\n)", text[start : end + 1]) if start > 0 else []
    if not lower:
        return text
    upper = re.findall(rf"\n +(?:UP|UI|PL|FX|FR|BV)( .*?)(?: +{NUMBER})? *(?=\n)", text[start : end + 1])
    bounded = {tuple(names.split()) for names in upper}
    return text[:end] + "".join(f"\n PL{names}" for names in lower if tuple(names.split()) not in bounded) + text[end:]


SOLVER = Glpk()
