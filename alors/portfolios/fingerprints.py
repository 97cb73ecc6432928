"""Short hashes by which a change to a command, a program or an instance is noticed."""

import hashlib
import json
import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from alors.support.files import PathLike

WRITTEN = "written"  # In place of the hash of a file that changed during a run.
_DIGITS = 16


def stamp(path: PathLike) -> str:
    """A file's size and times of change. While they stay the same, the file need not be read again."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def file_hash(path: PathLike) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGITS]


def text_hash(parts: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(list(parts)).encode()).hexdigest()[:_DIGITS]


def portable_hash(definition: Iterable[str], file_names: Collection[str]) -> str:
    """A hash of a definition without the words that name files, which may lie elsewhere on another machine."""
    return text_hash(word for word in definition if word not in file_names and word.partition("=")[2] not in file_names)


class FileHashes:
    """Hashes of programs, each of which is read only once, however many runs it makes."""

    def __init__(self, by_stamp: Mapping[str, str] | None = None) -> None:
        self._learnt = by_stamp or {}
        self._latest: dict[Path, tuple[str, str]] = {}

    def of(self, files: Mapping[str, Path]) -> dict[str, str]:
        return {name: self._hash(file) for name, file in files.items() if os.access(file, os.R_OK)}

    def after_run(self, files: Mapping[str, Path], before: Mapping[str, str]) -> dict[str, str]:
        """The hashes from before a run, with a mark for each file that has changed since."""
        after = self.of(files)
        return {name: hashed if after.get(name) == hashed else WRITTEN for name, hashed in before.items()}

    def _hash(self, file: Path) -> str:
        now = stamp(file)
        if self._latest.get(file, (None,))[0] != now:
            self._latest[file] = now, self._learnt.get(now) or file_hash(file)
        return self._latest[file][1]
