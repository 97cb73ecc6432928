"""Time the portfolio beside each solver with its defaults, on programs that it has never seen.

Usage: python compare.py MODEL
"""

import sys
import time
from pathlib import Path

from mip_families import generate
from mip_solvers import glpk, highs

import alors

CUTOFF = 4.0


def main(model):
    generate(Path("new"), 3)
    instances = sorted(map(str, Path("new").glob("*.lp")))
    with alors.Solver("portfolio.toml", model) as solver:
        contenders = {
            "highs": lambda instance: "OPTIMUM" in highs(instance, time_limit=CUTOFF),
            "glpk": lambda instance: "OPTIMUM" in glpk(instance, time_limit=CUTOFF),
            "alors": lambda instance: solver.solve(instance).solved,
        }
        for name, solve in contenders.items():
            began = time.perf_counter()
            solved = sum(map(solve, instances))
            seconds = time.perf_counter() - began
            print(f"{name:6} solved {solved} of {len(instances)} in {seconds:4.1f} s")  # noqa: T201


if __name__ == "__main__":
    main(sys.argv[1])
