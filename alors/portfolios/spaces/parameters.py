"""A member's parameters, however they were written."""

import copy
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from alors.errors import InputError
from alors.portfolios.known.adapter import word
from alors.portfolios.spaces.document import Document, active_defaults, check
from alors.portfolios.spaces.expressions import located
from alors.portfolios.spaces.files import read_file
from alors.portfolios.spaces.table import read_table

if TYPE_CHECKING:
    from ConfigSpace import ConfigurationSpace


class Parameters:
    """A space of parameters. Only `space` imports ConfigSpace, which is too slow for solving.

    Attributes
    ----------
    names
        All parameters, in the order in which they were written.
    file
        The file that they were read from, if any.
    """

    def __init__(self, document: Document, file: Path | None = None) -> None:
        check(document)
        self.names: tuple[str, ...] = tuple(parameter["name"] for parameter in document["hyperparameters"])
        self.file = file
        self._document = document

    @classmethod
    def parse(cls, written: Any, folder: str | os.PathLike[str] = ".") -> Self:
        """Read a table as in a portfolio file, a file's name relative to `folder`, or a ConfigurationSpace."""
        if hasattr(written, "to_serialized_dict"):
            return cls(written.to_serialized_dict())
        if isinstance(written, Mapping):
            return cls(read_table(written))
        if isinstance(written, str | os.PathLike):
            with located(path := Path(folder, written)):
                return cls(read_file(path), path)
        raise InputError(f"parameters must be a table, a file's name or a ConfigurationSpace, not {written!r}")

    def space(self) -> "ConfigurationSpace":
        """A new ConfigurationSpace. Pass its configurations through `plain`."""
        from ConfigSpace import ConfigurationSpace

        try:
            return ConfigurationSpace.from_serialized_dict(copy.deepcopy(self._document))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{self.file or 'parameters'}: {error}") from error

    def defaults(self) -> dict[str, Any]:
        """The default of each parameter that is active when all have their defaults."""
        return active_defaults(self._document)

    def words(self, values: Mapping[str, Any]) -> list[str]:
        """The values as words of a command: with irace's switches, or else as ``--name=value``."""
        words = []
        for parameter in self._document["hyperparameters"]:
            if (name := parameter["name"]) in values:
                switch = (parameter.get("meta") or {}).get("switch", f"--{name}=")
                *before, prefix = switch.split(" ")
                words += [*before, prefix + word(values[name])]
        return [each for each in words if each]


def plain(configuration: Mapping[str, Any]) -> dict[str, Any]:
    """The active parameters of a configuration, as Python's own values and not NumPy's."""
    return {name: value.item() if hasattr(value, "item") else value for name, value in configuration.items()}
