"""The options that say how to read a table. Each question that a table leaves open is answered by some of them."""

import functools
from collections.abc import Callable, Collection, Mapping
from typing import Any

import click

from alors.errors import InputError
from alors.tables.questions import option_name
from alors.tables.table import DECIMAL_MARKS
from aslib_loaders.tables.names import Role

Command = Callable[..., None]


def _pairs(_: click.Context, option: click.Option, settings: tuple[str, ...]) -> dict[str, str] | None:
    pairs = {}
    for setting in settings:
        key, equals, said = setting.rpartition("=")
        if not equals:
            raise click.BadParameter(f"{setting!r} is not {option.metavar}")
        pairs[key] = said.strip().lower()
    return pairs or None


# Each is a keyword of `load_tables` and `load_runs`, and None unless the user gives it.
READING_OPTIONS: dict[str, dict[str, Any]] = {
    "measure": {"metavar": "NAME", "help": "Performance measure, where the source has several."},
    "roles": {
        "metavar": "COLUMN=ROLE",
        "multiple": True,
        "callback": _pairs,
        "help": f"What a table's column means; may be repeated. Roles: {', '.join(Role)}.",
    },
    "words": {
        "metavar": "WORD=MEANING",
        "multiple": True,
        "callback": _pairs,
        "help": "What a cell says of its run, as in warning=failed, status:2=ok or -1=never-run; may be repeated.",
    },
    "header": {"metavar": "NAMES", "help": "The columns of a table of runs without a header, separated by commas."},
    "unit": {"metavar": "UNIT", "help": "The unit of values that state none, such as ms."},
    "decimal": {"type": click.Choice(list(DECIMAL_MARKS)), "help": "The decimal mark, where the cells do not show it."},
    "blank_timeouts": {"is_flag": True, "help": "What a table's blank cells are."},
    "piled_timeouts": {"is_flag": True, "help": "What times are that pile up below the cutoff."},
    "keep_failed_values": {"is_flag": True, "help": "Whether the quality of a run that did not finish stands."},
    "distrust": {"metavar": "NAMES", "help": "The algorithms that are wrong where answers tie; or all, or none."},
    "sheet": {"metavar": "NAME", "help": "The sheet of a workbook, or member of a zip, that holds the runs."},
}


def gathered_options(options: Mapping[str, Mapping[str, Any]]) -> Callable[[Command], Command]:
    """Add these options; the command receives those that were `given`, in one dict."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapped(**others: Any) -> None:
            given = {name: value for name in options if (value := others.pop(f"given_{name}")) is not None}
            command(given=given, **others)

        decorated: Command = wrapped
        for name, settings in reversed(list(options.items())):
            decorated = click.option(option_name(name), f"given_{name}", default=None, **settings)(decorated)
        return decorated

    return decorate


reading_options = gathered_options(READING_OPTIONS)


def only(given: dict[str, Any], allowed: Collection[str], kind: str) -> dict[str, Any]:
    """The given options, which must all be allowed with this kind of input."""
    if foreign := [option_name(name) for name in given if name not in allowed]:
        raise InputError(f"{', '.join(foreign)} cannot be used with {kind}")
    return given
