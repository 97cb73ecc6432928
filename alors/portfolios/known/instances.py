"""An instance's text, for adapters that must check it or put it in their solver's dialect."""

import functools
import importlib
import os
from abc import abstractmethod

from alors.errors import InputError
from alors.portfolios.known.adapter import KnownSolver

_PACKERS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".lzma": "lzma"}


class CheckedSolver(KnownSolver):
    """A solver that is not left to find out for itself whether a file is whole."""

    def refusal(self, instance: str) -> str | None:
        try:
            return self.flaw(instance)
        except InputError as error:
            return str(error)

    @abstractmethod
    def flaw(self, instance: str) -> str | None:
        """What is wrong with a file that can be read."""


def ending(instance: str) -> str:
    """The ending of the format, such as ".mps" for ``a.MPS.gz``."""
    stem, suffix = os.path.splitext(instance.lower())
    return os.path.splitext(stem)[1] if is_packed(instance) else suffix


def is_packed(instance: str) -> bool:
    return instance.lower().endswith(tuple(_PACKERS))


def text_of(instance: str) -> str:
    """The unpacked text. The last one is remembered, since several runs and steps ask for it in a row."""
    try:
        status = os.stat(instance)
        return _read(instance, (status.st_ino, status.st_size, status.st_ctime_ns))
    except Exception as error:  # Each packer has errors of its own.
        raise InputError(f"cannot read {instance}: {error}") from error


def handed_over(instance: str, text: str) -> tuple[str, dict[str, str]]:
    """The path from which a solver reads this text, and the copy to write if the instance does not hold it as it is.

    Whether a solver can unpack a file depends on how it was built, so a packed file is always copied.
    """
    if not is_packed(instance) and text == text_of(instance):
        return instance, {}
    name = f"alors-instance{ending(instance)}"
    return name, {name: text}


@functools.lru_cache(maxsize=1)
def _read(instance: str, version: tuple[int, ...]) -> str:
    packer = importlib.import_module(_PACKERS.get(os.path.splitext(instance.lower())[1], "io"))
    with packer.open(instance, "rt", encoding="utf-8", errors="replace") as file:
        text: str = file.read()
    return text
