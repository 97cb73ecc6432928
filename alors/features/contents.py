"""The bytes of an instance's file, packed or not."""

import codecs
import importlib
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import chain, islice

from alors.errors import InputError, import_extra

PACKERS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".lzma": "lzma", ".zst": "zstd"}
_MAGIC = {".gz": b"\x1f\x8b", ".bz2": b"BZh", ".xz": b"\xfd7zXZ", ".lzma": b"]\0\0", ".zst": b"\x28\xb5\x2f\xfd"}
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"


def packed_ending(start: bytes) -> str:
    """The packer's ending for a file that starts with these bytes, or nothing if it is not packed."""
    return next((ending for ending, magic in _MAGIC.items() if start.startswith(magic)), "")


def unpacked(path: str | os.PathLike[str], most: int = -1) -> bytes:
    """The file's contents, or their first bytes."""
    with open(path, "rb") as file:
        packer = PACKERS.get(packed_ending(file.peek()))
        if packer is None:
            return file.read(most)
        module = import_extra(_ZSTD, "zstd") if packer == "zstd" else importlib.import_module(packer)
        try:
            return module.open(file).read(most)
        except MemoryError:
            raise
        except Exception as error:  # Each packer has exceptions of its own.
            raise InputError(f"the packed file is damaged or cut short ({error})") from error


def text_of(path: str) -> bytes:
    """The file's lines, each ended by a line feed. They stay bytes, because only names and comments go beyond ASCII."""
    text = unpacked(path).removeprefix(codecs.BOM_UTF8)
    if b"\0" in text:
        raise InputError("it is binary, or text in UTF-16; save it as ASCII or UTF-8")
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not text or text.isspace():
        raise InputError("the file is empty")
    return text if text.endswith(b"\n") else text + b"\n"


def words_of(text: bytes) -> Iterator[bytes]:
    """The words between blanks. A list of them all would take twenty times the text's memory."""
    return chain.from_iterable(map(bytes.split, io.BytesIO(text)))


def fault_at_word(text: bytes, number: int, expected: str) -> InputError:
    return fault_at(text, next(islice(re.finditer(rb"\S+", text), number, None)).start(), expected)


def fault_at(text: bytes, position: int, expected: str) -> InputError:
    """An error that numbers and quotes the line at this position."""
    start = text.rfind(b"\n", 0, position) + 1
    line = text[start : start + 60].partition(b"\n")[0].decode(errors="replace").strip()
    number = text.count(b"\n", 0, start) + 1
    return InputError(f"line {number} is not {expected}: {line!r}")


def file_with(text: bytes, ending: str, original: str) -> AbstractContextManager[str]:
    """The path of a file with this text and ending: the original if it will do, or else a temporary one."""
    if original.endswith(ending):
        with open(original, "rb") as file:
            if file.read() == text:
                return nullcontext(original)
    return scratch_file(text, ending)


@contextmanager
def scratch_file(text: bytes, ending: str) -> Iterator[str]:
    """The path of a temporary file with this text, for a library that reads only files."""
    import tempfile  # It is slow to import, and most files do without it.

    descriptor, path = tempfile.mkstemp(ending, "alors-")
    try:
        with open(descriptor, "wb") as file:
            file.write(text)
        yield path
    finally:
        os.remove(path)
