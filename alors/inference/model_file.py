"""The model file: a zip of JSON and NumPy arrays, with no pickle. docs/model-file.md gives the format."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from alors.errors import InputError
from alors.inference import earlier_formats
from alors.inference.layout import Contents, is_array, model_of
from alors.inference.model import Model
from alors.support.files import PathLike, atomic

VERSION = 3
MAX_UNPACKED_BYTES = 16 * 2**30
_FORMAT = "alors-model"
_DESCRIPTION = "model.json"
_CHECKSUMS = "SHA256SUMS"


class _BeyondThisRelease(InputError):
    """A file that may well be whole, but that this release does not read."""


def load_model(path: PathLike) -> Model:
    """Read what a model file needs in order to answer. Only a file of format 1 needs more than NumPy."""
    with opened(path) as contents:
        return model_of(contents)


def is_model(path: PathLike) -> bool:
    """Whether the file is a zip whose first member is a model's. That still shows in one that was cut short."""
    with suppress(OSError, ValueError), open(path, "rb") as file:
        return file.read(2) == b"PK" and file.read(38).endswith(_DESCRIPTION.encode())
    return False


def write(contents: Contents, path: PathLike) -> None:
    values = {name: value for name, value in contents.items() if not is_array(name)}
    description = _as_json({"format": _FORMAT, "version": VERSION, "values": values})
    with atomic(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        _write_text(archive, _DESCRIPTION, description)
        for name in filter(is_array, contents):
            with archive.open(f"arrays/{name}.npy", "w", force_zip64=True) as file:
                np.save(file, np.ascontiguousarray(contents[name]), allow_pickle=False)
        _check_size(archive, path)
        _write_text(archive, _CHECKSUMS, _checksums({name: _digest(data) for name, data in _members(archive)}))


def _as_json(description: dict[str, Any]) -> str:
    try:
        return json.dumps(description, allow_nan=False, default=np.generic.item)
    except (TypeError, ValueError) as error:
        raise InputError(f"a model file holds only parameters that are text or finite numbers ({error})") from error


def _write_text(archive: zipfile.ZipFile, name: str, text: str) -> None:
    with archive.open(name, "w") as file:  # Unlike `writestr` it stamps no date, so one model gives one file.
        file.write(text.encode())


@contextmanager
def opened(path: PathLike) -> Iterator[Contents]:
    """Yield a file's contents in the current format. An error while they are put to use is blamed on the file."""
    try:
        with zipfile.ZipFile(path) as archive:
            contents = _contents(archive, _description(archive, path))
        yield contents
    except (_BeyondThisRelease, MemoryError):
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except Exception as error:  # zip, JSON and NumPy each fail in many ways on wrong bytes.
        raise InputError(f"{path} is damaged, or is not an alors model file ({error})") from error


def _description(archive: zipfile.ZipFile, path: PathLike) -> dict[str, Any]:
    _check_size(archive, path)
    description = json.loads(archive.read(_DESCRIPTION))
    if description["format"] != _FORMAT or description["version"] < 1:
        raise ValueError("it names another format")
    if (found := description["version"]) > VERSION:
        raise _BeyondThisRelease(f"{path} has format {found}, newer than this alors reads ({VERSION}): upgrade alors")
    return description


def _contents(archive: zipfile.ZipFile, description: dict[str, Any]) -> Contents:
    arrays = {}
    digests = {}
    for member, data in _members(archive):
        digests[member] = _digest(data)
        if member.endswith(".npy"):
            name = member.removeprefix("arrays/").removesuffix(".npy")
            arrays[name] = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    if archive.read(_CHECKSUMS).decode() != _checksums(digests):
        raise ValueError("its checksums do not match")
    if description["version"] < VERSION:
        return earlier_formats.READERS[description["version"]](description, arrays)
    return description["values"] | arrays


def _check_size(archive: zipfile.ZipFile, path: PathLike) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise _BeyondThisRelease(f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB")


def _members(archive: zipfile.ZipFile) -> Iterator[tuple[str, bytes]]:
    """The name and the bytes of each file that has a checksum."""
    for name in archive.namelist():
        if name != _CHECKSUMS and not name.endswith("/"):
            yield name, archive.read(name)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _checksums(digests: dict[str, str]) -> str:
    """What `sha256sum` prints for the files, sorted by name."""
    return "".join(f"{digests[name]}  {name}\n" for name in sorted(digests))
