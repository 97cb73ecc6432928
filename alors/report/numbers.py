"""Numbers as the page writes them."""

import math
from dataclasses import dataclass

from alors.evaluation import Evaluation

_LARGEST_IN_FULL = 1e7  # A longer number would not fit a column on a phone.
_MOST_PLACES = 7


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


@dataclass(frozen=True)
class Measure:
    """What a mean score is called, and how to write one.

    A quality gets a fixed number of decimal places, since accuracies such as 0.8557 and 0.8574 differ only in them.
    """

    name: str
    places: int | None

    @classmethod
    def of(cls, evaluation: Evaluation) -> "Measure":
        scenario = evaluation.scenario
        if scenario.objective.is_runtime:
            return cls(scenario.objective.score_name, None)
        possible_gain = (evaluation.single_best_loss - evaluation.virtual_best_loss).mean()
        places = 2 - math.floor(math.log10(possible_gain)) if possible_gain > 0 else math.inf
        return cls(scenario.measure, int(places) if 0 < places <= _MOST_PLACES else None)

    def format(self, score: float) -> str:
        return number(score) if self.places is None or abs(score) >= _LARGEST_IN_FULL else decimals(score, self.places)

    def __str__(self) -> str:
        return self.name
