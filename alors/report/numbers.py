"""Numbers as the page writes them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from alors.diagnostics.results import time_unit
from alors.evaluation import Evaluation

_LARGEST_IN_FULL = 1e7  # A longer number would not fit a column on a phone.
_MOST_PLACES = 7
_UNITS = ((3600, "h"), (60, "min"))
_ENDS = {"other": "failure", "wrong": "wrong answer"}


def number(value: float) -> str:
    """Three significant digits, or all that stand before the point."""
    if math.isnan(value):
        return "–"
    text = f"{value:,.0f}" if 99.95 <= abs(value) < _LARGEST_IN_FULL else f"{value + 0:.3g}"
    return text.replace("-", "−").replace("inf", "∞")


def decimals(value: float, places: int = 2) -> str:
    if not math.isfinite(value):
        return number(value)
    return f"{value:z.{places}f}".replace("-", "−")


def percent(value: float, places: int = 0) -> str:
    return "–" if math.isnan(value) else f"{value:z.{places}%}".replace("-", "−")


def duration(seconds: float) -> str:
    """A budget or a cutoff, in the largest unit of which it has two."""
    size, unit = next(((size, unit) for size, unit in _UNITS if seconds >= 2 * size), (1, "s"))
    return f"{number(seconds / size)}\N{NO-BREAK SPACE}{unit}"


def setting(value: object) -> str:
    """A parameter's value. None stands for one that is not active."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()  # as in a portfolio file
    if isinstance(value, float):
        return "–" if math.isnan(value) else f"{value:.4g}"
    return "–" if value is None else str(value)


def assignments(parameters: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={setting(value)}" for name, value in parameters.items())


def with_unit(title: str, unit: str) -> str:
    """The title of a column or an axis."""
    return f"{title} ({unit})" if unit else title


@dataclass(frozen=True)
class ScoreFormat:
    """What a mean score is called, its unit, and how to write one.

    A quality gets a fixed number of decimal places, since accuracies such as 0.8557 and 0.8574 differ only in them.
    """

    name: str
    unit: str
    places: int | None
    is_relative: bool = False

    @classmethod
    def of(cls, evaluation: Evaluation) -> "ScoreFormat":
        scenario = evaluation.scenario
        if scenario.objective.is_runtime:
            return cls(scenario.objective.score_name, time_unit(scenario), None)
        possible_gain = (evaluation.single_best_loss - evaluation.virtual_best_loss).mean()
        places = 2 - math.floor(math.log10(possible_gain)) if possible_gain > 0 else math.inf
        name = f"relative difference in {scenario.measure}" if scenario.relative else scenario.measure
        return cls(name, "", int(places) if 0 < places <= _MOST_PLACES else None, scenario.relative)

    @property
    def title(self) -> str:
        return with_unit(self.name, self.unit)

    def format(self, score: float) -> str:
        """For a table, whose header gives the unit."""
        return number(score) if self.places is None or abs(score) >= _LARGEST_IN_FULL else decimals(score, self.places)

    def in_words(self, score: float) -> str:
        """For a sentence."""
        return f"{self.format(score)}\N{NO-BREAK SPACE}{self.unit}".rstrip()

    def result(self, value: float, status: str) -> str:
        """A run's own value, which is never relative, or how it ended without one."""
        if status != "ok":
            return _ENDS.get(status, status)
        return f"{value:,.7g}".replace("-", "−") if self.is_relative else self.format(value)

    def result_in_words(self, value: float, status: str) -> str:
        return f"{self.result(value, status)}\N{NO-BREAK SPACE}{self.unit if status == 'ok' else ''}".rstrip()

    def __str__(self) -> str:
        return self.name
