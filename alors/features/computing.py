"""Computing the steps of an instance, whose file is read only once."""

import importlib
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from alors.errors import InputError, require_known
from alors.features.kinds import kind_of, missing_library, steps_of

Features = dict[str, float | None]

_last_read: dict[tuple[object, ...], object] = {}  # It holds one instance at most.


def instance_features(path: str | os.PathLike[str], kind: str | None = None) -> Features:
    """The built-in features of an instance.

    Parameters
    ----------
    path : str or Path
        The instance's file, which may be packed.
    kind : {"file", "cnf", "wcnf", "opb", "mip", "smt", "graph", "dataset"}, optional
        By default the file's ending decides, and an unknown ending means "file".

    Returns
    -------
    dict
        The value of each feature of all the kind's steps, or None where the instance does not define it.

    Raises
    ------
    InputError
        If the file is missing, damaged or of another kind.
    """
    with _errors_naming(path, kind or "built-in"):
        kind = kind or kind_of(path)
    steps = steps_of(kind)
    with _errors_naming(path, kind):
        instance = preload(kind).read(os.fspath(path))
        return {name: value for step in steps for name, value in _values(step.name, instance).items()}


def compute(step_name: str, path: str | os.PathLike[str]) -> Features:
    """The features of one step. The instance stays in memory for its other steps, until another one is read."""
    kind = step_name.partition(".")[0]
    require_known([step_name], [step.name for step in steps_of(kind)], "step")
    with _errors_naming(path, kind):
        status = os.stat(path)
        key = (kind, os.fspath(path), status.st_ino, status.st_size, status.st_mtime_ns)
        # A first step always reads: its cost then includes that, and a file that was rewritten within one tick is seen.
        if key not in _last_read or step_name == steps_of(kind)[0].name:
            _last_read.clear()
            _last_read[key] = preload(kind).read(os.fspath(path))
        return _values(step_name, _last_read[key])


def preload(kind: str) -> ModuleType:
    """Import the kind's module, and with it the libraries that it needs."""
    try:
        return importlib.import_module(f"alors.features.{kind}")
    except ModuleNotFoundError as error:
        raise ImportError(missing_library(kind) or str(error)) from error


def _values(step_name: str, instance: object) -> Features:
    kind, _, step = step_name.partition(".")
    values = getattr(preload(kind), step)(instance)
    return {name: float(value) if math.isfinite(value) else None for name, value in values.items()}


@contextmanager
def _errors_naming(path: str | os.PathLike[str], kind: str) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot compute the {kind} features of {os.fspath(path)}: {reason}") from error
