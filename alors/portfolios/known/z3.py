"""Z3."""

from collections.abc import Mapping
from typing import Any, ClassVar

from alors.portfolios.known.adapter import Invocation, between, choice, flag, word
from alors.portfolios.known.instances import handed_over, text_of
from alors.portfolios.known.smt import PROBED_RESOURCES, SmtSolver

_STATISTICS = ("conflicts", "decisions", "propagations", "mk-bool-var", "mk-clause", "rlimit-count")
_BY_HAND = {"smt.auto_config": [False]}  # Otherwise Z3 sets these itself, by the logic.


class Z3(SmtSolver):
    program = "z3"
    probe: ClassVar = {name.replace("-", "_"): rf"^[ (]:(?:sat-)?{name}\S* +(\d+)" for name in _STATISTICS}
    parameters: ClassVar = {
        "smt.auto_config": flag(True),
        "smt.arith.solver": choice(6, 2),
        "smt.arith.propagation_mode": choice(1, 0, 2),
        "smt.arith.eager_eq_axioms": flag(True),
        "smt.arith.branch_cut_ratio": between(1, 16, 2, log=True),
        "smt.relevancy": choice(2, 0, 1),
        "smt.phase_selection": choice(3, 0, 1, 2, 5),
        "smt.restart_strategy": choice(1, 0, 2, when=_BY_HAND),
        "smt.restart_factor": between(1.05, 2.0, 1.1, when=_BY_HAND),
        "sat.phase": choice("caching", "always_false", "basic_caching", "random"),
        "sat.restart": choice("ema", "luby", "geometric"),
        "sat.branching.heuristic": choice("vsids", "chb"),
        "sat.gc": choice("glue_psm", "glue", "psm"),
        "sat.elim_vars": flag(True),
    }

    def invocation(
        self, instance: str, output: str | None, parameters: Mapping[str, Any], seed: int, probe: bool = False
    ) -> Invocation:
        script = text_of(instance)
        path, files = handed_over(instance, script)
        options = {"smt.random_seed": seed, "sat.random_seed": seed, **self.changed(parameters)}
        settings = [f"{name}={word(value)}" for name, value in options.items()]
        model = ["-model"] if output and "(get-model" not in script else []
        limit = ["-st", f"rlimit={PROBED_RESOURCES}"] if probe else []
        return Invocation(["-smt2", *settings, *model, *limit, "--", path], files)  # Or a path with = is a setting.


SOLVER = Z3()
