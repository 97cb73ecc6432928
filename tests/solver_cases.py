"""Tiny instances with known answers for the known solvers, and a way to run those.

`python tests/solver_cases.py` records the output of the real programs, for machines that lack them.
"""

import gzip
import json
import random
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from alors.portfolios.known import known_solver

RECORDED = Path(__file__).with_name("portfolios") / "recorded_output.json"
MIP, SMT, SAT = ("highs", "scip", "cbc", "glpk"), ("z3", "cvc5"), ("kissat", "cadical", "minisat")

LP = """Maximize
 obj: 3.123456789 x + 2 y + 4 z
Subject To
 c1: 2 x + 3 y + 5 z <= 11.5
 c2: x - y <= 2
Bounds
 x <= 4
 y <= 4
 z <= 4
General
 x y z
End
"""
RELAXED = LP[: LP.index("Bounds")] + "End\n"
BEST = 3 * 3.123456789 + 2
FREE_MPS = """NAME free
OBJSENSE
  MAX
ROWS
 N profit
 L a_long_name_of_a_row
COLUMNS
 M 'MARKER' 'INTORG'
 x profit 1 a_long_name_of_a_row 1
 y profit 10 a_long_name_of_a_row 1
 M 'MARKER' 'INTEND'
RHS
 rhs a_long_name_of_a_row 7.5 profit -5
BOUNDS
 LO bound y 1
ENDATA
"""
FIXED_MPS = """NAME          FIXED
ROWS
 N  COST
 G  NEED
COLUMNS
    MARKER    'MARKER'                 'INTORG'
    X         COST                 2   NEED                 1
    MARKER    'MARKER'                 'INTEND'
RHS
              NEED               2.5   COST                 4
BOUNDS
 LO           X                    1
ENDATA
"""
SCRIPT = "(set-logic QF_LIA)\n(declare-const x Int)\n(assert (> x 2))\n"
CONTRADICTION = "(assert (< x 1))\n"
UNDECIDED = "(set-option :reproducible-resource-limit 1)\n" + SCRIPT + "(assert (or (= x 5) (= x 7)))\n(check-sat)\n"
CNF = "c a comment\np cnf 2 3\n1 2 0\n-1 0\n-1 2 0\n"

# The name of the file, its text, the solvers that get it, and their answer and value.
CASES = [
    ("max.lp", LP, MIP, "optimum", BEST),
    ("packed.lp.gz", LP, MIP, "optimum", BEST),
    ("short-headings.lp", LP.replace("General", "bin\ngen").replace("End", "semi\nend"), MIP, "optimum", BEST),
    ("relaxed.lp", RELAXED, MIP, "optimum", 3.123456789 * 3.5 + 3),
    ("free.mps", FREE_MPS, MIP, "optimum", 75),
    ("fixed.mps", FIXED_MPS, MIP, "optimum", 2),
    (
        "numbered.mps",
        FIXED_MPS.replace("COST", "2   ").replace("NEED", "3   ").replace("2.5", "  2"),
        MIP,
        "optimum",
        0,
    ),
    ("presolved.lp", "Min\n 2 x\nst\n c: x >= 1.5\nEnd\n", MIP, "optimum", 3),
    ("presolved-integer.lp", "Min\n 2 x\nst\n c: x >= 1.5\nGeneral\n x\nEnd\n", MIP, "optimum", 4),
    ("infeasible.lp", LP.replace("x - y <= 2", "x + y >= 7"), MIP, "unsat", None),
    ("no-integer.lp", LP.replace("x - y <= 2", "2 x + 2 y = 3"), MIP, "unsat", None),
    ("infeasible-relaxed.lp", RELAXED.replace("x - y <= 2", "x + y >= 7"), MIP, "unsat", None),
    ("unbounded.lp", RELAXED.replace("+ 5 z", "- 5 z"), MIP, "unbounded", None),
    ("unbounded-relaxation.lp", "Max\n x\nst\n c: 2 y - 2 z = 1\nGeneral\n y z\nEnd\n", ("cbc", "glpk"), None, None),
    ("damaged.mps", FREE_MPS.replace(" L a_", " ? a_"), MIP, None, None),
    ("no-space.lp", LP.replace("2 x + 3", "2x + 3"), ("cbc",), None, None),
    ("sat.smt2", SCRIPT + "(check-sat)\n(get-model)\n", SMT, "sat", None),
    ("packed.smt2.gz", SCRIPT + "(check-sat)\n", SMT, "sat", None),
    ("unsat.smt2", SCRIPT + CONTRADICTION + "(check-sat)\n(get-model)\n", SMT, "unsat", None),
    ("twice.smt2", SCRIPT + "(check-sat)\n" + CONTRADICTION + "(check-sat)\n", SMT, "unsat", None),
    ("unknown.smt2", UNDECIDED, SMT, None, None),
    ("damaged.smt2", SCRIPT + "(assert (< y 1))\n(check-sat)\n", SMT, None, None),
    ("sat.cnf", CNF, SAT, "sat", None),
    ("packed.cnf.gz", CNF, SAT, "sat", None),
    ("satlib.cnf", CNF + "%\n0\n\n", SAT, "sat", None),
    ("unsat.cnf", CNF.replace("-1 2 0", "-2 0"), SAT, "unsat", None),
    ("cut.cnf", CNF.removesuffix("-1 2 0\n"), ("kissat", "cadical"), None, None),
]


def write(path, text):
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


def need(name):
    if not shutil.which(known_solver(name).program):
        pytest.skip(f"{name} is not installed")


def hard(name, folder):
    """An instance that takes very long: a market split, or thirteen pigeons in twelve holes."""
    rng, pigeons = random.Random(0), range(13)
    if name in MIP:
        rows = [" + ".join(f"{rng.randint(1, 99)} x{j}" for j in range(40)) + f" + s{i} = 1000" for i in range(5)]
        lines = ["Min", "s0 + s1 + s2 + s3 + s4", "st", *rows, "Binaries", *(f"x{j}" for j in range(40)), "End"]
        return write(folder / "hard.lp", "\n".join(lines) + "\n")
    clauses = [[12 * pigeon + hole + 1 for hole in range(12)] for pigeon in pigeons]
    clauses += [[-12 * a - hole - 1, -12 * b - hole - 1] for hole in range(12) for a in pigeons for b in range(a)]
    if name in SAT:
        lines = [f"p cnf 156 {len(clauses)}", *(" ".join(map(str, [*clause, 0])) for clause in clauses)]
        return write(folder / "hard.cnf", "\n".join(lines) + "\n")
    lines = [f"(declare-const p{number} Bool)" for number in range(1, 157)]
    lines += [f"(assert (or {' '.join(f'p{n}' if n > 0 else f'(not p{-n})' for n in each)}))" for each in clauses]
    return write(folder / "hard.smt2", "\n".join(["(set-logic QF_LIA)", *lines, "(check-sat)"]))


def start(name, instance, folder, output=None, parameters=None, seed=0, probe=False):
    solver = known_solver(name)
    assert solver.refusal(str(instance)) is None
    arguments, files = solver.invocation(str(instance), output and str(output), parameters or {}, seed, probe)
    for file, text in files.items():
        (folder / file).write_text(text)
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    limited = ["sh", "-c", 'ulimit -t 10; exec "$@"', "sh"]  # So that a test that waits in vain ends.
    return subprocess.Popen([*limited, solver.program, *arguments], cwd=folder, text=True, errors="replace", **streams)


def run(*arguments, **options):
    """The exit code and the standard output."""
    with start(*arguments, **options) as process:
        printed = process.stdout.read()
    return process.returncode, printed


def read(name, exit_code, printed):
    solver = known_solver(name)
    lines = [line for line in printed.splitlines() if re.search(solver.evidence, line)]
    return solver.read(exit_code, "\n".join(lines))


def record():
    recorded = {}
    with tempfile.TemporaryDirectory() as folder:
        for file, text, solvers, *_ in CASES:
            for name in solvers:
                exit_code, printed = run(name, write(Path(folder, file), text), Path(folder))
                recorded[f"{name} {file}"] = [exit_code, printed.replace(f"{folder}/", "")]
    RECORDED.write_text("{\n" + ",\n".join(f'"{key}": {json.dumps(each)}' for key, each in recorded.items()) + "\n}\n")


if __name__ == "__main__":
    record()
