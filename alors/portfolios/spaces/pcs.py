"""PCS files, in the older dialect ``x [1, 9] [3]il`` and the newer ``x integer [1, 9] [3] log``."""

import re

from alors.errors import InputError
from alors.portfolios.spaces.document import Document, categorical, numerical
from alors.portfolios.spaces.expressions import NumberedLines, listed, located, number, read_rule, unquoted
from alors.portfolios.spaces.rules import Junction, Rule, assemble

_RANGE = r"(\S+?)(?:\s+(real|integer))?\s*\[([^,]+),([^\]]+)\]\s*\[([^\]]+)\]\s*(log|il|li|i|l)?"
_CHOICES = r"(\S+?)(?:\s+(categorical|ordinal))?\s*\{(.+)\}\s*\[(.+)\]"


def read_pcs(lines: NumberedLines) -> Document:
    parameters, rules = [], []
    for place, line in lines:
        if line.startswith("{") or re.match(r"[^\s|]+\s*\|", line):
            rules.append((place, line))
        elif line.lower() not in ("conditionals:", "forbidden:"):
            with located(f"line {place}"):
                parameters.append(_parameter(line))
    named = {parameter["name"]: parameter for parameter in parameters}
    conditions: dict[str, list[Rule]] = {}
    forbidden = []
    for place, line in rules:
        with located(f"line {place}"):
            if line.startswith("{"):
                forbidden.append(read_rule(line[1:].removesuffix("}"), named))
            else:
                child, _, condition = line.partition("|")
                conditions.setdefault(child.strip(), []).append(read_rule(condition, named))
    return assemble(parameters, {child: Junction("AND", parts) for child, parts in conditions.items()}, forbidden)


def _parameter(line: str) -> Document:
    if found := re.fullmatch(_RANGE, line):
        name, kind, low, high, default, flags = found.groups("")
        integer = kind == "integer" or "i" in flags
        return numerical(name, number(low), number(high), integer=integer, log="l" in flags, default=number(default))
    if found := re.fullmatch(_CHOICES, line):
        name, kind, choices, default = found.groups("")
        return categorical(name, listed(choices), ordered=kind == "ordinal", default=unquoted(default))
    raise InputError(f"{line!r} is neither like PCS's x real [0, 1] [0.5] nor like irace's x \"-x \" r (0, 1)")
