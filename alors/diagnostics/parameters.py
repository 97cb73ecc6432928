"""Which parameters matter, by the configurations that a search has tried."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from alors.data.scenario import Scenario
from alors.diagnostics.configurations import search_of, settings
from alors.diagnostics.relevance import error_rises

FEWEST_TRIED = 12  # configurations of one member; of fewer, a forest learns nothing
_FOLDS = 4
_ERRORS = 2  # standard errors; a search tries too few configurations for three
_LEAST_IMPORTANCE = 0.05
_BEST_SHARE = 0.2
_COLUMNS = ["member", "parameter", "importance", "matters", "default", "best", "changed", "tried"]


def parameter_importance(scenario: Scenario, seed: int | None) -> pd.DataFrame:
    """A row for each parameter that was varied, the most important first. Members with few configurations have none.

    A forest predicts the mean score of a member's configurations. `importance` is how much its held-out error rises
    when the parameter is shuffled, as a share of the scores' variance. The parameter `matters` if that exceeds two
    standard errors and 0.05. `best` is its typical value in the best fifth of the configurations. It was `changed` in
    so many of those `tried`.
    """
    search = search_of(scenario)
    tried = pd.DataFrame(search.get("tried") or _in_the_table(scenario), columns=["member", "parameters", "score"])
    rows = [
        {"member": member, **row}
        for member, own in tried.dropna().groupby("member")
        if len(own) >= FEWEST_TRIED
        for row in _of_member(list(own["parameters"]), own["score"], search.get("defaults", {}).get(member, {}), seed)
    ]
    table = pd.DataFrame(rows, columns=_COLUMNS).set_index("parameter")
    return table.sort_values("importance", ascending=False, kind="stable")


def _in_the_table(scenario: Scenario) -> list[tuple[str, Mapping[str, Any], float]]:
    """Without a record of the search, the scenario's own algorithms, scored by their mean rank."""
    ranks = scenario.loss.rank(axis=1).div(scenario.loss.count(axis=1) + 1, axis=0).mean()
    return [(member, changes, ranks[name]) for name, member, changes in settings(scenario).itertuples()]


def _of_member(
    changes: Sequence[Mapping[str, Any]], scores: pd.Series, defaults: Mapping[str, Any], seed: int | None
) -> list[dict[str, Any]]:
    values = pd.DataFrame([{**defaults, **changed} for changed in changes], scores.index, dtype=object)
    values = values.loc[:, values.nunique(dropna=False) > 1]
    rises = _rises(pd.DataFrame({name: _typed(column) for name, column in values.items()}, scores.index), scores, seed)
    best = values.loc[scores.nsmallest(int(np.ceil(_BEST_SHARE * len(scores)))).index]
    return [
        {
            "parameter": name,
            "importance": rise.mean(),
            "matters": rise.mean() > max(_ERRORS * rise.sem(), _LEAST_IMPORTANCE),
            "default": defaults.get(str(name)),
            "best": _typical(best[name].dropna()),
            "changed": sum(name in changed for changed in changes),
            "tried": len(changes),
        }
        for name, rise in rises.items()
    ]


def _typed(column: pd.Series) -> pd.Series:
    """Numbers as numbers, and any other choices as words."""
    return column.astype(float) if _is_numeric(column) else column.map(str, na_action="ignore")


def _is_numeric(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float")


def _typical(column: pd.Series) -> Any:
    """The middle number, or the most frequent choice."""
    if column.empty:
        return None
    return column.sort_values().iloc[len(column) // 2] if _is_numeric(column) else column.value_counts().idxmax()


def _rises(values: pd.DataFrame, scores: pd.Series, seed: int | None) -> pd.DataFrame:
    folds = np.random.default_rng(seed).permutation(len(values)) % _FOLDS
    targets = scores.to_numpy()[:, None]
    return pd.concat([error_rises(values, targets, folds == fold, seed) for fold in range(_FOLDS)]) / (
        targets.var() or 1
    )
