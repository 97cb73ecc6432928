"""One of python-sat's solvers as a program, with the output and exit codes of the SAT competition.

Usage: python solver.py NAME FORMULA.cnf
"""

import sys

from pysat.solvers import Solver

name, path = sys.argv[1:]
with open(path, encoding="ascii") as file:
    clauses = [[int(literal) for literal in line.split()[:-1]] for line in file if line[0] not in "cp"]
solver = Solver(name=name, bootstrap_with=clauses)
if solver.solve():
    print("s SATISFIABLE\nv", *solver.get_model(), 0)
    sys.exit(10)
print("s UNSATISFIABLE")
sys.exit(20)
