"""What an evaluation found."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from alors.data.scenario import Scenario
from alors.data.sources import start_up
from alors.errors import InputError
from alors.evaluation.metrics import kendall_tau, ndcg, pick_rank, remaining_gap
from alors.evaluation.references import Doubt, References
from alors.evaluation.significance import LEVEL, gap_interval
from alors.support.text import shown

_DOUBTS = {
    Doubt.NOISE: "is ahead of the single best, but within the noise",
    Doubt.HINDSIGHT: "is ahead of the single best, but within the noise of choosing that one in training",
    Doubt.COPIES: "shows no sure gain: its lead over the single best rests on copies of training instances",
    Doubt.SEARCH: "shows no sure gain: it is scored on the instances that chose its configurations",
    Doubt.UNKNOWN_RUNS: "shows no sure gain: it is ahead of the single best only if the unknown runs turn out well",
}


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """One selector's results on held-out instances. It prints as a table with a verdict.

    Attributes
    ----------
    name : str
        The selector's name.
    scenario : Scenario
        The instances that have runs.
    cores : int
        The number of cores that the plans may use.
    """

    name: str
    scenario: Scenario
    cores: int
    _scores: pd.DataFrame
    _ranks: pd.DataFrame | None
    _references: References
    _on_fewer_cores: tuple["Evaluation", ...] = ()
    _may_know_copies: bool = True

    @cached_property
    def _ours(self) -> pd.DataFrame:
        return self._scores.loc[self.virtual_best_loss.index]

    @cached_property
    def _single_best(self) -> pd.DataFrame:
        return self._references.single_best.loc[self.virtual_best_loss.index]

    @property
    def loss(self) -> pd.Series:
        """The selector's loss on each scored instance, with feature costs paid. Lower is better."""
        return self._ours["loss"]

    @property
    def single_best_loss(self) -> pd.Series:
        return self._single_best["loss"]

    @property
    def virtual_best_loss(self) -> pd.Series:
        return self._references.virtual_best

    @property
    def named_picks(self) -> pd.Series:
        """The selector's own pick on each scored instance, also where another algorithm was scored in its place."""
        return self._ours["named"]

    @property
    def groups(self) -> pd.Series:
        """Each instance's family, merged with its copies. A group is one observation in intervals and verdicts."""
        return self._references.split.groups.loc[self.loss.index]

    @property
    def gap(self) -> float:
        """The remaining gap: 0 is the virtual best, 1 the single best, and NaN means that they are the same."""
        return remaining_gap(self.loss, self.single_best_loss, self.virtual_best_loss)

    def interval(self, level: float = LEVEL) -> tuple[float, float]:
        """An interval for `gap`. Its upper end is infinite if there are too few instances or groups to tell."""
        virtual_best = self.virtual_best_loss
        return gap_interval(self.loss - virtual_best, self.single_best_loss - virtual_best, self.groups, level)

    @cached_property
    def _rivals(self) -> dict[str, pd.DataFrame]:
        """The scores of the references that run one algorithm everywhere."""
        rivals = {"single best": self._single_best, "best default": self._references.best_default}
        return {name: scores.loc[self.loss.index] for name, scores in rivals.items() if scores is not None}

    @property
    def speedups(self) -> dict[str, float]:
        """For runtimes: how many times longer than the selector the "single best" and the "best default" take.

        The selector pays for its features and its overhead, and a run that fails takes the cutoff.
        """
        return self._speedups(0.0)

    @property
    def speedups_per_call(self) -> dict[str, float]:
        """For a portfolio's runtimes: the `speedups` if each instance pays for starting `alors solve`."""
        seconds = start_up(self.scenario.source)
        return self._speedups(seconds - self.scenario.overhead) if seconds else {}

    def _speedups(self, delay: float) -> dict[str, float]:
        objective = self.scenario.objective
        if not objective.is_runtime:
            return {}

        def time(scores: pd.DataFrame) -> float:
            return float((scores["loss"] - (1 - scores["solved"]) * (objective.penalty - objective.time_limit)).mean())

        ours = time(self._ours) + delay
        return {name: time(scores) / ours if ours else np.nan for name, scores in self._rivals.items()}

    @cached_property
    def _doubt(self) -> Doubt | None:
        return self._references.doubt_against_single_best(self._scores, self._may_know_copies)

    @property
    def beats_single_best(self) -> bool:
        """Whether the lead over the single best is more than noise, copies or unknown runs can explain."""
        return self._doubt is None

    def beats(self, other: "Evaluation") -> bool:
        """Whether the lead over another evaluation of the same instances is more than they can explain."""
        if not self._scores.index.sort_values().equals(other._scores.index.sort_values()):
            raise InputError("evaluations can be compared only if they tested the same instances")
        theirs = other._scores.loc[self._scores.index]
        return self._references.doubt(self._scores, theirs, self._may_know_copies) is None

    @property
    def unknown(self) -> int:
        """On how many instances the plan's result depends on a run that was never made, or was stopped."""
        return int(self._ours["unknown"].sum())

    @property
    def picks(self) -> pd.DataFrame:
        """A row per instance, with performance in the user's units and feature costs paid."""
        value = self.scenario.objective.value
        columns = {
            "fold": self._references.split.fold.loc[self.loss.index],
            "algorithm": self._ours["algorithm"],
            "performance": value(self.loss),
            "solved": self._ours["solved"],
            "single_best": value(self.single_best_loss),
            "virtual_best": value(self.virtual_best_loss),
            "unknown": self._ours["unknown"],
        }
        return pd.DataFrame(columns)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Means for the virtual best, the selector, the single best, and an algorithm picked at random."""
        loss = self._references.loss
        solved = self.scenario.solved.loc[loss.index]
        rows = {
            "virtual best": self._row(self.virtual_best_loss, solved.max(axis=1), pd.Series([1.0])),
            self.name: self._row_of_scores(self._ours),
            **{name: self._row_of_scores(scores) for name, scores in self._rivals.items()},
            "random pick": self._row_of_random_pick(loss, solved),
        }
        if self._ranks is not None:
            rows[self.name]["ndcg"] = ndcg(loss, self._ranks).mean()
            rows[self.name]["kendall_tau"] = kendall_tau(loss, self._ranks).mean()
        return pd.DataFrame(list(rows.values()), pd.Index(rows, name="selector"))

    def _row_of_random_pick(self, loss: pd.DataFrame, solved: pd.DataFrame) -> dict[str, float]:
        """Stopped runs are the slow ones, so the mean of the others would say nothing of a pick among them all."""
        row = self._row(loss.mean(axis=1), solved.mean(axis=1), loss.rank(axis=1, method="min").mean(axis=1))
        return dict.fromkeys(row, np.nan) if self._references.stopped[loss.index].any() else row

    def _row_of_scores(self, scores: pd.DataFrame) -> dict[str, float]:
        picks = scores["algorithm"].dropna()
        ranks = pick_rank(self._references.loss.loc[picks.index], picks)
        return self._row(scores["loss"], scores["solved"], ranks)

    def _row(self, loss: pd.Series, solved: pd.Series, rank: pd.Series) -> dict[str, float]:
        objective = self.scenario.objective
        return {
            objective.score_name.lower(): objective.value(loss.mean()),
            "solved": solved.mean(),
            "gap": remaining_gap(loss, self.single_best_loss, self.virtual_best_loss),
            "regret": (loss - self.virtual_best_loss).mean(),
            "rank": rank.mean(),
        }

    @cached_property
    def by_cores(self) -> pd.DataFrame:
        """What each further core buys: the score, the share solved and the gap for each number up to `cores`."""
        return cores_table([*self._on_fewer_cores, self])

    @property
    def verdict(self) -> str:
        """How the selector fares against the single best, in a sentence."""
        name = self.name if self.cores == 1 else f"{self.name} on {self.cores} cores"
        gap = self.gap
        if np.isnan(gap):
            verdict = "There is nothing to gain: the single best is best on every instance."
            return f"{verdict} {name} loses to it." if self.loss.mean() > self.virtual_best_loss.mean() else verdict
        if gap == 1:
            return f"{name} does no better than the single best (remaining gap 1)."
        low, high = self.interval()
        interval = (
            f"95% interval {low:.2f} to {high:.2f}" if np.isfinite(high) else "too few instances or groups to tell"
        )
        figures = f"remaining gap {gap:.3f}, {interval}"
        if gap > 1:
            return f"{name} loses to the single best{'' if low > 1 else ', though within the noise'} ({figures})."
        if self._doubt is not None:
            return f"{name} {_DOUBTS[self._doubt]} ({figures})."
        closed = "over 99%" if 0 < gap < 0.01 else f"{1 - gap:.0%}"
        win = f"{name} beats the single best: it closes {closed} of the gap to the virtual best ({figures})."
        return win + self._on_start_up

    @property
    def _on_start_up(self) -> str:
        if not (per_call := self.speedups_per_call.get("single best")):
            return ""
        warm = self.speedups["single best"]
        both = f"It is {warm:.2f} times as fast in a warm Solver, and {per_call:.2f} with one alors solve per instance"
        only_warm = ", so only a warm Solver, or one call for many instances, saves time" if per_call < 1 < warm else ""
        return f" {both}{only_warm}."

    @property
    def notes(self) -> list[str]:
        """What was done about unknown runs and copies, and what the figures assume."""
        if not self._references.loss.isna().any(axis=None):
            return self._references.notes
        on_unknown_runs = (
            f"Some test runs are unknown: {self.name} named one on {self.unknown} of {len(self.loss)} instances, and "
            f"the single best on {self._single_best['unknown'].sum()}. There, the best-ranked algorithm with a known "
            "run was scored instead. The virtual best is the best known run."
        )
        return [on_unknown_runs, *self._references.notes]

    def __repr__(self) -> str:
        by_cores = [shown_by_cores(self.by_cores)] if self._on_fewer_cores else []
        return "\n\n".join([shown(self.table), *by_cores, *self.notes, *speedup_lines(self), self.verdict])


def cores_table(evaluations: Iterable[Evaluation]) -> pd.DataFrame:
    """A row for each number of cores, from the evaluations of one selector."""
    rows = {}
    for result in evaluations:
        objective = result.scenario.objective
        low, high = result.interval()
        rows[result.cores] = {
            objective.score_name.lower(): objective.value(result.loss.mean()),
            "solved": result.picks["solved"].mean(),
            "gap": result.gap,
            "low": low,
            "high": high,
        }
    return pd.DataFrame.from_dict(rows, "index").rename_axis("cores")


def speedup_lines(*results: Evaluation) -> list[str]:
    """One paragraph for runtimes, and none for a quality."""
    if not results[0].speedups:
        return []
    overhead = results[0].scenario.overhead
    paid = f"features and an overhead of {overhead:.3g} for each solve" if overhead else "features"
    lines = []
    for result in results:
        ratios = [f"{ratio:.2f} times as fast as the {name}" for name, ratio in result.speedups.items()]
        lines.append(f"{result.name} is {', and '.join(ratios)}.")
    return ["\n".join([*lines, f"That is with {paid} paid, and with the cutoff as the time of a failure."])]


def shown_by_cores(table: pd.DataFrame) -> str:
    return shown(table.rename(lambda cores: "1 core" if cores == 1 else f"{cores} cores"))
