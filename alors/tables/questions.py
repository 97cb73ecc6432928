"""What a table leaves open. Each question comes with the options that answer it, for the command and for Python."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from alors.data.scenario import Scenario
from alors.errors import InputError

Options = Mapping[str, Any]  # Keyword arguments of `load_tables`.

# For each keyword that is true or false, the command's flags for the two.
SWITCHES = {
    "maximize": ("--maximize", "--minimize"),
    "relative": ("--relative", "--absolute"),
    "blank_timeouts": ("--blank-timeouts", "--blank-never-run"),
    "piled_timeouts": ("--piled-timeouts", "--piled-finished"),
    "keep_failed_values": ("--keep-failed-values", "--drop-failed-values"),
}
_SHOWN = 8
_SINGULARS = {"roles": "role", "words": "word"}  # The command takes these one at a time.


@dataclass(frozen=True)
class Question:
    """A point on which a table has several plausible meanings, and for each meaning the options that state it."""

    text: str
    answers: Mapping[str, Options]

    def __str__(self) -> str:
        lines = [
            f"  If {meaning}: {shlex.join(command_words(options))}  (in Python, {_keywords(options)})"
            for meaning, options in self.answers.items()
        ]
        return "\n".join([self.text, *lines])


def command_words(options: Options) -> list[str]:
    """The options as the command takes them."""
    return [word for name, value in options.items() for word in _option_words(name, value)]


def option_name(keyword: str) -> str:
    """The command's option for a keyword, or its two flags with a slash between them."""
    if keyword in SWITCHES:
        return "/".join(SWITCHES[keyword])
    return "--" + _SINGULARS.get(keyword, keyword).replace("_", "-")


def _option_words(name: str, value: Any) -> list[str]:
    if name in SWITCHES:
        return [SWITCHES[name][not value]]
    if isinstance(value, Mapping):
        return [word for key in value for word in (option_name(name), f"{key}={value[key]}")]
    return [option_name(name), ",".join(value) if isinstance(value, list) else str(value)]


def _keywords(options: Options) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())


class AmbiguousTable(InputError):
    """The tables leave questions open.

    Attributes
    ----------
    questions : list of Question
    scenario : Scenario or None
        What the tables would be under provisional answers. It is there to be looked at, not to be learnt from.
    fault : str
        What else went wrong under those answers, if there is no such scenario.
    """

    def __init__(self, questions: list[Question], scenario: Scenario | None = None, fault: str = "") -> None:
        super().__init__(questions, scenario, fault)
        self.fault = fault
        self.questions = questions
        self.scenario = scenario

    def __str__(self) -> str:
        later = [f"This may go away with the answer: {self.fault}"] if self.fault else []
        more = [f"These are {_SHOWN} of {len(self.questions):,} questions."] if self.questions[_SHOWN:] else []
        return "\n".join([*map(str, self.questions[:_SHOWN]), *more, *later])


@dataclass
class Inquiry:
    """The questions of one call, gathered so that the user gets them all at once, and its provisional scenario."""

    questions: list[Question] = field(default_factory=list)
    scenario: Scenario | None = None

    def ask(self, text: str, answers: Mapping[str, Options]) -> None:
        """Add a question, unless the same options were already asked for."""
        if all(list(answers.values()) != list(other.answers.values()) for other in self.questions):
            self.questions.append(Question(text, answers))


@contextmanager
def inquiry() -> Iterator[Inquiry]:
    """Raise the questions at the end. They come before any later fault, which a provisional answer may have caused."""
    asked = Inquiry()
    try:
        yield asked
    except InputError as error:
        if not asked.questions:
            raise
        raise AmbiguousTable(asked.questions, fault=str(error)) from error
    if asked.questions:
        raise AmbiguousTable(asked.questions, asked.scenario)
