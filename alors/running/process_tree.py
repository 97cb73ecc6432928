"""Measure and kill all descendants of this process, through Linux's /proc. Only a supervisor uses this."""

import ctypes
import os
import signal
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

# From <linux/prctl.h>.
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
# Positions in /proc/PID/stat, counted from the field after the program's name; see proc(5).
_STATE = 0
_CPU_TICKS = slice(11, 15)  # User and system time, of the process and of the children that it has waited for.
_RESIDENT_PAGES = 21

_prctl = ctypes.CDLL(None).prctl


class Usage(NamedTuple):
    """Seconds of CPU time, bytes of memory, and whether any thread is running or waiting for a core."""

    time: float
    memory: int
    runnable: bool


def adopt_orphans() -> None:
    """Become the parent of each descendant whose own parent ends, so that not even a daemon leaves the tree."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_with_parent() -> None:
    _prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)


def descendants() -> Iterator[int]:
    """Parents come before their children. So a child that ends meanwhile is missed, and never counted twice."""
    pending = _children(os.getpid())
    while pending:
        pid = pending.pop()
        yield pid
        pending += _children(pid)


def usage() -> Usage:
    """What the descendants use, apart from those that this process has already waited for."""
    ticks = 0
    pages = 0
    runnable = False
    for pid in descendants():
        if fields := _stat(f"/proc/{pid}"):
            ticks += sum(map(int, fields[_CPU_TICKS]))
            pages += int(fields[_RESIDENT_PAGES])
            runnable = runnable or _is_runnable(pid)
    return Usage(ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE"), runnable)


def proportional_memory() -> int:
    """The descendants' memory with each shared page counted once, which is slower to find than `usage`."""
    lines = (line for pid in descendants() for line in _read(f"/proc/{pid}/smaps_rollup").splitlines())
    return 1024 * sum(int(line.split()[1]) for line in lines if line.startswith(b"Pss:"))


def kill_descendants() -> None:
    """One that is born meanwhile may be missed, so call this until no child is left."""
    for pid in descendants():
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, signal.SIGKILL)


def _children(pid: int) -> list[int]:
    return [int(child) for thread in _threads(pid) for child in _read(f"{thread}/children").split()]


def _is_runnable(pid: int) -> bool:
    return any(fields[_STATE] == b"R" for fields in map(_stat, _threads(pid)) if fields)


def _threads(pid: int) -> list[str]:
    try:
        return [f"/proc/{pid}/task/{thread}" for thread in os.listdir(f"/proc/{pid}/task")]
    except OSError:
        return []


def _stat(folder: str) -> list[bytes]:
    return _read(f"{folder}/stat").rpartition(b")")[2].split()


def _read(path: str) -> bytes:
    """A process may end at any moment, and its files then count as empty."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
