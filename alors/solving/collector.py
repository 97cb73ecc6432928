"""The runner for a portfolio: it hands runs to the workers, and writes each to the journal as it ends."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

from alors.collecting.strategy import Configuration, Request, Result
from alors.errors import InputError, warn
from alors.portfolios.history import FEATURES, History
from alors.portfolios.journal import append
from alors.portfolios.records import ConfigurationRecord, Record, RunRecord, StartUpRecord, StepRecord
from alors.portfolios.verdicts import found_disk_full
from alors.running.jobs import Job
from alors.running.supervisor import Supervisor
from alors.solving.recording import Recorder, Subject
from alors.solving.slots import GRACE, Attempt, Task
from alors.solving.workers import Work, Workers

_OVERRUN = 0.01  # Seconds by which a run may pass its limit before the supervisor has measured and killed it.
_TICK = 1.0
_LONGEST_START_UP = 60


class _UnderWay(NamedTuple):
    request: Request
    work: Work
    recorder: Recorder


class Collector:
    """A `Runner` of `alors.solving.loop`. It looks each request's algorithm up in `history.configurations`.

    Attributes
    ----------
    made : list of RunRecord or StepRecord
        What this collector has added to the journal.
    proposed : mapping of str to Configuration
        Those that a search may ask for. Each is added to the journal before its first run.
    """

    def __init__(
        self, history: History, workers: Workers, on_progress: Callable[[Sequence[RunRecord | StepRecord]], None]
    ) -> None:
        self.made: list[RunRecord | StepRecord] = []
        self.proposed: Mapping[str, Configuration] = {}
        self.slots = workers.slots
        self.overrun = _OVERRUN + (GRACE if history.portfolio.quality else 0.0)
        self._history = history
        self._portfolio = history.portfolio
        self._workers = workers
        self._on_progress = on_progress
        self._under_way: dict[Future[list[Attempt]], _UnderWay] = {}
        self.store([*history.instances.unlisted, *([_start_up()] if history.start_up is None else [])])

    @property
    def spent(self) -> float:
        return self._history.spent

    def start(self, request: Request) -> None:
        history = self._history
        task = Task(str(history.instances.files[request.instance].absolute()), request.limit, request.repetition)
        if request.origin == FEATURES:
            work = Work(task, steps=history.missing_steps(request.instance, request.limit))
            programs = [step.program for step in work.steps]
        else:
            if request.algorithm not in history.configurations:
                name, member, parameters = self.proposed[request.algorithm]
                self.store([ConfigurationRecord(name, member, dict(parameters))])
            work = Work(task, history.configurations[request.algorithm])
            programs = [history.member_of(request.algorithm).program]
        recorder = Recorder(self._portfolio, history.file_hashes, programs)
        self._under_way[self._workers.submit(work)] = _UnderWay(request, work, recorder)

    def wait(self) -> list[Result]:
        ended = wait(self._under_way, _TICK, FIRST_COMPLETED).done
        results = [result for future in ended for result in self._end(self._under_way.pop(future), future.result())]
        self._on_progress(self.made)
        return results

    def store(self, records: Sequence[Record]) -> None:
        if records:
            append(self._portfolio, records)
        for record in records:
            self._history.add(record, is_new=True)
            if isinstance(record, RunRecord | StepRecord):
                self.made.append(record)

    def _end(self, ended: _UnderWay, attempts: list[Attempt]) -> Iterator[Result]:
        request, work, recorder = ended
        for attempt in attempts:
            self._require_start(request, attempt)
        subject = Subject(request.instance, self._history.instances.hashes[request.instance], request.origin)
        if work.configuration is None:
            self.store([recorder.of_step(subject, *done) for done in zip(work.steps, attempts, strict=True)])
            yield Result(request, "ok", sum(attempt.outcome.time for attempt in attempts))
        else:
            records = recorder.of_run(subject, work.configuration, request.repetition, attempts[0])
            yield from self._results(request, records)

    def _results(self, request: Request, records: list[Record]) -> Iterator[Result]:
        """The run's own result, and those of other runs on its instance whose status it has changed."""
        before = self._runs_on(request.instance)
        self.store(records)
        run = self.made[-1]
        if run.status != "ok" and found_disk_full(run.output):
            warn(f"{request.algorithm} found the disk full. Such a run does not count, and the next collect repeats it")
            yield Result(request, "other", run.time)
            return
        for key, run in self._runs_on(request.instance).items():
            if key == request.key or run.status != before[key].status:
                yield run.result

    def _runs_on(self, instance: str) -> dict[tuple, RunRecord]:
        return {checked.run.key: checked.run for checked in self._history.ruling_on(instance).runs}

    def _require_start(self, request: Request, attempt: Attempt) -> None:
        """That a program cannot be started says nothing of the algorithm, and must not be stored as its failure."""
        for name, outcome in ((request.algorithm, attempt.outcome), ("the check", attempt.check)):
            if outcome and outcome.end == "error":
                raise InputError(f"{self._portfolio.path}: {name} cannot be run: {outcome.stderr.strip()}")


def _start_up() -> StartUpRecord:
    """Time a Python that loads what `alors solve` needs."""
    with Supervisor() as supervisor:
        job = Job("/", _LONGEST_START_UP, [sys.executable, "-c", "import alors.cli.solve"], working_folder="empty")
        return StartUpRecord(round(supervisor.run(job).time, 6))
