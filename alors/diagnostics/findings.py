"""From evidence to findings: the one place that decides, with the words for each decision.

The thresholds are rules of thumb, and are ours, not the paper's.
"""

import math
from dataclasses import dataclass

from alors.diagnostics.evidence import Evidence, Trial
from alors.diagnostics.latent import has_feature_costs
from alors.evaluation import Evaluation

_LEAST_GAIN = 0.02  # A smaller one is lost in the noise of measuring a run.
_GOOD_GAP = 0.5  # Selection is then nearer to perfect picks than to the single best.
_LEAST_SKILL = 0.15  # Pure noise stays well below this, and ASlib's tables well above.
_FEWEST_COMPARED = 30  # instances; the paired test can show little on fewer
_FEWEST_RUNS = 3  # for each instance; two give no more than one comparison
_NEARLY_FULL = 0.8
_INSTANCES_PER_ALGORITHM = 10
_GAIN_WORTH_RUNS = 0.05  # of the gap, for twice the runs
_STILL_LEARNING = "Selection is still learning: with half of the runs, it does clearly worse."


@dataclass(frozen=True)
class Findings:
    """The decisions that all of the report reads. `Diagnosis` describes them."""

    finding: str
    need: str
    verdict: str
    advice: str


def standing_of(evaluation: Evaluation) -> str:
    """How a selector stands against the single best, by the paired test: "beats", "loses" or "unclear"."""
    if evaluation.beats_single_best:
        return "beats"
    low, _ = evaluation.interval()
    return "loses" if low > 1 else "unclear"


def findings_of(evidence: Evidence) -> Findings:
    """The first findings that fit."""
    trial = evidence.trial
    if _nothing_to_gain(evidence):
        verdict = "Even a perfect selector would hardly beat the single best algorithm: just use that."
        advice = "Only other algorithms, or other instances, could make selection pay."
        if not (evidence.scenario.solved > 0).any(axis=None):
            advice = "No run succeeded, so try other algorithms, easier instances or more time."
        return Findings("nothing to gain", "nothing", verdict, advice)
    if reason := _why_runs_are_too_few(evidence):
        return _too_few_runs(evidence, reason)
    if trial is None:
        verdict = "A perfect selector would gain, but a pick for a new instance needs features, or runs on it."
        return Findings("no features", "features", verdict, "Nothing here tells one instance from another.")
    if _works(evidence.evaluation):
        return _working_well(evidence, trial)
    if _features_are_costly(evidence, trial):
        return _costly_features(evidence, trial)
    if evidence.scored < _FEWEST_COMPARED:
        reason = f"Only {evidence.scored} instances are new to the search, and it takes {_FEWEST_COMPARED} to judge."
        return _too_few_runs(evidence, reason, "instances")
    if reason := _why_runs_may_suffice(evidence, trial):
        return _too_few_runs(evidence, reason)
    return _weak_features(evidence, trial)


def has_learnt_all(evidence: Evidence, trial: Trial) -> bool:
    """Whether the trial leaves too little of the gap for more runs to be worth making, however steep its curve."""
    return evidence.ended >= _NEARLY_FULL and trial.free.gap <= _GAIN_WORTH_RUNS


def _works(evaluation: Evaluation) -> bool:
    return evaluation.gap <= _GOOD_GAP and evaluation.beats_single_best


def _nothing_to_gain(evidence: Evidence) -> bool:
    enough_runs = evidence.compared >= _FEWEST_COMPARED or evidence.ended == 1
    return enough_runs and evidence.possible_gain < _LEAST_GAIN


def _why_runs_are_too_few(evidence: Evidence) -> str:
    """Why the table is too thin to judge anything by, or "".

    A good gap alone does not clear a sparse table, since it only tests the choice among an instance's few known runs.
    """
    if evidence.compared < _FEWEST_COMPARED:
        return f"It takes {_FEWEST_COMPARED} instances with two known runs to judge, and there are {evidence.compared}."
    algorithms = len(evidence.scenario.algorithms)
    full = evidence.ended >= _NEARLY_FULL
    many = evidence.compared >= _INSTANCES_PER_ALGORITHM * algorithms
    if sum([full, many, _works(evidence.evaluation)]) >= 2:
        return ""
    runs_per_instance = evidence.ended * algorithms
    if not full and runs_per_instance < _FEWEST_RUNS:
        return f"On an average instance, only {runs_per_instance:.1f} runs have ended."
    return "The known runs hardly predict each other." if evidence.skill < _LEAST_SKILL else ""


def _features_are_costly(evidence: Evidence, trial: Trial) -> bool:
    """Whether their cost is what keeps selection from working, or from helping at all."""
    helps_only_if_free = trial.free.beats_single_best and not evidence.evaluation.beats_single_best
    return has_feature_costs(evidence.scenario) and trial.costs.is_clear and (_works(trial.free) or helps_only_if_free)


def _why_runs_may_suffice(evidence: Evidence, trial: Trial) -> str:
    """Why more runs may be all that selection needs in order to work well, or ""."""
    if evidence.evaluation.gap <= _GOOD_GAP:
        return "Selection is well ahead, but the runs so far cannot tell that from luck."
    if trial.halving.is_clear and _projected_gap(evidence, trial.halving.gap) <= _GOOD_GAP:
        return _STILL_LEARNING
    if evidence.ended < _NEARLY_FULL and _projected_gap(evidence, trial.halving.at_most) <= _GOOD_GAP:
        return f"Only {evidence.ended:.0%} of the table is known, and the rest may be all that selection needs."
    return ""


def _projected_gap(evidence: Evidence, gain: float) -> float:
    """The gap if the table were filled, or at least its runs doubled, and each doubling gained this much.

    A doubling gains no more than all runs so far have: whatever is lost above a gap of 1 only shows overfitting.
    """
    gap = evidence.evaluation.gap
    doublings = max(1.0, -math.log2(evidence.ended))
    return gap - doublings * max(min(gain, 1 - gap), 0)


def _data_needed(evidence: Evidence) -> str:
    return "instances" if evidence.ended >= _NEARLY_FULL and not evidence.stopped else "runs"


def _result(evaluation: Evaluation) -> str:
    """How selection stands, as the start of a verdict."""
    return {
        "beats": f"Selection closes {1 - evaluation.gap:.0%} of the gap to perfect picks",
        "unclear": "Selection does not clearly beat the single best algorithm",
        "loses": "Selection loses to the single best algorithm",
    }[standing_of(evaluation)]


def _working_well(evidence: Evidence, trial: Trial) -> Findings:
    closed = 1 - evidence.evaluation.gap
    verdict = f"Selection pays: on new instances it closes {closed:.0%} of the gap to perfect picks."
    if has_learnt_all(evidence, trial):
        advice = "With these runs and features, so little of the gap is left that more could hardly gain anything."
        return Findings("working well", "nothing", verdict, advice)
    if trial.halving.is_clear:
        return Findings("working well", _data_needed(evidence), verdict, _STILL_LEARNING)
    if evidence.ended < _NEARLY_FULL and trial.halving.at_most > _GAIN_WORTH_RUNS:
        advice = f"Only {evidence.ended:.0%} of the table is known, too little to rule out that more would help."
        return Findings("working well", "runs", verdict, advice)
    advice = "The features do the job, and with half of the runs selection is not clearly worse."
    return Findings("working well", "nothing", verdict, advice)


def _too_few_runs(evidence: Evidence, reason: str, need: str = "") -> Findings:
    need = need or _data_needed(evidence)
    verdict = f"Add more {need} before you judge selection or the features."
    if evidence.trial and not math.isnan(evidence.evaluation.gap):
        verdict = f"{_result(evidence.evaluation)} so far. Add more {need} before you judge the features."
    return Findings("too few runs", need, verdict, reason)


def _short_of_working_well(evidence: Evidence) -> str:
    """Features with which selection beats the single best are not inadequate, whatever gap they leave."""
    return "working in part" if evidence.evaluation.beats_single_best else "inadequate features"


def _costly_features(evidence: Evidence, trial: Trial) -> Findings:
    verdict = f"{_result(evidence.evaluation)}. The features tell the algorithms apart, but take too long."
    advice = (
        f"If the features were free, the gap would be about {trial.free.gap:.2f}, not {evidence.evaluation.gap:.2f}."
    )
    return Findings(_short_of_working_well(evidence), "cheaper features", verdict, advice)


def _weak_features(evidence: Evidence, trial: Trial) -> Findings:
    if evidence.evaluation.beats_single_best:
        cause = "Better features could close more."
    elif evidence.skill < _LEAST_SKILL:
        cause = "Nothing here predicts the winner: look for better features, unless it is mere noise."
    else:
        cause = "The runs show a pattern, but the features do not reliably tell it: look for better ones."
    if trial.halving.is_clear:
        projected = _projected_gap(evidence, trial.halving.gap)
        advice = f"Half of the runs do clearly worse, but at this rate more would still leave a gap of {projected:.2f}."
    else:
        advice = "More runs alone are unlikely to be enough: with half of them, selection is not clearly worse."
    return Findings(_short_of_working_well(evidence), "features", f"{_result(evidence.evaluation)}. {cause}", advice)
