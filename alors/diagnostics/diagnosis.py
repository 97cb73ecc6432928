"""Is selection worth it, and if not: more runs, or better features?"""

import math
import warnings
from dataclasses import dataclass

import pandas as pd

from alors.data.scenario import Scenario
from alors.diagnostics.evidence import SHARES_HIDDEN, Evidence, Trial
from alors.diagnostics.findings import Findings, findings_of, has_learnt_all, standing_of
from alors.diagnostics.latent import has_feature_costs, has_features
from alors.diagnostics.results import best_algorithms
from alors.errors import DataWarning
from alors.evaluation import Evaluation, evaluate, evaluate_completion
from alors.evaluation.folds import with_runs
from alors.selectors import SingleBest
from alors.support.text import shown


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """Why selection works or fails. It prints as its curves, its evidence and its verdict.

    Attributes
    ----------
    finding : str
        "working well", "working in part", "too few runs", "inadequate features", "nothing to gain" or "no features".
    verdict : str
        The finding in a sentence or two.
    evidence : list of str
        The figures that it was drawn from.
    curves : DataFrame
        By the share of runs hidden, the remaining gap of `completion` and of `cold_start` (three folds, features
        free), each with a 95% interval from `_low` to `_high`, and that of `column_means`.
    evaluation : Evaluation
        The result of `evaluate`, with feature costs paid; without features, that of the single best.
    standing : str
        How selection stands against the single best, by the evaluation's paired test: "beats", "unclear" or "loses".
    need : str
        What would help most: "runs", "instances", "features", "cheaper features" or "nothing".
    advice : str
        The reason for that, in a sentence.
    """

    finding: str
    verdict: str
    evidence: list[str]
    curves: pd.DataFrame
    evaluation: Evaluation
    standing: str = "unclear"
    need: str = "nothing"
    advice: str = ""

    def __repr__(self) -> str:
        curves = shown(self.curves.rename("{:.0%} hidden".format))
        return "\n\n".join([curves, "\n".join(self.evidence), f"{self.verdict} {self.advice}"])


def diagnose(scenario: Scenario, *, random_state: int | None = 0, n_jobs: int | None = None) -> Diagnosis:
    """Measure completion and cold start as runs are hidden, and tell what holds selection back."""
    scenario = with_runs(scenario)
    selector = "alors" if has_features(scenario) else SingleBest()
    return diagnosis_of(evaluate(scenario, selector, random_state=random_state, n_jobs=n_jobs), random_state, n_jobs)


def diagnosis_of(evaluation: Evaluation, seed: int | None, n_jobs: int | None) -> Diagnosis:
    """The diagnosis that goes with an evaluation of single picks."""
    trial = Trial.of(evaluation, seed, n_jobs) if has_features(evaluation.scenario) else None
    evidence = Evidence.of(evaluation, trial, seed)
    findings = findings_of(evidence)
    return Diagnosis(
        finding=findings.finding,
        verdict=findings.verdict,
        evidence=_in_words(evidence, findings),
        curves=_curves(evaluation.scenario, trial, seed, n_jobs),
        evaluation=evaluation,
        standing=standing_of(evaluation),
        need=findings.need,
        advice=findings.advice,
    )


def _curves(scenario: Scenario, trial: Trial | None, seed: int | None, n_jobs: int | None) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # The evaluation has given the same ones.
        completion = evaluate_completion(scenario, shares=SHARES_HIDDEN, repeats=1, random_state=seed, n_jobs=n_jobs)
    names = {"gap": "completion", "low": "completion_low", "high": "completion_high"}
    curves = completion.table[[*names, "column_means"]].rename(columns=names)
    if trial:
        rows = [(result.gap, *result.interval()) for result in trial.by_share.values()]
        curves[["cold_start", "cold_start_low", "cold_start_high"]] = rows
    return curves


def _in_words(evidence: Evidence, findings: Findings) -> list[str]:
    """The evidence that bears on these findings, each line with its topic in front."""
    lines = [_possible_gain(evidence), _runs(evidence)]
    if findings.finding == "nothing to gain":
        return lines
    lines.append(
        f"Completion: an instance's other runs explain {evidence.skill:.0%} of what its hardness and the algorithms' "
        "averages leave open."
    )
    if evidence.trial and not math.isnan(evidence.evaluation.gap):
        lines += [f"Selection: {evidence.evaluation.verdict}", _learning(evidence, evidence.trial, findings)]
    return lines


def _possible_gain(evidence: Evidence) -> str:
    """The gain on all instances, as in the evaluation's table. The findings look only at those with a choice."""
    evaluation = evidence.evaluation
    single_best = evaluation.single_best_loss.mean()
    gain = single_best - evaluation.virtual_best_loss.mean()
    objective = evidence.scenario.objective
    if objective.is_runtime:
        size = f"lower the single best's {objective.score_name} by {gain / (single_best or 1):.0%}"
    else:
        size = f"gain {gain:.3g} over the single best"
    unsolved = (best_algorithms(evidence.scenario)[evaluation.loss.index] == "").sum()
    limit = f" No known run solves {unsolved:,} of the instances." if unsolved else ""
    overhead = evidence.scenario.overhead
    cost = f" That is {gain:.3g} s for each instance, and solving adds {overhead:.3g} s." if overhead else ""
    return f"Possible gain: perfect picks would {size}.{cost}{limit}"


def _runs(evidence: Evidence) -> str:
    stopped = f", in another {evidence.stopped:.0%} the run was stopped early" if evidence.stopped else ""
    compared = f"{evidence.compared:,} instances have two known runs or more"
    return f"Runs: {evidence.ended:.0%} of the table is known{stopped}, and {compared}."


def _learning(evidence: Evidence, trial: Trial, findings: Findings) -> str:
    if findings.finding != "too few runs" and has_learnt_all(evidence, trial):
        outcome = "With all of them, hardly any gap is left."
    elif trial.halving.is_clear:
        outcome = "That is clearly worse."
    elif findings.need in ("runs", "instances"):
        outcome = "The runs are too few to show a trend."
    else:
        outcome = "That is not clearly worse."
    free = " with free features" if has_feature_costs(evidence.scenario) else ""
    return (
        f"Cold start: a quick trial{free} leaves {trial.free.gap:.2f}, and {trial.halved.gap:.2f} when "
        f"it learns from half of the runs. {outcome}"
    )
