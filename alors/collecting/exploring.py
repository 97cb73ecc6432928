"""What the search for a portfolio and that for a workload share: a model of the runs, and candidates to try."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from alors.collecting.catalogue import DEFAULT, Catalogue, Proposal
from alors.collecting.censored import Fit
from alors.collecting.scores import Scores
from alors.collecting.spending import Allowance, InRounds
from alors.collecting.surrogate import Similarity
from alors.data.runs import Status
from alors.data.scenario import Scenario

ROUNDS = 50  # More rounds react sooner to what the runs show, and cost more time to think.
_MOST_MODELLED = 300  # configurations. A fit takes time in the cube of their number.
_FIRST_STEPS = 8  # The kernel learns for this many steps before the first round, and for one in each.
_CHILDREN = 400
_CHANGE_PENALTY = 0.005  # A changed parameter must gain this much in score, so that idle changes are undone.
_MEMBER_PATIENCE = 0.7  # A member whose best score is worse by this much has e times fewer children.
_MOST_TRIED = 500


class SearchResult(NamedTuple):
    """The end of a search: the tuned configurations to keep, and the facts for a scenario's source["search"]."""

    kept: list[str]
    facts: dict[str, Any]


class Forecast:
    """The predicted scores of the modelled configurations, which come first, and of proposals.

    Attributes
    ----------
    mean : ndarray
        Groups × configurations, with a small penalty for each changed parameter. It is infinite for those that are out.
    """

    def __init__(
        self, fit: Fit, names: list[str], proposals: list[Proposal], catalogue: Catalogue, out: set[str]
    ) -> None:
        self.fit = fit
        self.names = names
        self._proposals = proposals
        self._catalogue = catalogue
        self._out = out
        points = np.vstack([catalogue.points(names), *(proposal.point for proposal in proposals)])
        self.distribution = fit.extrapolated(points[len(names) :])
        self.mean = self.distribution.mean + _CHANGE_PENALTY * catalogue.changes(points)
        self.mean[:, [column for column, name in enumerate(names) if name in out]] = np.inf

    def name(self, column: int) -> str | None:
        """None for a proposal that turns out to be invalid, or to be a configuration that is out."""
        if column < len(self.names):
            return self.names[column]
        name = self._catalogue.named(self._proposals[column - len(self.names)])
        return None if name in self._out else name


class Exploring(InRounds):
    """A strategy that learns which configurations are good. It goes on from any results that it is told.

    Attributes
    ----------
    progress : list
        The seconds spent and the estimated mean loss: first of the defaults, then of the best choices after each round.
    """

    def __init__(
        self, scenario: Scenario, catalogue: Catalogue, allowance: Allowance, random_state: int | None = 0
    ) -> None:
        super().__init__(scenario, allowance, random_state)
        self.catalogue = catalogue
        self.default = default_of(scenario)
        self.progress: list[list[float]] = []
        self.rng = np.random.default_rng(random_state)
        self._kernel = Similarity(catalogue.usual_relevance)
        self._steps = _FIRST_STEPS

    @abstractmethod
    def findings(self) -> SearchResult:
        """What the runs so far have confirmed."""

    def knows(self, algorithm: str) -> bool:
        return algorithm in self.catalogue

    def out(self) -> set[str]:
        """The tuned configurations that gave a wrong answer, or crashed where their member's default did not."""
        runs, log = self.log.runs(), self.log
        failed = runs[np.isin(runs.status, (Status.CRASH, Status.OTHER, Status.WRONG))]
        cells = set(zip(failed.row.tolist(), failed.column.tolist(), strict=True))
        out = set()
        for row, column, status in zip(failed.row, failed.column, failed.status, strict=True):
            tuned = self.catalogue.tuned.get(log.algorithms[column])
            if tuned and (status == Status.WRONG or (row, log.column(tuned.member)) not in cells):
                out.add(tuned.name)
        return out

    def fitted(
        self,
        scores: Scores,
        groups: np.ndarray,
        loadings: np.ndarray,
        needed: Sequence[str],
        noise: float | None = None,
    ) -> Forecast:
        """The forecast for the needed configurations, those with the most runs, and the latest."""
        columns = _modelled(scores, [self.log.column(name) for name in needed])
        scores = scores.taking(np.isin(scores.column, columns))
        scores = scores._replace(column=np.searchsorted(columns, scores.column))
        names = [self.log.algorithms[column] for column in columns]
        points = self.catalogue.points(names)
        for _ in range(self._steps):
            fit = Fit(self._kernel, points, scores, groups, loadings, noise)
            fit.teach(self._kernel)
        self._steps = 1
        return Forecast(fit, names, [], self.catalogue, self.out())

    def widened(self, forecast: Forecast, weights: np.ndarray) -> Forecast:
        """The forecast with proposals. They are bred from the best of each group, as often as its weight says."""
        parents = self._parents(forecast, weights) if self.catalogue.variations else []
        proposals = self.catalogue.proposals(parents, forecast.names, self._kernel.relevance, self.rng)
        return Forecast(forecast.fit, forecast.names, proposals, self.catalogue, self.out()) if proposals else forecast

    def _parents(self, forecast: Forecast, weights: np.ndarray) -> list[str]:
        """For each draw of a group, one of its best members, and one of that member's best configurations."""
        means = forecast.mean[self.rng.choice(len(weights), _CHILDREN, p=weights / weights.sum())]
        owners = np.array([self.catalogue.member_of(name) for name in forecast.names])
        members = np.array(list(self.catalogue.variations))
        best = np.column_stack([means[:, owners == member].min(axis=1, initial=np.inf) for member in members])
        drawn = members[(best - _MEMBER_PATIENCE * self.rng.gumbel(size=best.shape)).argmin(axis=1)]
        means = np.where(owners == drawn[:, None], means, np.inf)
        ranks = np.minimum(self.rng.geometric(0.4, _CHILDREN), np.isfinite(means).sum(axis=1)) - 1
        columns = means.argsort(axis=1)[np.arange(_CHILDREN), ranks]
        return [forecast.names[column] for column in columns[ranks >= 0]]

    def common_facts(self, kept: list[str], scores: Scores) -> dict[str, Any]:
        catalogue = self.catalogue
        defaults = catalogue.defaults
        return {
            "progress": self.progress,
            "defaults": defaults,
            "members": {name: catalogue.member_of(name) for name in (*catalogue.members, *kept)},
            "tried": self._tried(scores, defaults),
        }

    def _tried(self, scores: Scores, defaults: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
        """The tuned configurations with the most runs, each with its mean score above its member's default."""
        log = self.log
        counts = np.bincount(scores.column, minlength=len(log.algorithms))
        usual = {member: scores.by_row(log.column(member), len(log.instances)) for member in defaults}
        tried = []
        for column in np.argsort(-counts[: len(log.algorithms)], kind="stable")[:_MOST_TRIED]:
            if tuned := self.catalogue.tuned.get(log.algorithms[column]):
                own = scores.taking(scores.column == column)
                excess = own.value - usual[tuned.member][own.row]
                if len(excess := excess[~np.isnan(excess)]):
                    default = defaults[tuned.member]
                    changed = {key: value for key, value in tuned.parameters.items() if default.get(key) != value}
                    score = round(float(excess.mean()), 3)
                    tried.append({"member": tuned.member, "parameters": changed, "score": score, "runs": len(excess)})
        return tried


def default_of(scenario: Scenario) -> str:
    """The algorithm that was run on the most instances; among equals the one called "default", or else the first."""
    counts = scenario.performance.count()
    leaders = counts.index[counts == counts.max()]
    return DEFAULT if DEFAULT in leaders else leaders[0]


def _modelled(scores: Scores, needed: list[int]) -> np.ndarray:
    """Half of the places go to the columns with the most runs, and the others to those that ran last."""
    counts = np.bincount(scores.column)
    last = np.full(len(counts), -1)
    last[scores.column] = np.arange(len(scores.column))
    tried = np.flatnonzero(counts)
    most_run = tried[np.argsort(-counts[tried], kind="stable")[: _MOST_MODELLED // 2]]
    ranked = dict.fromkeys([*needed, *most_run.tolist(), *tried[np.argsort(-last[tried])].tolist()])
    return np.sort(list(ranked)[: max(_MOST_MODELLED, len(needed))])
