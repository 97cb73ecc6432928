"""What an evaluation found."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from alors.data.scenario import Scenario
from alors.errors import require_level
from alors.evaluation.metrics import kendall_tau, ndcg, pick_rank, remaining_gap
from alors.support.text import shown

_RESAMPLES = 1000


def gap_interval(excess: pd.Series, room: pd.Series, level: float) -> tuple[float, float]:
    """A bootstrap interval over instances for mean(excess) / mean(room)."""
    require_level(level)
    rng, pairs = np.random.default_rng(0), np.array([excess.sort_index(), room.sort_index()])
    sums = np.array([pairs[:, rng.integers(len(room), size=len(room))].sum(axis=1) for _ in range(_RESAMPLES)])
    if not (has_room := sums[:, 1] > 0).any():
        return np.nan, np.nan
    low, high = np.quantile(sums[has_room, 0] / sums[has_room, 1], [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """One selector's results on held-out instances. It prints as a table with a verdict.

    Attributes
    ----------
    name : str
        The selector's name.
    scenario : Scenario
        The instances that have runs.
    """

    name: str
    scenario: Scenario
    _ours: pd.DataFrame
    _single_best: pd.DataFrame
    _ranks: pd.DataFrame | None
    _unscored: int

    @cached_property
    def _loss(self) -> pd.DataFrame:
        """The tested rows. Without a cutoff, the cost of a failure depends on the other rows too."""
        return self.scenario.loss.loc[self._ours.index]

    @cached_property
    def _virtual_best(self) -> pd.Series:
        return self._loss.min(axis=1)

    @property
    def gap(self) -> float:
        """The remaining gap: 0 is the virtual best, 1 the single best, and NaN means that they are the same."""
        return remaining_gap(self._ours["loss"], self._single_best["loss"], self._virtual_best)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """A bootstrap interval for `gap`."""
        return gap_interval(self._ours["loss"] - self._virtual_best, self._room, level)

    @property
    def _room(self) -> pd.Series:
        return self._single_best["loss"] - self._virtual_best

    @property
    def unknown(self) -> int:
        """On how many instances the plan named a run that was never made."""
        return int(self._ours["unknown"].sum())

    @property
    def picks(self) -> pd.DataFrame:
        """A row per instance, with performance in the user's units and feature costs paid."""
        sign, ours = self.scenario.sign, self._ours
        return ours[["fold", "algorithm"]].assign(
            performance=sign * ours["loss"],
            solved=ours["solved"],
            single_best=sign * self._single_best["loss"],
            virtual_best=sign * self._virtual_best,
            unknown=ours["unknown"],
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """Means for the virtual best, the selector, the single best, and an algorithm picked at random."""
        loss, runs = self._loss, self.scenario.performance.loc[self._ours.index]
        solved = (runs <= (self.scenario.cutoff or np.finfo(float).max)).where(loss.notna()).astype(float)
        random_rank = loss.rank(axis=1, method="min").mean(axis=1)
        rows = {
            "virtual best": self._row(self._virtual_best, solved.max(axis=1), pd.Series([1.0])),
            self.name: self._played(self._ours),
            "single best": self._played(self._single_best),
            "random pick": self._row(loss.mean(axis=1), solved.mean(axis=1), random_rank),
        }
        if self._ranks is not None:
            rows[self.name] |= {metric.__name__: metric(loss, self._ranks).mean() for metric in (ndcg, kendall_tau)}
        return pd.DataFrame.from_dict(rows, "index").loc[list(rows)].rename_axis("selector")

    def _played(self, played: pd.DataFrame) -> dict[str, float]:
        picks = played["algorithm"].dropna()
        return self._row(played["loss"], played["solved"], pick_rank(self._loss.loc[picks.index], picks))

    def _row(self, loss: pd.Series, solved: pd.Series, rank: pd.Series) -> dict[str, float]:
        return {
            "par10" if self.scenario.cutoff else "performance": self.scenario.sign * loss.mean(),
            "solved": solved.mean(),
            "gap": remaining_gap(loss, self._single_best["loss"], self._virtual_best),
            "regret": (loss - self._virtual_best).mean(),
            "rank": rank.mean(),
        }

    @property
    def verdict(self) -> str:
        """How the selector fares against the single best, in a sentence."""
        if np.isnan(gap := self.gap):
            worse = self._ours["loss"].mean() > self._virtual_best.mean()
            return "There is nothing to gain: the single best is best on every instance." + (
                f" {self.name} loses to it." if worse else ""
            )
        low, high = self.interval()
        figures = f"remaining gap {gap:.3f}, 95% interval {low:.2f} to {high:.2f}"
        if gap > 1:
            return f"{self.name} loses to the single best{'' if low > 1 else ', though within the noise'} ({figures})."
        if gap == 1:
            return f"{self.name} does no better than the single best (remaining gap 1)."
        if high >= 1:
            return f"{self.name} is ahead of the single best, but within the noise ({figures})."
        return f"{self.name} beats the single best: it closes {1 - gap:.0%} of the gap to the virtual best ({figures})."

    @property
    def notes(self) -> list[str]:
        """What was done about runs that were never made."""
        notes, n = [], len(self._ours)
        if self._loss.isna().any(axis=None):
            notes.append(
                f"Some test runs are unknown: {self.name} named one on {self.unknown} of {n} instances, and the single "
                f"best on {self._single_best['unknown'].sum()}. There, the best-ranked algorithm with a known run was "
                "scored instead. The virtual best is the best known run."
            )
        if self._unscored:
            notes.append(f"Instances with no runs at all were not scored: {self._unscored}.")
        return notes

    def __repr__(self) -> str:
        return "\n\n".join([shown(self.table), *self.notes, self.verdict])


@dataclass(frozen=True, repr=False)
class Comparison:
    """Several selectors on the same folds. `evaluations` maps each name to its `Evaluation`."""

    evaluations: dict[str, Evaluation]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per selector. `difference` is its gap less the first one's, with a paired 95% interval."""
        first = next(iter(self.evaluations.values()))
        rows = {}
        for name, result in self.evaluations.items():
            low, high = gap_interval(result._ours["loss"] - first._ours["loss"], first._room, 0.95)
            paired = {"difference": result.gap - first.gap, "low": low, "high": high}
            rows[name] = {**result.table.loc[name], **({} if result is first else paired)}
        table = pd.DataFrame.from_dict(rows, "index").loc[list(rows)]
        return pd.concat([first.table.iloc[:1], table, first.table.iloc[2:]]).rename_axis("selector")

    @property
    def verdict(self) -> str:
        """Each selector against the single best, and against the first."""
        first, *others = self.evaluations
        lines = [result.verdict for result in self.evaluations.values()]
        for name, (low, high) in self.table.reindex(index=others, columns=["low", "high"]).iterrows():
            relation = "is worse than" if low > 0 else "is better than" if high < 0 else "cannot be told apart from"
            lines.append(f"{name} {relation} {first}.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        notes = dict.fromkeys(note for result in self.evaluations.values() for note in result.notes)
        return "\n\n".join([shown(self.table), *notes, self.verdict])
