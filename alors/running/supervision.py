"""The program of a supervisor: a small process that runs one job at a time, and leaves nothing of it behind.

It reads each `Job` as a line of JSON from its standard input, and answers with the process id and then the `Outcome`.
Its input ends when alors ends, even by SIGKILL. It then kills all of its descendants, and exits.
"""

import json
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

from alors.running import process_tree
from alors.running.jobs import KEPT_BYTES, Job, Outcome
from alors.running.output import Stream

# Seconds between measurements: often enough to catch growing memory, and one clock tick when the limit is near.
_LONGEST_PAUSE = 0.05
_SHORTEST_PAUSE = 0.01
# The wall-clock guard ends a run that has slept for its limit and this many seconds, which allow for a slow disk.
# Time spent waiting for a core is not sleep, so a loaded machine does not set the guard off.
_SLEEP_ALLOWANCE = 2.0
_ENDING_SIGNALS = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}


def serve() -> None:
    process_tree.adopt_orphans()
    events = _Events()
    with suppress(EOFError, BrokenPipeError):
        while True:
            events.wait_for_input()
            line = sys.stdin.readline()
            if not line.endswith("\n"):
                return
            _send(_run(Job(*json.loads(line)), events), sys.stdout.fileno())


def _send(message: object, descriptor: int) -> None:
    line = json.dumps(message).encode() + b"\n"
    while line:  # A buffer would complain at exit if alors is gone.
        line = line[os.write(descriptor, line) :]


class _Events:
    """Waits for input, output and signals. Both methods raise EOFError when it is time to exit."""

    def __init__(self) -> None:
        self._signals, wakeup = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, *_ENDING_SIGNALS):
            signal.signal(number, lambda *_: None)

    def wait_for_input(self) -> None:
        while sys.stdin not in self._select([], None):
            pass

    def wait_for_output(self, streams: list[Stream], seconds: float) -> list[Stream]:
        """The streams that can be read. The end of a child also ends the wait."""
        ready = self._select(streams, seconds)
        if sys.stdin in ready:  # Nothing is sent during a job, so this is the end of the input.
            raise EOFError
        return [stream for stream in streams if stream in ready]

    def _select(self, streams: list[Stream], seconds: float | None) -> list[object]:
        ready = select.select([sys.stdin, self._signals, *streams], [], [], seconds)[0]
        if self._signals in ready and _ENDING_SIGNALS.intersection(os.read(self._signals, 1024)):
            raise EOFError
        return ready


def _run(job: Job, events: _Events) -> Outcome:
    try:
        with ExitStack() as resources:
            return _Run(job, resources).follow(events)
    except OSError as error:
        return Outcome("error", stderr=f"{error.filename or 'its output cannot be saved'}: {error.strerror}")


class _Run:
    """A job's processes, and what they have used so far."""

    def __init__(self, job: Job, resources: ExitStack) -> None:
        self.job = job
        self.time = 0.0
        self.time_of_ended = 0.0
        self.slept = 0.0
        self.memory = 0
        self.started = time.monotonic()
        self.measured = self.started
        copy = resources.enter_context(open(job.copy, "wb")) if job.copy else None  # noqa: SIM115
        self.process = resources.enter_context(_start(job))
        resources.callback(self.kill)
        assert self.process.stdout and self.process.stderr
        self.stdout = Stream(self.process.stdout.fileno(), job.kept, job.pattern, copy)
        self.stderr = Stream(self.process.stderr.fileno(), KEPT_BYTES)

    def follow(self, events: _Events) -> Outcome:
        """Wait until the program ends or passes a limit. Whatever it leaves running is killed."""
        while not (end := self._end()):
            self._wait(events)
        wall = time.monotonic() - self.started
        self.kill()
        self.stdout.read_rest()
        self.stderr.read_rest()
        return Outcome(
            end,
            exit_code=self.process.returncode if end == "exit" else None,
            time=max(self.time, self.time_of_ended),
            wall=wall,
            memory=self.memory,
            stdout=self.stdout.tail,
            stderr=self.stderr.tail,
            match=self.stdout.match,
        )

    def kill(self) -> None:
        process_tree.kill_descendants()
        while self._reap():
            time.sleep(_SHORTEST_PAUSE / 10)
            process_tree.kill_descendants()

    def _end(self) -> str | None:
        self._reap()
        if self.job.memory and self.memory > self.job.memory:
            return "memory"
        if self.process.returncode is not None:
            return "exit"
        if self.time >= self.job.limit:
            return "cpu"
        return "wall" if self.slept > self.job.limit + _SLEEP_ALLOWANCE else None

    def _wait(self, events: _Events) -> None:
        pause = min(max((self.job.limit - self.time) / 2, _SHORTEST_PAUSE), _LONGEST_PAUSE)
        streams = [stream for stream in (self.stdout, self.stderr) if stream.is_open]
        readable = events.wait_for_output(streams, max(self.measured + pause - time.monotonic(), 0))
        for stream in readable:
            stream.read()
        if self.job.most_copied is not None and self.stdout.size > self.job.most_copied:
            raise OSError(0, "it would fill the disk")
        if time.monotonic() >= self.measured + pause:
            self._measure(is_writing=bool(readable))

    def _measure(self, is_writing: bool) -> None:
        usage = process_tree.usage()
        now = time.monotonic()
        if not usage.runnable and not is_writing:  # A writer may be waiting for us to empty its pipe.
            self.slept += min(now - self.measured, 2 * _LONGEST_PAUSE)  # More means that we were held up ourselves.
        self.measured = now
        self.time = max(self.time, self.time_of_ended + usage.time)
        seems_too_much = self.job.memory and usage.memory > self.job.memory
        self.memory = max(self.memory, process_tree.proportional_memory() if seems_too_much else usage.memory)

    def _reap(self) -> bool:
        """Account for the children that have ended, and tell whether any are left."""
        while True:
            try:
                pid, status, used = os.wait4(-1, os.WNOHANG)
            except ChildProcessError:
                return False
            if pid == 0:
                return True
            self.time_of_ended += used.ru_utime + used.ru_stime
            self.memory = max(self.memory, 1024 * used.ru_maxrss)
            if pid == self.process.pid:
                self.process.returncode = os.waitstatus_to_exitcode(status)


def _start(job: Job) -> subprocess.Popen[bytes]:
    """The program gets a session of its own, so that a script's `kill 0` does not reach the supervisor."""

    def prepare() -> None:
        """The new process reports its own id, so that alors has it however early the supervisor is killed."""
        process_tree.die_with_parent()
        _send(os.getpid(), replies.fileno())

    with open(job.stdin or os.devnull, "rb") as stdin, open(os.dup(sys.stdout.fileno()), "wb") as replies:
        return subprocess.Popen(
            job.words,
            cwd=job.folder,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=prepare,
        )
