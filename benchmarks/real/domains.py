"""The instances and the solvers of each benchmark on real solvers."""

import json
import sys
from pathlib import Path
from typing import NamedTuple

from formulas import SAT_FAMILIES, SMT_FAMILIES

sys.path.append(str(Path(__file__).resolve().parents[2] / "examples"))
from mip_families import FAMILIES, generate
from other_programs import OTHER_FAMILIES

CUTOFF = 4
PER_FAMILY = {"training": 6, "new": 4}


class Domain(NamedTuple):
    solvers: tuple[str, ...]
    families: list
    ending: str

    def instances(self, folder, part):
        """The "training" or the "new" instances, which are generated if they are missing."""
        generate(folder / part, PER_FAMILY[part], self.families, self.ending)
        return sorted((folder / part).resolve().glob(f"*{self.ending}"))


DOMAINS = {
    "mip": Domain(("highs", "scip", "cbc", "glpk"), FAMILIES, ".lp"),
    "other-mip": Domain(("highs", "scip", "cbc", "glpk"), OTHER_FAMILIES, ".lp"),
    "sat": Domain(("kissat", "cadical", "minisat"), SAT_FAMILIES, ".cnf"),
    "smt": Domain(("z3", "cvc5"), SMT_FAMILIES, ".smt2"),
}


def write_portfolio(path, instances, solvers, cutoff, tuned=False):
    parameters = ', parameters = "built-in"' if tuned else ""
    members = [f'{name} = {{ solver = "{name}"{parameters} }}' for name in solvers]
    lines = [f"instances = {json.dumps(instances)}", f"cutoff = {cutoff}", "[algorithms]", *members]
    path.write_text("\n".join(lines) + "\n")
    return path
