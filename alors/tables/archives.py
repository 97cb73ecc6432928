"""Files, folders and packed files, read in place and within a size limit."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import webencodings

from alors.errors import InputError, listing
from alors.support.files import PathLike

MAX_BYTES = 4 * 2**30

Entry = Path | zipfile.Path  # Both have `/`, `name`, `exists`, `open` and `read_bytes`.

_BLOCK_BYTES = 2**24
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error, EOFError, NotImplementedError)


def existing(source: PathLike) -> Path:
    """The path, which must exist."""
    path = Path(source).expanduser()
    if not path.exists():
        raise InputError(f"{source} does not exist")
    return path


@contextmanager
def open_folder(source: PathLike, *markers: str) -> Iterator[Entry]:
    """Yield the one folder that holds a file named in `markers`: `source`, a folder just below it, or one in a zip."""
    path = existing(source)
    if path.is_dir():
        found = [path / name for name in markers if (path / name).exists()]
        found = found or [file for name in markers for file in path.glob(f"*/{name}")]
        yield Path(_only_folder({str(file.parent) for file in found}, path, markers))
        return
    with open_zip(path, str(path)) as archive:
        files = [PurePosixPath(name) for name in archive.namelist()]
        folder = _only_folder({str(file.parent) for file in files if file.name in markers}, path, markers)
        yield zipfile.Path(archive, "" if folder == "." else f"{folder}/")


def _only_folder(folders: set[str], source: Path, markers: tuple[str, ...]) -> str:
    if not folders:
        raise InputError(f"{source} holds no {' or '.join(markers)}")
    if len(folders) > 1:
        raise InputError(f"{source} holds several data sets; give one of {listing(sorted(folders))}")
    return folders.pop()


@contextmanager
def open_zip(file: Path | io.BytesIO, name: str) -> Iterator[zipfile.ZipFile]:
    """Open a zip file. Damage that shows while it is read becomes an `InputError`."""
    try:
        with zipfile.ZipFile(file) as archive:
            # zipfile never gives more than a member's declared size, so the declaration can be trusted.
            _check_bytes(sum(member.file_size for member in archive.infolist()), f"{name}, unpacked,")
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise InputError(f"{name} is encrypted; unpack it first")
            yield archive
    except _DAMAGE as error:
        raise InputError(f"{name} cannot be unpacked: {error}") from error


def zip_holds(path: Path, *names: str) -> bool:
    """Whether this is a zip file with a member of one of these names, in any folder."""
    try:
        with zipfile.ZipFile(path) as archive:
            return any(PurePosixPath(member).name in names for member in archive.namelist())
    except _DAMAGE:
        return False


def unpack(path: Path, member: str | None = None) -> tuple[str, bytes]:
    """The name and content of a file, or of the one that is packed in it. `member` chooses among those of a zip."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with open_zip(path, str(path)) as archive:
            name = _chosen_member(archive, path, member)
            return name, archive.read(name)
    if suffix in _OPENERS:
        return path.stem, _decompressed(path, _OPENERS[suffix])
    return path.name, read_bytes(path)


def _chosen_member(archive: zipfile.ZipFile, path: Path, wanted: str | None) -> str:
    files = [PurePosixPath(member.filename) for member in archive.infolist() if not member.is_dir()]
    files = [file for file in files if not file.name.startswith(".")]  # macOS adds a hidden twin of each file.
    if wanted is None:
        chosen = [file for file in files if file.stem.lower() not in ("readme", "license")]
    else:
        chosen = [file for file in files if wanted in (str(file), file.name, file.stem)]
    if len(chosen) != 1:
        raise InputError(f"{path} holds {listing(files, 10) or 'nothing'}; name one table with --sheet, or unpack it")
    return str(chosen[0])


def _decompressed(path: Path, opener: Callable[..., Any]) -> bytes:
    """A large content is measured before any more of it is kept, so that the limit is met before memory runs out."""
    try:
        with opener(path) as file:
            content = file.read(min(_BLOCK_BYTES, MAX_BYTES + 1))
            size = len(content)
            while size <= MAX_BYTES and (block := file.read(_BLOCK_BYTES)):
                size += len(block)
            if size > MAX_BYTES:
                raise InputError(f"{path} unpacks to too many bytes; the limit is {MAX_BYTES:,}")
            if size == len(content):
                return content
            file.seek(0)
            return file.read()
    except (*_DAMAGE, OSError) as error:
        raise InputError(f"{path} cannot be unpacked: {error}") from error


def read_bytes(file: Entry) -> bytes:
    """The content of a file."""
    if not file.exists() or file.is_dir():
        raise InputError(f"{file} is not a file")
    if isinstance(file, Path):
        _check_bytes(file.stat().st_size, str(file))
    return file.read_bytes()


def read_text(file: Entry) -> str:
    """The text of a file; see `decoded`."""
    return decoded(read_bytes(file), str(file))


def decoded(content: bytes, name: str) -> str:
    """Unicode as the byte-order mark says, and else UTF-8. A byte that is not valid there is Excel's Windows-1252."""
    text, _ = webencodings.decode(content, "utf-8", errors="as-windows-1252")
    if "\0" in text:
        raise InputError(f"{name} is not text in a known encoding; save it as UTF-8")
    return text


def _as_windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("windows-1252", "replace"), error.end


codecs.register_error("as-windows-1252", _as_windows_1252)


def _check_bytes(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{what} has {size:,} bytes; the limit is {MAX_BYTES:,}")
