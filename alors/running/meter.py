"""The account of one job: the time and memory that its processes have used, and which of them have ended."""

import os
import resource
import time

from alors.running import process_tree
from alors.running.process_tree import Usage

LONGEST_PAUSE = 0.05  # Seconds between measurements: often enough to catch growing memory.
_KILL_PAUSE = 0.0002


class Meter:
    """Measures all descendants of this process from now on.

    Attributes
    ----------
    time, slept : float
        Seconds of CPU time, and seconds on the clock in which no process wanted a core.
    memory : int
        The most bytes that were seen in use.
    exit_codes : dict of int to int
        For each child that has ended, by its id.
    """

    def __init__(self, memory_limit: int | None = None) -> None:
        self._memory_limit = memory_limit
        self._seen = process_tree.usage()
        self._time_of_ended = -sum(used.time for used in self._seen.values())  # A warm worker's earlier calls.
        self.time = 0.0
        self.slept = 0.0
        self.memory = 0
        self.exit_codes: dict[int, int] = {}
        self.started = time.monotonic()
        self.measured = self.started

    @property
    def wall(self) -> float:
        return time.monotonic() - self.started

    @property
    def processes(self) -> set[int]:
        """Those that were there at the last measurement."""
        return set(self._seen)

    def measure(self, *, is_writing: bool = False) -> None:
        seen = process_tree.usage()
        now = time.monotonic()
        pause = min(now - self.measured, 2 * LONGEST_PAUSE)  # More means that we were held up ourselves.
        if not is_writing and not any(used.is_runnable for used in seen.values()):  # A writer may be waiting for us.
            self.slept += pause
        self._time_of_ended += sum(self._unclaimed(used, pause) for pid, used in self._seen.items() if pid not in seen)
        self.time = max(self.time, self._time_of_ended + sum(used.time for used in seen.values()))
        resident = sum(used.memory for used in seen.values())
        seems_too_much = self._memory_limit and resident > self._memory_limit
        self.memory = max(self.memory, process_tree.proportional_memory() if seems_too_much else resident)
        self.measured = now
        self._seen = seen

    def reap(self) -> bool:
        """Account for the children that have ended, and tell whether any are left."""
        while True:
            try:
                pid, status, used = os.wait4(-1, os.WNOHANG)
            except ChildProcessError:
                return False
            if pid == 0:
                return True
            self._seen.pop(pid, None)
            self._time_of_ended += used.ru_utime + used.ru_stime
            self.time = max(self.time, self._time_of_ended)
            if used.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:  # A program starts with our peak.
                self.memory = max(self.memory, 1024 * used.ru_maxrss)
            self.exit_codes[pid] = os.waitstatus_to_exitcode(status)

    def kill_all(self) -> None:
        while self.reap():
            process_tree.kill_descendants()
            time.sleep(_KILL_PAUSE)

    def _unclaimed(self, gone: Usage, pause: float) -> float:
        """The time of a process that has vanished, if Linux gave it to nobody because its parent ignores SIGCHLD.

        A busy one ran for half a pause more, on average. One that lived for less than a pause stands for all those
        that were never seen.
        """
        parent = self._seen.get(gone.parent)
        if parent is None or not parent.ignores_children:
            return 0.0
        return max(gone.time + pause / 2, pause) if gone.is_runnable else gone.time
