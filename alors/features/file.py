"""The built-in features "file", which suit any file: its size, and what its first bytes look like."""

import math
import os
import zlib
from collections import Counter
from typing import NamedTuple

from alors.features.contents import unpacked

_SAMPLE_BYTES = 1 << 17  # A few milliseconds' work, however large the file is.
_UNPACKED_ENDINGS = (".gz", ".bz2", ".xz")
_CLASSES = {
    "digits": b"0123456789",
    "letters": b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "spaces": b" \t",
    "minus_signs": b"-",
    "brackets": b"()[]{}<>",
    "punctuation": b".,;:",
}


class FileStart(NamedTuple):
    """A file's size, and its first bytes, unpacked if its ending says that they are packed."""

    size: int
    head: bytes


def read(path: str) -> FileStart:
    if os.path.splitext(path)[1] in _UNPACKED_ENDINGS:
        return FileStart(os.path.getsize(path), unpacked(path, _SAMPLE_BYTES))
    with open(path, "rb") as file:
        return FileStart(os.path.getsize(path), file.read(_SAMPLE_BYTES))


def sample(file: FileStart) -> dict[str, float]:
    size: dict[str, float] = {"bytes": file.size}
    return size | _of_bytes(file.head) | _of_lines(file.head) if file.head.strip() else size


def _of_bytes(head: bytes) -> dict[str, float]:
    shares = {byte: count / len(head) for byte, count in Counter(head).items()}
    return {
        "entropy": -sum(share * math.log2(share) for share in shares.values()),
        "compressed_share": len(zlib.compress(head, 1)) / len(head),
        **{name: sum(shares.get(byte, 0.0) for byte in members) for name, members in _CLASSES.items()},
    }


def _of_lines(head: bytes) -> dict[str, float]:
    lengths = sorted(len(line.split()) for line in head.splitlines())
    words = head.split()
    return {
        "lines": len(lengths),
        "distinct_words": len(set(words)),
        "uses_per_word": len(words) / len(set(words)),
        "words_per_line": len(words) / len(lengths),
        "median_words_per_line": lengths[len(lengths) // 2],
        "most_words_per_line": lengths[-1],
    }
