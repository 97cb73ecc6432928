"""The journal: a file with a line of JSON for each record, to which several processes may append."""

import json
import os
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from alors.errors import InputError, warn
from alors.portfolios.earlier_journals import MIGRATIONS
from alors.portfolios.file import PortfolioFile
from alors.portfolios.records import Record, line_of, record_on
from alors.support.files import atomic

FORMAT = "alors journal"
VERSION = 2
HEADER = json.dumps({"format": FORMAT, "version": VERSION}).encode() + b"\n"
# Each lock is on one byte of the file.
_APPENDING = 0
_COLLECTING = 1


def read_journal(portfolio: PortfolioFile) -> list[Record]:
    """The records so far. It is safe to call while others append, and it does not change the file."""
    path = portfolio.journal_path
    lines = journal_lines(portfolio)
    records = {number: record_on(line) for number, line in enumerate(lines, start=2) if line.strip()}
    if damaged := [number for number, record in records.items() if record is None]:
        more = f" and {len(damaged) - 1} more" if len(damaged) > 1 else ""
        warn(f"{path}: skipped the damaged line {damaged[0]}{more}; alors collect makes any run that is missing")
    return [record for record in records.values() if record is not None]


def journal_lines(portfolio: PortfolioFile) -> list[bytes]:
    """The whole lines after the header, in today's version."""
    path = portfolio.journal_path
    _require_regular(path)
    content = _whole_lines(path.read_bytes()) if path.exists() else b""
    if not content:
        return []
    header, *lines = content.splitlines()
    version = _version(header, path)
    return lines if version == VERSION else MIGRATIONS[version](lines, portfolio)


def append(portfolio: PortfolioFile, records: Iterable[Record]) -> None:
    """Return once the records are on the disk."""
    with _writable(portfolio) as file:
        _write(file, b"".join(map(line_of, records)))


@contextmanager
def collecting(portfolio: PortfolioFile) -> Iterator[None]:
    """Keep other collectors out, until the block ends or this process dies. Solves may still be recorded."""
    append(portfolio, [])
    with portfolio.journal_path.open("a+b") as file:
        try:
            _lock(file, _COLLECTING, wait=False)
        except (BlockingIOError, PermissionError):
            raise InputError(f"another alors collect is writing to {file.name}; wait for it, or stop it") from None
        yield


@contextmanager
def _writable(portfolio: PortfolioFile) -> Iterator[BinaryIO]:
    """The file, locked for one append, in today's version and ending in a whole line."""
    path = portfolio.journal_path
    _require_regular(path)
    while True:
        with _losing_nothing(path), path.open("a+b", buffering=0) as file:
            _lock(file, _APPENDING, wait=True)
            if not os.path.samestat(os.fstat(file.fileno()), path.stat()):  # Another process has migrated it.
                continue
            _mend_end(file, path)
            if os.pread(file.fileno(), len(HEADER), 0) == HEADER:
                yield file
                return
            lines = journal_lines(portfolio)
            with atomic(path) as scratch:
                scratch.write_bytes(HEADER + b"".join(line + b"\n" for line in lines))


def _lock(file: BinaryIO, byte: int, *, wait: bool) -> None:
    """A lock that belongs to the open file, so that it keeps other threads out too; see fcntl(2)."""
    import fcntl  # Windows lacks it, and can still read a journal.

    region = struct.pack("hhqqi4x", fcntl.F_WRLCK, os.SEEK_SET, byte, 1, 0)
    fcntl.fcntl(file, fcntl.F_OFD_SETLKW if wait else fcntl.F_OFD_SETLK, region)


def _mend_end(file: BinaryIO, path: Path) -> None:
    size = os.fstat(file.fileno()).st_size
    if size and os.pread(file.fileno(), 1, size - 1) == b"\n":
        return
    whole = _whole_lines(path.read_bytes())
    if whole:
        _version(whole.splitlines()[0], path)  # A foreign file is left as it is.
    file.truncate(len(whole))
    if not whole.endswith(b"\n"):
        _write(file, b"\n" if whole else HEADER)


def _write(file: BinaryIO, data: bytes) -> None:
    while data:
        data = data[file.write(data) :]
    os.fsync(file.fileno())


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
        return b"" if HEADER.startswith(last.rstrip(b"\0")) else content
    try:
        json.loads(last)
    except ValueError:
        return before + newline
    return content


def _version(line: bytes, path: Path) -> int:
    try:
        header = json.loads(line)
    except ValueError:
        header = None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InputError(f"{path} is not a journal of alors, whose first line is {HEADER.decode().strip()}")
    if header.get("version") not in (VERSION, *MIGRATIONS):
        raise InputError(f"{path} has version {header.get('version')}, and this alors reads {VERSION}; upgrade alors")
    return int(header["version"])
