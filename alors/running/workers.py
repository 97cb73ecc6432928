"""Where a collector's runs are made: in threads of this process, or on the workers of a Dask cluster."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Protocol

from alors.errors import InputError
from alors.running.jobs import Outcome
from alors.running.portfolio import Portfolio
from alors.running.records import Request
from alors.running.supervisor import Supervisor, require_supported_system


class Workers(Protocol):
    """Runs are submitted only while fewer than `slots` are under way."""

    @property
    def slots(self) -> int: ...

    def check(self, portfolio: Portfolio, algorithms: list[str | None]) -> None:
        """Refuse commands that could not be started where the runs are made."""

    def submit(self, portfolio: Portfolio, request: Request, instance: Path) -> Future[Outcome]: ...

    def close(self) -> None:
        """Stop the runs that are under way."""


class LocalWorkers:
    """Threads, each of which waits for a supervisor of its own."""

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self._closed = threading.Event()
        self._own = threading.local()
        self._supervisors = ExitStack()
        self._threads = ThreadPoolExecutor(slots)

    def check(self, portfolio: Portfolio, algorithms: list[str | None]) -> None:
        portfolio.require_programs(algorithms)

    def submit(self, portfolio: Portfolio, request: Request, instance: Path) -> Future[Outcome]:
        return self._threads.submit(self._run, portfolio, request, instance)

    def close(self) -> None:
        self._closed.set()
        self._threads.shutdown()
        self._supervisors.close()

    def _run(self, portfolio: Portfolio, request: Request, instance: Path) -> Outcome:
        if not hasattr(self._own, "supervisor"):
            self._own.supervisor = self._supervisors.enter_context(Supervisor())
        job = portfolio.job(request.algorithm, instance, request.limit, request.repetition)
        return self._own.supervisor.run(job, self._closed.is_set)


class DaskWorkers:
    """The workers of a `distributed.Client`. They must see the portfolio's folder under the same path."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._under_way: set[Any] = set()
        self.slots = sum(client.nthreads().values())

    def check(self, portfolio: Portfolio, algorithms: list[str | None]) -> None:
        for worker, fault in self._client.run(_fault_on_worker, portfolio, algorithms).items():
            if fault:
                raise InputError(f"on the Dask worker {worker}: {fault}")

    def submit(self, portfolio: Portfolio, request: Request, instance: Path) -> Future[Outcome]:
        """Dask makes the run again on another worker if its own dies."""
        result: Future[Outcome] = Future()
        task = self._client.submit(_run_on_worker, portfolio, request, instance, pure=False)
        self._under_way.add(task)
        task.add_done_callback(lambda _: self._deliver(task, result))
        return result

    def close(self) -> None:
        for task in list(self._under_way):
            task.release()

    def _deliver(self, task: Any, result: Future[Outcome]) -> None:
        try:
            result.set_result(task.result())
        except BaseException as error:  # Whatever it is, the collector must stop waiting.
            reason = "the scheduler was lost" if task.cancelled() else error
            result.set_exception(ConnectionError(f"a run could not be made on the Dask cluster: {reason}"))
        self._under_way.discard(task)


def _fault_on_worker(portfolio: Portfolio, algorithms: list[str | None]) -> str | None:
    if not (portfolio.folder / portfolio.path.name).is_file():
        return f"the workers must share the folder {portfolio.folder}"
    try:
        require_supported_system()
        portfolio.require_programs(algorithms)
    except InputError as error:
        return str(error)
    return None


def _run_on_worker(portfolio: Portfolio, request: Request, instance: Path) -> Outcome:
    job = portfolio.job(request.algorithm, instance, request.limit, request.repetition)
    with Supervisor() as supervisor:
        return supervisor.run(job, _cancellation())


def _cancellation() -> Callable[[], bool]:
    """Dask cannot interrupt a task, but marks it as cancelled once its client has released it, or died."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return lambda: task.state == "cancelled"
