"""Where a selector loses to perfect picks, why, and what to do about it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from alors.data.scenario import Scenario
from alors.diagnostics.families import families_of
from alors.diagnostics.latent import feature_space, has_features, mean_loss
from alors.diagnostics.results import UNKNOWN_ENDS, best_algorithms, cells, statuses
from alors.errors import require_type
from alors.evaluation import Evaluation

_MOST_OF_THE_REGRET = 0.9
_FAR = 0.9  # An instance is unlike the others if its nearest one is farther off than that of this share of them.

# An instance gets the first cause that fits it.
NEXT_STEPS = {
    "unknown run": "run the pick to its end",
    "no features": "add features",
    "overhead": "run such quick instances without alors",
    "feature cost": "find cheaper features",
    "no second try": "solve with a schedule",
    "missing features": "compute the missing features",
    "look-alike": "add a feature that tells look-alikes apart",
    "weak features": "add better features",
    "few runs nearby": "make more runs on similar instances",
    "few like it": "add similar instances",
}


@dataclass(frozen=True)
class Regrets:
    """What a selector loses to the virtual best on held-out instances. Both tables begin with the largest loss.

    Attributes
    ----------
    instances : DataFrame
        A row per instance: its `family`, the `pick`, that run's real `result` and `status`, the `best` algorithm (""
        if no known run solves the instance) and its `best_result`. `regret` is what was lost, with features and
        overhead paid, and `share` its part of the whole. Where something was lost, `cause` names the likely reason and
        `next_step` the remedy. A `look_alike` is the nearest training instance, if the pick beats `best` there.
    families : DataFrame
        A row per family: its number of `instances`, the selector's mean `performance`, the `best` algorithm by its
        mean and that `best_result`, the mean `regret`, its `share` of the whole, and the `pick`, `cause` and
        `next_step` that account for most of it. It is empty if the instances have no families.
    """

    instances: pd.DataFrame
    families: pd.DataFrame

    @property
    def worst(self) -> pd.DataFrame:
        """The fewest instances that carry 90% of the regret."""
        share = self.instances["share"]
        return self.instances[(share > 0) & (share.cumsum() - share < _MOST_OF_THE_REGRET - 1e-9)]

    @property
    def causes(self) -> pd.Series:
        """Each cause's share of the regret, the largest first."""
        return _shares_by_cause(self.instances)


def where_it_loses(evaluation: Evaluation, *, schedule: Evaluation | None = None, need: str = "nothing") -> Regrets:
    """The instances and families that carry an evaluation's regret, each with a likely cause and a next step.

    Parameters
    ----------
    evaluation : Evaluation
        That of single picks.
    schedule : Evaluation, optional
        That of schedules on the same instances, which tells where a second try would have helped.
    need : str, optional
        That of the `Diagnosis`. If it is "features", more runs are not advised where similar instances exist.
    """
    require_type(evaluation, Evaluation, "the result of evaluate")
    table = _results(evaluation)
    nearest = _nearest(evaluation, table)
    causes = _causes(evaluation, schedule, table, nearest, need)
    table["cause"] = causes.idxmax(axis=1).where(table["share"] > 0, "")
    table["next_step"] = table["cause"].map(NEXT_STEPS).fillna("")
    table["look_alike"] = nearest["instance"].where(table["cause"] == "look-alike", "")
    return Regrets(_by_share(table), _by_share(_families(evaluation, table)))


def _by_share(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_index().sort_values("share", ascending=False, kind="stable")


def _results(evaluation: Evaluation) -> pd.DataFrame:
    scenario = evaluation.scenario
    picks = evaluation.named_picks
    best = best_algorithms(scenario)[picks.index]
    regret = evaluation.loss - evaluation.virtual_best_loss
    lost = regret.clip(lower=0)  # A feature step that solves an instance can be quicker than its best run.
    columns = {
        "family": families_of(scenario)[picks.index],
        "pick": picks,
        "result": cells(scenario.performance, picks),
        "status": cells(statuses(scenario), picks),
        "best": best,
        "best_result": cells(scenario.performance, best),
        "regret": regret,
        "share": lost / (lost.sum() or 1),
    }
    return pd.DataFrame(columns)


def _nearest(evaluation: Evaluation, table: pd.DataFrame) -> pd.DataFrame:
    """Each instance's nearest one in the other folds, its distance, and the pick's lead over the best one there."""
    scenario = evaluation.scenario
    fold = evaluation.picks["fold"].reindex(scenario.instances).sort_index()
    nearest = pd.DataFrame({"instance": fold.index, "distance": np.inf}, fold.index)
    if has_features(scenario):
        points = feature_space(scenario.features.loc[fold.index])
        for tested in (fold == label for label in fold.dropna().unique() if (fold != label).any()):
            distances, places = NearestNeighbors(n_neighbors=1).fit(points[~tested]).kneighbors(points[tested])
            nearest.loc[tested, "instance"] = fold.index[~tested][places[:, 0]]
            nearest.loc[tested, "distance"] = distances[:, 0]
    nearest = nearest.loc[table.index]
    there = scenario.loss.loc[nearest["instance"]].set_axis(table.index)
    return nearest.assign(lead=cells(there, table["best"]) - cells(there, table["pick"]))


def _causes(
    evaluation: Evaluation, schedule: Evaluation | None, table: pd.DataFrame, nearest: pd.DataFrame, need: str
) -> pd.DataFrame:
    """Whether each cause fits each instance. Costs and schedules count if they account for half of its regret."""
    scenario = evaluation.scenario
    half = table["regret"] / 2
    is_near = nearest["distance"] <= nearest["distance"].quantile(_FAR, interpolation="higher")
    fits = {
        "unknown run": table["status"].isin(UNKNOWN_ENDS),
        "no features": not has_features(scenario),
        "overhead": scenario.overhead >= half,
        "feature cost": evaluation.loss - scenario.overhead - cells(scenario.loss, table["pick"]) >= half,
        "no second try": schedule is not None and evaluation.loss - schedule.loss >= half,
        "missing features": scenario.features.isna().mean(axis=1) > 0.5,
        "look-alike": is_near & (nearest["lead"] > 0),
        "weak features": is_near & (need == "features"),
        "few runs nearby": is_near & nearest["lead"].isna(),
        "few like it": True,
    }
    return pd.DataFrame(fits, table.index)


def _shares_by_cause(table: pd.DataFrame) -> pd.Series:
    return table[table["cause"] != ""].groupby("cause")["share"].sum().sort_values(ascending=False, kind="stable")


def _families(evaluation: Evaluation, table: pd.DataFrame) -> pd.DataFrame:
    scenario = evaluation.scenario
    table = table.assign(performance=evaluation.picks["performance"])
    rows = {name: _family(scenario.subset(part.index), part) for name, part in table.groupby("family") if name}
    columns = ["instances", "pick", "performance", "best", "best_result", "regret", "share", "cause", "next_step"]
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="family"), columns)


def _family(scenario: Scenario, table: pd.DataFrame) -> dict[str, object]:
    means = mean_loss(scenario)
    is_solved = (table["best"] != "").any()
    cause = next(iter(_shares_by_cause(table).index), "")
    return {
        "instances": len(table),
        "pick": table.groupby("pick")["regret"].sum().idxmax(),
        "performance": table["performance"].mean(),
        "best": means.idxmin() if is_solved else "",
        "best_result": scenario.objective.value(means.min()) if is_solved else np.nan,
        "regret": table["regret"].mean(),
        "share": table["share"].sum(),
        "cause": cause,
        "next_step": NEXT_STEPS.get(cause, ""),
    }
