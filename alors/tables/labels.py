"""Names and words as people type them, made comparable."""

import functools
import re
import unicodedata

import numpy as np
import pandas as pd

MISSING = frozenset(["", "?", "-", "--", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null"])
BOOLEANS = {
    **dict.fromkeys(["true", "yes", "1", "t", "y"], True),
    **dict.fromkeys(["false", "no", "0", "f", "n"], False),
}

# Spaces that only look like the plain one, and characters that do not show at all.
_INVISIBLE = str.maketrans(
    dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " ")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")
)


def visible(text: str) -> str:
    """The text as it looks, so that two names that look alike are one."""
    return (text if text.isascii() else unicodedata.normalize("NFC", text.translate(_INVISIBLE))).strip()


def loosely_spelt(labels: pd.Index) -> pd.Index:
    """The labels without their differences in case, width and a final full stop."""
    return labels.str.normalize("NFKC").str.casefold().str.rstrip(".")


def as_text(cell: object) -> str:
    """A cell of any type as text, which is empty if the cell is missing."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell is pd.NA or cell is pd.NaT or (isinstance(cell, float) and np.isnan(cell)):
        return ""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def is_missing(cell: object) -> bool:
    """Whether the cell is empty, or one of the usual signs for that."""
    text = as_text(cell).lower()
    return text in MISSING or text == "none"


def plain(name: object) -> str:
    """A column's name or a word without regard to case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", str(name)).casefold()


@functools.lru_cache(2**14)
def bare(name: str) -> str:
    """The plain name without a unit or a tag at its end, as in "cputime (s)", "time_ms" or "status:metric"."""
    return plain(re.sub(r"(?<=.)(\(.*\)|\[.*\]|:metric|:max|:min|[_ ](in[_ ])?([mun]?s|secs?|seconds))$", "", name))


def terms(name: str) -> list[str]:
    """The words of a name such as "test_accuracy" or "ExitCode", in lower case."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def names(text: str) -> tuple[str, ...]:
    """A list of names with commas between them, in the form that `is_named` takes."""
    return tuple(map(plain, text.split(",")))


def is_named(column: object, *lists: tuple[str, ...]) -> bool:
    """Whether the column has a name in one of these lists."""
    name = bare(str(column))
    return any(name in known for known in lists)
