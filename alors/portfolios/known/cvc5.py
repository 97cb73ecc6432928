"""cvc5."""

from collections.abc import Mapping
from typing import Any, ClassVar

from alors.portfolios.known.adapter import Invocation, between, choice, flag, switches
from alors.portfolios.known.instances import handed_over, text_of
from alors.portfolios.known.smt import PROBED_RESOURCES, SmtSolver

_STATISTICS = ("conflicts", "decisions", "propagations", "clauses_literals")
_PROBE = (f"--rlimit-per={PROBED_RESOURCES // 5}", "--stats-internal", "--stats-every-query", "--err=stdout")


class Cvc5(SmtSolver):
    """It chooses some options by the logic. The value "auto" leaves that choice to it."""

    program = "cvc5"
    probe: ClassVar = {name: rf"^sat::{name} = (\d+)" for name in _STATISTICS}
    parameters: ClassVar = {
        "decision": choice("auto", "internal", "justification", "stoponly"),
        "simplification": choice("auto", "none", "batch"),
        "bitblast": choice("lazy", "eager"),
        "arith-prop": choice("both", "none", "unate", "bi"),
        "arith-brab": flag(True),
        "dio-solver": flag(True),
        "use-soi": flag(False),
        "static-learning": flag(True),
        "random-freq": choice(0.0, 0.005, 0.02),
        "restart-int-base": between(5, 500, 25, log=True),
        "restart-int-inc": between(1.1, 4.0, 3.0),
    }

    def invocation(
        self, instance: str, output: str | None, parameters: Mapping[str, Any], seed: int, probe: bool = False
    ) -> Invocation:
        script = text_of(instance)
        path, files = handed_over(instance, script)
        options = {"lang": "smt2", "seed": seed, "sat-random-seed": seed, **self.changed(parameters)}
        if script.count("(check-sat") > 1 or "(push" in script:  # Only where needed, since it is slower.
            options["incremental"] = True
        if "(set-logic QF_BV)" not in script or "incremental" in options:
            options.pop("bitblast", None)  # Eager bit-blasting refuses anything else.
        if output or "(get-model" in script or "(get-value" in script:
            options |= {"produce-models": True, "dump-models": bool(output) and "(get-model" not in script}
        return Invocation([*switches(options, "--"), *(_PROBE if probe else ()), path], files)


SOLVER = Cvc5()
