"""Numbers as people write them: with a decimal point or comma, grouped digits or a per cent sign."""

import re
from collections.abc import Iterable
from numbers import Real

_SPACES = " \u00a0\u202f'"
_OTHER = {".": ",", ",": "."}
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{other}{_SPACES}]\d{{3}})+([{mark}]\d*)?")
    for mark, other in _OTHER.items()
}


def number(cell: object, mark: str = ".") -> float | None:
    """The cell's value given the decimal mark, or None if it is not a number."""
    if not isinstance(cell, str):
        return float(cell) if isinstance(cell, Real) else None
    if "_" in cell:  # Python would read 25_04 as 2504.
        return None
    if mark == ".":
        try:
            return float(cell)
        except ValueError:
            pass
    return _dressed_number(cell, mark)


def is_number(cell: object) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return any(number(cell, mark) is not None for mark in ".,")


def _dressed_number(cell: str, mark: str) -> float | None:
    text = cell.removesuffix("%").strip().replace("\u2212", "-")
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(f"[{_OTHER[mark]}{_SPACES}]", "", text)
    try:
        return None if _OTHER[mark] in text else float(text.replace(mark, ".") + ("e-2" if cell.endswith("%") else ""))
    except ValueError:
        return None


def decimal_mark(cells: Iterable[object]) -> tuple[str, str | None]:
    """The mark under which more of these cells are numbers, and a cell such as 1,234 if its reading stays in doubt."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    if not any("," in text and is_number(text) for text in texts):
        return ".", None
    numbers = {mark: [text for text in texts if number(text, mark) is not None] for mark in ".,"}
    mark = max(numbers, key=lambda mark: len(numbers[mark]))
    # The other mark is believed to group thousands only if some cell, such as 1,234.5, can mean nothing else.
    grouped = [text for text in numbers[mark] if _OTHER[mark] in text]
    is_proven = any(number(text, _OTHER[mark]) is None for text in grouped)
    return mark, grouped[0] if grouped and not is_proven else None


def grouped_by_points(cells: Iterable[object]) -> str | None:
    """A cell such as 1.200 beside whole numbers such as 35: a program that pads decimals would have written 35.000."""
    padded, whole = None, False
    for text in (cell for cell in cells if isinstance(cell, str)):
        if "." in text and not _GROUPED[","].fullmatch(text):
            return None
        padded, whole = text if "." in text and text.endswith("0") else padded, whole or text.isdecimal()
    return padded if whole else None
