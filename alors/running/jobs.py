"""What a supervisor is asked to run, and what it answers."""

import signal
from typing import Any, NamedTuple

KEPT_BYTES = 2000  # Enough for an error message or the end of a traceback.

# A Python function as "module:name", its one argument, and its keyword arguments.
Call = tuple[str, str, dict[str, Any]]


class Job(NamedTuple):
    """A command or a call, and its limits.

    Attributes
    ----------
    folder : str
        The folder whose files the job may open by their relative names.
    limit : float
        Seconds of CPU time, for the whole process tree.
    words : list of str, optional
        The program and its arguments.
    call : Call, optional
        The function to call in place of a program. What it returns is the standard output.
    setup : Call, optional
        What must be loaded for the call. It is done once, and is not measured.
    working_folder : {"mirror", "empty", "shared"}
        Whether the job works in its own mirror of `folder`, in an empty folder, or in `folder` itself.
    linked : tuple of str
        Patterns for the files of `folder` that no job writes, so that a mirror need not copy them.
    files : dict of str to str, optional
        Texts to put in the working folder, by name.
    deadline : float, optional
        Seconds on the clock.
    memory : int, optional
        Bytes of resident memory, for the whole process tree.
    grace : float
        Seconds on the clock between `stop_signal`, which is sent at a time limit, and SIGKILL.
    stdin : str, optional
        The file to give as standard input, which is otherwise empty.
    copy : str, optional
        A file that receives all of the standard output.
    most_copied : int, optional
        The job fails if its standard output has more bytes than this.
    kept : int
        How many bytes to keep from the end of the standard output.
    patterns : tuple of str
        Regular expressions for the lines of the standard output that tell the result.
    """

    folder: str
    limit: float
    words: list[str] | None = None
    call: Call | None = None
    setup: Call | None = None
    working_folder: str = "mirror"
    linked: tuple[str, ...] = ()
    files: dict[str, str] | None = None
    deadline: float | None = None
    memory: int | None = None
    grace: float = 0.0
    stop_signal: int = int(signal.SIGTERM)
    stdin: str | None = None
    copy: str | None = None
    most_copied: int | None = None
    kept: int = KEPT_BYTES
    patterns: tuple[str, ...] = ()


class Outcome(NamedTuple):
    """How a job ended.

    Attributes
    ----------
    end : str
        "exit" if it ended by itself or by a signal from elsewhere; "cpu", "sleep", "deadline" or "memory" if it was
        stopped at that limit; "cancelled"; or "error" if it could not be started, or its output could not be saved.
    exit_code : int, optional
        For "exit": the exit code, or minus the number of the signal. A function that raises has the code 1.
    time, wall : float
        Seconds of CPU time, and seconds on the clock.
    memory : int
        The most bytes that were seen in use.
    stdout, stderr : str
        The end of each. For "error", `stderr` gives the reason.
    lines : str
        The lines of the standard output that match the job's patterns.
    is_cut_off : bool
        Whether a signal ended it, so that what it was writing may be incomplete.
    """

    end: str
    exit_code: int | None = None
    time: float = 0.0
    wall: float = 0.0
    memory: int = 0
    stdout: str = ""
    stderr: str = ""
    lines: str = ""
    is_cut_off: bool = False

    @property
    def output(self) -> str:
        """The last words of a run that failed."""
        return self.stdout[-KEPT_BYTES:] + self.stderr
