"""Independent jobs through joblib, so that they run alike in one process, in several, or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from alors.support.progress import reported, reporting

T = TypeVar("T")


def run_all(function: Callable[..., T], jobs: Sequence[tuple[Any, ...]], n_jobs: int | None, label: str) -> list[T]:
    """Call `function(*job)` for each job, and return the results in order."""
    return list(iter_all(function, jobs, n_jobs, label))


def iter_all(
    function: Callable[..., T], jobs: Sequence[tuple[Any, ...]], n_jobs: int | None, label: str
) -> Iterator[T]:
    """The same, handing over each result as soon as it is there."""
    results = Parallel(n_jobs=n_jobs, return_as="generator")(delayed(_run)(function, job) for job in jobs)
    return reported(results, len(jobs), label)


def _run(function: Callable[..., T], job: tuple[Any, ...]) -> T:
    # BLAS sums in another order with another number of threads, which would make results depend on n_jobs.
    with ThreadpoolController().limit(limits=1), reporting(None):
        return function(*job)
