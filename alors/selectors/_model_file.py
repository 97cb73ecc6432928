"""The model file: a zip of JSON and NumPy arrays, with no pickle. docs/model-file.md gives the format."""

import hashlib
import json
import zipfile
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from alors.errors import InputError
from alors.selectors._model_parts import Migration, Reader, Writer
from alors.support.files import PathLike, atomic

if TYPE_CHECKING:
    from alors.selectors.recommender import Alors

# MIGRATIONS[0] takes each object of format 1 to format 2, and so on. To change what a stored class keeps, append one.
MIGRATIONS: list[Migration] = []
MAX_UNPACKED_BYTES = 16 * 2**30
_FORMAT, _CONTENT, _CHECKSUMS = "alors-model", "model.json", "SHA256SUMS"


class _Unreadable(InputError):
    """A file that may well be whole, but is beyond this release."""


def version() -> int:
    return len(MIGRATIONS) + 1


def save(model: "Alors", path: PathLike) -> None:
    writer = Writer()
    content = {"format": _FORMAT, "version": version(), "model": writer.encode(model)}
    with atomic(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        _write_text(archive, _CONTENT, json.dumps(content, allow_nan=False))
        for number, array in enumerate(writer.arrays):
            with archive.open(f"arrays/{number}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
        _check_size(archive, path)
        _write_text(archive, _CHECKSUMS, _checksums(archive))


def _write_text(archive: zipfile.ZipFile, name: str, text: str) -> None:
    with archive.open(name, "w") as file:  # unlike `writestr` it stamps no date, so one model gives one file
        file.write(text.encode())


def load(path: PathLike) -> "Alors":
    try:
        with zipfile.ZipFile(path) as archive:
            content = _content(archive, path)
            reader = Reader(cache(partial(_array, archive)), MIGRATIONS[content["version"] - 1 :])
            model = reader.decode(content["model"])
        model.schedule(model.scenario_.features.head(1))  # parts that do not fit together fail here, and not in use
    except _Unreadable:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except Exception as error:  # zip, JSON, NumPy and pandas each fail in many ways on wrong bytes
        raise InputError(f"{path} is damaged, or is not an alors model file ({error})") from error
    return model


def _content(archive: zipfile.ZipFile, path: PathLike) -> dict[str, Any]:
    _check_size(archive, path)
    content = json.loads(archive.read(_CONTENT))
    if content["format"] != _FORMAT or content["version"] < 1:
        raise ValueError("it names another format")
    if (found := content["version"]) > version():
        raise _Unreadable(f"{path} has format {found}, newer than this alors reads ({version()}): upgrade alors")
    if archive.read(_CHECKSUMS).decode() != _checksums(archive):
        raise ValueError("its checksums do not match")
    return content


def _check_size(archive: zipfile.ZipFile, path: PathLike) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise _Unreadable(f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB")


def _checksums(archive: zipfile.ZipFile) -> str:
    """What `sha256sum` prints for the other files, sorted by name."""
    names = sorted(name for name in archive.namelist() if name != _CHECKSUMS and not name.endswith("/"))
    return "".join(f"{_digest(archive, name)}  {name}\n" for name in names)


def _digest(archive: zipfile.ZipFile, name: str) -> str:
    with archive.open(name) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]


def _array(archive: zipfile.ZipFile, number: int) -> np.ndarray:
    with archive.open(f"arrays/{number}.npy") as file:
        return np.lib.format.read_array(file, allow_pickle=False)
