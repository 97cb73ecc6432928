"""What PCS and irace's files share: numbers, lists and conditions."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from alors.errors import InputError, require_known
from alors.portfolios.spaces.document import Document, choices_of
from alors.portfolios.spaces.rules import Inequality, Junction, Rule, negated

_TOKEN = re.compile(r""""[^"]*"|'[^']*'|%in%|[<>=!]=|&&|\|\||[^\s"'%<>=!&|(){},]+|\S""")
_RELATIONS = {"==": "=", "=": "=", "!=": "<>", "<": "<", "<=": "<=", ">": ">", ">=": "=>"}


NumberedLines = list[tuple[int, str]]


@contextmanager
def located(place: object) -> Iterator[None]:
    """Say where a mistake is."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def read_rule(text: str, parameters: Mapping[str, Document]) -> Rule:
    """Comparisons of parameters, joined by and, or, not and brackets. A comma means "and"."""
    return _ExpressionParser(text, parameters).whole()


def number(text: str) -> int | float:
    try:
        value = float(text)
    except ValueError:
        raise InputError(f"{text!r} is not a number") from None
    return int(value) if value.is_integer() else value


def unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] in "\"'" else text


def listed(text: str) -> list[str]:
    return [unquoted(each) for each in re.findall(r'\s*("[^"]*"|[^,\s][^,]*)', text)]


class _ExpressionParser:
    def __init__(self, text: str, parameters: Mapping[str, Document]) -> None:
        self._tokens = _TOKEN.findall(text)[::-1]
        self._text = text.strip()
        self._parameters = parameters

    def whole(self) -> Rule:
        rule = self._either()
        if self._tokens:
            raise self._unreadable()
        return rule

    def _either(self) -> Rule:
        return Junction("OR", self._several(self._both, "||", "|"))

    def _both(self) -> Rule:
        return Junction("AND", self._several(self._single, "&&", "&", ","))

    def _single(self) -> Rule:
        if self._accept("!"):
            return negated(self._single())
        if self._accept("("):
            rule = self._either()
            self._expect(")")
            return rule
        name, operator = self._next(), self._expect("%in%", "in", *_RELATIONS)
        require_known([name], self._parameters, "parameter")
        if operator in _RELATIONS:
            return self._comparison(name, _RELATIONS[operator], self._next())
        return Junction("OR", [self._comparison(name, "=", token) for token in self._members()])

    def _members(self) -> list[str]:
        if self._tokens[-2:] == ["(", "c"]:
            self._next()
        if not self._accept("(", "{"):
            return [self._next()]
        members = self._several(self._next, ",")
        self._expect(")", "}")
        return members

    def _comparison(self, name: str, relations: str, token: str) -> Rule:
        if choices := choices_of(self._parameters[name]):
            is_parameter = token in self._parameters and token not in choices
            return Inequality(name, relations, unquoted(token), is_parameter)
        if token in self._parameters:
            return Inequality(name, relations, token, to_parameter=True)
        return Inequality(name, relations, number(unquoted(token)))

    def _several(self, read: Callable[[], Any], *separators: str) -> list[Any]:
        parts = [read()]
        while self._accept(*separators):
            parts.append(read())
        return parts

    def _accept(self, *tokens: str) -> str | None:
        return self._next() if self._tokens and self._tokens[-1] in tokens else None

    def _expect(self, *tokens: str) -> str:
        if token := self._accept(*tokens):
            return token
        raise self._unreadable()

    def _next(self) -> str:
        if not self._tokens:
            raise self._unreadable()
        return str(self._tokens.pop())

    def _unreadable(self) -> InputError:
        return InputError(f"cannot read {self._text!r}; it may compare parameters, but not calculate with them")
