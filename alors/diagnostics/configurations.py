"""What a search of configurations found, and how much faster it makes solving."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from alors.data.configurations import changes_from_defaults
from alors.data.scenario import Scenario
from alors.diagnostics.families import families_of
from alors.diagnostics.latent import mean_loss, single_best
from alors.diagnostics.results import best_runs, cells
from alors.evaluation import Evaluation
from alors.evaluation.significance import LEVEL

_SPLITS = np.linspace(0.1, 0.9, 9)  # the quantiles at which a feature may mark off a kind of instance


def search_of(scenario: Scenario) -> Mapping[str, Any]:
    """What the scenario records of the search that found its configurations; it may be empty."""
    return scenario.source.get("search", {})


def settings(scenario: Scenario) -> pd.DataFrame:
    """For each algorithm: its `member`, and the `changes` to that member's default parameters, as a dict."""
    members = search_of(scenario).get("members", {})
    changes = changes_from_defaults(scenario.configurations, scenario.source)
    rows = [(members.get(name, ""), changes.get(name, {})) for name in scenario.algorithms]
    return pd.DataFrame(rows, scenario.algorithms, ["member", "changes"])


def best_default(scenario: Scenario) -> str | None:
    """The best of the algorithms that no search has changed; None if it changed all of them, or none."""
    tuned = list(changes_from_defaults(scenario.configurations, scenario.source))
    defaults = mean_loss(scenario).drop(tuned, errors="ignore")
    return str(defaults.idxmin()) if tuned and len(defaults) else None


def speed_ups(picks: Evaluation, schedule: Evaluation | None) -> pd.DataFrame:
    """`Evaluation.speedups` for each way to solve on one core. That of a warm `Solver` comes first."""
    solver = schedule or picks
    ways = {"warm Solver": solver.speedups, "alors solve": solver.speedups_per_call}
    if schedule:
        ways["one pick"] = picks.speedups
    return pd.DataFrame.from_dict({way: ratios for way, ratios in ways.items() if ratios}, "index").rename_axis("way")


def workload_speed_up(scenario: Scenario) -> float:
    """How many times longer the best default takes than a workload's own runs with their overhead; NaN without one."""
    picks = pd.Series(search_of(scenario).get("workload", {}), dtype=object).filter(scenario.instances)
    times = scenario.performance.clip(upper=scenario.limits)
    baseline = times.loc[picks.index, best_default(scenario) or single_best(scenario)]
    pairs = pd.DataFrame({"baseline": baseline, "own": cells(times, picks) + scenario.overhead}).dropna()
    return pairs["baseline"].sum() / (pairs["own"].sum() or np.nan)


def niches(scenario: Scenario) -> pd.DataFrame:
    """What each algorithm is good for.

    Returns
    -------
    DataFrame
        The columns of `settings`. Then the family, or the range of one feature, that it is `good_for`: the one in which
        its best runs gather most clearly, or "" if chance could explain that. That niche has so many `instances`, and
        it is `best_on` so many of them.
    """
    kinds = _kinds_of_instances(scenario)
    rows = {name: _niche(kinds, is_best) for name, is_best in best_runs(scenario).items()}
    return settings(scenario).join(pd.DataFrame.from_dict(rows, "index", columns=["good_for", "instances", "best_on"]))


def _kinds_of_instances(scenario: Scenario) -> pd.DataFrame:
    """Whether each instance is of each kind that a few words can describe. Families come first, and so win ties."""
    families = families_of(scenario)
    kinds = {f"the family {name}": families == name for name in sorted(set(families) - {""})}
    for name, column in scenario.features.select_dtypes("number").items():
        for bound in dict.fromkeys(float(f"{value:.3g}") for value in column.dropna().quantile(_SPLITS)):
            kinds |= {f"{name} ≤ {bound:g}": column <= bound, f"{name} > {bound:g}": column > bound}
    return pd.DataFrame(kinds, scenario.instances)


def _niche(kinds: pd.DataFrame, is_best: pd.Series) -> tuple[str, float, float]:
    """Fisher's exact test of each kind, with Bonferroni's allowance for their number."""
    sizes, hits = kinds.sum(), kinds[is_best].sum()
    chances = pd.Series(hypergeom.sf(hits - 1, len(kinds), is_best.sum(), sizes), kinds.columns)
    if kinds.empty or chances.min() * len(chances) > 1 - LEVEL:
        return "", np.nan, np.nan
    kind = chances.idxmin()
    return str(kind), sizes[kind], hits[kind]


def progress(scenario: Scenario) -> pd.DataFrame | None:
    """By the seconds `spent`, the search's own estimate of its portfolio's `performance`."""
    points = search_of(scenario).get("progress")
    if not points:
        return None
    table = pd.DataFrame(points, columns=["spent", "performance"], dtype=float).set_index("spent")
    return scenario.objective.value(table)


def late_gain(scenario: Scenario) -> float:
    """The share by which the search's last estimate is below all those of the first half of its time; NaN if unknown.

    An estimate may jump with one slow run, and the way back from there is no gain.
    """
    points = np.array(search_of(scenario).get("progress", []), float).reshape(-1, 2)
    if not len(points) or points[0, 0] > points[-1, 0] / 2:
        return np.nan
    early = points[points[:, 0] <= points[-1, 0] / 2, 1].min()
    return max(early - points[-1, 1], 0) / (abs(early) or np.nan)
