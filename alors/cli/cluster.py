"""--scheduler: joblib's jobs on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

import joblib

from alors import __version__
from alors.errors import InputError, import_extra

_PATIENCE = 10  # seconds


@contextmanager
def cluster(address: str) -> Iterator[None]:
    with connection(address) as client, joblib.parallel_config(_Backend(client)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


@contextmanager
def connection(address: str) -> Iterator[Any]:
    """A client of a scheduler whose workers have this version of alors."""
    with _connected(address) as client:
        _check_workers(client, address)
        yield client


class _Backend(joblib.ParallelBackendBase):
    """joblib's own Dask backend waits forever for a job that the scheduler has given up, or for a lost scheduler."""

    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__(nesting_level=0)
        self.client = client

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        # joblib would run the jobs here if the answer were 1.
        return max(2, sum(self.client.nthreads().values())) if n_jobs not in (None, 1) else 1

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Any:
        future = self.client.submit(func, pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        try:
            return out.result()
        except import_extra("distributed", "dask").KilledWorker as error:
            raise ChildProcessError("a job killed every worker that tried it, perhaps for want of memory") from error
        except CancelledError as error:
            raise ConnectionError("the Dask scheduler was lost, or cancelled the work") from error


def _connected(address: str) -> Any:
    distributed = import_extra("distributed", "dask")
    try:
        return distributed.Client(address, timeout=_PATIENCE)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error


def _check_workers(client: Any, address: str) -> None:
    def version() -> str:  # Local, so that it travels by value to workers that lack alors.
        import alors

        return alors.__version__

    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
    except TimeoutError as error:
        raise InputError(f"the Dask scheduler at {address} has no workers") from error
    for worker, found in client.run(version, on_error="return").items():
        if found != __version__:
            raise InputError(f"the Dask worker {worker} needs alors {__version__}, but has: {found}")
