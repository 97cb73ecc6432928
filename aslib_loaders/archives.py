"""Folders and zip files, read alike, in place and within a size limit."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from bs4.dammit import UnicodeDammit

from alors.errors import InputError, listing
from alors.support.files import PathLike

MAX_BYTES = 4 * 2**30

Entry = Path | zipfile.Path  # Both have `/`, `name`, `exists`, `open` and `read_bytes`.


@contextmanager
def open_folder(source: PathLike, *markers: str) -> Iterator[Entry]:
    """Yield the one folder that holds a file named in `markers`: `source`, a folder just below it, or one in a zip."""
    path = existing(source)
    if path.is_dir():
        found = [path / name for name in markers if (path / name).exists()]
        found = found or [file for name in markers for file in path.glob(f"*/{name}")]
        yield Path(_only({str(file.parent) for file in found}, path, markers))
        return
    with open_zip(path) as archive:
        files = [PurePosixPath(name) for name in archive.namelist()]
        folder = _only({str(file.parent) for file in files if file.name in markers}, path, markers)
        yield zipfile.Path(archive, "" if folder == "." else f"{folder}/")


def _only(folders: set[str], source: Path, markers: tuple[str, ...]) -> str:
    if not folders:
        raise InputError(f"{source} holds no {' or '.join(markers)}")
    if len(folders) > 1:
        raise InputError(f"{source} holds several data sets; give one of {listing(sorted(folders))}")
    return folders.pop()


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """Open a zip file; damage that shows while it is read becomes an `InputError`."""
    try:
        with zipfile.ZipFile(path) as archive:
            # zipfile never gives more than a member's declared size, so the declaration can be trusted.
            _check_bytes(sum(member.file_size for member in archive.infolist()), f"{path}, unpacked,")
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise InputError(f"{path} is encrypted; unpack it first")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"{path} cannot be unpacked: {error}") from error


def existing(source: PathLike) -> Path:
    if not (path := Path(source).expanduser()).exists():
        raise InputError(f"{source} does not exist")
    return path


def read_text(file: Entry) -> str:
    """A file's text: Unicode as its byte-order mark says, else UTF-8, else Excel's Windows-1252."""
    if not file.exists() or file.is_dir():
        raise InputError(f"{file} is not a file")
    if isinstance(file, Path):
        _check_bytes(file.stat().st_size, str(file))
    data = file.read_bytes()
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup if data else ""
    if text is None or "\0" in text:
        raise InputError(f"{file} is not text in a known encoding; save it as UTF-8")
    return text


def _check_bytes(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{what} has {size:,} bytes; the limit is {MAX_BYTES:,}")
