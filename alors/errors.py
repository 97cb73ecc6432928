"""What goes wrong with users' input, and how it is said."""

import importlib
import math
import warnings
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from types import ModuleType


class InputError(ValueError):
    """The data or an argument cannot be used; the message names the file, line or id."""


class DataWarning(UserWarning):
    """The data is usable but inconsistent; the message says what was done about it."""


def warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=3)


def listing(names: Iterable[object], most: int = 5) -> str:
    """The first few names, quoted, for a message."""
    quoted = [repr(str(name)) for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" if len(quoted) > most else "")


def require_known(names: Iterable[str], known: Collection[str], kind: str) -> None:
    """Refuse names that are not among the known ones."""
    if unknown := [name for name in dict.fromkeys(names) if name not in known]:
        raise InputError(f"unknown {kind} {listing(unknown)}; known are {listing(known, 10) or 'none'}")


def require_counts(**parameters: object) -> None:
    """Refuse parameters that are not whole numbers of one or more."""
    for name, value in parameters.items():
        if not isinstance(value, Integral) or int(value) < 1:
            raise InputError(f"{name} must be a whole number of 1 or more, not {value!r}")


def require_amounts(**parameters: object) -> None:
    """Refuse parameters that are not finite numbers of zero or more."""
    for name, value in parameters.items():
        if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
            raise InputError(f"{name} must be a number of 0 or more, not {value!r}")


def require_level(level: float) -> None:
    if not 0 < level < 1:
        raise InputError(f"the level of an interval must be between 0 and 1, not {level}")


def require_type(value: object, kind: type, hint: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"give {hint}, not a {type(value).__name__}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        advice = f"this needs the '{extra}' extra: install alors with it, as in pip install '.[{extra}]'"
        if module == "surprise":
            advice += "; on an Intel Mac or musl Linux, its scikit-surprise needs a C compiler"
        raise ImportError(advice) from error
