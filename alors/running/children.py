"""The child that a supervisor starts for a job: a program, or a worker that calls Python functions."""

import errno
import json
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from alors.running import pipes, process_tree
from alors.running.jobs import Call, Job

_JAVA_HEAP_PERCENT = 70  # The rest is for the JVM itself.
_CHANGED_SIGNALS = (signal.SIGCHLD, signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT)


class Child:
    """A forked process, and the pipes from it. On `reports` it tells of a failed start, or of the end of a call."""

    def __init__(self, life: Callable[[int], None]) -> None:
        self.stdout, stdout = os.pipe()
        self.stderr, stderr = os.pipe()
        self.reports, reports = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            _live(life, stdout, stderr, reports)
        for end in (stdout, stderr, reports):
            os.close(end)

    def close(self) -> None:
        for end in (self.stdout, self.stderr, self.reports):
            os.close(end)


def _live(life: Callable[[int], None], stdout: int, stderr: int, reports: int) -> NoReturn:
    """The child gets a session of its own, so that a script's `kill 0` does not reach the supervisor."""
    try:
        process_tree.die_with_parent()
        os.setsid()
        signal.set_wakeup_fd(-1)
        for number in _CHANGED_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        os.dup2(stdout, 1)
        os.dup2(stderr, 2)
        life(reports)
    finally:
        os._exit(1)


def start_program(job: Job, folder: str) -> Child:
    """Raise OSError if the program cannot be started."""
    words = job.words or []

    def become_program(reports: int) -> None:
        try:
            os.chdir(folder)
            if job.stdin:
                os.dup2(os.open(job.stdin, os.O_RDONLY), 0)
            _tell_java(job.memory)
            os.execvp(words[0], words)
        except OSError as error:
            pipes.send(reports, (error.errno, error.strerror, error.filename or words[0]))

    child = Child(become_program)
    with suppress(EOFError):  # The pipe closes as the program starts.
        failure = pipes.receive(child.reports)
        child.close()
        raise OSError(*failure)
    return child


def _tell_java(memory: int | None) -> None:
    """A JVM sizes its heap by the machine, and would pass a limit that it could keep. The user's own options win."""
    if memory:
        options = f"-XX:MaxRAM={memory} -XX:MaxRAMPercentage={_JAVA_HEAP_PERCENT}"
        os.putenv("JAVA_TOOL_OPTIONS", f"{options} {os.environ.get('JAVA_TOOL_OPTIONS', '')}")


class Worker(Child):
    """Calls one function after another, until it is killed. The supervisor imports them, so a new worker is warm."""

    def __init__(self) -> None:
        calls, self._calls = os.pipe()
        super().__init__(lambda reports: _serve_calls(calls, reports))
        os.close(calls)

    def is_alive(self) -> bool:
        """Only an answer shows it, since a process that was killed a moment ago still looks alive."""
        try:
            pipes.send(self._calls, None)
            return pipes.receive(self.reports) is None
        except (BrokenPipeError, EOFError):
            return False

    def begin(self, call: Call, folder: str) -> None:
        pipes.send(self._calls, (call, folder))

    def close(self) -> None:
        super().close()
        os.close(self._calls)


def _serve_calls(calls: int, reports: int) -> None:
    """The standard output carries only what the function returns. What it prints goes to the standard error."""
    answers = os.dup(1)
    os.dup2(2, 1)
    sys.stdout = sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    while True:
        request = pipes.receive(calls)
        exit_code = _answer(request[0], request[1], answers) if request else None
        sys.stderr.flush()
        pipes.send(reports, exit_code)


def _answer(call: Call, folder: str, answers: int) -> int:
    name, argument, keywords = call
    os.chdir(folder)
    try:
        pipes.write_all(answers, _as_bytes(function_named(name)(argument, **keywords)))
    except (Exception, SystemExit):
        sys.excepthook(*sys.exc_info())
        return 1
    return 0


def _as_bytes(answer: object) -> bytes:
    if isinstance(answer, dict):
        answer = json.dumps(answer, default=str)
    if answer is None or isinstance(answer, bytes):
        return answer or b""
    return str(answer).encode(errors="backslashreplace")


def function_named(name: str) -> Callable[..., Any]:
    """From "module:name", where both parts may have dots."""
    module, _, attributes = name.partition(":")
    found: Any = import_module(module)
    for attribute in attributes.split("."):
        found = getattr(found, attribute)
    return found


def set_up(call: Call) -> None:
    """Make a call in this process. Raise OSError, as for a program that cannot be started, if it fails."""
    name, argument, keywords = call
    try:
        function_named(name)(argument, **keywords)
    except (Exception, SystemExit) as error:
        raise OSError(errno.ENOEXEC, f"{type(error).__name__}: {error}", argument) from error


def load_function(name: str, folder: str) -> None:
    """Import a user's function, looking in the portfolio's folder first."""
    if folder not in sys.path:
        sys.path.insert(0, folder)
    os.chdir(folder)
    if not callable(function_named(name)):
        raise TypeError("it is no function")
