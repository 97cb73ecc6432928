"""Reading the values of a portfolio file's keys, with messages that say what to write."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from alors.errors import InputError, require_known

QUALITY_EXAMPLE = r"quality = { pattern = 'cost (\S+)', maximize = false }"


class Quality(NamedTuple):
    """How a value is read from the output, and how it counts. The file or a member may each give any part."""

    pattern: str | None = None
    maximize: bool | None = None
    relative: bool = True


@contextmanager
def within(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def read_solved(written: object) -> dict[int, str | None]:
    """Exit codes and their answers, from a table of them, or from exit codes alone."""
    if isinstance(written, dict):
        answers: dict[str, str | None] = {code: str(answer) for code, answer in written.items()}
    else:
        answers = dict.fromkeys(map(str, written if isinstance(written, list) else [written]))
    if not answers or not all(code.isdecimal() and int(code) < 256 for code in answers):
        raise InputError(f'solved must give exit codes from 0 to 255, as in {{ 10 = "sat" }} or [0], not {written!r}')
    return {int(code): answer for code, answer in answers.items()}


def read_answers(written: object) -> dict[str, str]:
    if not isinstance(written, dict) or not written:
        raise InputError("answers needs a pattern for each answer, as in answers = { sat = '^s SATISFIABLE' }")
    return {answer: read_pattern(pattern, f"the answer {answer!r}") for answer, pattern in written.items()}


def read_quality(written: object) -> Quality:
    keys: dict[str, Any] = written if isinstance(written, dict) else {"pattern": written}
    require_known(keys, Quality._fields, "key of quality")
    if "pattern" in keys:
        read_pattern(keys["pattern"], "quality", has_number=True)
    for name in ("maximize", "relative"):
        read_flag(keys.get(name, False), name)
    return Quality(**keys)


def read_pattern(written: object, what: str, *, has_number: bool = False) -> str:
    if not isinstance(written, str) or not written:
        raise InputError(f"{what} needs a regular expression as its pattern, not {written!r}")
    try:
        groups = re.compile(written).groups
    except re.error as error:
        raise InputError(f"the pattern of {what} is no regular expression: {error}") from None
    if has_number and groups != 1:
        raise InputError(rf"the pattern of {what} needs exactly one group, around the number, as in 'cost (\S+)'")
    return written


def read_flag(written: object, what: str) -> bool:
    if not isinstance(written, bool):
        raise InputError(f"{what} must be true or false, not {written!r}")
    return written
