"""Where one solve gets its plan: from the model, or from the runs that are known of this very instance."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from alors.features import Features
from alors.inference.model import Model
from alors.portfolios.keys import Quality
from alors.portfolios.records import RunRecord
from alors.scheduling.plan import Schedule


class Planner(Protocol):
    def plan(self, features: Features) -> Schedule:
        """What comes before the feature steps does not depend on the features."""

    def ranking(self, features: Features) -> Sequence[str]:
        """The algorithms that step in, best first, when a lane's last run fails with time left."""


class ModelPlanner:
    """The model's plans. Under a shorter cutoff than it learnt, their timed runs shrink in proportion."""

    def __init__(self, model: Model, spare: Sequence[str], cores: int, cutoff: float) -> None:
        self._model = model
        self._spare = spare
        self._cores = cores
        self._scale = min(cutoff / model.objective.time_limit, 1.0) if model.objective.is_runtime else 1.0
        self._without_features = self._planned({})

    def plan(self, features: Features) -> Schedule:
        return self._planned(features) if features else self._without_features

    def ranking(self, features: Features) -> list[str]:
        return [*self._model.ranking(features), *self._spare]

    def _planned(self, features: Features) -> Schedule:
        plan = self._model.plan(features, cores=self._cores)
        return plan if self._scale == 1 else _scaled(plan, self._scale)


def _scaled(plan: Schedule, scale: float) -> Schedule:
    return replace(
        plan,
        presolve=tuple((name, scale * seconds) for name, seconds in plan.presolve),
        hedges=tuple((name, scale * seconds) for name, seconds in plan.hedges),
        alongside=tuple(_scaled(lane, scale) for lane in plan.alongside),
    )


class WarmPlanner(NamedTuple):
    """Runs the algorithms that are known to succeed, best first, and pays for no features."""

    successes: Sequence[str]
    cores: int
    cold: Planner

    def plan(self, features: Features) -> Schedule:
        first, *others = (Schedule(main=name) for name in self.successes[: self.cores])
        return replace(first, alongside=tuple(others))

    def ranking(self, features: Features) -> list[str]:
        return list(dict.fromkeys([*self.successes, *self.cold.ranking(features)]))


def known_successes(runs: Sequence[RunRecord], quality: Quality | None) -> list[str]:
    """The algorithms that have succeeded on an instance and never failed there, best first."""
    losses = defaultdict(list)
    for run in runs:
        if run.status == "ok":
            value = run.time if quality is None or run.value is None else run.value
            losses[run.algorithm].append(-value if quality and quality.maximize else value)
    failed = {run.algorithm for run in runs if run.status not in ("ok", "timeout")}
    return sorted(losses.keys() - failed, key=lambda name: (sum(losses[name]) / len(losses[name]), name))
