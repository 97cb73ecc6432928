"""A solver's output is read as it comes, in bounded memory however much of it there is."""

import os
import re
from collections import deque
from collections.abc import Sequence
from io import BufferedWriter

_CHUNK_BYTES = 1 << 16  # What a pipe holds.
_LONGEST_LINE = 1 << 16
_KEPT_LINES = 20  # For each pattern, this many of the first matching lines and of the last.

Line = tuple[int, str]  # Its position in the output, and its text.


class Stream:
    """Reads one pipe. It keeps the end and the lines that match a pattern, and may copy everything to a file."""

    def __init__(self, pipe: int, kept: int, patterns: Sequence[str] = (), copy: BufferedWriter | None = None) -> None:
        os.set_blocking(pipe, False)
        self.is_open = True
        self.size = 0
        self._pipe = pipe
        self._kept = kept
        self._matches = [_Matches(pattern) for pattern in patterns]
        self._copy = copy
        self._tail = b""
        self._unfinished_line = b""
        self._searched = 0

    def fileno(self) -> int:
        return self._pipe

    @property
    def tail(self) -> str:
        return self._tail.decode(errors="replace")

    @property
    def lines(self) -> str:
        found = {line for matches in self._matches for line in (*matches.first, *matches.last)}
        return "".join(f"{text}\n" for _, text in sorted(found))

    def read(self) -> int:
        """Take in a chunk, and return its size. Call it when the pipe is readable, or when nothing writes any more."""
        try:
            chunk = os.read(self._pipe, _CHUNK_BYTES)
        except BlockingIOError:  # An idle worker, or a process outside the tree, still holds the pipe.
            chunk = b""
        self.is_open = bool(chunk)
        self.size += len(chunk)
        self._tail = (self._tail + chunk)[-self._kept :]
        if self._copy:
            self._copy.write(chunk)
        if self._matches and chunk:
            self._search(chunk)
        return len(chunk)

    def read_rest(self, *, is_cut_off: bool = False) -> None:
        """Of a program that was killed, a last line without its end may be half a number, and is not searched."""
        while self.is_open:
            self.read()
        if not is_cut_off:
            self._search(b"\n")

    def _search(self, chunk: bytes) -> None:
        whole, _, rest = (self._unfinished_line + chunk).replace(b"\r", b"\n").rpartition(b"\n")
        self._unfinished_line = rest[-_LONGEST_LINE:]
        text = whole.decode(errors="replace") + "\n"
        for matches in self._matches:
            matches.add(text, self._searched)
        self._searched += len(text)


class _Matches:
    """The first and the last lines that match one pattern."""

    def __init__(self, pattern: str) -> None:
        self.first: list[Line] = []
        self.last: deque[Line] = deque(maxlen=_KEPT_LINES)
        self._pattern = re.compile(pattern, re.MULTILINE)

    def add(self, text: str, position: int) -> None:
        end = 0
        while end < len(text) and (match := self._pattern.search(text, end)):
            start = text.rfind("\n", 0, match.start()) + 1
            end = text.find("\n", max(match.end() - 1, match.start())) + 1 or len(text)
            kept = self.first if len(self.first) < _KEPT_LINES else self.last
            kept.append((position + start, text[start : end - 1]))
