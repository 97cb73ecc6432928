"""What a benchmark found, and its forms for a paper."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from alors.errors import InputError, listing
from alors.evaluation import ranking_tests
from alors.evaluation.typesetting import latex_table, markdown_table
from alors.support.files import PathLike, atomic
from alors.support.text import write_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLE_SUFFIXES = (".csv", ".md", ".tex")
PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_TIE_DIGITS = 12  # Gaps that agree to this many decimals differ by rounding alone.


@dataclass(frozen=True, repr=False, eq=False)
class Benchmark:
    """Several selectors on several scenarios. It prints as a table with a verdict.

    Attributes
    ----------
    trials : DataFrame
        A row per scenario, selector and seed: `gap` with its 95% interval `low` to `high`, the mean `performance`,
        the share `solved`, the mean `rank` of the pick, the CPU `seconds`, and the `error` if the selector crashed.
    """

    trials: pd.DataFrame

    def means(self, column: str) -> pd.DataFrame:
        """Scenarios × selectors: a column of `trials`, averaged over the seeds. It is NaN where any seed has none."""
        return self._by_cell(self.trials[column]).mask(self._by_cell(self.trials[column].isna()) > 0)

    def _by_cell(self, values: pd.Series) -> pd.DataFrame:
        scenarios = self.trials["scenario"]
        selectors = self.trials["selector"]
        return values.groupby([scenarios, selectors]).mean().unstack().loc[scenarios.unique(), selectors.unique()]

    @cached_property
    def gaps(self) -> pd.DataFrame:
        """Scenarios × selectors: the remaining gap. It is NaN after a crash, and where there is nothing to gain."""
        return self.means("gap")

    @cached_property
    def _crashed(self) -> pd.DataFrame:
        return self._by_cell(self.trials["error"].notna()) > 0

    @cached_property
    def _ranked(self) -> pd.DataFrame:
        """The gaps that are ranked and tested, with a crash as a larger loss than any other."""
        gaps = self.gaps.dropna(how="all").round(_TIE_DIGITS)
        worst = gaps.max(axis=None)
        return gaps.fillna(2 * worst - gaps.min(axis=None) + 1)

    @property
    def mean_ranks(self) -> pd.Series:
        """Each selector's mean rank over the scenarios. The best is 1, ties share their ranks, and a crash is last."""
        return self._ranked.rank(axis=1).mean().rename("mean rank")

    @property
    def table(self) -> pd.DataFrame:
        """The gaps, followed by the rows "mean" and "mean rank". A selector that crashed has no mean."""
        mean = self.gaps.dropna(how="all").mean(skipna=False)
        summary = pd.DataFrame({"mean": mean, "mean rank": self.mean_ranks}).T
        return pd.concat([self.gaps, summary]).rename_axis(index="scenario", columns=None)

    @property
    def friedman(self) -> ranking_tests.Friedman:
        """Friedman's `statistic` and `p_value`; both are NaN with fewer than three selectors or two scenarios."""
        return ranking_tests.friedman(self._ranked)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row per pair of selectors, with the one that is ahead `first`.

        It gives the first's `wins`, `ties` and `losses`, the `p_value` of Wilcoxon's signed-rank test, that value
        after Holm's correction (`p_holm`), and whether the difference is `significant` at 5%.
        """
        return ranking_tests.paired_tests(self._ranked[self.mean_ranks.sort_values(kind="stable").index])

    @property
    def failures(self) -> list[str]:
        """A sentence for each crash."""
        crashes = self.trials.dropna(subset="error").drop_duplicates(["scenario", "selector"])
        return [f"{row.selector} failed on {row.scenario}: {row.error}" for row in crashes.itertuples()]

    @property
    def verdict(self) -> str:
        """What the tests found, in a few sentences."""
        count, selectors = self._ranked.shape
        if selectors < 2 or count < 2:
            return "Tests across scenarios need at least two selectors, and two scenarios with something to gain."
        lines = []
        if selectors > 2:
            statistic, p_value = self.friedman
            lines.append(f"Friedman's test on {count} scenarios: chi-squared {statistic:.2f}, p = {p_value:.2g}.")
        for pair in self.pairs[self.pairs["significant"]].itertuples():
            lines.append(f"{pair.first} is better than {pair.second} (p = {pair.p_holm:.2g}).")
        which = "other " if self.pairs["significant"].any() else ""
        if not self.pairs["significant"].all():
            lines.append(f"No {which}difference is significant at 5% by Wilcoxon's test with Holm's correction.")
        if 2 * len(self.pairs) / 2**count >= ranking_tests.ALPHA:  # the least corrected p-value that can occur
            lines.append(f"With {selectors} selectors, {count} scenarios are too few to show any difference.")
        return "\n".join(lines)

    def _cells(self) -> pd.DataFrame:
        """The table as text."""
        table = self.table
        gaps = table.iloc[:-2].map("{:.3f}".format).mask(self._crashed.to_numpy(), "failed")
        mean = table.iloc[-2:-1].map("{:.3f}".format)
        mean_rank = table.iloc[-1:].map("{:.2f}".format)
        return pd.concat([gaps, mean, mean_rank]).replace("nan", "")

    def _is_best(self) -> pd.DataFrame:
        table = self.table.round(_TIE_DIGITS)
        return table.eq(table.min(axis=1), axis=0) & (table.shape[1] > 1)

    def to_markdown(self) -> str:
        """The table with each row's best in bold, and the paired tests."""
        tables = [markdown_table(self._cells(), self._is_best())]
        return "\n".join(tables + [markdown_table(cells) for cells in self._test_cells()])

    def to_latex(self) -> str:
        """The same as `tabular` environments, which need the package booktabs."""
        tables = [latex_table(self._cells(), self._is_best(), summary_rows=2)]
        return "\n".join(tables + [latex_table(cells) for cells in self._test_cells()])

    def _test_cells(self) -> list[pd.DataFrame]:
        """The tables of the tests that apply, as text."""
        if self.pairs.empty or len(self._ranked) < 2:
            return []
        pairs = self.pairs.set_index((self.pairs["first"] + " against " + self.pairs["second"]).rename("Wilcoxon"))
        cells = pairs[["wins", "ties", "losses"]].astype(str)
        cells["p"] = pairs["p_value"].map("{:.2g}".format)
        cells["p (Holm)"] = pairs["p_holm"].map("{:.2g}".format)
        statistic, p_value = self.friedman
        overall = {"chi-squared": f"{statistic:.2f}", "p": f"{p_value:.2g}"}
        friedman = pd.DataFrame(overall, pd.Index(["all selectors"], name="Friedman"))
        return [cells] if pd.isna(p_value) else [friedman, cells]

    def plot(self) -> "Figure":
        """The critical-difference diagram: mean ranks, with a bar joining selectors that cannot be told apart."""
        from alors.evaluation.critical_difference import plot_critical_difference

        if self._ranked.empty:
            raise InputError("no scenario has a gap, so there are no ranks to draw")
        ranks = self.mean_ranks.sort_values(kind="stable")
        return plot_critical_difference(ranks, ranking_tests.cliques(list(ranks.index), self.pairs), len(self._ranked))

    def save(self, path: PathLike) -> None:
        """Write the table as .csv, .md or .tex, or the diagram as .png, .svg or .pdf, as the name says."""
        suffix = checked_suffix(path, TABLE_SUFFIXES + PLOT_SUFFIXES)
        if suffix == ".csv":
            return write_table(self.table, path)
        with atomic(path) as scratch:
            if suffix in PLOT_SUFFIXES:
                self.plot().savefig(scratch, dpi=150, bbox_inches="tight")
            else:
                scratch.write_text(self.to_markdown() if suffix == ".md" else self.to_latex(), encoding="utf-8")

    def __repr__(self) -> str:
        tables = [self._cells().rename_axis(None), *(cells.rename_axis(None) for cells in self._test_cells()[-1:])]
        return "\n\n".join([*(table.to_string() for table in tables), self.verdict])


def checked_suffix(path: PathLike, suffixes: tuple[str, ...]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in suffixes:
        raise InputError(f"cannot write {path}: its name must end in one of {listing(suffixes, len(suffixes))}")
    return suffix
