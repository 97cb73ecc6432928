"""Where a collector's runs are made: in threads of this process, or on the workers of a Dask cluster."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from typing import Any, NamedTuple, Protocol

from alors.collecting.strategy import Configuration
from alors.errors import InputError
from alors.portfolios.file import PortfolioFile
from alors.portfolios.steps import Step
from alors.running.supervisor import Cancellation, require_supported_system
from alors.solving.slots import Attempt, Slot, Task

_SHORTEST_LIMIT = 0.001
_CANCELLATION_PAUSE = 0.05


class Work(NamedTuple):
    """One run of a configuration, or else these feature steps in turn."""

    task: Task
    configuration: Configuration | None = None
    steps: Sequence[Step] = ()

    def done_in(self, slot: Slot, portfolio: PortfolioFile, cancellation: Cancellation) -> list[Attempt]:
        task = self.task._replace(cancellation=cancellation, deadline=portfolio.deadline)
        if self.configuration:
            return [slot.attempt(portfolio.members[self.configuration.member], self.configuration.parameters, task)]
        attempts: list[Attempt] = []
        for step in self.steps:
            left = max(task.limit - sum(attempt.outcome.time for attempt in attempts), _SHORTEST_LIMIT)
            attempts.append(slot.compute(step, task._replace(limit=min(left, portfolio.limit_of(step)), deadline=None)))
        return attempts


class Workers(Protocol):
    """Work is submitted only while fewer than `slots` pieces are under way."""

    @property
    def slots(self) -> int: ...

    def check(self, steps: Sequence[Step]) -> None:
        """Refuse members and steps that could not be started where the runs are made."""

    def submit(self, work: Work) -> Future[list[Attempt]]: ...

    def close(self) -> None:
        """Stop the runs that are under way."""


class LocalWorkers:
    """Threads, each with a slot of its own."""

    def __init__(self, portfolio: PortfolioFile, slots: int) -> None:
        self.slots = slots
        self._portfolio = portfolio
        self._cancellation = Cancellation()
        self._own = threading.local()
        self._open_slots = ExitStack()
        self._threads = ThreadPoolExecutor(slots)

    def check(self, steps: Sequence[Step]) -> None:
        self._portfolio.require_programs(steps)

    def submit(self, work: Work) -> Future[list[Attempt]]:
        return self._threads.submit(self._do, work)

    def close(self) -> None:
        self._cancellation.set()
        self._threads.shutdown()
        self._open_slots.close()

    def _do(self, work: Work) -> list[Attempt]:
        if not hasattr(self._own, "slot"):
            self._own.slot = self._open_slots.enter_context(closing(Slot(self._portfolio)))
        return work.done_in(self._own.slot, self._portfolio, self._cancellation)


class DaskWorkers:
    """The workers of a `distributed.Client`. They must see the portfolio's folder under the same path."""

    def __init__(self, portfolio: PortfolioFile, client: Any) -> None:
        self._portfolio = portfolio
        self._client = client
        self._under_way: set[Any] = set()
        self.slots = sum(client.nthreads().values())

    def check(self, steps: Sequence[Step]) -> None:
        for worker, fault in self._client.run(_fault_on_worker, self._portfolio, steps).items():
            if fault:
                raise InputError(f"on the Dask worker {worker}: {fault}")

    def submit(self, work: Work) -> Future[list[Attempt]]:
        """Dask makes the run again on another worker if its own dies."""
        result: Future[list[Attempt]] = Future()
        # As an object of its own, since Dask would look for its keys in the items of a tuple.
        task = self._client.submit(_OnWorker(self._portfolio, work), pure=False)
        self._under_way.add(task)
        task.add_done_callback(lambda _: self._deliver(task, result))
        return result

    def close(self) -> None:
        for task in list(self._under_way):
            task.release()

    def _deliver(self, task: Any, result: Future[list[Attempt]]) -> None:
        try:
            result.set_result(task.result())
        except BaseException as error:  # Whatever it is, the collector must stop waiting.
            reason = "the scheduler was lost" if task.cancelled() else error
            result.set_exception(ConnectionError(f"a run could not be made on the Dask cluster: {reason}"))
        self._under_way.discard(task)


def _fault_on_worker(portfolio: PortfolioFile, steps: Sequence[Step]) -> str | None:
    if not (portfolio.folder / portfolio.path.name).is_file():
        return f"the workers must share the folder {portfolio.folder}"
    try:
        require_supported_system()
        portfolio.require_programs(steps)
    except InputError as error:
        return str(error)
    return None


class _OnWorker:
    """Dask cannot interrupt a task, but marks it as cancelled once its client has released it, or died."""

    def __init__(self, portfolio: PortfolioFile, work: Work) -> None:
        self._portfolio = portfolio
        self._work = work

    def __call__(self) -> list[Attempt]:
        from distributed import get_worker

        worker = get_worker()
        task = worker.state.tasks[worker.get_current_task()]
        with closing(LocalWorkers(self._portfolio, 1)) as local:
            attempts = local.submit(self._work)
            while task.state != "cancelled":
                if wait([attempts], _CANCELLATION_PAUSE).done:
                    return attempts.result()
        return []
