"""Outputs that appear whole or not at all."""

import errno
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alors.errors import InputError

PathLike = str | os.PathLike[str]

_SCRATCH_PREFIX = ".alors-"
# Windows cannot rename a file while any program has it or its target open, as virus scanners briefly do with new ones.
_RENAME_DELAYS = (0.1, 0.3, 1.0) if os.name == "nt" else ()


def writable(path: PathLike) -> Path:
    """Where `path` leads, if an output can be put there."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {Path(path).parent} does not exist")
    if Path(path).exists() and not (target.is_file() or target.is_dir()):
        raise InputError(f"cannot write {path}: it is a device or a pipe, not a file")
    return target


def is_empty_folder(path: Path) -> bool:
    """Whether this is a folder with nothing in it but scratch folders, such as one that a killed write left."""
    return path.is_dir() and all(entry.name.startswith(_SCRATCH_PREFIX) for entry in path.iterdir())


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same name. On success, the file or folder made there takes the place of `path`.

    Every file must be closed by then. If `path` is an empty folder, it stays and is filled: it may be someone's
    working folder or a mount point, and Windows cannot rename onto a folder.
    """
    target = writable(path)
    home = target if target.is_dir() else target.parent
    with (
        _errors_naming(path),
        tempfile.TemporaryDirectory(dir=home, prefix=_SCRATCH_PREFIX, ignore_cleanup_errors=True) as folder,
    ):
        scratch = Path(folder, target.name)
        yield scratch
        _flush(scratch)
        if target.is_dir():
            _fill(target, scratch)
            return
        if target.is_file():
            shutil.copymode(target, scratch)
        _rename(scratch, target)


def _flush(scratch: Path) -> None:
    for made in filter(Path.is_file, [scratch, *scratch.rglob("*")]):
        with made.open("rb+") as file:  # Windows flushes only a file that is open for writing.
            os.fsync(file.fileno())


def _fill(target: Path, scratch: Path) -> None:
    """Move what is in `scratch` to an empty folder. If that fails part of the way, take it back."""
    if not scratch.is_dir():
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    if not is_empty_folder(target):
        raise OSError(errno.ENOTEMPTY, os.strerror(errno.ENOTEMPTY))
    names = sorted(entry.name for entry in scratch.iterdir())
    try:
        for name in names:
            _rename(scratch / name, target / name)
    except BaseException:
        for name in names:
            if (target / name).exists():
                _rename(target / name, scratch / name)
        raise


def _rename(source: Path, target: Path) -> None:
    for delay in _RENAME_DELAYS:
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(delay)
    os.replace(source, target)


@contextmanager
def _errors_naming(path: PathLike) -> Iterator[None]:
    """Have the system's errors name the output: a full disk names no file, and the others name the scratch one."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
