"""The program of a supervisor: a small process that runs one job at a time, and leaves nothing of it behind.

It receives each `Job` on its standard input, and answers with the `Outcome`. Its parent is a guard, which waits until
the supervisor dies or alors is gone, even by SIGKILL. Whichever of the two ends last kills all descendants and removes
the scratch folder.
"""

import os
import select
import shutil
import signal
from contextlib import ExitStack
from typing import NoReturn

from alors.running import pipes, process_tree
from alors.running.calls import Worker, set_up
from alors.running.folders import Mirror, make_empty
from alors.running.jobs import Call, Job, Outcome
from alors.running.launching import Launcher, Process
from alors.running.meter import Meter
from alors.running.watch import Watch


def serve(scratch: str) -> NoReturn:
    requests, replies = _take_standard_streams()
    try:
        process_tree.adopt_orphans()
        if os.fork():
            _guard(requests)
        else:
            process_tree.adopt_orphans()
            _Supervision(scratch, requests).answer(replies)
    finally:
        Meter().kill_all()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)


def _take_standard_streams() -> tuple[int, int]:
    """Move the two pipes to where no imported module and no solver can use them."""
    pipes.close_others()
    requests, replies = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    os.close(nothing)
    return requests, replies


def _signal_pipe(*numbers: int) -> int:
    """A pipe that becomes readable when one of these signals comes."""
    signals, wakeup = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    for number in numbers:
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    return signals


def _guard(requests: int) -> None:
    poller = select.poll()
    poller.register(requests, 0)  # Only its end is reported.
    poller.register(_signal_pipe(signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP), select.POLLIN)
    if os.waitpid(-1, os.WNOHANG) == (0, 0):
        poller.poll()


class _Supervision:
    """What lasts from one job to the next: the folders, what was loaded, and the worker."""

    def __init__(self, scratch: str, requests: int) -> None:
        self._scratch = scratch
        self._requests = requests
        self._ended_children = _signal_pipe(signal.SIGCHLD)
        self._loaded: list[Call] = []
        self._worker: Worker | None = None
        self._temporary = os.environ["TMPDIR"] = os.path.join(scratch, "temporary")  # So a killed job leaves no file.
        make_empty(self._temporary)
        self._launcher = Launcher()

    def answer(self, replies: int) -> NoReturn:
        while True:
            if fields := pipes.receive(self._requests):  # None cancels a job, which may have ended meanwhile.
                pipes.send(replies, tuple(self._outcome(Job(*fields))))

    def _outcome(self, job: Job) -> Outcome:
        try:
            self._load(job.setup)
            return self._run(job) if job.words or job.call else Outcome("exit", 0)
        except OSError as error:
            self._dismiss_worker()
            return Outcome("error", stderr=f"{error.filename or 'its output cannot be saved'}: {error.strerror}")

    def _load(self, setup: Call | None) -> None:
        if setup and setup not in self._loaded:
            self._dismiss_worker()
            set_up(setup)
            self._loaded.append(setup)

    def _run(self, job: Job) -> Outcome:
        folder = self._working_folder(job)
        with ExitStack() as resources:
            if job.call:
                worker = self._live_worker()
                meter = Meter(job.memory)
                worker.begin(job.call, folder)
                child: Process | Worker = worker
            else:
                self._dismiss_worker()
                make_empty(self._temporary)
                meter = Meter(job.memory)
                child = self._launcher.start(job, folder)
                resources.callback(child.close)
            copy = resources.enter_context(open(job.copy, "wb")) if job.copy else None
            return Watch(job, child, meter, copy, (self._requests, self._ended_children)).follow()

    def _working_folder(self, job: Job) -> str:
        if job.working_folder == "shared":
            return job.folder
        folder = os.path.join(self._scratch, job.working_folder)
        if job.working_folder == "mirror":
            Mirror(job.folder, job.linked).fill(folder)
        else:
            make_empty(folder)
        for name, text in (job.files or {}).items():
            with open(os.path.join(folder, name), "x", encoding="utf-8") as file:
                file.write(text)
        return folder

    def _live_worker(self) -> Worker:
        if self._worker and not self._worker.is_alive():
            self._dismiss_worker()
            make_empty(self._temporary)
        if self._worker is None:
            self._worker = Worker()
            self._worker.is_alive()  # Its start is then not charged to the call.
        return self._worker

    def _dismiss_worker(self) -> None:
        Meter().kill_all()
        if self._worker:
            self._worker.close()
        self._worker = None
