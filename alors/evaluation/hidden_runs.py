"""Matrix completion, scored on runs that were hidden from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from alors.completion import Bayesian, Completion
from alors.completion.base import require_completion
from alors.data.scenario import Scenario
from alors.errors import InputError
from alors.evaluation.metrics import kendall_tau, ndcg, pick_rank, regret, remaining_gap
from alors.evaluation.protocols import with_runs
from alors.evaluation.results import gap_interval
from alors.inference.belief import failures
from alors.selectors.baselines import SingleBest, mean_losses
from alors.support.parallel import run_all
from alors.support.seeds import seeded
from alors.support.text import shown


@dataclass(frozen=True, repr=False)
class CompletionEvaluation:
    """How well completion picks, by the share of runs hidden. It prints as a table with a verdict.

    Attributes
    ----------
    trials : DataFrame
        A row per share and repeat. `gap` is the completion gap, and `column_means` that of filling with column means.
        `coverage` is the share of hidden runs in their 80% interval; `calibration_error` is that of their chances.
    picks : DataFrame
        A row per share, repeat and instance: the pick, and its `regret` beside that of the single best.
    """

    trials: pd.DataFrame
    picks: pd.DataFrame
    _unknown: int

    @property
    def table(self) -> pd.DataFrame:
        """Means over the repeats, with a bootstrap 95% interval for the gap."""
        table = self.trials.drop(columns="repeat").groupby("hidden").mean()
        regrets = self.picks.groupby(["hidden", "instance"])[["regret", "single_best_regret"]].mean()
        bounds = [
            gap_interval(part["regret"], part["single_best_regret"], 0.95) for _, part in regrets.groupby("hidden")
        ]
        return table[["gap"]].join(pd.DataFrame(bounds, table.index, ["low", "high"])).join(table.drop(columns="gap"))

    @property
    def verdict(self) -> str:
        """How completion fares against the single best when most is hidden, in a sentence."""
        row = self.table.iloc[-1]
        if np.isnan(row["gap"]):
            return "There is nothing to gain: the single best is best on every instance."
        relation = "beats" if row["high"] < 1 else "loses to" if row["gap"] > 1 else "is not clearly better than"
        figures = f"remaining gap {row['gap']:.3f}; column means leave {row['column_means']:.3f}"
        return f"With {row.name:.0%} of the runs hidden, completion {relation} the single best ({figures})."

    @property
    def notes(self) -> list[str]:
        """What was done about runs that were never made."""
        note = f"{self._unknown} runs were never made. They cannot be scored, so no pick could fall on one."
        return [note] if self._unknown else []

    def __repr__(self) -> str:
        return "\n\n".join([shown(self.table.rename("{:.0%} hidden".format)), *self.notes, self.verdict])


def evaluate_completion(
    scenario: Scenario,
    completion: Completion | None = None,
    *,
    shares: Iterable[float] = (0.2, 0.5, 0.8),
    repeats: int = 3,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> CompletionEvaluation:
    """Hide each run with some chance, complete the table, and pick each instance's best cell, known or predicted.

    Every instance keeps one run. Features are free, and the single best is that of the full table.

    Parameters
    ----------
    completion : Completion, optional
        By default `alors.completion.Bayesian()`.
    shares, repeats
        The chances of hiding a run, and how many times each is tried.
    """
    if repeats < 1 or not (shares := sorted(set(shares if isinstance(shares, Iterable) else [shares]))):
        raise InputError("give at least one share and one repeat")
    require_completion(completion := completion or Bayesian())
    scenario, seeds = with_runs(scenario), np.random.default_rng(random_state).integers(2**31, size=repeats)
    jobs = [(completion, scenario, share, repeat, int(seed)) for share in shares for repeat, seed in enumerate(seeds)]
    trials, picks = zip(*run_all(_trial, jobs, n_jobs, "completions"), strict=True)
    unknown = int(scenario.performance.isna().to_numpy().sum())
    return CompletionEvaluation(pd.DataFrame(trials), pd.concat(picks, ignore_index=True), unknown)


def _trial(
    completion: Completion, scenario: Scenario, share: float, repeat: int, seed: int
) -> tuple[dict[str, Any], pd.DataFrame]:
    loss, part = scenario.loss, scenario.hide(share, seed)
    model = seeded(completion, seed).fit(part)
    predicted = scenario.sign * model.complete()
    picks = _best_known(predicted, loss)
    ours, room = regret(loss, picks), regret(loss, _best_known(SingleBest().fit(scenario).rank(scenario), loss))
    by_means = regret(loss, _best_known(part.loss.fillna(pd.Series(mean_losses(part), part.algorithms)), loss))
    trial = {
        "hidden": share,
        "repeat": repeat,
        "gap": remaining_gap(ours, room, 0),
        "column_means": remaining_gap(by_means, room, 0),
        "regret": ours.mean(),
        "rank": pick_rank(loss, picks).mean(),
        "ndcg": ndcg(loss, predicted).mean(),
        "kendall_tau": kendall_tau(loss, predicted).mean(),
        **_calibration(model.uncertainty(), scenario, (part.loss.isna() & loss.notna()).to_numpy()),
    }
    table = pd.DataFrame({"hidden": share, "repeat": repeat, "algorithm": picks, "regret": ours})
    return trial, table.assign(single_best_regret=room).reset_index()


def _best_known(predicted: pd.DataFrame, loss: pd.DataFrame) -> pd.Series:
    return predicted.where(loss.notna()).sort_index(axis=1).idxmin(axis=1)


def _calibration(uncertainty: pd.DataFrame, scenario: Scenario, hidden: np.ndarray) -> dict[str, float]:
    """The intervals' coverage, and the mean distance between promised and real success in ten bins of the chance."""
    if not hidden.any():
        return {"coverage": np.nan, "calibration_error": np.nan}
    cells, values = uncertainty[hidden.ravel()], scenario.sign * scenario.loss.to_numpy()[hidden]
    chance = cells["chance"].to_numpy()
    errors = np.bincount(np.minimum(chance * 10, 9).astype(int), chance - ~failures(scenario)[hidden])
    covered = (cells["low"] <= values) & (values <= cells["high"])
    return {"coverage": covered.mean(), "calibration_error": np.abs(errors).sum() / len(cells)}
