"""The kinds of instances: their files' endings, their steps, and the libraries that read them."""

import importlib.util
import os
import re
from typing import NamedTuple

from alors.errors import require_known
from alors.features.contents import PACKERS, unpacked


class BuiltInStep(NamedTuple):
    """Features that are computed, and paid for, together."""

    name: str
    version: int
    requires: tuple[str, ...]


class _Kind(NamedTuple):
    versions: dict[
        str, int
    ]  # Of each step, cheap first. Raise a version with any change to the step's names or values.
    endings: tuple[str, ...] = ()
    library: str | None = None  # The extra with the kind's name installs it.


_KINDS = {
    "file": _Kind({"sample": 1}),
    "cnf": _Kind({"sizes": 1, "base": 1}, (".cnf",), "gbdc"),
    "wcnf": _Kind({"sizes": 1, "structure": 1}, (".wcnf",)),
    "opb": _Kind({"sizes": 1, "structure": 1}, (".opb", ".wbo")),
    "mip": _Kind({"sizes": 1, "structure": 1}, (".mps", ".lp"), "highspy"),
    "smt": _Kind({"sizes": 1, "structure": 1}, (".smt2", ".smt")),
    "graph": _Kind({"sizes": 1, "structure": 1}, (".col", ".clq", ".mis", ".gr", ".edges", ".edgelist", ".el")),
    "dataset": _Kind({"summary": 1}),
}
KINDS = tuple(_KINDS)

# Journals of version 1, and the models fitted on them, hold version 1 of these steps under the name "features".
RELEASED_STEPS = {"file": "file.sample", "cnf": "cnf.base", "dataset": "dataset.summary"}

_SHARED_ENDINGS = (".dimacs", ".graph")  # Several formats use these, so the DIMACS problem line decides.
_PROBLEMS = {b"cnf": "cnf", b"wcnf": "wcnf", b"edge": "graph", b"edges": "graph", b"col": "graph", b"sp": "graph"}
_HEAD_BYTES = 1 << 16


def kind_of(path: str | os.PathLike[str]) -> str:
    """The kind that a file's ending shows, in any letter case and packed or not; or else "file".

    No ending means "dataset", because a table need not be one for classification.
    """
    ending = ending_of(path)
    if ending in _SHARED_ENDINGS and os.path.isfile(path):
        problem = re.search(rb"^p\s+(\w+)", unpacked(path, _HEAD_BYTES), re.MULTILINE)
        return _PROBLEMS.get(problem[1], "file") if problem else "file"
    return next((name for name, kind in _KINDS.items() if ending in kind.endings), "file")


def ending_of(path: str | os.PathLike[str]) -> str:
    """The ending in lower case, without that of a packer."""
    stem, ending = os.path.splitext(os.fspath(path).lower())
    return os.path.splitext(stem)[1] if ending in PACKERS else ending


def steps_of(kind: str) -> tuple[BuiltInStep, ...]:
    """A kind's steps, cheap first. The first pays for reading the file, so the others require it."""
    require_known([kind], KINDS, "kind of features")
    first, *others = (BuiltInStep(f"{kind}.{name}", version, ()) for name, version in _KINDS[kind].versions.items())
    return (first, *(step._replace(requires=(first.name,)) for step in others))


def missing_library(kind: str) -> str | None:
    """A message that names the extra, if the kind's library is not installed. This does not import it."""
    library = _KINDS[kind].library
    if library and not importlib.util.find_spec(library):
        return f"'{kind}' needs the '{kind}' extra: install alors with it, as in pip install '.[{kind}]'"
    return None
