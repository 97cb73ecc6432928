"""Which gains on single instances are real, and which runs to repeat in order to find out."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from alors.collecting.scores import ScoreScale
from alors.data.runs import Runs

_FEWEST_REPEATS = 4  # It takes this many to know the noise.
_MOST_RUNS = 4  # of one cell
_LEAST_GAIN = 0.02
_BEYOND_LUCK = 5.0  # deviations. The best of many runs may lead by three through luck alone.
_SURE = 2.0  # deviations, in runs that did not choose the winner
_CHEAP_SHARE = 0.003  # of the budget. The runs that measure the noise take about this long.


class Repeats:
    """The cells that beat their instance's default, judged against the noise that repeated runs have shown.

    Attributes
    ----------
    noise : float or None
        The variance of the score of a repeated run, if enough were made.
    usual, usual_loss : ndarray
        The default's mean score and loss on each instance, or NaN.
    picks : ndarray
        The column of each instance's best confirmed run, or else the default's.
    best_loss : ndarray
        Each instance's best loss, among those that repeated runs have not refuted.
    """

    def __init__(self, runs: Runs, scale: ScoreScale, default: int, out: list[int]) -> None:
        self._scale = scale
        self._default = default
        table = _table(runs[~np.isin(runs.column, out)], scale)
        self.noise = _noise(table)
        cells = _cells(table)
        usual = cells[cells["column"] == default].set_index("row").reindex(range(len(runs.instances)))
        self.usual = usual["score"].to_numpy()
        self.usual_loss = usual["loss"].to_numpy()
        self._usual_runs = usual["runs"].to_numpy()
        self._usual_last = usual["last"].to_numpy()
        gains = cells[cells["finished"] & (cells["loss"] < self.usual_loss[cells["row"]])]
        gains = self._judged(gains).sort_values("loss", kind="stable")
        self._leaders = gains[gains["is_confirmed"] | gains["is_open"]].drop_duplicates("row")
        self._confirmed = gains[gains["is_confirmed"]].drop_duplicates("row")
        self.picks = _replaced(np.full(len(usual), default), self._confirmed, "column")
        self.best_loss = _replaced(self.usual_loss, self._leaders, "loss")

    def mean_loss(self) -> float:
        """That of the picks."""
        return float(np.nanmean(_replaced(self.usual_loss, self._confirmed, "loss")))

    def wanted(self, budget: float) -> Iterator[tuple[int, int, float, int]]:
        """The row, column, limit and repetition of runs to make: first to measure the noise, then to settle gains."""
        if self.noise is None:
            rows = np.flatnonzero(np.isfinite(self.usual))
            distance = np.abs(self.usual[rows] - self._scale.score(_CHEAP_SHARE * budget))
            yield from map(self._default_again, rows[distance.argsort()[:_FEWEST_REPEATS]])
            return
        unsettled = self._leaders[~self._leaders["is_confirmed"]]
        for row, column, runs, last in unsettled[["row", "column", "runs", "last"]].to_numpy().tolist():
            if runs > self._usual_runs[row] + 1:
                yield self._default_again(row)
            else:
                yield row, column, 1.5 * self.usual_loss[row], last + 1

    def _default_again(self, row: int) -> tuple[int, int, float, int]:
        return row, self._default, 3 * self.usual_loss[row] or 1e-9, int(self._usual_last[row]) + 1

    def _judged(self, gains: pd.DataFrame) -> pd.DataFrame:
        """A gain is confirmed if luck cannot explain it, or if it holds in the runs after the first."""
        usual = self._scale.score(self.usual_loss[gains["row"]])
        gain, later_gain = usual - gains["score"], usual - gains["later"]
        is_confirmed = np.zeros(len(gains), bool)
        if self.noise is not None:
            share = 1 / self._usual_runs[gains["row"]]
            is_confirmed = (gain > _BEYOND_LUCK * np.sqrt(self.noise * (share + 1 / gains["runs"]))) | (
                later_gain > _SURE * np.sqrt(self.noise * (share + 1 / (gains["runs"] - 1).clip(1)))
            )
        is_open = ~(later_gain <= 0) & (gains["runs"] < _MOST_RUNS)
        return gains.assign(is_confirmed=is_confirmed, is_open=is_open)[gain > _LEAST_GAIN]


def _table(runs: Runs, scale: ScoreScale) -> pd.DataFrame:
    """A stopped run counts as its limit, and a failed one as the penalty."""
    objective = scale.objective.seeing(runs.outcome)
    loss = np.where(runs.stopped, runs.limit, objective.loss(runs.outcome))
    score = scale.score(np.minimum(loss, objective.time_limit))
    columns = {"row": runs.row, "column": runs.column, "repetition": runs.repetition, "finished": runs.finished}
    table = pd.DataFrame(columns | {"loss": loss, "score": score})
    return table.assign(later=table["score"].where(table["repetition"] > 1))


def _cells(table: pd.DataFrame) -> pd.DataFrame:
    cells = table.groupby(["row", "column"])
    means = cells[["loss", "score", "later", "finished"]].mean()
    return means.assign(
        finished=means["finished"] == 1, runs=cells.size(), last=cells["repetition"].max()
    ).reset_index()


def _noise(table: pd.DataFrame) -> float | None:
    """The pooled variance within cells, made larger while few repeats vouch for it."""
    repeated = table[table.duplicated(["row", "column"], keep=False)].groupby(["row", "column"])["score"]
    repeats = int((repeated.size() - 1).sum())
    if repeats < _FEWEST_REPEATS:
        return None
    return float((repeated.var() * (repeated.size() - 1)).sum() / (repeats - 2))


def _replaced(values: np.ndarray, cells: pd.DataFrame, field: str) -> np.ndarray:
    values = values.copy()
    values[cells["row"]] = cells[field]
    return values
