"""--scheduler: joblib's jobs on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import joblib

from alors import __version__
from alors.errors import InputError, import_extra

_PATIENCE = 10  # seconds


@contextmanager
def cluster(address: str) -> Iterator[None]:
    with _connected(address) as client:
        _check_workers(client, address)
        with joblib.parallel_config("dask"):
            yield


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
