"""ASlib's scenarios by name, pinned to one commit of its repository."""

import csv
import difflib
import functools
import os
from pathlib import Path

from alors.errors import InputError, warn
from alors.support.files import PathLike
from alors.tables.archives import zip_holds

COMMIT = "551b22beef8df17de59286b4822ef720e0aa4d6f"
DEFAULT_URL = f"https://raw.githubusercontent.com/coseal/aslib_data/{COMMIT}"

_DATA = Path(__file__).parents[1] / "data"
_RENAMED = {"PREMARSHALLING-ASTAR-2013": "CPMP-2015", "PREMARSHALLING-ASTAR-2015": "CPMP-2015"}


def aslib_names() -> list[str]:
    """The names of the scenarios that `load_aslib` can download."""
    return sorted(_checksums())


def is_aslib(source: PathLike) -> bool:
    """Whether this is to be read as ASlib rather than as a table: a folder, a zip of one, or a name that is no file."""
    path = Path(source).expanduser()
    if path.is_file():
        return path.suffix.lower() == ".zip" and zip_holds(path, "description.txt", "feature_values.arff")
    return path.is_dir() or not (path.suffix or path.exists())


def example_path() -> Path:
    """The scenario that comes with the package."""
    return _DATA / "example.zip"


def locate(source: PathLike) -> Path:
    """The path itself if it exists, or else the cached copy of the scenario that this string names."""
    path = Path(source).expanduser()
    if path.exists():
        return path
    if not isinstance(source, str):
        raise InputError(f"{source} does not exist")
    name = _official_name(source)
    from aslib_loaders.downloads import fetch  # Its HTTP libraries take long to import.

    url = os.environ.get("ALORS_ASLIB_URL") or DEFAULT_URL
    return fetch(f"{url}/{name}", f"aslib/{name}", _checksums()[name])


def _official_name(name: str) -> str:
    if successor := _RENAMED.get(name.upper()):
        warn(f"{name} is called {successor} today; that edition is used, and its features may differ")
        return successor
    known = {official.upper(): official for official in _checksums()}
    if name.upper() in known:
        return known[name.upper()]
    similar = difflib.get_close_matches(name.upper(), known, n=1)
    hint = f"; did you mean the ASlib scenario {known[similar[0]]}?" if similar else ""
    raise InputError(f"{name} does not exist{hint}")


@functools.cache
def _checksums() -> dict[str, dict[str, str]]:
    """For each scenario, the git blob hash of each file."""
    scenarios: dict[str, dict[str, str]] = {}
    for row in csv.DictReader((_DATA / "aslib-files.csv").read_text().splitlines()):
        name, file = row["path"].split("/")
        scenarios.setdefault(name, {})[file] = f"git:{row['git_blob_sha1']}"
    return scenarios
