"""A list of edges as a table, with the separators, titles and headers that people and their tools write."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from alors.errors import InputError
from alors.features.summaries import numbered

NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
_SOURCE = re.compile(r"(?i)(?:source|src|from|start|tail)[ _]?(?:node)?[ _]?(?:id)?|(?:node|vertex|id)[ _]?[1a]")
_TARGET = re.compile(
    r"(?i)(?:target|dst|dest|destination|to|end|head)[ _]?(?:node)?[ _]?(?:id)?|(?:node|vertex|id)[ _]?[2b]"
)
_WEIGHT = re.compile(r"(?i)w|weights?|cost|length|distance|capacity|value")
_ATTRIBUTES = re.compile(
    r"\{(?:[^{}\n]*?'weight': ([^,{}\n]+))?[^{}\n]*\}[ \t]*(?=[\r\n]|\Z)"
)  # As NetworkX writes them.
_MOST_LINES_ABOVE = 6
_MOST_UNNAMED_COLUMNS = 4  # Two ends, a weight and a time.


class Lines(NamedTuple):
    """A file's lines without the empty ones and the comments."""

    texts: list[str]
    numbers: Sequence[int]

    @classmethod
    def of(cls, text: str) -> Self:
        text = _ATTRIBUTES.sub(lambda attributes: attributes[1] or "1", text).replace(" -- ", " ").replace(" -> ", " ")
        if "#" in text:
            text = re.sub(r" # [^\r\n]*", "", text)
        texts = [line.strip() for line in text.splitlines()]
        kept = [place for place, line in enumerate(texts) if line.strip(',;"\t') and line[0] not in "#%"]
        return cls([texts[place] for place in kept], [place + 1 for place in kept])

    def at(self, places: list[int]) -> "Lines":
        return Lines([self.texts[place] for place in places], [self.numbers[place] for place in places])

    def after(self, count: int) -> "Lines":
        return Lines(self.texts[count:], self.numbers[count:])

    def fault(self, place: int | np.integer, fault: str) -> InputError:
        return InputError(f"line {self.numbers[int(place)]}, {self.texts[place][:60]!r}, {fault}")


class EdgeTable(NamedTuple):
    lines: Lines
    ends: np.ndarray  # Edges × 2, as they were written.
    weights: np.ndarray

    @classmethod
    def of(cls, lines: Lines) -> Self:
        separator = _separator(lines.texts)
        above = _lines_above(lines.texts, separator)
        header = _fields(lines.texts[above - 1], separator) if above else []
        body = lines.after(above)
        if not body.texts or not _names_ends(header):
            return cls.without_header(body, separator, first=int(header[:1] == [""]))
        cells = _cells(body, separator)
        # A header has no cell for a column of row numbers where blanks separate, or where R wrote it.
        header = [""] * (cells.shape[1] - len(header)) + header
        if len(header) > cells.shape[1]:
            raise body.fault(0, "has fewer columns than the header")
        source, target, weight = (_column(header, name) for name in (_SOURCE, _TARGET, _WEIGHT))
        return cls(body, cells[:, source + target], _weights(cells[:, weight], body))

    @classmethod
    def without_header(cls, lines: Lines, separator: str | None, first: int = 0) -> Self:
        """From the first column on, there are the two ends and perhaps the weight."""
        cells = _cells(lines, separator)[:, first:]
        if not 2 <= cells.shape[1] <= _MOST_UNNAMED_COLUMNS:
            raise lines.fault(0, "is not two vertices and perhaps a weight; a header 'source,target' can name the ends")
        return cls(lines, cells[:, :2], _weights(cells[:, 2:3], lines))


def _separator(texts: list[str]) -> str | None:
    """The mark that is in all the edges' lines; or None for blanks."""
    rows = texts[_MOST_LINES_ABOVE:][-100:] or texts[-1:]
    if re.match(r"\d+\s+\d+(\s|$)", rows[-1]):
        return None
    return next((mark for mark in "\t;|," if all(mark in row for row in rows)), None)


def _fields(line: str, separator: str | None) -> list[str]:
    return [field.strip(" \"'") for field in line.split(separator)]


def _column(header: list[str], name: re.Pattern[str]) -> list[int]:
    return [place for place, field in enumerate(header) if name.fullmatch(field)][:1]


def _names_ends(fields: list[str]) -> bool:
    return bool(_column(fields, _SOURCE) and _column(fields, _TARGET))


def _lines_above(texts: list[str], separator: str | None) -> int:
    """How many lines of titles and header come before the edges."""
    top = [_fields(line, separator) for line in texts[:_MOST_LINES_ABOVE]]
    last = _fields(texts[-1], separator)
    if not re.fullmatch(r"(?i)(node|vertex|id)[ _]?(\d+|[a-z])", last[0]):  # Else "node1 node2" is an edge.
        for place, fields in enumerate(top):
            if _names_ends(fields):
                return place + 1
    # Any other header shows by having words in all the columns that otherwise hold numbers.
    numeric = [place for place, field in enumerate(last) if NUMBER.fullmatch(field)]
    worded = [
        not any(NUMBER.fullmatch(field) for place, field in enumerate(fields) if place in numeric) for fields in top
    ]
    return worded.index(False) if numeric and not all(worded) else 0


def _cells(lines: Lines, separator: str | None) -> np.ndarray:
    if not lines.texts:
        return np.empty((0, 2), object)
    try:
        cells = np.loadtxt(lines.texts, object, comments=None, delimiter=separator, quotechar='"', ndmin=2)
    except ValueError:
        widths = np.array([len(line.split(separator)) for line in lines.texts])
        raise lines.fault(np.argmax(widths != widths[0]), "has more or fewer columns than the first edge") from None
    if len(cells) < len(lines.texts):
        raise InputError("a quotation mark is not closed")
    return cells


def _weights(column: np.ndarray, lines: Lines) -> np.ndarray:
    """The numbers in a table of one column or none. An edge without a weight has the weight 1."""
    if not column.size:
        return np.ones(len(column))
    cells, spellings = numbered(column[:, 0].tolist())
    words = [spelling.strip(" ()[]") or "1" for spelling in spellings]
    wrong = np.array([not NUMBER.fullmatch(word) for word in words])
    if wrong.any():
        raise lines.fault(wrong[cells].argmax(), "has a weight that is not a number")
    return np.clip([float(word.replace(",", ".")) for word in words], -1e100, 1e100)[cells]
