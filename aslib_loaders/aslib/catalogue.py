"""ASlib's scenarios by name, pinned to one commit of its repository."""

import csv
import difflib
import functools
import os
from pathlib import Path

from alors.errors import InputError, warn
from alors.support.files import PathLike

COMMIT = "551b22beef8df17de59286b4822ef720e0aa4d6f"
DEFAULT_URL = f"https://raw.githubusercontent.com/coseal/aslib_data/{COMMIT}"

_DATA = Path(__file__).parents[1] / "data"
_RENAMED = {"PREMARSHALLING-ASTAR-2013": "CPMP-2015", "PREMARSHALLING-ASTAR-2015": "CPMP-2015"}


def aslib_names() -> list[str]:
    """The names of the scenarios that `load_aslib` can download."""
    return sorted(_checksums())


def is_aslib(source: PathLike) -> bool:
    """Whether this is to be read as ASlib rather than as a table: a folder, a zip, or a name that is no file."""
    path = Path(source).expanduser()
    return path.is_dir() or path.suffix.lower() == ".zip" or not (path.suffix or path.exists())


def example_path() -> Path:
    """The scenario that comes with the package."""
    return _DATA / "example.zip"


def locate(source: PathLike) -> Path:
    """The path itself if it exists, or else the cached copy of the scenario that this string names."""
    if (path := Path(source).expanduser()).exists():
        return path
    if not isinstance(source, str) or (name := _official_name(source)) is None:
        similar = difflib.get_close_matches(str(source).upper(), aslib_names(), n=1)
        hint = f"; did you mean the ASlib scenario {similar[0]}?" if similar and isinstance(source, str) else ""
        raise InputError(f"{source} does not exist{hint}")
    from aslib_loaders.downloads import fetch  # Its HTTP libraries take long to import.

    return fetch(f"{os.environ.get('ALORS_ASLIB_URL') or DEFAULT_URL}/{name}", f"aslib/{name}", _checksums()[name])


def _official_name(name: str) -> str | None:
    if successor := _RENAMED.get(name.upper()):
        warn(f"{name} is called {successor} today; that edition is used, and its features may differ")
    return successor or {known.upper(): known for known in _checksums()}.get(name.upper())


@functools.cache
def _checksums() -> dict[str, dict[str, str]]:
    """For each scenario, the git blob hash of each file."""
    scenarios: dict[str, dict[str, str]] = {}
    for row in csv.DictReader((_DATA / "aslib-files.csv").read_text().splitlines()):
        name, file = row["path"].split("/")
        scenarios.setdefault(name, {})[file] = f"git:{row['git_blob_sha1']}"
    return scenarios
