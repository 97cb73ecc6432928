"""How a supervisor starts a program."""

import fcntl
import os
import signal
from contextlib import suppress
from typing import NamedTuple

from alors.running.jobs import Job

_JAVA_HEAP_PERCENT = 70  # The rest is for the JVM itself.
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT)


class Process(NamedTuple):
    """A program that has started, and the pipes from it."""

    pid: int
    stdout: int
    stderr: int

    def close(self) -> None:
        os.close(self.stdout)
        os.close(self.stderr)


class Launcher:
    """Starts programs that die with this process, even if nobody is left to kill them.

    Each inherits the reading end of a pipe that only we could write to. When the writing end closes, Linux signals the
    process group that owns the reading end; see O_ASYNC in fcntl(2). Unlike prctl(2), this needs no slow fork.
    """

    def __init__(self) -> None:
        self._lifeline, self._held = os.pipe()
        os.set_inheritable(self._lifeline, True)
        fcntl.fcntl(self._lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(self._lifeline, fcntl.F_SETFL, os.O_ASYNC)
        self._environment = dict(os.environ)

    def start(self, job: Job, folder: str) -> Process:
        """Raise OSError if the program cannot be started."""
        stdout, its_stdout = os.pipe()
        stderr, its_stderr = os.pipe()
        try:
            return Process(self._spawn(job, folder, its_stdout, its_stderr), stdout, stderr)
        except OSError:
            Process(0, stdout, stderr).close()
            raise
        finally:
            os.close(its_stdout)
            os.close(its_stderr)

    def _spawn(self, job: Job, folder: str, stdout: int, stderr: int) -> int:
        """The program gets a session of its own, so that a script's `kill 0` does not reach the supervisor."""
        assert job.words
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, job.stdin or os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, stdout, 1),
            (os.POSIX_SPAWN_DUP2, stderr, 2),
        ]
        os.chdir(folder)
        environment = self._environment | {"PWD": folder} | self._for_java(job.memory)
        pid = os.posix_spawnp(
            job.words[0], job.words, environment, file_actions=streams, setsid=True, setsigdef=_IGNORED_BY_PYTHON
        )
        with suppress(ProcessLookupError):
            fcntl.fcntl(self._lifeline, fcntl.F_SETOWN, -pid)
        return pid

    def _for_java(self, memory: int | None) -> dict[str, str]:
        """A JVM sizes its heap by the machine, and would pass a limit that it could keep. Users' own options win."""
        if not memory:
            return {}
        own = self._environment.get("JAVA_TOOL_OPTIONS", "")
        return {"JAVA_TOOL_OPTIONS": f"-XX:MaxRAM={memory} -XX:MaxRAMPercentage={_JAVA_HEAP_PERCENT} {own}"}
