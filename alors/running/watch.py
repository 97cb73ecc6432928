"""Follow a job that has started: read its output, hold it to its limits, and end it."""

import os
import select
import time
from contextlib import suppress
from io import BufferedWriter

from alors.running import pipes, process_tree
from alors.running.calls import Worker
from alors.running.jobs import KEPT_BYTES, Job, Outcome
from alors.running.launching import Process
from alors.running.meter import LONGEST_PAUSE, Meter
from alors.running.output import Stream

_SHORTEST_PAUSE = 0.002
# A run ends when it has slept for its limit and this many seconds, which allow for a slow disk. Time spent waiting
# for a core is not sleep, so a loaded machine causes no timeouts.
_SLEEP_ALLOWANCE = 2.0
_TRICKLE_BYTES = 1024
_REST = 0.01
_TIME_LIMITS = ("cpu", "sleep", "deadline")


class Watch:
    """Follows one job. `events` are the pipe from alors, and the one that tells of SIGCHLD."""

    def __init__(
        self, job: Job, child: Process | Worker, meter: Meter, copy: BufferedWriter | None, events: tuple[int, int]
    ) -> None:
        self._job = job
        self._child = child
        self._meter = meter
        self._stdout = Stream(child.stdout, job.kept, job.patterns, copy)
        self._stderr = Stream(child.stderr, KEPT_BYTES)
        self._requests, self._ended_children = events
        self._reports = [child.reports] if isinstance(child, Worker) else []
        self._returned: int | None = None
        self._is_cancelled = False
        self._rest_until = 0.0

    def follow(self) -> Outcome:
        """Wait until the job ends or passes a limit. Whatever it leaves running is killed, but for an idle worker."""
        meter = self._meter
        while not (end := self._end()):
            self._wait(self._pause())
        is_over = end == "exit" or (end in _TIME_LIMITS and self._stops_when_asked())
        wall = meter.wall
        if self._returned is None or meter.processes != {self._child.pid}:
            meter.kill_all()
        is_cut_off = not is_over or meter.exit_codes.get(self._child.pid, 0) < 0
        self._stdout.read_rest(is_cut_off=is_cut_off)
        self._stderr.read_rest()
        exit_code = meter.exit_codes.get(self._child.pid) if self._returned is None else self._returned
        texts = self._stdout.tail, self._stderr.tail, self._stdout.lines
        return Outcome(end, exit_code if end == "exit" else None, meter.time, wall, meter.memory, *texts, is_cut_off)

    def _end(self) -> str | None:
        job, meter = self._job, self._meter
        meter.reap()
        if job.memory and meter.memory > job.memory:
            return "memory"
        if self._returned is not None or self._child.pid in meter.exit_codes:
            return "exit"
        if self._is_cancelled:
            return "cancelled"
        if meter.time >= job.limit:
            return "cpu"
        if job.deadline is not None and meter.wall >= job.deadline:
            return "deadline"
        return "sleep" if meter.slept > job.limit + _SLEEP_ALLOWANCE else None

    def _stops_when_asked(self) -> bool:
        """Give an anytime solver its grace, in which to print the best that it has."""
        if not self._job.grace:
            return False
        process_tree.ask_to_stop(self._job.stop_signal)
        last_moment = time.monotonic() + self._job.grace
        while self._meter.reap() and self._returned is None:
            if self._is_cancelled or time.monotonic() > last_moment:
                return False
            self._wait(LONGEST_PAUSE)
        return True

    def _pause(self) -> float:
        """The time from the last measurement to the next, which comes as a limit may be reached."""
        job, meter = self._job, self._meter
        left = job.limit - meter.time
        if job.deadline is not None:
            left = min(left, meter.started + job.deadline - meter.measured)
        return min(max(left, _SHORTEST_PAUSE), LONGEST_PAUSE)

    def _wait(self, pause: float) -> None:
        """Wait for output, for the end of a child or a call, for a word from alors, or for the next measurement."""
        due = self._meter.measured + pause
        is_resting = time.monotonic() < self._rest_until
        streams = [stream for stream in (self._stdout, self._stderr) if stream.is_open and not is_resting]
        until = min(due, self._rest_until) if is_resting else due
        awaited: list[int | Stream] = [self._requests, self._ended_children, *self._reports, *streams]
        ready = select.select(awaited, [], [], max(until - time.monotonic(), 0))[0]
        written = [stream for stream in streams if stream in ready]
        self._read(written)
        if self._ended_children in ready:
            os.read(self._ended_children, 1024)
        if self._requests in ready:
            self._is_cancelled = pipes.receive(self._requests) is None
        if self._reports and self._reports[0] in ready:
            self._take_report()
        if time.monotonic() >= due or self._returned is not None:
            self._meter.measure(is_writing=bool(written))

    def _read(self, streams: list[Stream]) -> None:
        """After a trickle the pipes rest, since to wake for each line of a log would slow the solver down."""
        if 0 < sum(stream.read() for stream in streams) < _TRICKLE_BYTES:
            self._rest_until = time.monotonic() + _REST
        if self._job.most_copied is not None and self._stdout.size > self._job.most_copied:
            raise OSError(0, "it would fill the disk")

    def _take_report(self) -> None:
        with suppress(EOFError):  # The worker has died, and its exit code will tell how.
            self._returned = pipes.receive(self._reports.pop())
