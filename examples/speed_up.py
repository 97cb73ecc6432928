"""From two solvers and a folder of instances to a measured speed-up, in about three minutes.

Usage: python speed_up.py

It works in its own folder, and goes on where it stopped.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from mip_families import generate
from mip_solvers import glpk, highs

import alors

CUTOFF = 4.0


def run(command):
    print(f"\n$ {command}", flush=True)
    subprocess.run([sys.executable, "-m", *command.split()], check=True)


def compare(instances):
    """Time each solver with its defaults, and the portfolio with all its overheads."""
    print(f"\nOn {len(instances)} new programs:")
    seconds = {}
    with alors.Solver("portfolio.toml", "solvers.model") as solver:
        contenders = {
            "highs": lambda instance: "OPTIMUM" in highs(instance, time_limit=CUTOFF),
            "glpk": lambda instance: "OPTIMUM" in glpk(instance, time_limit=CUTOFF),
            "alors": lambda instance: solver.solve(instance).solved,
        }
        for name, solve in contenders.items():
            began = time.perf_counter()
            solved = sum(map(solve, instances))
            seconds[name] = time.perf_counter() - began
            print(f"{name:5} solved {solved} in {seconds[name]:4.1f} s", flush=True)
    print(f"The speed-up over the better solver is {min(seconds['highs'], seconds['glpk']) / seconds['alors']:.1f}.")


if __name__ == "__main__":
    os.chdir(Path(__file__).parent)
    generate(Path("training"), 5)
    generate(Path("new"), 3)
    run("alors collect portfolio.toml --budget 2m")
    run("alors fit portfolio.toml -o solvers.model")
    compare(sorted(map(str, Path("new").glob("*.lp"))))
