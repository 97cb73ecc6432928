"""Numbers as people write them: with a decimal point or comma, grouped digits or a per cent sign."""

import re
from numbers import Real

_GROUPING_MARKS = " '"  # The apostrophe is that of Switzerland.
_OTHER_MARK = {".": ",", ",": "."}
# For each decimal mark, a number whose thousands are grouped.
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{other}{_GROUPING_MARKS}]\d{{3}})+([{mark}]\d*)?")
    for mark, other in _OTHER_MARK.items()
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
    return _formatted_number(cell, mark)


def _formatted_number(cell: str, mark: str) -> float | None:
    text = cell.removesuffix("%").strip().replace("\u2212", "-")
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(f"[{_OTHER_MARK[mark]}{_GROUPING_MARKS}]", "", text)
    if _OTHER_MARK[mark] in text:
        return None
    exponent = "e-2" if cell.endswith("%") else ""
    try:
        return float(text.replace(mark, ".") + exponent)
    except ValueError:
        return None


def any_number(cell: object) -> float | None:
    """The cell's value under a decimal point, or else under a decimal comma."""
    value = number(cell)
    return number(cell, ",") if value is None else value


def is_number(cell: object) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return any_number(cell) is not None


def decimal_mark(texts: list[str]) -> tuple[str, str | None]:
    """The mark under which more of these cells are numbers, and a cell such as 1,234 if its reading stays in doubt."""
    if not any(("," in text or text.count(".") > 1) and is_number(text) for text in texts):
        return ".", None
    numbers = {mark: [text for text in texts if number(text, mark) is not None] for mark in ".,"}
    mark = max(numbers, key=lambda mark: len(numbers[mark]))
    # The other mark is believed to group thousands only if some cell, such as 1,234.5, can mean nothing else.
    grouped = [text for text in numbers[mark] if _OTHER_MARK[mark] in text]
    is_proven = any(number(text, _OTHER_MARK[mark]) is None for text in grouped)
    return mark, grouped[0] if grouped and not is_proven else None


def grouped_by_points(texts: list[str]) -> str | None:
    """A cell such as 1.200 among whole numbers below 1000, if every point here could group thousands.

    A program that pads its decimals would have written 35 as 35.000, and one that does not would have written 1.2.
    One whole number that recurs proves nothing, since timeouts are written so.
    """
    pointed = []
    whole = []
    for text in texts:
        if text.isdecimal() and len(text) <= 3:
            whole.append(text)
        elif "." in text and _GROUPED[","].fullmatch(text):
            pointed.append(text)
        elif text.replace(".", "", 1).isdecimal():
            return None
    padded = [text for text in pointed if text.endswith("0")]
    whole = [text for text in whole if text != "0"]
    is_varied = len(set(whole)) > 1
    if (padded and (is_varied or len(whole) == 1)) or (is_varied and len(set(pointed)) > 2):
        return (padded or pointed)[0]
    return None
