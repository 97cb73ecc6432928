"""What a call of `Solver` and of `alors solve` adds to the solver's own time, as a share of `python -c "import numpy"`.

Usage: python benchmarks/overhead.py [FOLDER]

Two scripts each answer at once on one family of small instances and never on the other, so the model needs features.
FOLDER keeps the portfolios and models for another run.
"""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pandas as pd
from sweep import show

import alors

REPEATS = 21
INSTANCES = 16
WIDTHS = (3, 5)
SCRIPT = 'case "$2" in *width$1*) echo "s SATISFIABLE"; exit 10;; esac\nwhile :; do :; done\n'
PORTFOLIO = """instances = "*.{ending}"
cutoff = 0.4
[algorithms]
narrow = "sh solver.sh 3 {{instance}}"
wide = "sh solver.sh 5 {{instance}}"
"""


def cnf(rows):
    return "\n".join([f"p cnf 100 {len(rows)}", *(" ".join(map(str, [*row, 0])) for row in rows), ""])


def lp(rows):
    names = [f"x{number}" for number in range(1, 101)]
    constraints = [" + ".join(names[number - 1] for number in row) + " >= 1" for row in rows]
    return "\n".join(["Minimize", " + ".join(names), "Subject To", *constraints, "Binaries", *names, "End", ""])


def run(*command):
    return subprocess.run(command, capture_output=True)


def write_instance(folder, name, width, as_text):
    generator = random.Random(f"{name} {width}")
    rows = [generator.sample(range(1, 101), width) for _ in range(generator.randint(200, 400))]
    path = folder / f"{name}-width{width}.{as_text.__name__}"
    path.write_text(as_text(rows))
    return path


def train(folder, as_text):
    portfolio, model = folder / "portfolio.toml", folder / "model.alors"
    if not model.exists():
        (folder / "new").mkdir(parents=True, exist_ok=True)
        for number in range(INSTANCES):
            for width in WIDTHS:
                write_instance(folder, number, width, as_text)
        (folder / "solver.sh").write_text(SCRIPT)
        portfolio.write_text(PORTFOLIO.format(ending=as_text.__name__))
        run(sys.executable, "-m", "alors", "collect", portfolio).check_returncode()
        run(sys.executable, "-m", "alors", "fit", portfolio, "-o", model).check_returncode()
    return portfolio, model


def seconds(call):
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def overheads(folder, as_text):
    """Medians on the clock, of calls that take turns so that a change in the machine's load hits all alike."""
    portfolio, model = train(folder, as_text)
    instance = write_instance(folder / "new", "new", 3, as_text)
    calls = {
        "import": partial(run, sys.executable, "-c", "import numpy"),
        "alone": partial(run, "sh", folder / "solver.sh", "3", instance),
    }
    with ExitStack() as stack:
        for cores in (1, 2):
            solver = stack.enter_context(alors.Solver(portfolio, model, cores))
            assert solver.solve(instance).algorithm == "narrow"
            calls[f"Solver, cores={cores}"] = partial(solver.solve, instance)
            command = (sys.executable, "-m", "alors", "solve", portfolio, model, instance, f"--cores={cores}")
            calls[f"alors solve --cores {cores}"] = partial(run, *command)
        samples = [{name: seconds(call) for name, call in calls.items()} for _ in range(REPEATS)]
    medians = pd.Series({name: statistics.median(sample[name] for sample in samples) for name in calls})
    print(f"import numpy takes {1000 * medians['import']:.0f} ms")
    return (medians.drop(["import", "alone"]) - medians["alone"]) / medians["import"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(sys.argv[1] if sys.argv[1:] else scratch)
        show(pd.DataFrame({kind.__name__: overheads(root / kind.__name__, kind) for kind in (cnf, lp)}), digits=2)
