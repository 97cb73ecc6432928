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
from itertools import product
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
ROWS = (1500, 20_000)  # The least and the most that a system has, roughly.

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
    """Add a constant to the diagonal. A larger one makes a system easier."""
    return (matrix + shift * sp.identity(matrix.shape[0])).tocsr()


def rescaled(matrix: Matrix, spread: float, rng: Random) -> Matrix:
    """Scale rows and columns alike by random factors, which Jacobi's preconditioner can undo."""
    scale = sp.diags(log_uniform(rng, 1, spread, matrix.shape[0]))
    return (scale @ matrix @ scale).tocsr()


def scattered(n: int, per_row: int, rng: Random) -> Matrix:
    """Random weights in random columns."""
    rows = np.repeat(np.arange(n), per_row)
    weights = rng.random(rows.size)
    columns = rng.integers(n, size=rows.size)
    return Matrix((weights, (rows, columns)), (n, n))


def heat2d(n: int, rng: Random) -> Matrix:
    """An implicit time step of heat conduction that is weaker in one direction."""
    anisotropy = log_uniform(rng, 1e-3, 1)
    return shifted(grid(n, [1, anisotropy]), log_uniform(rng, 1e-5, 0.1))


def poisson3d(n: int, rng: Random) -> Matrix:
    return rescaled(grid(n, [1, 1, 1]), log_uniform(rng, 1.01, 100), rng)


def convection2d(n: int, rng: Random) -> Matrix:
    return grid(n, [1, 1], drift=log_uniform(rng, 0.02, 20))


def convection3d(n: int, rng: Random) -> Matrix:
    return grid(n, [1, 1, 1], drift=log_uniform(rng, 0.1, 20))


def helmholtz(n: int, rng: Random) -> Matrix:
    """Waves in two or three dimensions. The negative shift makes the matrix indefinite."""
    dimensions = rng.integers(2, 4)
    return shifted(grid(n, [1] * dimensions), -log_uniform(rng, 0.005, 1))


def network(n: int, rng: Random) -> Matrix:
    """The Laplacian of a random graph whose weights span up to six orders of magnitude."""
    edges = scattered(n, rng.integers(2, 6), rng)
    heaviest = log_uniform(rng, 2, 1e6)
    edges.data = log_uniform(rng, 1, heaviest, edges.nnz)
    return shifted(csgraph.laplacian(edges + edges.T), log_uniform(rng, 1e-3, 1))


def markov(n: int, rng: Random) -> Matrix:
    """The discounted values of a random walk."""
    links = scattered(n, rng.integers(2, 8), rng)
    transitions = sp.diags(1 / np.ravel(links.sum(axis=1))) @ links
    discount = 1 - log_uniform(rng, 1e-4, 0.2)
    return rescaled(shifted(-discount * transitions, 1), log_uniform(rng, 1.1, 100), rng)


def banded(n: int, rng: Random) -> Matrix:
    """Random numbers on a few diagonals."""
    width = rng.integers(1, 8)
    offsets = range(-width, width + 1)
    bands = sp.diags([rng.normal(size=n - abs(offset)) for offset in offsets], offsets)
    return shifted(bands, log_uniform(rng, 0.5, 6) * width**0.5)


FAMILIES = [heat2d, poisson3d, convection2d, convection3d, helmholtz, network, markov, banded]


def jacobi(a: Matrix) -> Matrix:
    return sp.diags(1 / a.diagonal())


def ilu(a: Matrix) -> linalg.LinearOperator:
    return linalg.LinearOperator(a.shape, linalg.spilu(a.tocsc(), drop_tol=1e-2).solve, dtype=float)


def krylov(method: Callable, precondition: Callable | None, a: Matrix, b: np.ndarray, margin: float = 2) -> np.ndarray:
    """Solve with an iterative method, which aims below the tolerance by the margin so that it passes the check."""
    preconditioner = None if precondition is None else precondition(a)
    solution, _ = method(a, b, rtol=TOLERANCE / margin, M=preconditioner, maxiter=10**6)
    return solution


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
    """How far from the diagonal the entries lie after reordering, which governs the cost of a factorisation."""
    position = np.argsort(csgraph.reverse_cuthill_mckee(a))
    entries = a.tocoo()
    distance = np.abs(position[entries.row] - position[entries.col])
    return {"bandwidth": distance.max(), "envelope": distance.mean() * a.shape[0]}


def probe_features(a: Matrix) -> dict[str, float]:
    """The residual after four iterations, without a preconditioner and with Jacobi's."""
    b = np.ones(a.shape[0])
    features = {}
    for name, preconditioner in {"probe": None, "probe_jacobi": jacobi(a)}.items():
        solution, _ = linalg.bicgstab(a, b, maxiter=4, M=preconditioner)
        features[name] = np.log10(residual(a, solution, b))
    return features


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
    """In the child process, send the solver's time if its answer is right. The timer's signal ends the process."""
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


def measure_all(per_family: int, rng: Random) -> pd.DataFrame:
    """A row for each generated system, named after its family and its number in it."""
    rows = {}
    for family, number in tqdm(list(product(FAMILIES, range(per_family))), disable=None):
        size = int(log_uniform(rng, *ROWS))
        with np.errstate(all="ignore"):
            rows[f"{family.__name__}-{number:02}"] = measure(family(size, rng), rng)
    return pd.DataFrame.from_dict(rows, orient="index")


def make_scenario(per_family: int, rng: Random) -> Scenario:
    table = measure_all(per_family, rng)
    number_in_family = np.arange(len(table)) % per_family
    return Scenario(
        table["runs"],
        pd.concat([table[step] for step in STEPS], axis=1),
        cutoff=CUTOFF,
        steps={step: FeatureStep(tuple(table[step]), REQUIRES.get(step, ())) for step in STEPS},
        default_steps=["size", "values", "structure"],
        feature_costs=table["costs"],
        folds=pd.Series(number_in_family % FOLDS + 1, table.index),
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
    virtual_best = scenario.loss.min(axis=1).mean()
    single_best = scenario.loss.mean().min()
    print(f"{scenario}\nvirtual best {virtual_best:.4f}, single best {single_best:.4f}")


if __name__ == "__main__":
    main()
