"""The one form of every space: the dict that ConfigSpace serialises, built and read without importing it."""

import math
import operator
from collections.abc import Callable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from alors.errors import InputError, listing, require_known

Document = dict[str, Any]

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "EQ": operator.eq,
    "EQUALS": operator.eq,
    "NEQ": operator.ne,
    "LT": operator.lt,
    "LE": operator.le,
    "GT": operator.gt,
    "GE": operator.ge,
}


def numerical(name: str, low: float, high: float, *, integer: bool, log: bool, default: Any = None) -> Document:
    """A parameter with a range. Without a default it starts from the middle."""
    if not (math.isfinite(low) and math.isfinite(high) and low < high):
        raise InputError(f"the range of {name!r} must go from a lower number to a higher one, not {low} to {high}")
    if log and low <= 0:
        raise InputError(f"the range of {name!r} is on a log scale, so it must start above 0")
    if default is None:
        middle = math.sqrt(low * high) if log else (low + high) / 2
        default = round(middle) if integer else middle
    if not is_number(default) or not low <= default <= high:
        raise InputError(f"the default of {name!r} must be a number from {low} to {high}, not {default!r}")
    if integer and any(number != int(number) for number in (low, high, default)):
        raise InputError(f"{name!r} is an integer, but its range or default is not; a real range is like [0.0, 1.0]")
    kind = int if integer else float
    bounds = {"lower": kind(low), "upper": kind(high), "log": log}
    return {"type": f"uniform_{kind.__name__}", "name": name, **bounds, "default_value": kind(default)}


def categorical(name: str, choices: Sequence[Any], *, ordered: bool = False, default: Any = None) -> Document:
    """A parameter with choices. Without a default it starts from the first."""
    if not choices or len(set(choices)) < len(choices):
        raise InputError(f"{name!r} needs one or more choices, all different")
    if default is not None and default not in choices:
        raise InputError(f"the default of {name!r} must be one of {listing(choices, 10)}, not {default!r}")
    values = {"type": "ordinal", "sequence": [*choices]} if ordered else {"type": "categorical", "choices": [*choices]}
    return {**values, "name": name, "default_value": choices[0 if default is None else choices.index(default)]}


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def choices_of(parameter: Document) -> Sequence[Any] | None:
    return parameter.get("choices", parameter.get("sequence"))


def check(document: Document) -> None:
    """Refuse a space whose defaults cannot be run."""
    names = [parameter["name"] for parameter in document["hyperparameters"]]
    if not names:
        raise InputError("there is no parameter")
    if len(set(names)) < len(names):
        raise InputError(f"{listing({name for name in names if names.count(name) > 1})} is defined twice")
    if not allows_defaults(document):
        raise InputError("the defaults are a forbidden combination; give defaults that are allowed")


def allows_defaults(document: Document) -> bool:
    defaults, parameters = active_defaults(document), _by_name(document)
    return not any(_holds(clause, defaults, parameters) for clause in document["forbiddens"])


def active_defaults(document: Document) -> dict[str, Any]:
    parameters = _by_name(document)
    conditions = {condition["child"]: condition for condition in document["conditions"]}
    values: dict[str, Any] = {}
    for name in _parents_first(parameters, conditions):
        if name not in conditions or _holds(conditions[name], values, parameters):
            values[name] = parameters[name].get("default_value", parameters[name].get("value"))
    return {name: values[name] for name in parameters if name in values}


def _by_name(document: Document) -> dict[str, Document]:
    return {parameter["name"]: parameter for parameter in document["hyperparameters"]}


def _parents_first(parameters: dict[str, Document], conditions: dict[str, Document]) -> list[str]:
    graph = {name: _parents(conditions[name]) if name in conditions else set() for name in parameters}
    require_known([*conditions, *set().union(*graph.values())], parameters, "parameter")
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        raise InputError(f"the conditions of {listing(error.args[1][1:])} depend on each other") from error


def _parents(condition: Document) -> set[str]:
    return set().union(*map(_parents, condition["conditions"])) if "conditions" in condition else {condition["parent"]}


def _holds(clause: Document, values: dict[str, Any], parameters: dict[str, Document]) -> bool:
    """Whether a condition or a forbidden clause is true. As in ConfigSpace, an inactive parameter equals nothing."""
    kind = clause["type"].rpartition("_")[2]
    if kind in ("AND", "OR"):
        parts = (_holds(part, values, parameters) for part in clause.get("conditions") or clause["clauses"])
        return all(parts) if kind == "AND" else any(parts)
    if "left" in clause:
        pair = [values.get(clause["left"]), values.get(clause["right"])]
        return None not in pair and _COMPARISONS[clause.get("lambda", kind)](*pair)
    name = clause.get("parent") or clause["name"]
    if name not in values:
        return kind == "NEQ"
    if kind == "IN":
        return values[name] in clause["values"]
    rank = parameters[name]["sequence"].index if "sequence" in parameters[name] else lambda value: value
    return _COMPARISONS[kind](rank(values[name]), rank(clause["value"]))
