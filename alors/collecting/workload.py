"""The search for the best configuration of each of the given instances, for a workload that recurs."""

import numpy as np
from scipy.special import ndtr

from alors.collecting.catalogue import Catalogue
from alors.collecting.exploring import ROUNDS, Exploring, Forecast, SearchResult
from alors.collecting.families import Families
from alors.collecting.repeats import Repeats
from alors.collecting.scores import Scores, ScoreScale
from alors.collecting.spending import Allowance
from alors.collecting.strategy import Request
from alors.data.scenario import Scenario

_OPENING_SHARE = 0.6
_LIMIT_SHARES = np.array([0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 1.0])  # of an instance's best time
_SCATTER = 0.4  # deviations
_COMPONENTS = 2
_FEATURE_LOADING = 0.5
_OVERHEAD = 0.3  # Each run counts as this share of the mean time longer, so that trivial ones do not take all turns.


class Workload(Exploring):
    """Runs the default on every instance, and then whatever is expected to save most for each second that it costs.

    The origins of its runs are "default", "search" and "repeat".
    """

    def __init__(
        self, scenario: Scenario, catalogue: Catalogue, allowance: Allowance, random_state: int | None = 0
    ) -> None:
        super().__init__(scenario, catalogue, allowance, random_state)
        self._components = Families(self.log.start.features).components[:, :_COMPONENTS]
        self._turns = self.rng.permutation(len(self.log.instances))
        self._rounds = 0

    def plan(self, left: float) -> list[Request]:
        if requests := self._opening(left):
            return requests
        scale = ScoreScale(self.log.runs(), self.log.objective)
        repeats = self._repeats(scale)
        if not np.isfinite(repeats.usual).any():
            return []
        self._note_progress(repeats)
        return self._repetitions(repeats, left) + self._challenges(scale, repeats, left)

    def findings(self) -> SearchResult:
        scale = ScoreScale(self.log.runs(), self.log.objective)
        repeats = self._repeats(scale)
        algorithms = self.log.algorithms
        picks = {name: algorithms[column] for name, column in zip(self.log.instances, repeats.picks, strict=True)}
        kept = sorted(set(picks.values()).intersection(self.catalogue.tuned))
        if np.isfinite(repeats.usual).any():
            self._note_progress(repeats)
        facts = self.common_facts(kept, scale.scores(self.log.runs()))
        seen = list(picks) if kept else []
        return SearchResult(kept, facts | {"seen": seen, "best": self.default, "workload": picks})

    def _note_progress(self, repeats: Repeats) -> None:
        self.progress[:1] = [[self.log.spent["default"], float(np.nanmean(repeats.usual_loss))]]
        self.progress.append([self.spent, repeats.mean_loss()])

    def _repeats(self, scale: ScoreScale) -> Repeats:
        out = [self.log.column(name) for name in self.out()]
        return Repeats(self.log.runs(), scale, self.log.column(self.default), out)

    def _opening(self, left: float) -> list[Request]:
        """The default's missing runs. If they would take most of the budget, the other instances keep the default."""
        log = self.log
        if log.spent["default"] >= _OPENING_SHARE * self.allowance.budget:
            return []
        runs = log.runs()
        rows = self._turns[~np.isin(self._turns, runs.row[runs.column == log.column(self.default)])]
        limit = min(left, _OPENING_SHARE * self.allowance.budget)
        requests = (self.request(instance, self.default, limit, "default") for instance in log.instances[rows])
        needed = [each for each in requests if log.is_needed(each) and self.fits(each, left)]
        return needed[: len(self._turns) // ROUNDS + 1]

    def _repetitions(self, repeats: Repeats, left: float) -> list[Request]:
        instances, algorithms = self.log.instances, self.log.algorithms
        requests = [
            self.request(instances[row], algorithms[column], limit, "repeat", repetition)
            for row, column, limit, repetition in repeats.wanted(self.allowance.budget)
        ]
        return [each for each in requests if self.log.is_needed(each) and self.fits(each, left)]

    def _challenges(self, scale: ScoreScale, repeats: Repeats, left: float) -> list[Request]:
        if self._rounds >= 4 * ROUNDS and self.catalogue.variations:
            return []
        self._rounds += 1
        scores = scale.scores(self.log.runs())
        scores = scores.taking(np.isfinite(repeats.usual[scores.row]))
        usual = np.nan_to_num(repeats.usual, nan=np.nanmean(repeats.usual))
        scores = scores._replace(value=scores.value - usual.mean())
        forecast = self._forecast(scores, usual, repeats)
        worth, limits, costs = self._appraised(forecast, scale, usual, repeats, left)
        return self._round(forecast, worth, limits, costs, left)

    def _forecast(self, scores: Scores, usual: np.ndarray, repeats: Repeats) -> Forecast:
        """Each instance is a group. One loading is the share of all loss that the easier instances have.

        The default tends to be unlucky where it is slowest, so other configurations do better there.
        """
        order = usual.argsort()
        losses = np.nan_to_num(np.abs(repeats.usual_loss))[order] + 1e-300
        hardness = ((losses.cumsum() - losses / 2) / losses.sum())[order.argsort()]
        loadings = np.column_stack([np.ones(len(usual)), hardness, _FEATURE_LOADING * self._components])
        forecast = self.fitted(scores, np.arange(len(usual)), loadings, [self.default], repeats.noise or 0.0)
        return self.widened(forecast, np.nan_to_num(np.abs(repeats.best_loss)) + 1e-12)

    def _appraised(
        self, forecast: Forecast, scale: ScoreScale, usual: np.ndarray, repeats: Repeats, left: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each cell: the expected saving for each second, the limit that makes it greatest, and the cost."""
        deviation = np.sqrt(forecast.distribution.variance().clip(max=9) + forecast.fit.noise[:, None])
        best = repeats.best_loss[:, None]
        mean = usual.mean() + np.nan_to_num(forecast.mean, posinf=100) + self._scatter(deviation, best)
        reached = self._reached(forecast)
        if not scale.objective.is_runtime:
            z = (scale.score(best) - mean) / deviation
            gain = deviation * (np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) + z * ndtr(z))
            saving = best - scale.loss(scale.score(best) - gain)
            costs = np.full(mean.shape, self.run_time())
            return np.nan_to_num(saving + 1e-12) * (reached == 0) / costs, costs * np.inf, costs
        worth, limits, costs = np.zeros((3, *mean.shape))
        time_before, chance_before = scale.time_within(mean, deviation, reached)
        overhead = self.allowance.shortest + _OVERHEAD * np.nanmean(best)
        for share in _LIMIT_SHARES:
            limit = (share * np.minimum(best, scale.objective.time_limit)).clip(self.allowance.shortest, left)
            time, chance = scale.time_within(mean, deviation, limit)
            beyond = (1 - chance_before).clip(1e-9)
            time, chance = (time - time_before) / beyond, (chance - chance_before) / beyond
            cost = (time + (1 - chance) * limit).clip(0)
            ratio = ((chance * best - time).clip(0) + 1e-12) / (cost + overhead)
            is_better = (ratio > worth) & (limit >= 1.4 * reached) & (limit > 0)
            for table, new in ((worth, ratio), (limits, limit), (costs, cost)):
                np.copyto(table, new, where=is_better)
        return worth, limits, costs

    def _scatter(self, deviation: np.ndarray, best: np.ndarray) -> np.ndarray:
        """Noise for the predictions, so that a round of many runs tries more than the one most promising configuration.

        A run that fills a round by itself is too dear for that, and gets none.
        """
        times = np.nan_to_num(best) if self.log.objective.is_runtime else self.run_time()
        cheapness = np.clip(1 - times * ROUNDS / self.allowance.budget, 0, 1)
        return _SCATTER * cheapness * deviation * self.rng.standard_normal(deviation.shape)

    def _reached(self, forecast: Forecast) -> np.ndarray:
        """The longest limit of each cell's stopped runs; infinity if a run has ended, and zero if none was made."""
        runs = self.log.runs()
        places = np.full(len(self.log.algorithms), -1)
        places[[self.log.column(name) for name in forecast.names]] = np.arange(len(forecast.names))
        runs = runs[places[runs.column] >= 0]
        reached = np.where(np.isfinite(forecast.mean), 0, np.inf)
        np.maximum.at(reached, (runs.row, places[runs.column]), np.where(runs.stopped, runs.limit, np.inf))
        return reached

    def _round(
        self, forecast: Forecast, worth: np.ndarray, limits: np.ndarray, costs: np.ndarray, left: float
    ) -> list[Request]:
        """The best run of each instance, most valuable first, until they fill the round."""
        seconds = self.allowance.budget / ROUNDS
        most = max(len(worth) // 3, 1)
        instances = self.log.instances.tolist()
        requests: list[Request] = []
        for row in np.argsort(-worth.max(axis=1), kind="stable"):
            for column in np.argsort(-worth[row], kind="stable")[: np.count_nonzero(worth[row])]:
                name = forecast.name(column)
                request = self.request(instances[row], name or "", limits[row, column], "search")
                if name and self.log.is_needed(request) and self.fits(request, left):
                    requests.append(request)
                    seconds -= costs[row, column]
                    break
            if seconds <= 0 or len(requests) >= most:
                break
        return requests
