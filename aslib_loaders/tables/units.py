"""The units that a column's name or a cell states."""

import re

from alors.errors import InputError

SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0, "d": 86400.0}
_BYTES = {"B": 1.0, "kB": 1e3, "MB": 1e6, "GB": 1e9, "KiB": 2.0**10, "MiB": 2.0**20, "GiB": 2.0**30}
_OTHER_SPELLINGS = {
    "ns": "nsec nanos nanoseconds",
    "us": "μs usec micros microseconds",
    "ms": "msec msecs millis millisecond milliseconds",
    "s": "sec secs second seconds",
    "min": "m mins minute minutes",
    "h": "hr hrs hour hours",
    "d": "day days",
    "B": "bytes",
}
_SPELLINGS = {unit.casefold(): unit for unit in SECONDS | _BYTES} | {
    spelling: unit for unit, spellings in _OTHER_SPELLINGS.items() for spelling in spellings.split()
}
# At the end of a name these may be a unit, or tell a variant of an algorithm.
_UNSURE = ("ns", "us", "s", "min", "h")
_NEVER_BARE = ("m", "d", "b", "day", "second")

_PART = re.compile(r"(\d+(?:[.,]\d+)?|\.\d+) ?([^\W\d_]+),? ?")
_CLOCK = re.compile(r"(?:(\d+) days?,? |(\d+)-)?(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)")


def unit_named(text: object) -> str:
    """The unit that is spelt so, or ""."""
    return _SPELLINGS.get(str(text).strip().casefold(), "")


def known_unit(text: str) -> str:
    if unit := unit_named(text):
        return unit
    raise InputError(f"unknown unit {text!r}; known are {', '.join(SECONDS | _BYTES)}")


def stated_unit(name: str, *, if_sure: bool = False) -> str:
    """The unit in a name such as "time (ms)" or "time_ms", or ""."""
    if match := re.search(r"[(\[](?:[^()\[\]]*[ ,])?(\w+)[)\]]$", name):
        return "" if match[1].casefold() in _NEVER_BARE else unit_named(match[1])
    ending = re.split(r"[_ /.]|(?<=[a-z])(?=Ms$|Millis$|Sec)", name)[-1].casefold()
    return "" if ending in _NEVER_BARE or (if_sure and ending in _UNSURE) else unit_named(ending)


def factor(unit: str, target: str) -> float:
    """What turns a value in one unit into one in the other. A target that is not known is seconds."""
    for sizes in (SECONDS, _BYTES):
        if unit in sizes and (target or "s") in sizes:
            return sizes[unit] / sizes[target or "s"]
    if unit:
        raise InputError(f"values in {unit} and in {target or 's'} are not of one measure; ignore one of the columns")
    return 1.0


def duration(text: str) -> float | None:
    """The seconds of a text such as "4.5s", "1h 30m", "1:30.5", "0 days 00:00:04.5" or "PT4.5S"; else None."""
    text = text.removeprefix("PT")
    if clock := _CLOCK.fullmatch(text):
        sizes = (SECONDS["d"], SECONDS["d"], SECONDS["h"], SECONDS["min"], 1)
        return sum(_amount(part) * size for part, size in zip(clock.groups("0"), sizes, strict=True))
    parts = [(amount, unit_named(unit)) for amount, unit in _PART.findall(text)] if text[-1:].isalpha() else []
    if not parts or _PART.sub("", text) or any(unit not in SECONDS or _is_grouped(amount) for amount, unit in parts):
        return None
    return sum(_amount(amount) * SECONDS[unit] for amount, unit in parts)


def _amount(text: str) -> float:
    return float(text.replace(",", "."))


def _is_grouped(amount: str) -> bool:
    """Whether a comma may group thousands, as in "1,200 ms"."""
    return re.fullmatch(r"[1-9]\d{0,2},\d{3}", amount) is not None
