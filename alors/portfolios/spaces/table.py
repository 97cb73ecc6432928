"""Parameters as a portfolio file gives them."""

from collections.abc import Mapping
from typing import Any

from alors.errors import InputError, require_known
from alors.portfolios.spaces.document import Document, categorical, is_number, numerical
from alors.portfolios.spaces.rules import Inequality, Junction, Rule, assemble, one_of

_EXAMPLES = '{ range = [1, 100], default = 10 } or { choices = ["on", "off"], default = "on" }'


def read_table(table: Mapping[str, Any]) -> Document:
    """Each key is a parameter, but for ``forbidden`` if it holds a list."""
    entries = dict(table)
    forbidden = entries.pop("forbidden") if isinstance(table.get("forbidden"), list | tuple) else []
    parameters = [_parameter(name, entry) for name, entry in entries.items()]
    conditions = {name: _combination(entry["when"]) for name, entry in entries.items() if "when" in entry}
    return assemble(parameters, conditions, [_combination(each) for each in forbidden])


def _parameter(name: str, entry: Any) -> Document:
    if not isinstance(entry, Mapping) or ("range" in entry) == ("choices" in entry):
        raise InputError(f"parameter {name!r} must be like {_EXAMPLES}; a name with a dot goes in quotes")
    keys = ["range", "log", "default", "when"] if "range" in entry else ["choices", "default", "when"]
    require_known(entry, keys, f"key of parameter {name!r}:")
    if "choices" in entry:
        return categorical(name, _choices(name, entry["choices"]), default=entry.get("default"))
    low, high = _range(name, entry["range"])
    if not isinstance(log := entry.get("log", False), bool):
        raise InputError(f"log of {name!r} must be true or false, not {log!r}")
    integer = isinstance(low, int) and isinstance(high, int)
    return numerical(name, low, high, integer=integer, log=log, default=entry.get("default"))


def _choices(name: str, written: Any) -> list[Any]:
    if not isinstance(written, list | tuple) or not all(isinstance(each, str | int | float) for each in written):
        raise InputError(f"the choices of {name!r} must be a list of texts, numbers or booleans, not {written!r}")
    return list(written)


def _range(name: str, written: Any) -> tuple[float, float]:
    if not isinstance(written, list | tuple) or len(written) != 2 or not all(map(is_number, written)):
        raise InputError(f"the range of {name!r} must be two numbers, such as [1, 100], not {written!r}")
    return written[0], written[1]


def _combination(written: Any) -> Rule:
    """True if each named parameter has one of its values."""
    if not isinstance(written, Mapping):
        raise InputError(f'when and forbidden take tables such as {{ restart = ["luby"] }}, not {written!r}')
    return Junction("AND", [_values(name, values) for name, values in written.items()])


def _values(name: str, written: Any) -> Rule:
    if isinstance(written, Mapping):
        low, high = _range(name, written.get("range"))
        return Junction("AND", [Inequality(name, "=>", low), Inequality(name, "<=", high)])
    return one_of(name, written if isinstance(written, list | tuple) else [written])
