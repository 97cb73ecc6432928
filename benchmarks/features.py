"""Time and memory of each kind's built-in features, on a small file, a usual one and one ten times as large.

Each size is measured in a process of its own. See docs/features.md.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from alors.features import compute, preload, steps_of

SIZES = (2_000, 200_000, 2_000_000)  # Literals, nonzeros, terms or ends of edges.
WIDTH = 5


def random_rows(size: int) -> list[list[int]]:
    """Rows of different variables, each of which occurs ten times on average."""
    random = np.random.default_rng(0)
    variables = size // 10
    gaps = random.integers(1, variables // WIDTH, (size // WIDTH, WIDTH))
    return ((random.integers(variables, size=(len(gaps), 1)) + gaps.cumsum(axis=1)) % variables + 1).tolist()


def clause(row: list[int]) -> str:
    return " ".join(str(-variable if place % 2 else variable) for place, variable in enumerate(row)) + " 0"


def terms(row: list[int]) -> str:
    return " ".join(f"+{place + 1} x{variable}" for place, variable in enumerate(row))


def lines_of(kind: str, size: int) -> Iterator[str]:
    rows = random_rows(size)
    variables = range(1, size // 10 + 1)
    if kind == "cnf":
        yield f"p cnf {len(variables)} {len(rows)}"
        yield from map(clause, rows)
    elif kind == "wcnf":
        yield from (f"{number % 9 or 'h'} {clause(row)}" for number, row in enumerate(rows))
    elif kind == "opb":
        yield from (f"{terms(row)} >= 3;" for row in rows)
    elif kind == "mip":
        yield from ["min", *(f"+ x{variable}" for variable in variables), "st"]
        yield from (f"{terms(row)} >= 3" for row in rows)
        yield from ["bin", *(f"x{variable}" for variable in variables), "end"]
    elif kind == "smt":
        yield from (f"(declare-const x{variable} Int)" for variable in variables)
        yield from ("(assert (or (< x{} x{}) (= (+ x{} x{}) x{})))".format(*row) for row in rows)
    else:
        yield from (f"{row[0]} {row[1]}" for row in rows)
        yield from (f"{row[2]} {row[3]}" for row in rows)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def write(kind: str, size: int, path: Path) -> None:
    path.write_text("\n".join(lines_of(kind, size)) + "\n")


def measure(kind: str, size: int, path: Path) -> str:
    """The least CPU time of each step in a warm process, and the memory that the steps add."""
    preload(kind)
    before = peak_megabytes()
    times = dict.fromkeys((step.name for step in steps_of(kind)), np.inf)
    for _ in range(30 if size == SIZES[0] else 1):
        for name in times:
            start = time.process_time()
            compute(name, path)
            times[name] = min(times[name], time.process_time() - start)
    steps = "".join(f"{1000 * seconds:12.1f}" for seconds in times.values())
    return f"{kind:6}{size:10,}{path.stat().st_size / 1e6:9.2f}{steps}{peak_megabytes() - before:11.0f}"


def main() -> None:
    print("kind        size  file MB    first ms   second ms  memory MB")
    with tempfile.TemporaryDirectory() as folder, multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        for kind in sys.argv[1:] or ["cnf", "wcnf", "opb", "mip", "smt", "graph"]:
            path = Path(folder, "instance.lp" if kind == "mip" else "instance")
            for size in SIZES:
                pool.apply(write, (kind, size, path))
                print(pool.apply(measure, (kind, size, path)), flush=True)


if __name__ == "__main__":
    main()
