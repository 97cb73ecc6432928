"""Times and amounts of memory, as people write them."""

import math
import re

from alors.errors import InputError

_NUMBER = r"(\d+\.?\d*(?:e[+-]?\d+)?|\.\d+)"
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_TIME_PART = re.compile(rf"{_NUMBER} *(d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) *")
_BYTES = {"m": 2**20, "g": 2**30, "t": 2**40}
_MEMORY = re.compile(rf"{_NUMBER} *([mgt])(?:i?b)?")


def parse_time(written: object, what: str) -> float:
    """Seconds, from a number of them or from text such as "90s", "2h" or "1h 30m"."""
    text = str(written).strip().lower()
    if re.fullmatch(_NUMBER, text):
        text += "s"
    seconds = sum(float(number) * _SECONDS[unit[0]] for number, unit in _TIME_PART.findall(text))
    if _TIME_PART.sub("", text) or not 0 < seconds < math.inf:
        raise InputError(f"{what} must be a positive time, such as 90 (seconds), '20m' or '2h', not {written!r}")
    return seconds


def parse_memory(written: object, what: str) -> int:
    """Bytes, from text such as "500M" or "4 GB". A bare number could be in any unit, and is refused."""
    found = _MEMORY.fullmatch(str(written).strip().lower())
    if not found or not 0 < float(found[1]) < math.inf:
        raise InputError(f"{what} must be an amount with its unit, such as '500M' or '4G', not {written!r}")
    return round(float(found[1]) * _BYTES[found[2]])


def format_time(seconds: float) -> str:
    """Text that `parse_time` reads."""
    if seconds < 60:
        return f"{round(seconds, 2):.3g}s"
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}h{minutes:02}m" if hours else f"{minutes}m{rest:02}s"
