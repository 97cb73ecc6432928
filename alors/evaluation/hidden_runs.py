"""Matrix completion, scored on runs that were hidden from it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from alors.completion import Bayesian, Completion
from alors.completion.base import require_completion
from alors.data.copies import find_copies, merged_groups
from alors.data.leaks import refuse_runs_among_features
from alors.data.scenario import Scenario
from alors.errors import InputError, warn
from alors.evaluation.folds import with_runs
from alors.evaluation.metrics import kendall_tau, ndcg, pick_rank, regret, remaining_gap
from alors.evaluation.missing_runs import why_missing
from alors.evaluation.references import note_on_bias
from alors.evaluation.scoring import loss_bounds
from alors.evaluation.significance import clearly_lower, gap_interval
from alors.selectors.featureless import SingleBest, mean_losses
from alors.support.parallel import run_all
from alors.support.seeds import seeded
from alors.support.text import shown

_PICK_COLUMNS = ["instance", "hidden", "repeat", "algorithm", "regret", "single_best_regret"]
_CHANCE_BINS = 10


@dataclass(frozen=True, repr=False, eq=False)
class CompletionEvaluation:
    """How well completion picks, by the share of runs hidden. It prints as a table with a verdict.

    Attributes
    ----------
    trials : DataFrame
        A row per share and repeat. `gap` is the completion gap, and `column_means` that of filling with column means.
        `coverage` is the share of hidden runs in their 80% interval; `calibration_error` is that of their chances.
    notes : list of str
        What was done about unknown runs and copies, and what the figures assume.
    """

    trials: pd.DataFrame
    notes: list[str]
    _picks: pd.DataFrame
    _groups: pd.Series
    _across_families: "CompletionEvaluation | None" = None

    @property
    def picks(self) -> pd.DataFrame:
        """A row per share, repeat and instance: the pick, and its `regret` beside that of the single best."""
        return self._picks[_PICK_COLUMNS]

    @cached_property
    def _by_instance(self) -> dict[float, pd.DataFrame]:
        """For each share, each instance's means over the repeats."""
        numbers = self._picks.drop(columns="algorithm")
        return {share: part.groupby("instance").mean() for share, part in numbers.groupby("hidden")}

    @cached_property
    def table(self) -> pd.DataFrame:
        """Means over the repeats, with a 95% interval for the gap."""
        table = self.trials.drop(columns="repeat").groupby("hidden").mean()
        intervals = [
            gap_interval(part["regret"], part["single_best_regret"], self._groups)
            for part in self._by_instance.values()
        ]
        ends = pd.DataFrame(intervals, table.index, ["low", "high"])
        return table[["gap"]].join(ends).join(table.drop(columns="gap"))

    def _is_clearly_negative(self, column: str) -> bool:
        most_hidden = self._by_instance[max(self._by_instance)]
        return clearly_lower(most_hidden[column], self._groups)

    @property
    def beats_column_means(self) -> bool:
        """Whether completion picks clearly better, when most is hidden, than filling in each algorithm's mean.

        Both may pick a run that was left visible, so this alone shows that completion has learnt something. With
        groups, it must also hold when the same runs are hidden in a whole family.
        """
        return self._doubt is None

    @cached_property
    def _doubt(self) -> str | None:
        if not self._is_clearly_negative("above_column_means"):
            return "is not clearly better than column means: the runs that were left visible explain the low gap"
        if not self._is_clearly_negative("at_worst"):
            return "shows no sure gain: it is ahead of column means only if the unknown runs turn out well"
        if self._across_families is not None and not self._across_families.beats_column_means:
            return "is ahead of column means only where the same algorithm has run on others of an instance's family"
        return None

    @property
    def verdict(self) -> str:
        """How completion fares against the single best and column means when most is hidden, in a sentence."""
        row = self.table.iloc[-1]
        if np.isnan(row["gap"]):
            return "There is nothing to gain: the single best is best on every instance."
        figures = f"remaining gap {row['gap']:.3f}; column means leave {row['column_means']:.3f}"
        return f"With {row.name:.0%} of the runs hidden, completion {self._finding(row)} ({figures})."

    def _finding(self, row: pd.Series) -> str:
        if row["gap"] > 1:
            return "loses to the single best"
        if row["high"] >= 1:
            return "is not clearly better than the single best"
        return self._doubt or "beats the single best and column means"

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

    Every instance keeps one run, and copies of an instance lose the same runs. Features are free, and the single best
    is that of the full table.

    Parameters
    ----------
    completion : Completion, optional
        By default `alors.completion.Bayesian()`.
    shares, repeats
        The chances of hiding a run, and how many times each is tried.
    """
    shares = sorted(set(shares if isinstance(shares, Iterable) else [shares]))
    if repeats < 1 or not shares:
        raise InputError("give at least one share and one repeat")
    completion = completion or Bayesian()
    require_completion(completion)
    scenario = with_runs(scenario)
    if scenario.loss.isna().all(axis=None):
        raise InputError("every run was stopped, so there is nothing to score")
    refuse_runs_among_features(scenario)
    copies = find_copies(scenario)
    groups = merged_groups(copies, scenario.groups)
    sign_of_bias = why_missing(scenario, groups)
    warnings = _warnings(scenario, sign_of_bias)
    for warning in warnings:
        warn(warning)

    suspect = scenario.stopped.any(axis=1) | (sign_of_bias is not None)
    experiment = _Experiment(scenario, completion, copies, groups, suspect)
    seeds = np.random.default_rng(random_state).integers(2**31, size=repeats).tolist()
    result = replace(experiment.run(shares, seeds, n_jobs), notes=_notes(scenario, copies) + warnings)
    if scenario.groups is None or not result.beats_column_means:
        return result
    return replace(result, _across_families=replace(experiment, alike=groups).run(shares[-1:], seeds, n_jobs))


def _notes(scenario: Scenario, copies: pd.Series) -> list[str]:
    notes = []
    if never_made := scenario.performance.isna().to_numpy().sum():
        notes.append(f"{never_made} runs were never made. They cannot be scored, so no pick could fall on one.")
    if copied := copies.duplicated(keep=False).sum():
        notes.append(f"{copied:,} instances have exact or near copies. The same runs were hidden in all copies.")
    return notes


def _warnings(scenario: Scenario, sign_of_bias: str | None) -> list[str]:
    warnings = [] if sign_of_bias is None else [note_on_bias(sign_of_bias)]
    if stopped := scenario.stopped.to_numpy().sum():
        warnings.append(
            f"{stopped:,} runs were stopped before the cutoff, so their ends are unknown. No pick could fall on one, "
            "which may flatter the figures."
        )
    return warnings


@dataclass(frozen=True)
class _Experiment:
    """Trials of one method on one scenario.

    For each instance, `alike` names the one whose hidden runs it shares, and `suspect` tells whether its unknown runs
    may well be worse than its known ones.
    """

    scenario: Scenario
    completion: Completion
    alike: pd.Series
    groups: pd.Series
    suspect: pd.Series

    def run(self, shares: list[float], seeds: list[int], n_jobs: int | None) -> CompletionEvaluation:
        jobs = [(share, repeat, seed) for share in shares for repeat, seed in enumerate(seeds)]
        trials, picks = zip(*run_all(self.trial, jobs, n_jobs, "completions"), strict=True)
        return CompletionEvaluation(pd.DataFrame(trials), [], pd.concat(picks, ignore_index=True), self.groups)

    def trial(self, share: float, repeat: int, seed: int) -> tuple[dict[str, Any], pd.DataFrame]:
        """The figures of one completion, and a row for each instance."""
        visible = self._hidden_alike(share, seed)
        model = seeded(self.completion, seed).fit(visible.absolute())
        predicted = self.scenario.sign * model.complete()
        column_means = visible.loss.fillna(pd.Series(mean_losses(visible), visible.algorithms))
        picks = self._picks(predicted, column_means)
        loss = self.scenario.loss.loc[picks.index]
        figures = {
            "hidden": share,
            "repeat": repeat,
            "gap": remaining_gap(picks["regret"], picks["single_best_regret"], 0),
            "column_means": remaining_gap(picks["column_means_regret"], picks["single_best_regret"], 0),
            "regret": picks["regret"].mean(),
            "rank": pick_rank(loss, picks["algorithm"]).mean(),
            "ndcg": ndcg(loss, predicted).mean(),
            "kendall_tau": kendall_tau(loss, predicted).mean(),
            **self._calibration(model.uncertainty(), visible),
        }
        return figures, picks.assign(hidden=share, repeat=repeat).reset_index()

    def _hidden_alike(self, share: float, seed: int) -> Scenario:
        """The scenario with runs hidden, so that a copy does not give away a hidden run of its original."""
        own = self.scenario.hide(share, seed).performance.isna()
        shared = own.loc[self.alike].to_numpy()
        keeps_a_run = (~shared & self.scenario.performance.notna().to_numpy()).any(axis=1, keepdims=True)
        return self.scenario.hide(np.where(keeps_a_run, shared, own))

    def _picks(self, predicted: pd.DataFrame, column_means: pd.DataFrame) -> pd.DataFrame:
        loss = self.scenario.loss.dropna(how="all")
        single_best = SingleBest().fit(self.scenario).rank(self.scenario.features)
        picks = _best_known(predicted, loss).to_frame("algorithm")
        picks["regret"] = regret(loss, picks["algorithm"])
        picks["single_best_regret"] = regret(loss, _best_known(single_best, loss))
        picks["column_means_regret"] = regret(loss, _best_known(column_means, loss))
        picks["above_column_means"] = picks["regret"] - picks["column_means_regret"]
        picks["at_worst"] = picks["above_column_means"].mask(self.suspect, self._at_worst(predicted, column_means))
        return picks

    def _at_worst(self, predicted: pd.DataFrame, column_means: pd.DataFrame) -> pd.Series:
        """Our loss less that of column means, if picks may fall on unknown runs and those all go against us."""
        least, most = (bound.to_numpy() for bound in loss_bounds(self.scenario))
        rows = np.arange(len(least))
        ours = predicted.to_numpy().argmin(axis=1)
        theirs = column_means.to_numpy().argmin(axis=1)
        return pd.Series(np.where(ours == theirs, 0, most[rows, ours] - least[rows, theirs]), predicted.index)

    def _calibration(self, uncertainty: pd.DataFrame, visible: Scenario) -> dict[str, float]:
        """The intervals' coverage, and the calibration error of the chances."""
        loss = self.scenario.absolute().loss
        hidden = (visible.loss.isna() & loss.notna()).to_numpy()
        if not hidden.any():
            return {"coverage": np.nan, "calibration_error": np.nan}
        cells = uncertainty[hidden.ravel()]
        values = self.scenario.objective.value(loss.to_numpy()[hidden])
        covered = (cells["low"] <= values) & (values <= cells["high"])
        error = calibration_error(cells["chance"].to_numpy(), self.scenario.solved.to_numpy()[hidden])
        return {"coverage": covered.mean(), "calibration_error": error}


def calibration_error(chance: np.ndarray, solved: np.ndarray) -> float:
    """The mean distance between promised and real success, in bins of the chance."""
    bins = np.minimum(chance * _CHANCE_BINS, _CHANCE_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, chance - solved)).sum() / len(chance))


def _best_known(predicted: pd.DataFrame, loss: pd.DataFrame) -> pd.Series:
    return predicted.loc[loss.index].where(loss.notna()).sort_index(axis=1).idxmin(axis=1)
