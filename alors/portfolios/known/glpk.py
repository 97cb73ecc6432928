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
    word,
)
from alors.portfolios.known.instances import ending, handed_over
from alors.portfolios.known.mip import MipSolver, in_old_dialect

# The first line of a solution in GLPK's own format has its kind, its status and, with all digits, its value.
_SOLUTION = r"^s (?:mip|bas|ipt) \d+ \d+ "
_OPTIMUM = rf"{_SOLUTION}(?:o|f f) ({NUMBER})"
_FEASIBLE = rf"^s mip \d+ \d+ f ({NUMBER})"
_PROGRESS = rf"^\+ *\d+: (?:mip =|>>>>>) +({NUMBER})"
_WITHIN_GAP = "RELATIVE MIP GAP TOLERANCE REACHED"
_INFEASIBLE = r"^(?:LP|PROBLEM) HAS NO (?:PRIMAL |INTEGER )?FEASIBLE SOLUTION"
_UNBOUNDED = "LP HAS UNBOUNDED PRIMAL SOLUTION"
_ERROR = r"^(.*:\d+: (?!warning).*|Invalid option.*|.* HAS NO DUAL FEASIBLE SOLUTION)"

# Only the fixed format may leave out the name of a vector, or have spaces in the name of a row.
_BLANK_VECTOR = re.compile(r"\n(?:RHS|RANGES|BOUNDS) *\n(?:\*.*\n)* .. {11}\S")
_SPACED_ROW = re.compile(r"\n +[NLGE] +\S+ +[^\s$]")


class Glpk(MipSolver):
    """A parameter that is true or false is a switch of its name. The value of any other is a switch."""

    program = "glpsol"
    evidence = f"{_SOLUTION}|{_PROGRESS}|{_WITHIN_GAP}|{_INFEASIBLE}|{_UNBOUNDED}|{_ERROR}"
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
        options = {"max": maximise, **self.changed(parameters)}
        switches = [f"--{name if value is True else word(value)}" for name, value in options.items() if value]
        solution = ["--output", output] if output else []
        return Invocation([form, path, *switches, "--mipgap", str(GAP), "--write", "/dev/stdout", *solution], files)

    def read(self, exit_code: int | None, lines: str) -> Finding:
        value = last_value(_FEASIBLE if _WITHIN_GAP in lines else _OPTIMUM, lines)
        if exit_code == 0 and value is not None:
            return Finding("optimum", value)
        if exit_code == 0 and re.search(_INFEASIBLE, lines, re.MULTILINE):
            return Finding("unsat")
        if exit_code == 0 and _UNBOUNDED in lines:  # Of a relaxation, this does not prove an integer solution.
            return Finding("unbounded") if "s bas" in lines else no_answer(exit_code, "the relaxation is unbounded")
        return no_answer(exit_code, last(_ERROR, lines), last_value(_PROGRESS, lines))


def _is_fixed(text: str) -> bool:
    columns = text.find("\nCOLUMNS")
    return bool(_SPACED_ROW.search(text, 0, columns) or _BLANK_VECTOR.search(text, text.find("\nRHS", columns)))


def _with_constant_negated(text: str) -> str:
    """Other solvers take the objective's right-hand side for minus its constant, and GLPK for the constant itself."""
    objective = re.search(r"\n +N +(\S+)", text)
    before, heading, rest = text.partition("\nRHS")
    if not objective or objective[1] not in rest:
        return text
    entry = re.compile(rf"(\s{re.escape(objective[1])}[ \t])([ \t]*)({NUMBER})(?=\s)")
    return before + heading + entry.sub(_negated, rest, count=1)


def _negated(entry: re.Match[str]) -> str:
    """The entry with the other sign, and if there is room in the same columns."""
    name, space, number = entry.groups()
    if number[0] in "+-":
        return name + space + ("+" if number[0] == "-" else "-") + number[1:]
    return f"{name}{space[:-1]}-{number}" if len(name + space) > 11 else f"{name}{space}-{number}"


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
