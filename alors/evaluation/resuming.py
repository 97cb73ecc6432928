"""Many independent jobs whose results are kept in a folder, so that work which was interrupted goes on."""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any

from alors.support.files import PathLike, atomic
from alors.support.parallel import iter_all

Row = dict[str, Any]
Job = tuple[Any, ...]

_WORKER_DIED = (BrokenExecutor, ChildProcessError)  # as joblib's processes and the Dask backend tell it


def run_resuming(
    function: Callable[..., Row], jobs: dict[str, Job], folder: PathLike | None, n_jobs: int | None
) -> list[Row]:
    """The row that `function(*job)` returns for each job, from the file named by the job's key if it is there.

    A row with an "error" is not kept, so the job is tried again next time. A job that kills its worker process gives
    such a row.
    """
    rows = {}
    if folder is not None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        files = {key: Path(folder, f"{key}.json") for key in jobs}
        rows = {key: json.loads(file.read_text()) for key, file in files.items() if file.exists()}
    pending = [key for key in jobs if key not in rows]
    for row, key in zip(_surviving(function, [jobs[key] for key in pending], n_jobs), pending, strict=True):
        rows[key] = row
        if folder is not None and "error" not in row:
            with atomic(files[key]) as scratch:
                scratch.write_text(json.dumps(row))
    return [rows[key] for key in jobs]


def _surviving(function: Callable[..., Row], jobs: Sequence[Job], n_jobs: int | None) -> Iterator[Row]:
    """The jobs' rows in order. When a worker dies, the next job runs alone, to learn whether it was the cause."""
    done = 0
    while done < len(jobs):
        try:
            for row in iter_all(function, jobs[done:], n_jobs, "jobs"):
                done += 1
                yield row
        except _WORKER_DIED:
            yield _alone(function, jobs[done], n_jobs)
            done += 1


def _alone(function: Callable[..., Row], job: Job, n_jobs: int | None) -> Row:
    try:
        (row,) = iter_all(function, [job], n_jobs, "jobs")
    except _WORKER_DIED:
        return {"error": "its worker process died, perhaps for want of memory"}
    return row
