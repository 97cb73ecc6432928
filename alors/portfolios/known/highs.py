"""HiGHS."""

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
)
from alors.portfolios.known.instances import handed_over, text_of
from alors.portfolios.known.mip import MipSolver

_ANSWERS = {"Optimal": "optimum", "Infeasible": "unsat", "Unbounded": "unbounded"}
_STATUS = r"^(?:  Status|Model +status +:) +(\w.*?)\s*$"
_VALUE = rf"^(?:  Primal bound|Objective value +:) +({NUMBER})"
_PROGRESS = rf"^ [A-Za-z ] +\w+ +\w+ +\w+ +[\d.]+% +\S+ +({NUMBER}) "  # A row of the log, up to its best solution.
_ERROR = r"^ERROR: *(.*)"


class Highs(MipSolver):
    program = "highs"
    evidence = f"{_STATUS}|{_VALUE}|{_PROGRESS}|{_ERROR}"
    probe: ClassVar = {
        "gap": r"^  Gap +([\d.]+)%",
        "presolved_rows": r"^   (\d+) rows$",
        "presolved_columns": r"^   (\d+) cols ",
        "iterations": r"^  LP iterations +(\d+)",
        "separation_iterations": r"^ +(\d+) \(separation\)",
        "heuristic_iterations": r"^ +(\d+) \(heuristics\)",
    }
    parameters: ClassVar = {
        "presolve": choice("choose", "off"),
        "mip_allow_restart": flag(True, when={"presolve": ["choose"]}),
        "mip_root_presolve_only": flag(False, when={"presolve": ["choose"]}),
        "mip_detect_symmetry": flag(True),
        "mip_heuristic_effort": between(0.001, 0.5, 0.05, log=True),
        "mip_heuristic_run_feasibility_jump": flag(True),
        "mip_heuristic_run_rins": flag(True),
        "mip_heuristic_run_rens": flag(True),
        "mip_heuristic_run_root_reduced_cost": flag(True),
        "mip_heuristic_run_zi_round": flag(False),
        "mip_heuristic_run_shifting": flag(False),
        "mip_allow_cut_separation_at_nodes": flag(True),
        "mip_pscost_minreliable": choice(8, 0, 1, 2, 4, 16),
        "mip_lp_age_limit": between(2, 50, 10, log=True),
        "mip_pool_age_limit": between(5, 200, 30, log=True),
        "mip_pool_soft_limit": between(1, 50_000, 10_000, log=True),
    }

    def invocation(
        self, instance: str, output: str | None, parameters: Mapping[str, Any], seed: int, probe: bool = False
    ) -> Invocation:
        path, files = handed_over(instance, text_of(instance))
        options = {"threads": 1, "mip_rel_gap": GAP, "random_seed": seed, **self.changed(parameters)}
        options |= {"mip_max_nodes": 1} if probe else {}
        files["alors-highs.options"] = assignments(options)
        solution = ["--solution_file", output] if output else []
        return Invocation(["--options_file", "alors-highs.options", *solution, path], files)

    def time_limit(self, seconds: float) -> dict[str, Any]:
        return {"time_limit": seconds}

    def read(self, exit_code: int | None, lines: str) -> Finding:
        status = last(_STATUS, lines)
        if exit_code == 0 and status in _ANSWERS:
            return Finding(_ANSWERS[status], last_value(_VALUE, lines) if status == "Optimal" else None)
        return no_answer(exit_code, last(_ERROR, lines) or status, last_value(_PROGRESS, lines))


SOLVER = Highs()
