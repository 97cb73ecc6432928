"""A solver's output is read as it comes, in bounded memory however much of it there is."""

import os
import re
from io import BufferedWriter

_CHUNK_BYTES = 1 << 16  # What a pipe holds.
_LONGEST_LINE = 1 << 16


class Stream:
    """Reads one pipe. It keeps the end, looks for a pattern, and may copy everything to a file."""

    def __init__(self, pipe: int, kept: int, pattern: str | None = None, copy: BufferedWriter | None = None) -> None:
        os.set_blocking(pipe, False)
        self.is_open = True
        self.size = 0
        self.match: str | None = None
        self._pipe = pipe
        self._kept = kept
        self._pattern = None if pattern is None else re.compile(pattern, re.MULTILINE)
        self._copy = copy
        self._tail = b""
        self._unfinished_line = b""

    def fileno(self) -> int:
        return self._pipe

    @property
    def tail(self) -> str:
        return self._tail.decode(errors="replace")

    def read(self) -> None:
        """Take in a chunk. Call it when the pipe is readable or all writers are gone."""
        try:
            chunk = os.read(self._pipe, _CHUNK_BYTES)
        except BlockingIOError:  # A process outside the tree still holds the pipe.
            chunk = b""
        self.is_open = bool(chunk)
        self.size += len(chunk)
        self._tail = (self._tail + chunk)[-self._kept :]
        if self._copy:
            self._copy.write(chunk)
        if self._pattern:
            self._search(self._pattern, chunk or b"\n")

    def read_rest(self) -> None:
        while self.is_open:
            self.read()

    def _search(self, pattern: re.Pattern[str], chunk: bytes) -> None:
        lines, _, rest = (self._unfinished_line + chunk).replace(b"\r", b"\n").rpartition(b"\n")
        self._unfinished_line = rest[-_LONGEST_LINE:]
        if lines and (matches := pattern.findall(lines.decode(errors="replace"))):
            self.match = matches[-1]
