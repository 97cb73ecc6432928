"""From evidence to a finding, and the words for both. The thresholds are ours, not the paper's."""

from dataclasses import dataclass

import numpy as np

from alors.evaluation import Evaluation

_LEAST_ROOM = 0.02
_GOOD_GAP = 0.5
_LEAST_SKILL = 0.15
_LEAST_COMPARED = 30
_LEAST_RUNS = 3
_NEARLY_ALL = 0.8
_INSTANCES_PER_ALGORITHM = 10


@dataclass(frozen=True)
class Evidence:
    """What a finding rests on.

    Attributes
    ----------
    compared, known
        The number of instances with two runs or more, and the share of all runs that were made.
    room, skill
        What a perfect selector would gain, and how well runs predict each other; both as shares.
    free_gap, halved_gap, learning
        The cold start's gap with free features, on all runs and on half; and whether the second is clearly worse.
    """

    evaluation: Evaluation
    compared: int
    known: float
    room: float
    skill: float
    free_gap: float | None
    halved_gap: float | None
    learning: bool

    @property
    def algorithms(self) -> int:
        return len(self.evaluation.scenario.algorithms)

    @property
    def beats(self) -> bool:
        return self.evaluation.beats_single_best


def finding_of(evidence: Evidence) -> tuple[str, str]:
    """The first finding that fits, and its sentence."""
    e, gap = evidence, evidence.evaluation.gap
    works = gap <= _GOOD_GAP and e.beats
    if e.room < _LEAST_ROOM and (e.compared >= _LEAST_COMPARED or e.known == 1):
        return "nothing to gain", "Even a perfect selector would hardly beat the single best algorithm: just use that."
    if shortage := _shortage(e, works):
        more = "instances" if e.known >= _NEARLY_ALL else "runs"
        return "too few runs", f"{shortage}: add more {more} before you judge selection or the features."
    if works:
        return "working well", f"Selection pays: on new instances it closes {1 - gap:.0%} of the gap to perfect picks."
    if e.free_gap is None:
        return "no features", "There is room to gain, but a pick for a new instance needs features, or runs on it."
    return "inadequate features", f"{_feature_fault(e, e.free_gap)}."


def _shortage(e: Evidence, works: bool) -> str:
    """Why the runs are too few, or "" if they are not.

    A good gap alone does not clear a sparse table, since it only tests the choice among an instance's few known runs.
    """
    full, many = e.known >= _NEARLY_ALL, e.compared >= _INSTANCES_PER_ALGORITHM * e.algorithms
    if e.compared < _LEAST_COMPARED:
        return f"The algorithms can be compared on only {e.compared} of the instances"
    if sum([full, many, works]) >= 2:
        return ""
    if not full and (runs := e.known * e.algorithms) < _LEAST_RUNS:
        return f"An instance has only {runs:.1f} runs on average"
    if e.skill < _LEAST_SKILL:
        return "The known runs hardly predict each other"
    return "Selection is still improving as runs are added" if e.learning and not (full or works) else ""


def _feature_fault(e: Evidence, free_gap: float) -> str:
    gap = e.evaluation.gap
    if free_gap <= _GOOD_GAP < gap - 0.1 and e.evaluation.scenario.feature_costs.to_numpy().any():
        return "The features tell the algorithms apart, but take too long: look for cheaper ones"
    if e.skill < _LEAST_SKILL and not e.beats:
        return "There are runs enough, yet nothing predicts the winner: find better features, unless it is mere noise"
    if e.beats:
        return (
            f"Selection helps, but closes only {1 - gap:.0%} of the gap; the runs suffice, so look for better features"
        )
    return "The runs show a pattern, but the features do not reliably tell it: look for better features"


def sentences(e: Evidence) -> list[str]:
    scenario, gap = e.evaluation.scenario, e.evaluation.gap
    unit = "the single best's time" if scenario.cutoff else "the runs' standard deviation"
    lines = [
        f"Room: on solvable instances with two runs or more, a perfect selector would gain {e.room:.0%} of {unit}.",
        f"Runs: {e.known:.0%} of the table is known, and {e.compared:,} instances have two runs or more.",
        f"Completion: an instance's other runs explain {max(e.skill, 0):.0%} of what its hardness and the algorithms' "
        "averages leave open.",
    ]
    if e.free_gap is not None and not np.isnan(gap):
        low, high = e.evaluation.interval()
        lines += [
            f"Cold start: in a quick trial with free features the remaining gap is {e.free_gap:.2f}. On half of the "
            f"runs it is {e.halved_gap:.2f}, which is {'' if e.learning else 'not '}clearly worse.",
            f"Selection: with all folds and feature costs paid it is {gap:.2f} (95% interval {low:.2f} to {high:.2f}).",
        ]
    return lines
