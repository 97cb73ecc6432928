"""Start a supervisor and talk to it. `alors.running.supervision` is the other side."""

import gc
import os
import select
import shutil
import signal
import sys
import tempfile
import threading
import weakref
from contextlib import suppress
from typing import Self

from alors.errors import InputError
from alors.running import pipes
from alors.running.jobs import Job, Outcome

_PROGRAM = "import sys; sys.path += sys.argv[2:]; from alors.running.supervision import serve; serve(sys.argv[1])"
_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def require_supported_system() -> None:
    if sys.platform != "linux" or not os.path.exists(f"/proc/self/task/{os.getpid()}/children"):
        raise InputError(
            "running solvers is supported only on Linux (with /proc/PID/task/TID/children), where alors can measure "
            "and stop all of a solver's processes. On Windows use WSL 2, and on macOS a container"
        )


class Cancellation:
    """A flag that any thread may set, and that cancels the jobs which were started with it."""

    def __init__(self) -> None:
        self.is_set = False
        self._event = os.eventfd(0, os.EFD_CLOEXEC)
        self.close = weakref.finalize(self, os.close, self._event)

    def fileno(self) -> int:
        return self._event

    def set(self) -> None:
        self.is_set = True
        os.eventfd_write(self._event, 1)


class Supervisor:
    """A process that runs one job at a time under its limits. Closing it, or dying, kills whatever it runs.

    Parameters
    ----------
    for_calls : bool
        Whether its jobs are calls of functions, which may import any installed package.

    Attributes
    ----------
    scratch : str
        A folder that goes when the supervisor does.
    may_fork : bool
        Whether supervisors are forks of this process, which saves starting Python again. That is safe only in a small
        program of our own, so only `alors solve` sets it.
    """

    may_fork = False

    def __init__(self, *, for_calls: bool = False) -> None:
        require_supported_system()
        self.scratch = tempfile.mkdtemp(prefix="alors-")
        requests, self._requests = os.pipe()
        self._replies, replies = os.pipe()
        if self.may_fork and threading.active_count() == 1:
            guard = _fork(requests, replies, self.scratch)
        else:
            guard = _spawn(requests, replies, self.scratch, for_calls)
        os.close(requests)
        os.close(replies)
        self._end = weakref.finalize(self, _end, os.getpid(), guard, self._requests, self._replies, self.scratch)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_open(self) -> bool:
        return self._end.alive

    def close(self) -> None:
        """Return when the supervisor and all that it ran are gone."""
        self._end()

    def run(self, job: Job, cancellation: Cancellation | None = None) -> Outcome:
        """Run a job to its end. After any exception the supervisor is closed; ChildProcessError says that it died."""
        try:
            pipes.send(self._requests, tuple(job))
            if cancellation and not self._answers_before(cancellation):
                pipes.send(self._requests, None)
            return Outcome(*pipes.receive(self._replies))
        except (EOFError, BrokenPipeError):
            self.close()
            raise ChildProcessError("the process that supervises a solver was killed") from None
        except BaseException:
            self.close()
            raise

    def _answers_before(self, cancellation: Cancellation) -> bool:
        poller = select.poll()
        poller.register(self._replies, select.POLLIN)
        poller.register(cancellation, select.POLLIN)
        return self._replies in dict(poller.poll())


def _spawn(requests: int, replies: int, scratch: str, for_calls: bool) -> int:
    """It gets a session of its own, since it must survive a signal to our process group in order to clean up."""
    flags = ["-P"] if for_calls else ["-I", "-S"]  # Python starts sooner without its site packages.
    path = [_ROOT, *map(os.path.abspath, sys.path)]
    streams = [(os.POSIX_SPAWN_DUP2, requests, 0), (os.POSIX_SPAWN_DUP2, replies, 1)]
    words = [sys.executable, *flags, "-c", _PROGRAM, scratch, *path]
    return os.posix_spawn(sys.executable, words, os.environ, file_actions=streams, setsid=True)


def _fork(requests: int, replies: int, scratch: str) -> int:
    from alors.running.supervision import serve

    if guard := os.fork():
        return guard
    try:
        gc.freeze()  # Our objects are not the supervisor's to finalise.
        gc.enable()
        tempfile.tempdir = None
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.dup2(requests, 0)
        os.dup2(replies, 1)
        serve(scratch)
    finally:
        os._exit(1)


def _end(owner: int, guard: int, requests: int, replies: int, scratch: str) -> None:
    """A fork of this process may hold the pipes open, so the guard gets a signal too."""
    os.close(requests)
    if os.getpid() == owner:
        with suppress(ChildProcessError):  # Our own program may reap its children.
            if os.waitpid(guard, os.WNOHANG) == (0, 0):
                os.kill(guard, signal.SIGTERM)
                os.waitpid(guard, 0)
        shutil.rmtree(scratch, ignore_errors=True)
    os.close(replies)
