"""The parameter files of irace."""

import random
import re
from typing import Any

from alors.errors import InputError
from alors.portfolios.spaces.document import Document, allows_defaults, categorical, choices_of, numerical
from alors.portfolios.spaces.expressions import NumberedLines, listed, located, number, read_rule
from alors.portfolios.spaces.rules import Inequality, Rule, assemble

_PARAMETER = r'(\S+)\s+"([^"]*)"\s+([co]|[ir](?:,log)?)\s*\(((?:"[^"]*"|[^|"])*)\)\s*(?:\|(.*))?'
_DRAWS = 1000  # Attempts to find defaults that are not forbidden.


def read_irace(lines: NumberedLines) -> Document:
    sections = _sections(lines)
    entries = [(place, _fields(place, line)) for place, line in sections[""]]
    domains = {name: listed(domain) for _, (name, _, _, domain, _) in entries}
    parameters: list[Document] = []
    conditions: dict[str, Rule] = {}
    forbidden: list[Rule] = []
    for place, (name, switch, kind, _, _) in entries:
        with located(f"line {place}"):
            parameters.append(_parameter(name, kind, domains) | {"meta": {"switch": switch}})
        forbidden += _beyond_bounds(name, domains) if kind[0] in "ir" else []
    named = {parameter["name"]: parameter for parameter in parameters}
    for place, (name, *_, condition) in entries:
        with located(f"line {place}"):
            conditions |= {name: read_rule(condition, named)} if condition.strip() not in ("", "TRUE") else {}
    for place, line in sections["[forbidden]"]:
        with located(f"line {place}"):
            forbidden.append(read_rule(line, named))
    return _with_allowed_defaults(assemble(parameters, conditions, forbidden))


def _sections(lines: NumberedLines) -> dict[str, NumberedLines]:
    sections: dict[str, NumberedLines] = {"": [], "[forbidden]": [], "[global]": []}
    heading = ""
    for place, line in lines:
        if line in sections:
            heading = line
        else:
            sections[heading].append((place, line))
    return sections


def _fields(place: int, line: str) -> tuple[str, ...]:
    if found := re.fullmatch(_PARAMETER, line):
        return found.groups("")
    raise InputError(f"line {place}: {line!r} is not like irace's 'name \"--switch \" r (0, 1) | condition'")


def _parameter(name: str, kind: str, domains: dict[str, list[str]]) -> Document:
    if kind in "co":
        return categorical(name, domains[name], ordered=kind == "o")
    low, high = (_bound(name, side, domains) for side in (0, 1))
    return numerical(name, low, high, integer=kind[0] == "i", log=kind.endswith("log"))


def _bound(name: str, side: int, domains: dict[str, list[str]]) -> float:
    """A bound that is another parameter reaches as far as that one does."""
    if len(domains[name]) != 2:
        raise InputError(f"the range of {name!r} needs two bounds, each a number or a parameter's name")
    bound = domains[name][side]
    others = {other: domain for other, domain in domains.items() if other != name}
    return _bound(bound, side, others) if bound in others else number(bound)


def _beyond_bounds(name: str, domains: dict[str, list[str]]) -> list[Rule]:
    sides = zip("<>", domains[name], strict=True)
    return [Inequality(name, relation, bound, to_parameter=True) for relation, bound in sides if bound in domains]


def _with_allowed_defaults(document: Document) -> Document:
    """irace has no defaults. Where the first choices and the middles are forbidden, others are drawn."""
    rng = random.Random(0)
    for _ in range(_DRAWS):
        if allows_defaults(document):
            break
        for parameter in document["hyperparameters"]:
            parameter["default_value"] = _drawn(parameter, rng)
    return document


def _drawn(parameter: Document, rng: random.Random) -> Any:
    if choices := choices_of(parameter):
        return rng.choice(choices)
    return (rng.randint if parameter["type"] == "uniform_int" else rng.uniform)(parameter["lower"], parameter["upper"])
