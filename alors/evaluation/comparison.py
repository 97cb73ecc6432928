"""Several selectors' evaluations on the same folds."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from alors.evaluation.results import Evaluation, shown_by_cores, speedup_lines
from alors.evaluation.significance import paired_interval
from alors.support.text import shown


@dataclass(frozen=True, repr=False)
class Comparison:
    """Several selectors on the same folds. `evaluations` maps each name to its `Evaluation`."""

    evaluations: dict[str, Evaluation]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per selector. `difference` is its gap less the first one's, with a paired 95% interval."""
        first, *others = self.evaluations.values()
        single_best_regret = first.single_best_loss - first.virtual_best_loss
        rows = [first.table.loc[first.name].to_dict()]
        for other in others:
            low, high = paired_interval(other.loss - first.loss, single_best_regret, first.groups)
            rows.append({**other.table.loc[other.name], "difference": other.gap - first.gap, "low": low, "high": high})
        table = pd.DataFrame(rows, list(self.evaluations))
        return pd.concat([first.table.iloc[:1], table, first.table.iloc[2:]]).rename_axis("selector")

    @cached_property
    def by_cores(self) -> pd.DataFrame:
        """The gap of each selector, in a column, for each number of cores."""
        return pd.DataFrame({name: result.by_cores["gap"] for name, result in self.evaluations.items()})

    @property
    def verdict(self) -> str:
        """Each selector against the single best, and against the first."""
        first, *others = self.evaluations.values()
        lines = [result.verdict for result in self.evaluations.values()]
        lines += [f"{other.name} {_relation(other, first)} {first.name}." for other in others]
        return "\n".join(lines)

    def __repr__(self) -> str:
        notes = dict.fromkeys(note for result in self.evaluations.values() for note in result.notes)
        by_cores = [shown_by_cores(self.by_cores)] if len(self.by_cores) > 1 else []
        speedups = speedup_lines(*self.evaluations.values())
        return "\n\n".join([shown(self.table), *by_cores, *notes, *speedups, self.verdict])


def _relation(one: Evaluation, other: Evaluation) -> str:
    if one.beats(other):
        return "is better than"
    return "is worse than" if other.beats(one) else "cannot be told apart from"
