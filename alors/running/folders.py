"""A job's own working folder: a mirror of the portfolio's folder, in which what one job writes reaches no other."""

import os
import shutil
from contextlib import suppress
from fnmatch import fnmatch
from itertools import islice

# A write passes through a link, so whatever could be a stale scratch file is copied, within these limits.
_MOST_COPIES = 200
_MOST_COPIED_BYTES = 32 << 20
_MOST_ENTRIES = 32  # A subfolder with more entries is linked as a whole.
_DEEPEST = 2


def make_empty(folder: str) -> None:
    """Make the folder, or remove what is in it."""
    try:
        entries = list(os.scandir(folder))
    except FileNotFoundError:
        return os.mkdir(folder)
    for entry in entries:
        _remove(entry)


class Mirror:
    """Brings a folder in line with its source. What is already right stays, so a second time costs little."""

    def __init__(self, source: str, linked: tuple[str, ...]) -> None:
        self._source = source
        self._linked = [os.path.normpath(pattern).replace("**/", "") for pattern in linked]
        self._copies_left = _MOST_COPIES
        self._bytes_left = _MOST_COPIED_BYTES

    def fill(self, target: str, within: str = "", depth: int = 0) -> None:
        """Make `target` a mirror of the source, or of the subfolder `within` it."""
        os.makedirs(target, exist_ok=True)
        originals = {entry.name: entry for entry in os.scandir(os.path.join(self._source, within))}
        subfolders = []
        for entry in list(os.scandir(target)):
            if entry.name not in originals or not _is_current(entry, originals[entry.name]):
                _remove(entry)
                continue
            del originals[entry.name]
            if entry.is_dir(follow_symlinks=False):
                subfolders.append(entry.name)
        for name, original in originals.items():
            if depth < _DEEPEST and _is_small_folder(original) and self._take(0):
                subfolders.append(name)
            else:
                self._add(original, os.path.join(target, name), os.path.join(within, name))
        for name in subfolders:
            self.fill(os.path.join(target, name), os.path.join(within, name), depth + 1)

    def _add(self, original: os.DirEntry[str], path: str, relative: str) -> None:
        with suppress(FileNotFoundError):  # It was removed meanwhile.
            if self._may_be_written(original, relative) and self._take(original.stat().st_size):
                shutil.copy2(original, path)
            else:
                os.symlink(original, path)

    def _may_be_written(self, original: os.DirEntry[str], relative: str) -> bool:
        """Programs stay links, since they may look for their libraries beside their real place."""
        if not original.is_file() or any(fnmatch(relative, pattern) for pattern in self._linked):
            return False
        return os.access(original, os.R_OK | os.W_OK) and not os.access(original, os.X_OK)

    def _take(self, size: int) -> bool:
        if not self._copies_left or size > self._bytes_left // 2:
            return False
        self._copies_left -= 1
        self._bytes_left -= size
        return True


def _is_small_folder(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith(".") or not entry.is_dir() or not os.access(entry, os.R_OK | os.X_OK):
        return False
    with os.scandir(entry) as entries:
        names = [inner.name for inner in islice(entries, _MOST_ENTRIES + 1)]
    return len(names) <= _MOST_ENTRIES and "pyvenv.cfg" not in names


def _is_current(entry: os.DirEntry[str], original: os.DirEntry[str]) -> bool:
    """A copy has its original's time, so that a write to either shows."""
    if entry.is_symlink():
        return os.readlink(entry) == original.path
    if entry.is_dir():
        return original.is_dir()
    try:
        mine, theirs = entry.stat(), original.stat()
    except OSError:
        return False
    return (mine.st_size, mine.st_mtime_ns) == (theirs.st_size, theirs.st_mtime_ns)


def _remove(entry: os.DirEntry[str]) -> None:
    if entry.is_dir(follow_symlinks=False):
        shutil.rmtree(entry)
    else:
        os.unlink(entry)
