"""Users' names, made short enough for a plot and kept distinct. Draw them with `parse_math=False`."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest

_LINE = 20  # letters


def labels(names: Iterable[object], most: int) -> list[str]:
    """Each name on one line of at most so many letters.

    A long name keeps its ends, and the places at which it first differs from each other name. Names that would still
    look alike are numbered.
    """
    texts = ["".join(letter if letter.isprintable() else " " for letter in str(name)) for name in names]
    short = [_shortened(text, texts, most) for text in texts]
    counts = Counter(short)
    marks = [f" #{place}" if counts[label] > 1 else "" for place, label in enumerate(short, 1)]
    return [_shortened(text, texts, most - len(mark)) + mark for text, mark in zip(texts, marks, strict=True)]


def wrapped(names: Iterable[object]) -> list[str]:
    """Each name on one line or, if it is long, on two."""
    return [_in_two_lines(label) if len(label) > _LINE else label for label in labels(names, 2 * _LINE - 2)]


def _shortened(text: str, others: list[str], most: int) -> str:
    if len(text) <= most:
        return text
    anchors = {0, len(text) - 1, *(_first_difference(text, other) for other in others if other != text)}
    nearest_first = sorted(range(len(text)), key=lambda place: min(abs(place - anchor) for anchor in anchors))
    candidates = (_only(text, set(nearest_first[:count])) for count in range(most, 0, -1))
    return next(label for label in candidates if len(label) <= most)


def _first_difference(text: str, other: str) -> int:
    return next(place for place, (one, another) in enumerate(zip_longest(text, other)) if one != another)


def _only(text: str, kept: set[int]) -> str:
    """The letters at these places, with an ellipsis for each stretch between them."""
    return re.sub("\0+", "…", "".join(letter if place in kept else "\0" for place, letter in enumerate(text)))


def _in_two_lines(label: str) -> str:
    """The break comes after a space if both lines then fit, or else after another mark, or else within a word."""
    places = range(_LINE, len(label) - _LINE - 1, -1)
    place = max(places, key=lambda place: (label[place - 1] == " ", not label[place - 1].isalnum()))
    return f"{label[:place].rstrip()}\n{label[place:]}"
