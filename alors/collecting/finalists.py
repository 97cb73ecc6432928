"""The end of the search for a portfolio: a few finalists, and whether runs that did not choose them confirm them."""

import zlib
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from alors.collecting.exploring import Forecast
from alors.collecting.scores import Scores, ScoreScale
from alors.completion.observations import Observations
from alors.data.scenario import Scenario
from alors.support.numerics import known_mean

MOST_FINALISTS = 8
FEWEST_TRIALS = 8  # With fewer instances none is held out, and repeated runs confirm the finalists.
_HELD_OUT_ONE_IN = 4
_CAUTION = 0.5  # Finalists are chosen as if their scores were worse by this many deviations.
_LEAST_GAIN = 0.01  # A finalist must save this share of the portfolio's loss.
_SURE_TOGETHER = 2.0  # deviations
_SURE_ALONE = 2.5
_REFUTED = -1.0


def held_out(instances: Sequence[str], searched: Collection[str]) -> np.ndarray:
    """Whether the search leaves each instance alone: one of every four in the order of names, which keeps families.

    The choice depends on names alone, and spares what an earlier search has seen.
    """
    is_held = np.zeros(len(instances), bool)
    if len(instances) >= FEWEST_TRIALS:
        for start in range(0, len(instances) - _HELD_OUT_ONE_IN + 1, _HELD_OUT_ONE_IN):
            rows = [row for row in range(start, start + _HELD_OUT_ONE_IN) if instances[row] not in searched]
            is_held[sorted(rows, key=lambda row: zlib.crc32(instances[row].encode(errors="replace")))[:1]] = True
    return is_held


def single_best(scenario: Scenario) -> str:
    """The algorithm with the least mean loss. A run that was never made counts like the others of its instance."""
    losses = Observations.of(scenario).rough_losses() if scenario.runs.stopped.any() else scenario.loss.to_numpy()
    excess = pd.DataFrame(losses - known_mean(losses, 1, 0.0)[:, None], columns=scenario.algorithms)
    return str(excess.sum(min_count=1).fillna(np.inf).idxmin())


class Finals:
    """Each family's expected loss with each configuration, and the choices that follow from it."""

    def __init__(self, forecast: Forecast, families: np.ndarray, scale: ScoreScale, defaults: Sequence[str]) -> None:
        self._names = forecast.names
        self._families = families
        self._scale = scale
        self._noise = forecast.fit.noise[families]
        self._defaults = [self._names.index(name) for name in defaults]
        means = forecast.mean + _CAUTION * np.sqrt(forecast.distribution.variance())
        scores = forecast.fit.levels[:, None] + np.nan_to_num(means, posinf=100)[families]
        losses = scale.expected_loss(scores, np.sqrt(self._noise)[:, None])
        self._losses = np.array([losses[families == family].sum(axis=0) for family in range(len(means))])

    def chosen(self, among: Collection[str] | None = None) -> list[str]:
        """The best configuration for all instances, and greedily those that add most to the portfolio so far."""
        is_open = np.array([among is None or name in among for name in self._names])
        is_open[self._defaults] = True
        columns = [*self._defaults, int(np.where(is_open, self._losses.sum(axis=0), np.inf).argmin())]
        while len(set(columns) - set(self._defaults)) < MOST_FINALISTS:
            best = self._losses[:, columns].min(axis=1, keepdims=True)
            gains = (best - self._losses).clip(0).sum(axis=0) * is_open
            if gains.max() <= _LEAST_GAIN * np.abs(best).sum():
                break
            columns.append(int(gains.argmax()))
        return [self._names[column] for column in dict.fromkeys(columns) if column not in self._defaults]

    def runners_up(self, finalists: Sequence[str]) -> list[str]:
        """Others that are good for all instances, to make up the number of finalists."""
        ranked = [column for column in self._losses.sum(axis=0).argsort() if column not in self._defaults]
        others = [self._names[column] for column in ranked if self._names[column] not in finalists]
        return others[: MOST_FINALISTS - len(finalists)]

    def mean_loss(self, finalists: Sequence[str]) -> float:
        """That of an instance, if each family gets the best of these and the defaults."""
        return float(self._losses[:, self._with_defaults(finalists)].min(axis=1).sum() / len(self._families))

    def confirmed(self, finalists: Sequence[str], fresh: Scores, algorithms: Sequence[str]) -> list[str]:
        """The finalists that beat the defaults in fresh runs, on the instances for which they would be picked.

        If the picks together are surely better, it is enough for a finalist not to be plainly worse.
        """
        scores = np.full((len(self._families), len(self._names)), np.nan)
        runs = np.zeros_like(scores)
        for column in self._with_defaults(finalists):
            own = fresh.taking(fresh.column == algorithms.index(self._names[column]))
            scores[:, column] = own.by_row(algorithms.index(self._names[column]), len(scores))
            runs[:, column] = np.bincount(own.row, minlength=len(scores))
        picks, usual = self._picks(self._with_defaults(finalists)), self._picks(self._defaults)
        together = self._lead(scores, runs, picks, usual)
        best, best_default = self._best_of(finalists), self._best_of([])
        kept = []
        for name in finalists:
            column = self._names.index(name)
            lead = self._lead(scores, runs, np.where(picks == column, picks, usual), usual)
            is_sure = lead > _SURE_ALONE or (together > _SURE_TOGETHER and lead > _REFUTED and column in picks)
            if column == best and not is_sure:
                is_sure = self._lead(scores, runs, picks * 0 + best, picks * 0 + best_default) > _SURE_ALONE
            kept += [name] * bool(is_sure)
        return kept

    def _best_of(self, finalists: Sequence[str]) -> int:
        return min(self._with_defaults(finalists), key=lambda column: self._losses[:, column].sum())

    def _with_defaults(self, finalists: Sequence[str]) -> list[int]:
        return [*self._defaults, *map(self._names.index, finalists)]

    def _picks(self, columns: list[int]) -> np.ndarray:
        return np.array(columns)[self._losses[:, columns].argmin(axis=1)][self._families]

    def _lead(self, scores: np.ndarray, runs: np.ndarray, picks: np.ndarray, rivals: np.ndarray) -> float:
        """By how many deviations the picks' scores lie below their rivals'. Greater losses weigh more."""
        rows = np.arange(len(scores))
        rows = rows[(picks != rivals) & (runs[rows, picks] > 0) & (runs[rows, rivals] > 0)]
        ours, theirs = scores[rows, picks[rows]], scores[rows, rivals[rows]]
        weights = np.sqrt(np.abs(self._scale.loss(np.maximum(ours, theirs)))) * (ours != theirs)
        variances = self._noise[rows] * (1 / runs[rows, picks[rows]] + 1 / runs[rows, rivals[rows]])
        return float(weights @ (theirs - ours) / (np.sqrt(weights**2 @ variances) or 1))
