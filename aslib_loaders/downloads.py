"""Downloads that are verified before they enter the cache."""

import hashlib
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

import pooch

from alors.errors import InputError, listing

TIMEOUT_SECONDS = 30


def cache_folder() -> Path:
    """Where downloads are kept: ALORS_CACHE, or the user's cache folder."""
    return Path(os.environ.get("ALORS_CACHE") or pooch.os_cache("alors")).expanduser()


def fetch(url: str, folder: str, checksums: Mapping[str, str | None]) -> Path:
    """Return a folder of the cache that holds these files, after downloading from `url` those absent or damaged.

    A checksum is "md5:HEX" or the like, "git:HEX" for a git blob, or None for a file that may change.
    No file enters the cache until all have arrived whole.
    """
    target = cache_folder() / folder
    if wanted := [name for name, checksum in checksums.items() if not _intact(target / name, checksum)]:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".alors-") as scratch:
            advice = f"To work offline, put {listing(wanted, 10)} in {target}"
            for name in wanted:
                _download(f"{url.rstrip('/')}/{name}", Path(scratch, name), checksums[name], advice)
            target.mkdir(exist_ok=True)
            for name in wanted:
                Path(scratch, name).replace(target / name)
    return target


def _download(url: str, file: Path, checksum: str | None, advice: str) -> None:
    try:
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=2**16)(url, str(file), None)
    except OSError as error:
        raise InputError(f"cannot download {url}: {error}. {advice}") from error
    if not _intact(file, checksum):
        raise InputError(f"the download of {url} does not match its checksum and was discarded. {advice}")


def _intact(file: Path, checksum: str | None) -> bool:
    if checksum is None or not file.is_file():
        return file.is_file()
    algorithm, expected = checksum.split(":")
    if algorithm == "git":
        return hashlib.sha1(b"blob %d\0" % file.stat().st_size + file.read_bytes()).hexdigest() == expected
    return pooch.file_hash(str(file), algorithm) == expected
