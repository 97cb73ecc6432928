"""Downloads that are verified before they enter the cache."""

import hashlib
import os
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

import pooch

from alors.errors import InputError, listing
from alors.tables.archives import zip_holds

TIMEOUT_SECONDS = 30
RETRY_DELAYS = (1, 3)  # Seconds before each further try.

_PASSING_FAULTS = (408, 429, 500, 502, 503, 504)  # The HTTP statuses that are worth another try.


def cache_folder() -> Path:
    """Where downloads are kept: ALORS_CACHE, or the user's cache folder."""
    return Path(os.environ.get("ALORS_CACHE") or pooch.os_cache("alors")).expanduser()


def fetch(url: str, folder: str, checksums: Mapping[str, str]) -> Path:
    """Return a folder of the cache that holds these files, after downloading from `url` those absent or damaged.

    A checksum is "md5:HEX" or the like, or "git:HEX" for a git blob. A zip file that may change has "holds:NAME",
    with the name of a member that it must have. No file enters the cache until all have arrived whole.
    """
    target = cache_folder() / folder
    wanted = [name for name, checksum in checksums.items() if not _is_intact(target / name, checksum)]
    if not wanted:
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    advice = f"To work offline, put {listing(wanted, 10)} in {target}"
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".alors-", ignore_cleanup_errors=True) as scratch:
        for name in wanted:
            _download(f"{url.rstrip('/')}/{name}", Path(scratch, name), checksums[name], advice)
        target.mkdir(exist_ok=True)
        for name in wanted:
            Path(scratch, name).replace(target / name)
    return target


def _download(url: str, file: Path, checksum: str, advice: str) -> None:
    """Try again after a fault that may pass: a broken connection, a busy server, or a wrong body."""
    for delay in (0, *RETRY_DELAYS):
        time.sleep(delay)
        try:
            pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=2**16)(url, str(file), None)
        except OSError as error:
            fault = f"cannot download {url}: {error}"
            response = getattr(error, "response", None)
            if response is not None and response.status_code not in _PASSING_FAULTS:
                break
        else:
            if _is_intact(file, checksum):
                return
            fault = f"the download of {url} does not match its checksum and was discarded"
    raise InputError(f"{fault}. {advice}")


def _is_intact(file: Path, checksum: str) -> bool:
    if not file.is_file():
        return False
    kind, expected = checksum.split(":")
    if kind == "git":
        return hashlib.sha1(b"blob %d\0" % file.stat().st_size + file.read_bytes()).hexdigest() == expected
    if kind == "holds":
        return zip_holds(file, expected)
    return pooch.file_hash(str(file), kind) == expected
