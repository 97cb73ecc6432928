"""Outputs that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alors.errors import InputError

PathLike = str | os.PathLike[str]


def writable(path: PathLike) -> Path:
    """Where `path` leads, if an output can be put there."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {Path(path).parent} does not exist")
    if Path(path).exists() and not (target.is_file() or target.is_dir()):
        raise InputError(f"cannot write {path}: it is a device or a pipe, not a file")
    return target


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path with the same name; the file or folder made there replaces `path` on success."""
    target = writable(path)
    with _blamed_on(path), tempfile.TemporaryDirectory(dir=target.parent, prefix=".alors-") as folder:
        scratch = Path(folder, target.name)
        yield scratch
        for made in filter(Path.is_file, [scratch, *scratch.rglob("*")]):
            with made.open("rb+") as file:
                os.fsync(file.fileno())
        if target.is_file():
            shutil.copymode(target, scratch)
        os.replace(scratch, target)


@contextmanager
def _blamed_on(path: PathLike) -> Iterator[None]:
    """Have the system's errors name the output: a full disk names no file, and the others name the scratch one."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
