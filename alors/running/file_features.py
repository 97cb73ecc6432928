"""The built-in features "file", which suit any file: its size, and what its first bytes look like."""

import bz2
import gzip
import json
import lzma
import math
import os
import sys
import zlib
from collections import Counter
from collections.abc import Callable
from io import BufferedIOBase

_SAMPLE_BYTES = 1 << 17  # A few milliseconds' work, however large the file is.
_OPENERS: dict[str, Callable[[str, str], BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,  # type: ignore[dict-item]
    ".xz": lzma.LZMAFile,
}
_CLASSES = {
    "digits": b"0123456789",
    "letters": b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "spaces": b" \t",
    "minus_signs": b"-",
    "brackets": b"()[]{}<>",
    "punctuation": b".,;:",
}


def file_features(path: str) -> dict[str, float]:
    """All but `bytes` describe the start of the file, unpacked if it is compressed."""
    with _OPENERS.get(os.path.splitext(path)[1], open)(path, "rb") as file:  # type: ignore[operator]
        sample = file.read(_SAMPLE_BYTES)
    size = {"bytes": os.path.getsize(path)}
    return size | _of_bytes(sample) | _of_lines(sample) if sample.strip() else {**size}


def _of_bytes(sample: bytes) -> dict[str, float]:
    shares = {byte: count / len(sample) for byte, count in Counter(sample).items()}
    return {
        "entropy": -sum(share * math.log2(share) for share in shares.values()),
        "compressed_share": len(zlib.compress(sample, 1)) / len(sample),
        **{name: sum(shares.get(byte, 0.0) for byte in members) for name, members in _CLASSES.items()},
    }


def _of_lines(sample: bytes) -> dict[str, float]:
    lengths = sorted(len(line.split()) for line in sample.splitlines())
    words = sample.split()
    return {
        "lines": len(lengths),
        "distinct_words": len(set(words)),
        "uses_per_word": len(words) / len(set(words)),
        "words_per_line": len(words) / len(lengths),
        "median_words_per_line": lengths[len(lengths) // 2],
        "most_words_per_line": lengths[-1],
    }


def main(path: str) -> None:
    json.dump(file_features(path), sys.stdout)
