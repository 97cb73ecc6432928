"""The journal: a file with a line of JSON for each run. docs/portfolio-file.md describes its format."""

import json
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, get_origin

from alors.errors import InputError, warn

FORMAT = "alors journal"
VERSION = 1
_HEADER = json.dumps({"format": FORMAT, "version": VERSION}).encode() + b"\n"
_STATUSES = ("ok", "timeout", "memout", "crash", "other")


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One run of an algorithm or, if `algorithm` is None, of the feature command."""

    instance: str
    algorithm: str | None
    repetition: int = 1
    status: str
    time: float
    limit: float
    answer: str | None = None
    value: float | None = None
    exit_code: int | None = None
    reason: str = ""
    wall: float = 0.0
    memory: int = 0
    memory_limit: int | None = None
    features: dict[str, float | None] = field(default_factory=dict)
    output: str = ""
    command_hash: str
    program_hash: str = ""
    instance_hash: str
    instance_stamp: str = ""

    @property
    def cost(self) -> float:
        """Seconds that the run takes from a budget. A timeout costs its limit even if it slept through it."""
        return max(self.time, self.limit) if self.status == "timeout" else self.time


_TYPES: dict[str, Any] = {
    member.name: dict if get_origin(member.type) is dict else member.type for member in fields(Entry)
}


def read_journal(path: Path) -> list[Entry]:
    """The entries so far. It is safe to call while a collector writes."""
    _require_regular(path)
    return _entries(_whole_lines(path.read_bytes()), path) if path.exists() else []


class Journal:
    """A journal that only this process may add to, until it is closed or the process dies."""

    def __init__(self, path: Path) -> None:
        _require_regular(path)
        self.path = path
        self._file = path.open("a+b", buffering=0)
        try:
            self._lock()
            self.entries = self._recover()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._file.close()

    def append(self, entry: Entry) -> None:
        """Return once the entry is on the disk."""
        self._write(json.dumps(vars(entry), allow_nan=False).encode() + b"\n")
        self.entries.append(entry)

    def _lock(self) -> None:
        import fcntl  # Windows lacks it, and can still read a journal.

        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another alors collect is writing to {self.path}; wait for it, or stop it") from None

    def _recover(self) -> list[Entry]:
        """Read the entries, and leave the file ending in a whole line."""
        self._file.seek(0)
        content = self._file.read()
        whole = _whole_lines(content)
        entries = _entries(whole, self.path)
        if len(whole) < len(content):
            self._file.truncate(len(whole))
        if not whole.endswith(b"\n"):
            self._write(b"\n" if whole else _HEADER)
        return entries

    def _write(self, data: bytes) -> None:
        with _losing_nothing(self.path):
            while data:
                data = data[self._file.write(data) :]
            os.fsync(self._file.fileno())


@contextmanager
def _losing_nothing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"{error.strerror}. The earlier runs are kept, and the same command goes on from them"
        raise OSError(error.errno, message, str(path)) from error


def _require_regular(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"the journal {path} must be an ordinary file")


def _whole_lines(content: bytes) -> bytes:
    """The content without a last line that a kill, a power cut or a full disk has torn."""
    before, newline, last = content.rpartition(b"\n")
    if not newline:
        return b"" if _HEADER.startswith(last.rstrip(b"\0")) else content
    return content if _entry(last) else before + newline


def _entries(content: bytes, path: Path) -> list[Entry]:
    if not content:
        return []
    header, *lines = content.split(b"\n")
    _check_header(header, path)
    entries = {number: _entry(line) for number, line in enumerate(lines, start=2) if line.strip()}
    if damaged := [number for number, entry in entries.items() if entry is None]:
        more = f" and {len(damaged) - 1} more" if len(damaged) > 1 else ""
        warn(f"{path}: skipped the damaged line {damaged[0]}{more}; alors collect makes any run that is missing")
    return [entry for entry in entries.values() if entry]


def _check_header(line: bytes, path: Path) -> None:
    try:
        header = json.loads(line)
    except ValueError:
        header = None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InputError(f"{path} is not a journal of alors, whose first line is {_HEADER.decode().strip()}")
    if header.get("version") != VERSION:
        raise InputError(f"{path} has version {header.get('version')}, and this alors reads {VERSION}; upgrade alors")


def _entry(line: bytes) -> Entry | None:
    """The entry on a line, or None if the line is damaged."""
    try:
        entry = Entry(**{key: value for key, value in json.loads(line).items() if key in _TYPES})
    except (ValueError, TypeError, AttributeError):
        return None
    return entry if _is_sound(entry) else None


def _is_sound(entry: Entry) -> bool:
    return (
        all(_has_type(value, _TYPES[key]) for key, value in vars(entry).items())
        and all(_has_type(value, float | None) for value in entry.features.values())
        and entry.status in _STATUSES
        and 0 <= entry.time < math.inf
        and 0 < entry.limit < math.inf
    )


def _has_type(value: object, kind: Any) -> bool:
    """JSON does not tell 60 from 60.0."""
    return isinstance(value, kind) or (type(value) is int and isinstance(0.0, kind))
