"""The search for a small portfolio of configurations that complement each other."""

import math

import numpy as np

from alors.collecting.catalogue import Catalogue
from alors.collecting.challenges import Standing, challenge
from alors.collecting.exploring import ROUNDS, Exploring, Forecast, SearchResult
from alors.collecting.families import Families
from alors.collecting.finalists import FEWEST_TRIALS, MOST_FINALISTS, Finals, held_out, single_best
from alors.collecting.scores import Scores, ScoreScale
from alors.collecting.spending import Allowance
from alors.collecting.strategy import Request, Result
from alors.data.scenario import Scenario

WIDE = 32  # A table with more algorithms is searched, since a budget cannot teach a selector about them all.
_OPENING_SHARE = 0.2
_FINISHING_SHARES = (0.1, 0.25)  # the least and the most
_FINISHING_FACTOR = 2  # A finalist's run is expected to take this many times as long as a challenger's.
_LONGEST_SHARE = 1 / 20  # of the budget, for one challenge
_SHORTEST_ROUND_SHARE = 1 / 200
_SETTLING_SHARE = 0.25  # of the finalists' time, to find out which one is best for all instances
_SETTLING_GROWTH = 4


class Tuning(Exploring):
    """Runs the defaults, challenges the best configuration of each family, and teaches a selector about the finalists.

    The origins of its runs are "default", "search" and "finalist", in this order.
    """

    def __init__(
        self, scenario: Scenario, catalogue: Catalogue, allowance: Allowance, random_state: int | None = 0
    ) -> None:
        super().__init__(scenario, catalogue, allowance, random_state)
        self._defaults = catalogue.members
        if len(catalogue.members) > WIDE:
            self._defaults = sorted({self.default, *catalogue.variations})
        self._families = Families(self.log.start.features)
        self._searched: set[str] = set()
        self._in_finals: set[str] = set()
        self._leaders: list[str] = []
        self._rounds = 0
        self._is_opening = True
        self._finals: Finals | None = None
        self._finalists: list[str] = []

    def tell(self, result: Result) -> None:
        super().tell(result)
        if result.request.origin == "search":
            self._searched.add(result.request.instance)
            if self._finals is None:
                self._in_finals.clear()
        elif result.request.origin == "finalist":
            self._in_finals.add(result.request.algorithm)

    def plan(self, left: float) -> list[Request]:
        if self._is_opening and (requests := self._opening(left)):
            return requests
        if not len(self._scores(self._scale()).row) or not self.log.runs().finished.any():
            return [] if self.log.under_way else self.teaching_runs(self._defaults, left, self.spent, "default")
        self._is_opening = bool(self._is_opening and self.log.under_way)
        if self._finals is None and (challenges := self._challenges(left)) is not None:
            return challenges
        return self._finishing(left)

    def findings(self) -> SearchResult:
        scale = self._scale()
        if not len(self._scores(scale).row):
            return SearchResult([], self.common_facts([], self._scores(scale)) | {"seen": [], "best": self.default})
        finals, finalists = self._final_choice()
        runs, is_held = self.log.runs(), self._is_held()
        fresh = scale.scores(runs[is_held[runs.row] if is_held.any() else runs.repetition > 1])
        fresh = fresh._replace(value=fresh.value + 0.1 * fresh.is_bound)
        out = self.out()
        finalists = [name for name in finalists if name not in out]
        if self.catalogue.variations:
            finalists = finals.confirmed(finalists, fresh, self.log.algorithms)
        kept = [name for name in finalists if name in self.catalogue.tuned]
        seen = self.log.instances[~is_held].tolist() if kept else []
        best = single_best(self.log.scenario([*self._defaults, *finalists]))
        facts = self.common_facts(kept, scale.scores(runs)) | {"seen": seen, "best": best}
        return SearchResult(kept, facts)

    def _opening(self, left: float) -> list[Request]:
        spent = self.log.spent["default"]
        left = min(left, _OPENING_SHARE * self.allowance.budget - spent - self.reserved)
        return self.teaching_runs(self._defaults, left, spent, "default")

    def _challenges(self, left: float) -> list[Request] | None:
        """The next round of the search, or None if it is over."""
        budget = self.allowance.budget
        if self._rounds >= 1.5 * ROUNDS or self.spent >= (1 - _FINISHING_SHARES[0]) * budget:
            return None
        scale = self._scale()
        forecast, families = self._forecast(scale)
        standing = Standing(forecast, families, scale, self.run_time())
        self._note_progress(Finals(forecast, families, scale, self._defaults), scale)
        finishing = _FINISHING_FACTOR * MOST_FINALISTS * standing.cost.sum()
        least, most = (share * budget for share in _FINISHING_SHARES)
        seconds = budget - self.spent - np.clip(finishing, least, most)
        if seconds <= 0:
            return None
        rows = np.flatnonzero(~self._is_held())
        forecast = self.widened(forecast, np.sqrt(np.bincount(families, standing.stake)))
        standing.limit = np.minimum(standing.limit, _LONGEST_SHARE * budget)
        share = max(seconds / max(ROUNDS - self._rounds, 2), min(seconds, _SHORTEST_ROUND_SHARE * budget))
        requests = self._round(forecast, standing, rows, share, left)
        self._rounds += bool(requests)
        return requests if requests or self.log.under_way else None

    def _note_progress(self, finals: Finals, scale: ScoreScale) -> None:
        """The first estimate is that of the defaults. As runs correct it, the others move along with it."""
        usual, tuned = finals.mean_loss([]), finals.mean_loss(finals.chosen())
        if not self.progress:
            self.progress.append([self.log.spent["default"], usual])
        shift = scale.score(usual) - scale.score(self.progress[0][1])
        self.progress[:] = [[spent, float(scale.loss(scale.score(loss) + shift))] for spent, loss in self.progress]
        self.progress.append([self.spent, tuned])

    def _round(
        self, forecast: Forecast, standing: Standing, rows: np.ndarray, seconds: float, left: float
    ) -> list[Request]:
        requests: dict[tuple[int, str], Request] = {}
        names: dict[int, str | None] = {}
        instances = self.log.instances.tolist()

        def ask(row: int, column: int, limit: float) -> bool:
            name = names[column] if column in names else names.setdefault(column, forecast.name(column))
            if name is None or (row, name) in requests:
                return False
            request = self.request(instances[row], name, limit, "search")
            # A stopped run starts from the beginning, so it is made again only under a much longer limit.
            if not (self.log.is_needed(request._replace(limit=request.limit / 2)) and self.fits(request, left)):
                return False
            requests[row, name] = request
            return True

        challenge(forecast, standing, rows, seconds, ask, self.rng)
        return list(requests.values())

    def _finishing(self, left: float) -> list[Request]:
        out = self.out()
        algorithms = [*self._defaults, *(name for name in self._final_choice()[1] if name not in out)]
        spent = self.log.spent["finalist"]
        kept_back = _SETTLING_SHARE * (spent + left + self.reserved)
        requests = (
            self._repetitions(algorithms, left)
            or self.teaching_runs(algorithms, left - kept_back, spent, "finalist")
            or self._settling(algorithms, left)
            or self.teaching_runs(algorithms, left, spent, "finalist")
        )
        if requests or self.log.under_way:
            return requests
        return self.teaching_runs(list(dict.fromkeys([*algorithms, *self.catalogue.members])), left, spent, "finalist")

    def _repetitions(self, algorithms: list[str], left: float) -> list[Request]:
        """Where no instance is held out, repeated runs confirm the finalists."""
        if self._is_held().any() or not any(name in self.catalogue.tuned for name in algorithms):
            return []
        instances, runs = self.log.instances, self.log.runs()
        best = np.full(len(instances), math.inf)
        np.minimum.at(best, runs.row[runs.finished], runs.value[runs.finished])
        requests = (
            self.request(instance, name, 4 * time, "finalist", repetition)
            for repetition in range(2, 2 + math.ceil(FEWEST_TRIALS / len(instances)))
            for instance, time in zip(instances, best, strict=True)
            for name in algorithms
        )
        return [each for each in requests if self.log.is_needed(each) and self.fits(each, left)]

    def _settling(self, algorithms: list[str], left: float) -> list[Request]:
        """Longer runs of the one that seems best for all instances, since its stopped runs may hide failures."""
        scenario = self.log.scenario(algorithms)
        leader = single_best(scenario)
        reached = scenario.runs.longest_limits()[:, algorithms.index(leader)]
        limits = np.nan_to_num(_SETTLING_GROWTH * reached, nan=math.inf)
        rows = np.argsort(limits, kind="stable")
        requests = (self.request(scenario.instances[row], leader, limits[row], "finalist") for row in rows)
        return [each for each in requests if self.log.is_needed(each) and self.fits(each, left)]

    def _final_choice(self) -> tuple[Finals, list[str]]:
        """It is made once. After a kill, it falls on those whose runs as finalists have begun."""
        if self._finals is None:
            scale = self._scale()
            begun = sorted(self._in_finals.difference(self._defaults))[: 4 * MOST_FINALISTS]
            self._leaders += [name for name in begun if name in self.catalogue]
            self._finals = Finals(*self._forecast(scale), scale, self._defaults)
            self._finalists = self._finals.chosen(begun or None)
            if not self.catalogue.variations:
                self._finalists += self._finals.runners_up(self._finalists)
        return self._finals, self._finalists

    def _forecast(self, scale: ScoreScale) -> tuple[Forecast, np.ndarray]:
        scores = self._scores(scale)
        families = self._families.of(scores, self.rng)
        forecast = self.fitted(scores, families, np.ones((families.max() + 1, 1)), [*self._defaults, *self._leaders])
        self._leaders = [forecast.names[column] for column in forecast.mean.argsort(axis=1)[:, :3].ravel()]
        return forecast, families

    def _scale(self) -> ScoreScale:
        return ScoreScale(self.log.runs(), self.log.objective)

    def _scores(self, scale: ScoreScale) -> Scores:
        """Those of the runs that the search may learn from."""
        runs = self.log.runs()
        return scale.scores(runs[~self._is_held()[runs.row] & ((runs.repetition == 1) | self._is_held().any())])

    def _is_held(self) -> np.ndarray:
        if not self.catalogue.variations:
            return np.zeros(len(self.log.instances), bool)
        return held_out(self.log.instances.tolist(), self._searched)
