"""What a supervisor is asked to run, and what it answers."""

from typing import NamedTuple  # Each supervisor imports this module, and dataclasses are slow to import.

KEPT_BYTES = 2000  # Enough for an error message or the end of a traceback.


class Job(NamedTuple):
    """A command and its limits.

    Attributes
    ----------
    words : list of str
        The program and its arguments.
    folder : str
        The working directory.
    limit : float
        Seconds of CPU time, for the whole process tree.
    memory : int, optional
        Bytes of resident memory, for the whole process tree.
    stdin : str, optional
        The file to give as standard input, which is otherwise empty.
    copy : str, optional
        A file that receives all of the standard output.
    most_copied : int, optional
        The job fails if its standard output has more bytes than this.
    kept : int
        How many bytes to keep from the end of the standard output.
    pattern : str, optional
        A regular expression with one group, to look for in the standard output.
    """

    words: list[str]
    folder: str
    limit: float
    memory: int | None = None
    stdin: str | None = None
    copy: str | None = None
    most_copied: int | None = None
    kept: int = KEPT_BYTES
    pattern: str | None = None


class Outcome(NamedTuple):
    """How a job ended.

    Attributes
    ----------
    end : str
        "exit" if the program ended by itself or by a signal from elsewhere; "cpu", "wall" or "memory" if it was killed
        at that limit; "error" if it could not be started, or its output could not be saved.
    exit_code : int, optional
        For "exit": the program's exit code, or minus the number of the signal that ended it.
    time, wall : float
        Seconds of CPU time, and seconds on the clock.
    memory : int
        The most bytes that were seen in use.
    stdout, stderr : str
        The end of each. For "error", `stderr` gives the reason.
    match : str, optional
        The group of the pattern's last match.
    """

    end: str
    exit_code: int | None = None
    time: float = 0.0
    wall: float = 0.0
    memory: int = 0
    stdout: str = ""
    stderr: str = ""
    match: str | None = None

    @property
    def output(self) -> str:
        """The last words of a run that failed."""
        return self.stdout[-KEPT_BYTES:] + self.stderr
