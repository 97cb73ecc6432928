"""Measure the bundled scenario: SciPy's sparse linear solvers on generated systems.

    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python benchmarks/make_example.py

Times are CPU seconds. Each run has a process of its own, which the kernel ends at the cutoff, so this needs Unix.
"""

import multiprocessing
import shutil
import signal
import tempfile
import time
from collections.abc import Callable
from functools import partial, reduce
from multiprocessing.connection import Connection
from pathlib import Path

import click
import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.sparse import csgraph, linalg
from tqdm import tqdm

from alors import FeatureStep, Scenario
from alors.support.files import atomic
from aslib_loaders import write_aslib
from aslib_loaders.aslib.catalogue import example_path

CUTOFF = 0.15
TOLERANCE = 1e-6  # Of the relative residual, which is checked after each run.
FOLDS = 10

Matrix = sp.csr_matrix
Random = np.random.Generator
Solver = Callable[[Matrix, np.ndarray], np.ndarray]


def log_uniform(rng: Random, low: float, high: float, size: int | None = None) -> np.ndarray:
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def grid(n: int, weights: list[float], drift: float = 0) -> Matrix:
    """Finite differences for diffusion, with a weight per dimension and centred convection."""
    side = round(n ** (1 / len(weights)))
    line = sp.diags([-1 - drift, 2.0, -1 + drift], [-1, 0, 1], (side, side))
    return reduce(sp.kronsum, [weight * line for weight in weights]).tocsr()


def shifted(matrix: Matrix, shift: float) -> Matrix:
    return (matrix + shift * sp.identity(matrix.shape[0])).tocsr()


def rescaled(matrix: Matrix, spread: float, rng: Random) -> Matrix:
    scale = sp.diags(log_uniform(rng, 1, spread, matrix.shape[0]))
    return (scale @ matrix @ scale).tocsr()


def scattered(n: int, per_row: int, rng: Random) -> Matrix:
    rows = np.repeat(np.arange(n), per_row)
    return Matrix((rng.random(rows.size), (rows, rng.integers(n, size=rows.size))), (n, n))


def network(n: int, rng: Random) -> Matrix:
    edges = scattered(n, rng.integers(2, 6), rng)
    edges.data = log_uniform(rng, 1, log_uniform(rng, 2, 1e6), edges.nnz)
    return shifted(csgraph.laplacian(edges + edges.T), log_uniform(rng, 1e-3, 1))


def markov(n: int, rng: Random) -> Matrix:
    links = scattered(n, rng.integers(2, 8), rng)
    walk = sp.diags(1 / np.ravel(links.sum(axis=1))) @ links
    return rescaled(shifted(-(1 - log_uniform(rng, 1e-4, 0.2)) * walk, 1), log_uniform(rng, 1.1, 100), rng)


def banded(n: int, rng: Random) -> Matrix:
    width = rng.integers(1, 8)
    bands = sp.diags([rng.normal(size=n - abs(k)) for k in range(-width, width + 1)], range(-width, width + 1))
    return shifted(bands, log_uniform(rng, 0.5, 6) * width**0.5)


FAMILIES: dict[str, Callable[[int, Random], Matrix]] = {
    "heat2d": lambda n, rng: shifted(grid(n, [1, log_uniform(rng, 1e-3, 1)]), log_uniform(rng, 1e-5, 0.1)),
    "poisson3d": lambda n, rng: rescaled(grid(n, [1, 1, 1]), log_uniform(rng, 1.01, 100), rng),
    "convection2d": lambda n, rng: grid(n, [1, 1], log_uniform(rng, 0.02, 20)),
    "convection3d": lambda n, rng: grid(n, [1, 1, 1], log_uniform(rng, 0.1, 20)),
    "helmholtz": lambda n, rng: shifted(grid(n, [1] * rng.integers(2, 4)), -log_uniform(rng, 0.005, 1)),
    "network": network,
    "markov": markov,
    "banded": banded,
}


def jacobi(a: Matrix) -> Matrix:
    return sp.diags(1 / a.diagonal())


def ilu(a: Matrix) -> linalg.LinearOperator:
    return linalg.LinearOperator(a.shape, linalg.spilu(a.tocsc(), drop_tol=1e-2).solve, dtype=float)


def krylov(method: Callable, precondition: Callable | None, a: Matrix, b: np.ndarray, margin: float = 2) -> np.ndarray:
    return method(a, b, rtol=TOLERANCE / margin, M=precondition and precondition(a), maxiter=10**6)[0]


SOLVERS: dict[str, Solver] = {
    "superlu": lambda a, b: linalg.splu(a.tocsc()).solve(b),
    "cg": partial(krylov, linalg.cg, None),
    "cg+jacobi": partial(krylov, linalg.cg, jacobi),
    "minres": partial(krylov, linalg.minres, None, margin=1e5),  # It measures the residual against |A| |x|.
    "bicgstab": partial(krylov, linalg.bicgstab, None),
    "bicgstab+jacobi": partial(krylov, linalg.bicgstab, jacobi),
    "bicgstab+ilu": partial(krylov, linalg.bicgstab, ilu),
    "gmres+jacobi": partial(krylov, linalg.gmres, jacobi),
    "gmres+ilu": partial(krylov, linalg.gmres, ilu),
    "qmr": lambda a, b: linalg.qmr(a, b, rtol=TOLERANCE / 2)[0],
}


def size_features(a: Matrix) -> dict[str, float]:
    per_row = np.diff(a.indptr)
    return {"rows": a.shape[0], "nonzeros": a.nnz, "row_mean": per_row.mean(), "row_max": per_row.max()}


def value_features(a: Matrix) -> dict[str, float]:
    diagonal = np.abs(a.diagonal())
    dominance = diagonal / (abs(a) @ np.ones(a.shape[0]))
    return {
        "asymmetry": linalg.norm(a - a.T) / linalg.norm(a),
        "dominance_mean": dominance.mean(),
        "dominance_min": dominance.min(),
        "diagonal_spread": np.log10(diagonal.max() / diagonal.min()),
    }


def structure_features(a: Matrix) -> dict[str, float]:
    place, entries = np.argsort(csgraph.reverse_cuthill_mckee(a)), a.tocoo()
    distance = np.abs(place[entries.row] - place[entries.col])
    return {"bandwidth": distance.max(), "envelope": distance.mean() * a.shape[0]}


def probe_features(a: Matrix) -> dict[str, float]:
    b = np.ones(a.shape[0])
    guesses = {"probe": None, "probe_jacobi": jacobi(a)}
    return {name: np.log10(residual(a, linalg.bicgstab(a, b, maxiter=4, M=m)[0], b)) for name, m in guesses.items()}


STEPS = {"size": size_features, "values": value_features, "structure": structure_features, "probe": probe_features}
REQUIRES = {"structure": ("size",), "probe": ("values",)}


def residual(a: Matrix, x: np.ndarray, b: np.ndarray) -> float:
    return np.linalg.norm(a @ x - b) / np.linalg.norm(b)


def run(solver: Solver, a: Matrix, b: np.ndarray) -> float:
    """The solver's time; infinity if it timed out, broke down or gave a wrong answer."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=attempt, args=(solver, a, b, sender))
    child.start()
    child.join()
    return receiver.recv() if receiver.poll() else np.inf


def attempt(solver: Solver, a: Matrix, b: np.ndarray, sender: Connection) -> None:
    signal.setitimer(signal.ITIMER_PROF, CUTOFF)
    start = time.thread_time()
    try:
        x = solver(a, b)
    except (RuntimeError, ValueError):  # A singular factor, or a matrix that the method refuses.
        return
    seconds = time.thread_time() - start
    signal.setitimer(signal.ITIMER_PROF, 0)
    if residual(a, x, b) <= TOLERANCE:
        sender.send(seconds)


def measure(a: Matrix, rng: Random) -> dict[tuple[str, str], float]:
    """One instance's row: its runs, its steps' costs, and each step's features."""
    b = rng.normal(size=a.shape[0])
    row = {("runs", name): run(solver, a, b) for name, solver in SOLVERS.items()}
    for step, compute in STEPS.items():
        start = time.thread_time()
        row |= {(step, name): value for name, value in compute(a).items()}
        row["costs", step] = time.thread_time() - start
    return {key: float(f"{value:.5g}") for key, value in row.items()}


def make_scenario(per_family: int, rng: Random) -> Scenario:
    names = [(family, i) for family in FAMILIES for i in range(per_family)]
    with np.errstate(all="ignore"):
        rows = [
            measure(FAMILIES[f](int(log_uniform(rng, 1500, 20_000)), rng), rng) for f, _ in tqdm(names, disable=None)
        ]
    table = pd.DataFrame(rows, [f"{family}-{i:02}" for family, i in names], pd.MultiIndex.from_tuples(rows[0]))
    return Scenario(
        table["runs"],
        pd.concat([table[step] for step in STEPS], axis=1),
        cutoff=CUTOFF,
        steps={step: FeatureStep(tuple(table[step]), REQUIRES.get(step, ())) for step in STEPS},
        default_steps=["size", "values", "structure"],
        feature_costs=table["costs"],
        folds=pd.Series([i % FOLDS + 1 for _, i in names], table.index),
        name="example",
    )


@click.command(help=__doc__)
@click.option("--per-family", default=40, show_default=True, help="Systems of each family.")
@click.option("-o", "--output", type=click.Path(path_type=Path), default=example_path(), help="The zip file to write.")
def main(per_family: int, output: Path) -> None:
    scenario = make_scenario(per_family, np.random.default_rng(0))
    with tempfile.TemporaryDirectory() as folder, atomic(output) as scratch:
        write_aslib(scenario, Path(folder, "example"))
        shutil.make_archive(str(scratch.with_suffix("")), "zip", folder, "example")
    print(
        f"{scenario}\nvirtual best {scenario.loss.min(axis=1).mean():.4f}, single best {scenario.loss.mean().min():.4f}"
    )


if __name__ == "__main__":
    main()
