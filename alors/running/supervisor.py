"""Start a supervisor and talk to it. `alors.running.supervision` is the other side."""

import json
import os
import select
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from alors.errors import InputError
from alors.running.jobs import Job, Outcome

_PROGRAM = "import sys; sys.path.append(sys.argv[1]); from alors.running.supervision import serve; serve()"
_POLL_MILLISECONDS = 20  # How soon an abandoned job is noticed.


def require_supported_system() -> None:
    if sys.platform != "linux" or not os.path.exists(f"/proc/self/task/{os.getpid()}/children"):
        raise InputError(
            "running solvers is supported only on Linux (with /proc/PID/task/TID/children), where alors can measure "
            "and stop all of a solver's processes. On Windows use WSL 2, and on macOS a container"
        )


class Supervisor:
    """A process that runs one job at a time under its limits. Closing it, or dying, kills whatever it runs."""

    def __init__(self) -> None:
        require_supported_system()
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _PROGRAM, str(Path(__file__).parents[2])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # It must survive a signal to our process group, in order to clean up.
        )
        assert self._process.stdin and self._process.stdout
        self._requests = self._process.stdin
        self._replies = self._process.stdout

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Return when the supervisor and all that it ran are gone."""
        with suppress(BrokenPipeError):
            self._requests.close()
        self._replies.close()
        self._process.wait()

    def run(self, job: Job, is_abandoned: Callable[[], bool] = lambda: False) -> Outcome:
        """Run a job to its end. Raise InterruptedError once nobody wants its outcome; then close the supervisor."""
        with suppress(BrokenPipeError):  # The missing reply will tell.
            self._requests.write(json.dumps(job).encode() + b"\n")
            self._requests.flush()
        replies = b""
        while not replies.endswith(b"]\n"):
            if not (more := self._read(is_abandoned)):
                _kill_group(replies.partition(b"\n")[0])
                raise ChildProcessError("the process that supervises a solver was killed")
            replies += more
        return Outcome(*json.loads(replies.splitlines()[-1]))

    def _read(self, is_abandoned: Callable[[], bool]) -> bytes:
        poller = select.poll()
        poller.register(self._replies, select.POLLIN)
        while not is_abandoned():
            if poller.poll(_POLL_MILLISECONDS):
                return os.read(self._replies.fileno(), 1 << 16)
        raise InterruptedError


def _kill_group(solver: bytes) -> None:
    """Do what can still be done for a supervisor that died after it had sent its solver's process id."""
    if solver.isdigit():
        with suppress(ProcessLookupError):
            os.killpg(int(solver), signal.SIGKILL)
