"""Conditions and forbidden combinations, from comparisons to ConfigSpace's clauses."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from alors.errors import InputError, listing, require_known
from alors.portfolios.spaces.document import Document, choices_of, is_number

_CONDITIONS = {"<": "LT", "=": "EQ", ">": "GT"}
_CLAUSES = {"<": "CLAUSE_LT", "=": "EQUALS", ">": "CLAUSE_GT"}


class Inequality(NamedTuple):
    """True if the parameter stands in one of the relations to the value, so that ``"<>"`` means unequal."""

    name: str
    relations: str
    value: Any
    to_parameter: bool = False  # Then the value is another parameter's name.


class Junction(NamedTuple):
    """The "AND" or the "OR" of rules."""

    kind: str
    parts: Sequence["Rule"]


Rule = Inequality | Junction


def one_of(name: str, values: Sequence[Any]) -> Rule:
    return Junction("OR", [Inequality(name, "=", value) for value in values])


def negated(rule: Rule) -> Rule:
    if isinstance(rule, Junction):
        return Junction("OR" if rule.kind == "AND" else "AND", [negated(part) for part in rule.parts])
    return rule._replace(relations="".join(relation for relation in "<=>" if relation not in rule.relations))


def assemble(parameters: list[Document], conditions: Mapping[str, Rule], forbidden: Sequence[Rule]) -> Document:
    """The space in which each parameter is active under its condition, and no forbidden rule is true."""
    named = {parameter["name"]: parameter for parameter in parameters}
    return {
        "hyperparameters": parameters,
        "conditions": [_clause(rule, named, child) for child, rule in conditions.items()],
        "forbiddens": [_clause(rule, named, None) for rule in forbidden],
    }


def _clause(rule: Rule, parameters: Mapping[str, Document], child: str | None) -> Document:
    """The condition of a child, or without a child a forbidden clause."""
    if isinstance(rule, Junction):
        return _joined(rule.kind, [_clause(part, parameters, child) for part in rule.parts], child)
    require_known([rule.name], parameters, "parameter")
    if rule.to_parameter:
        return _relation(rule, child)
    subject = {"child": child, "parent": rule.name} if child else {"name": rule.name}
    if choices := choices_of(parameters[rule.name]):
        return {"type": "IN", **subject, "values": _passing(rule, choices, "sequence" in parameters[rule.name])}
    rule = _within_range(rule, parameters[rule.name])
    kinds = _CONDITIONS if child else _CLAUSES
    return _joined("OR", [{"type": kinds[each], **subject, "value": rule.value} for each in rule.relations], child)


def _joined(kind: str, parts: list[Document], child: str | None) -> Document:
    if not parts:
        raise InputError("a condition or a forbidden combination is empty")
    if len(parts) == 1:
        return parts[0]
    return {"type": kind, "child": child, "conditions": parts} if child else {"type": kind, "clauses": parts}


def _relation(rule: Inequality, child: str | None) -> Document:
    if child:
        raise InputError(f"the condition of {child!r} compares two parameters, as only a forbidden combination may")
    sides = {"left": rule.name, "right": rule.value}
    return _joined("OR", [{"type": f"RELATION_{_CONDITIONS[each]}", **sides} for each in rule.relations], None)


def _passing(rule: Inequality, choices: Sequence[Any], ordered: bool) -> list[Any]:
    if rule.value not in choices:
        raise InputError(f"{rule.value!r} is no choice of {rule.name!r}, which has {listing(choices, 10)}")
    if not ordered and rule.relations not in ("=", "<>"):
        raise InputError(f"the choices of {rule.name!r} have no order, so none is less or greater")
    place = choices.index(rule.value)
    groups = {"<": choices[:place], "=": [choices[place]], ">": choices[place + 1 :]}
    return [choice for relation in rule.relations for choice in groups[relation]]


def _within_range(rule: Inequality, parameter: Document) -> Inequality:
    """The same rule with a value that the parameter can have, as ConfigSpace demands."""
    low, high = parameter["lower"], parameter["upper"]
    nearest = type(low)(min(max(rule.value, low), high)) if is_number(rule.value) else None
    if nearest == rule.value:
        return rule._replace(value=nearest)
    if nearest is None or rule.relations == "=":
        raise InputError(f"{rule.name!r} is compared with {rule.value!r}, but it goes from {low} to {high}")
    passes = ("<" if nearest < rule.value else ">") in rule.relations
    return rule._replace(relations=rule.relations.replace("=", "") + "=" * passes, value=nearest)
