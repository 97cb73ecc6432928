"""An SMT-LIB 2 script as arrays over its tokens.

The solvers' own parsers take longer to import than this takes to run, and each knows only its own solver's theories.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from alors.errors import InputError
from alors.features.contents import fault_at, fault_at_word, words_of
from alors.features.summaries import numbered

_OPAQUE = re.compile(rb';[^\n]*|"[^"]*+"(?:"[^"]*+")*+|\|[^|]*+\|')
_SIMPLE_SYMBOL = re.compile(rb"(?!\d)[\w~!@$%^&*+=<>.?/-]+")
_COMMAND = re.compile(rb"assert|check-sat|set-(?:logic|option|info)|de(?:clare|fine)-[\w-]+|echo|push|pop|reset|exit")
_STRING = b"'string"  # Stands for every string literal.


class Script(NamedTuple):
    """A list is known by the position of its opening bracket, and its head is the token after that."""

    word: np.ndarray  # The place of each token among the `words`.
    words: list[bytes]
    places: dict[bytes, int]  # The place of each word.
    depth: np.ndarray  # How many lists enclose each token, a bracket's own list included.
    lists: np.ndarray
    commands: np.ndarray

    def among(self, words: Collection[bytes]) -> np.ndarray:
        """For each of the script's words, whether it is one of these."""
        chosen = np.zeros(len(self.words), bool)
        chosen[[self.places[word] for word in words if word in self.places]] = True
        return chosen

    def headed(self, lists: np.ndarray, *heads: bytes) -> np.ndarray:
        """Those of the lists that have one of these heads."""
        return lists[self.among(heads)[self.word[lists + 1]]]


def parse(text: bytes) -> Script:
    plain = _OPAQUE.sub(_stand_in, text)
    if (stray := max(plain.find(b'"'), plain.find(b"|"))) >= 0:
        raise fault_at(plain, stray, "whole: a string or a quoted name does not end")
    spaced = plain.replace(b"(", b" ( ").replace(b")", b" ) ")
    word, words = numbered(words_of(spaced))
    steps = np.array([(each == b"(") - (each == b")") for each in words], np.int8)[word]
    depth = np.cumsum(steps, dtype=np.int32) + (steps < 0)
    if (depth < 1).any():
        raise fault_at_word(spaced, int(np.argmax(depth < 1)), "a command of SMT-LIB 2")
    if steps.sum():
        raise InputError("it is cut short, or a bracket is not closed")
    lists = np.flatnonzero(steps > 0)
    commands = lists[depth[lists] == 1]
    if not any(_COMMAND.fullmatch(words[head]) for head in word[commands + 1]):
        raise InputError("it has no command of SMT-LIB 2")
    return Script(word, words, {each: place for place, each in enumerate(words)}, depth, lists, commands)


def _stand_in(opaque: re.Match[bytes]) -> bytes:
    """One plain token for a string or a quoted name, none for a comment, and as many line ends as they held."""
    written = opaque[0]
    if written.startswith(b";"):
        return b""
    if written.startswith(b'"'):
        token = _STRING
    else:
        name = written[1:-1]
        token = name if _SIMPLE_SYMBOL.fullmatch(name) else b"'" + name.hex().encode()
    return b" " + token + b" " + b"\n" * written.count(b"\n")
