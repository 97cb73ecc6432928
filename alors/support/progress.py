"""How the command learns of the library's progress, since the library prints nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Progress = Callable[[Iterator[Any], int, str], Iterator[Any]]

_progress: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def reporting(progress: Progress | None) -> Iterator[None]:
    """Pass the results of all long work through `progress(results, total, label)`."""
    token = _progress.set(progress)
    try:
        yield
    finally:
        _progress.reset(token)


def reported(results: Iterator[Any], total: int, label: str) -> Iterator[Any]:
    progress = _progress.get()
    return progress(results, total, label) if progress else results
