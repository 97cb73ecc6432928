"""Packages that import their members on first use (PEP 562), so that a command pays only for what it needs."""

import importlib
import importlib.util
import sys
from collections.abc import Callable


def lazy_members(package: str, homes: dict[str, str]) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` of a package, given the module that defines each of its members."""

    def member(name: str) -> object:
        if name in homes:
            return getattr(importlib.import_module(homes[name]), name)
        if name.isidentifier() and importlib.util.find_spec(f"{package}.{name}"):
            return importlib.import_module(f"{package}.{name}")
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    def names() -> list[str]:
        return sorted({*vars(sys.modules[package]), *homes})

    return member, names
