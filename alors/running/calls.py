"""The worker: a fork of a supervisor, which calls one Python function after another until it is killed."""

import errno
import json
import os
import signal
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, NoReturn

from alors.running import pipes, process_tree
from alors.running.jobs import Call


class Worker:
    """The supervisor imports the functions, so a new worker is warm. On `reports` it tells how each call has ended."""

    def __init__(self) -> None:
        self.stdout, answers = os.pipe()
        self.stderr, printed = os.pipe()
        self.reports, reports = os.pipe()
        calls, self._calls = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            _live(calls, reports, answers, printed)
        for end in (answers, printed, reports, calls):
            os.close(end)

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
        for end in (self.stdout, self.stderr, self.reports, self._calls):
            os.close(end)


def _live(calls: int, reports: int, answers: int, printed: int) -> NoReturn:
    """What a function returns stands for its standard output. What it prints goes to the standard error."""
    try:
        process_tree.die_with_parent()
        os.setsid()
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        for stream in (1, 2):
            os.dup2(printed, stream)
        sys.stdout = sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
        while True:
            request = pipes.receive(calls)
            exit_code = _answer(request[0], request[1], answers) if request else None
            sys.stderr.flush()
            pipes.send(reports, exit_code)
    finally:
        os._exit(1)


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
