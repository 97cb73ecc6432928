"""Is selection worth it, and if not: more runs, or better features?"""

import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd

from alors.coldstart.forest import Forest
from alors.data.scenario import Scenario
from alors.diagnostics._findings import Evidence, finding_of, sentences
from alors.diagnostics._latent import few_folds, from_runs_alone, has_features
from alors.evaluation import Evaluation, evaluate, evaluate_completion
from alors.evaluation.folds import with_runs
from alors.inference.belief import Belief, failures
from alors.selectors import Alors, SingleBest
from alors.support.numerics import known_mean
from alors.support.text import shown

_SHARES = (0.0, 0.5, 0.8)
_LEAST_HIDDEN = 1000  # runs on which completion's skill is measured; a small table is hidden several times
_MOST_REPEATS = 5
_TREES = 100
_LEAST_DIFFERENCE = 0.02  # between two gaps; a smaller one may be certain, but does not matter


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """Why selection works or fails. It prints as its curves, its evidence and its verdict.

    Attributes
    ----------
    finding : str
        "working well", "too few runs", "inadequate features", "nothing to gain" or "no features".
    verdict : str
        The finding in a sentence, with what to do about it.
    evidence : list of str
        The figures that it was drawn from.
    curves : DataFrame
        By the share of runs hidden, the remaining gap of `completion` and of `cold_start` (three folds, features
        free), each with a 95% interval from `_low` to `_high`, and that of `column_means`.
    evaluation : Evaluation
        The result of `evaluate`, with feature costs paid; without features, that of the single best.
    """

    finding: str
    verdict: str
    evidence: list[str]
    curves: pd.DataFrame
    evaluation: Evaluation

    def __repr__(self) -> str:
        return "\n\n".join([shown(self.curves.rename("{:.0%} hidden".format)), "\n".join(self.evidence), self.verdict])


def diagnose(scenario: Scenario, *, random_state: int | None = 0, n_jobs: int | None = None) -> Diagnosis:
    """Measure completion and cold start as runs are hidden, and tell what holds selection back."""
    scenario = with_runs(scenario)
    featured = has_features(scenario)
    evaluation = evaluate(scenario, "alors" if featured else SingleBest(), random_state=random_state, n_jobs=n_jobs)
    cold = _cold_starts(scenario, random_state, n_jobs) if featured else {}
    curves, runs = _curves(scenario, cold, random_state, n_jobs), scenario.performance.count(axis=1)
    evidence = Evidence(
        evaluation=evaluation,
        compared=int((runs > 1).sum()),
        known=runs.mean() / len(scenario.algorithms),
        room=_relative_room(evaluation),
        skill=_completion_skill(scenario.sorted_by_name(), random_state),
        free_gap=cold[0].gap if cold else None,
        halved_gap=cold[0.5].gap if cold else None,
        learning=bool(cold) and _clearly_worse(cold[0.5], cold[0]),
    )
    return Diagnosis(*finding_of(evidence), sentences(evidence), curves, evaluation)


def _cold_starts(scenario: Scenario, seed: int | None, n_jobs: int | None) -> dict[float, Evaluation]:
    free, folds = copy.copy(scenario), few_folds(scenario, seed)
    free.feature_costs, free.presolved = scenario.feature_costs * 0, scenario.presolved & False
    selector = Alors(cold_start=Forest(n_trees=_TREES))
    return {
        share: evaluate(free, selector, hide=share, folds=folds, random_state=seed, n_jobs=n_jobs) for share in _SHARES
    }


def _curves(scenario: Scenario, cold: dict[float, Evaluation], seed: int | None, n_jobs: int | None) -> pd.DataFrame:
    table = evaluate_completion(scenario, shares=_SHARES, repeats=1, random_state=seed, n_jobs=n_jobs).table
    curves = table[["gap", "low", "high", "column_means"]].copy()
    curves.columns = pd.Index(["completion", "completion_low", "completion_high", "column_means"])
    if cold:
        curves[["cold_start", "cold_start_low", "cold_start_high"]] = [(e.gap, *e.interval()) for e in cold.values()]
    return curves


def _clearly_worse(one: Evaluation, other: Evaluation) -> bool:
    return one.gap - other.gap > _LEAST_DIFFERENCE and other.beats(one)


def _relative_room(evaluation: Evaluation) -> float:
    """What a perfect selector would gain, where there is a choice: as a share of the single best's time or, since a
    quality has no natural zero, of the standard deviation of the runs."""
    scenario, known = evaluation.scenario, evaluation.scenario.performance.notna()
    rows = (known.sum(axis=1) > 1) & (known & ~failures(scenario)).any(axis=1)
    scale = evaluation.picks["single_best"][rows].mean() if scenario.cutoff else np.nanstd(scenario.loss.to_numpy())
    return (evaluation.single_best_loss - evaluation.virtual_best_loss)[rows].mean() / scale if rows.any() and scale else 0.0


def _completion_skill(scenario: Scenario, seed: int | None) -> float:
    """The share of the additive model's squared error on hidden runs that completion removes, on normal scores.

    The completion gap cannot tell this: it is low even on pure noise, because a known run may be picked.
    """
    errors, loss = np.zeros(2), scenario.loss.to_numpy()
    repeats = min(int(_LEAST_HIDDEN / (0.2 * np.isfinite(loss).sum())) + 1, _MOST_REPEATS)
    for repeat_seed in np.random.default_rng(seed).integers(2**31, size=repeats):
        belief = from_runs_alone(scenario.hide(0.2, int(repeat_seed))).belief_
        truth = belief.scale.score(loss, failures(scenario))
        # A failure is only known to lie past the limit, so all scores past it count alike.
        guesses = np.minimum([belief.mean, _additive(belief)], belief.scale.limit)
        errors += np.nansum((guesses - np.minimum(truth, belief.scale.limit))[:, belief.unknown] ** 2, axis=1)
    return 1 - errors[0] / errors[1] if errors[1] else 0.0


def _additive(belief: Belief) -> np.ndarray:
    """A level per algorithm plus one per instance, the latter shrunk as far as its few runs are noise."""
    scores = np.where(belief.unknown, np.nan, belief.mean)
    counts, rows = (~belief.unknown).sum(axis=1), np.zeros(len(scores))
    for _ in range(5):
        columns = known_mean(scores - rows[:, None], 0)
        means = known_mean(scores - columns, 1)
        noise = np.nansum((scores - columns - means[:, None]) ** 2) / max((counts - 1).sum(), 1) / counts
        signal = max((means**2 - noise).mean(), 1e-9)
        rows = means * signal / (signal + noise)
    return rows[:, None] + columns
