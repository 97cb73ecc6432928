"""What the page concludes, decided once. Its cards, captions, flags and colours only put this into words."""

import math
from dataclasses import dataclass

import pandas as pd

from alors.diagnostics import Diagnosis, Portfolio
from alors.diagnostics.latent import has_feature_costs, single_best
from alors.report.contents import Contents

_MATCHING_CLUSTERS = 0.5  # an adjusted Rand index that is nearer to the same clusters than to unrelated ones


@dataclass(frozen=True)
class FeatureChoice:
    """The features by what to do with them. Each is in one list, but for `ranked`: those that have an importance.

    All lists are in the order of falling importance.
    """

    ranked: list[str]
    kept: list[str]
    constant: list[str]
    redundant: list[str]
    unpaid: list[str]
    without_signal: list[str]

    @classmethod
    def of(cls, table: pd.DataFrame) -> "FeatureChoice":
        table = table.sort_values("importance", ascending=False, kind="stable")
        reason = table["flags"].str.extract("(constant|redundant|no signal|step does not pay)", expand=False)
        reason = reason.mask(table["flags"].str.contains("step does not pay") & (reason != "constant"), "unpaid")
        return cls(
            ranked=list(table["importance"].dropna().index),
            kept=list(table.index[table["keep"]]),
            constant=list(table.index[reason == "constant"]),
            redundant=list(table.index[reason == "redundant"]),
            unpaid=list(table.index[reason == "unpaid"]),
            without_signal=list(table.index[reason == "no signal"]),
        )


@dataclass(frozen=True)
class AlgorithmChoice:
    """The algorithms to keep and to drop, by falling contribution, and the share of the possible gain that is kept."""

    kept: list[str]
    dropped: list[str]
    share_kept: float
    twins: list[list[str]]

    @classmethod
    def of(cls, portfolio: Portfolio) -> "AlgorithmChoice":
        table = portfolio.algorithms
        kept = list(table.index[table["keep"]])
        copies = table["twin"][table["twin"] != ""]
        return cls(
            kept=kept,
            dropped=list(table.index[~table["keep"]]),
            share_kept=1 - portfolio.subsets["gap"].fillna(0).get(len(kept), 0),
            twins=[[original, *group.index] for original, group in copies.groupby(copies, sort=False)],
        )


@dataclass(frozen=True)
class Conclusions:
    """The decisions behind the page, and which of its parts apply.

    Attributes
    ----------
    mood : str
        The colour of the verdict: "good", "wanting", "bad" or "plain".
    has_gain, selects : bool
        Whether a perfect selector would gain anything; and whether, besides, there are features to select by.
    is_provisional : bool
        Whether the runs are too few to drop a feature or an algorithm on their account.
    scored : int
        The number of held-out instances. Those that guided a search are not among them.
    single_best : str
        The best algorithm on all instances. The evaluation's is chosen anew for each fold, and may be another.
    """

    mood: str
    has_gain: bool
    selects: bool
    is_provisional: bool
    loses_somewhere: bool
    only_schedules_help: bool
    scored: int
    has_unknown_runs: bool
    has_stopped_runs: bool
    has_costs: bool
    has_failures: bool
    single_best: str
    features: FeatureChoice | None
    algorithms: AlgorithmChoice
    clusters_match: bool

    @classmethod
    def of(cls, report: Contents) -> "Conclusions":
        scenario = report.scenario
        has_gain = report.diagnosis.finding != "nothing to gain"
        selects = has_gain and report.relevance is not None and not math.isnan(report.diagnosis.evaluation.gap)
        return cls(
            mood=_mood(report.diagnosis),
            has_gain=has_gain,
            selects=selects,
            is_provisional=report.diagnosis.finding == "too few runs",
            loses_somewhere=has_gain and report.regrets is not None and not report.regrets.worst.empty,
            only_schedules_help=selects and report.diagnosis.standing != "beats" and _schedules_help(report),
            scored=len(report.diagnosis.evaluation.loss),
            has_unknown_runs=bool(scenario.loss.isna().any(axis=None)),
            has_stopped_runs=bool(scenario.stopped.any(axis=None)),
            has_costs=has_feature_costs(scenario),
            has_failures=bool((scenario.solved < 1).any(axis=None)),
            single_best=single_best(scenario),
            features=FeatureChoice.of(report.relevance) if selects else None,
            algorithms=AlgorithmChoice.of(report.portfolio),
            clusters_match=report.clusters is not None and report.clusters.agreement >= _MATCHING_CLUSTERS,
        )


def _schedules_help(report: Contents) -> bool:
    return report.cores is not None and bool(report.cores["helps"].iloc[0])


def _mood(diagnosis: Diagnosis) -> str:
    if diagnosis.finding == "nothing to gain":
        return "plain"
    if diagnosis.standing == "loses":
        return "bad"
    return "good" if diagnosis.finding == "working well" else "wanting"
