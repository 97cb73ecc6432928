"""Tests of selectors across scenarios, as Demšar (2006) and Benavoli, Corani and Mangili (2016) advise.

Each takes a table of scenarios × selectors in which lower is better and no value is missing.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import friedmanchisquare, rankdata, wilcoxon

ALPHA = 0.05
_PAIR_COLUMNS = ["first", "second", "wins", "ties", "losses", "p_value"]


class Friedman(NamedTuple):
    """Friedman's test of whether the selectors differ at all. It is NaN with fewer than three of them."""

    statistic: float
    p_value: float


def friedman(table: pd.DataFrame) -> Friedman:
    if table.shape[1] < 3 or len(table) < 2:
        return Friedman(np.nan, np.nan)
    if (table.nunique(axis=1) == 1).all():
        return Friedman(0.0, 1.0)
    result = friedmanchisquare(*table.to_numpy().T)
    return Friedman(float(result.statistic), float(result.pvalue))


def paired_tests(table: pd.DataFrame) -> pd.DataFrame:
    """Wilcoxon's signed-rank test for each pair, with the one that it favours first, and Holm's correction.

    A difference is significant only if Friedman's test, where it applies, finds one too.
    """
    pairs = pd.DataFrame([_pair(table, *names) for names in combinations(table.columns, 2)], columns=_PAIR_COLUMNS)
    pairs["p_holm"] = holm(pairs["p_value"].to_numpy(float))
    pairs["significant"] = (pairs["p_holm"] < ALPHA) & (not friedman(table).p_value >= ALPHA)
    return pairs


def _pair(table: pd.DataFrame, first: str, second: str) -> tuple[str, str, int, int, int, float]:
    leads = (table[second] - table[first]).to_numpy()
    decided = leads[leads != 0]
    if np.sign(decided) @ rankdata(np.abs(decided)) < 0:
        return _pair(table, second, first)
    p_value = float(wilcoxon(decided).pvalue) if len(decided) else 1.0
    return first, second, int((leads > 0).sum()), int((leads == 0).sum()), int((leads < 0).sum()), p_value


def holm(p_values: np.ndarray) -> np.ndarray:
    """The p-values, adjusted so that the chance of any false finding among them stays below the level."""
    order = p_values.argsort(kind="stable")
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[order.argsort()]


def cliques(order: list[str], pairs: pd.DataFrame) -> list[list[str]]:
    """The longest stretches of this order of the selectors within which no difference is significant."""
    significant = pairs[pairs["significant"]]
    differing = {frozenset(pair) for pair in zip(significant["first"], significant["second"], strict=True)}
    found: list[list[str]] = []
    for start, name in enumerate(order):
        clique = [name]
        for candidate in order[start + 1 :]:
            if any(frozenset((member, candidate)) in differing for member in clique):
                break
            clique.append(candidate)
        if len(clique) > 1 and not (found and clique[-1] in found[-1]):
            found.append(clique)
    return found
