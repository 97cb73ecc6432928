"""Find, measure and kill all descendants of this process, through Linux's /proc. Only a supervisor uses this."""

import ctypes
import os
import signal
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

# From <linux/prctl.h>.
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
# Positions in /proc/PID/stat, counted from the field after the program's name; see proc(5).
_STATE = 0
_PARENT = 1
_CHILDREN_TICKS = slice(13, 15)  # User and system time of the children that the process has waited for.
_RESIDENT_PAGES = 21
_IGNORED_SIGNALS = 30

_prctl = ctypes.CDLL(None).prctl


class Usage(NamedTuple):
    """One process: its seconds of CPU time with those of the children that it has waited for, and its bytes."""

    parent: int
    time: float
    memory: int
    is_runnable: bool
    ignores_children: bool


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


def usage() -> dict[int, Usage]:
    """What each descendant uses, by its id."""
    return {pid: used for pid in descendants() if (used := _usage_of(pid))}


def proportional_memory() -> int:
    """The descendants' memory with each shared page counted once, which is slower to find than `usage`."""
    lines = (line for pid in descendants() for line in _read(f"/proc/{pid}/smaps_rollup").splitlines())
    return 1024 * sum(int(line.split()[1]) for line in lines if line.startswith(b"Pss:"))


def ask_to_stop(number: int) -> None:
    """Signal the descendants. A filter that waits on a pipe is spared, so that it can pass on the last words."""
    for pid in [pid for pid in descendants() if not _waits_on_pipe(pid)]:
        _signal(pid, number)


def kill_descendants() -> None:
    """One that is born meanwhile may be missed, so call this until no child is left."""
    for pid in descendants():
        _signal(pid, signal.SIGKILL)


def _signal(pid: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)


def _usage_of(pid: int) -> Usage | None:
    fields = _stat(f"/proc/{pid}")
    try:
        own_time = time.clock_gettime(~pid << 3 | 2)  # What clock_getcpuclockid(3) gives. It is finer than ticks.
    except OSError:
        return None
    if not fields:
        return None
    return Usage(
        parent=int(fields[_PARENT]),
        time=own_time + sum(map(int, fields[_CHILDREN_TICKS])) / os.sysconf("SC_CLK_TCK"),
        memory=int(fields[_RESIDENT_PAGES]) * os.sysconf("SC_PAGE_SIZE"),
        is_runnable=fields[_STATE] == b"R" or _is_runnable(pid),
        ignores_children=bool(int(fields[_IGNORED_SIGNALS]) >> (signal.SIGCHLD - 1) & 1),
    )


def _waits_on_pipe(pid: int) -> bool:
    try:
        return os.readlink(f"/proc/{pid}/fd/0").startswith("pipe:") and not _is_runnable(pid)
    except OSError:
        return False


def _children(pid: int) -> list[int]:
    return [int(child) for thread in _threads(pid) for child in _read(f"{thread}/children").split()]


def _is_runnable(pid: int) -> bool:
    """Whether any thread is running or waiting for a core."""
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
