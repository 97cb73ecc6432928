"""The measurements that a diagnosis rests on. Nothing here decides anything."""

import copy
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from alors.coldstart import Forest
from alors.data.scenario import Scenario
from alors.diagnostics.latent import from_runs_alone, quick_folds
from alors.diagnostics.subsets import NEGLIGIBLE_GAP
from alors.errors import DataWarning
from alors.evaluation import Evaluation, evaluate
from alors.evaluation.significance import paired_interval
from alors.inference.belief import Belief
from alors.selectors import Alors
from alors.support.numerics import known_mean

SHARES_HIDDEN = (0.0, 0.5, 0.8)
_TRIAL_TREES = 40  # The trial compares a forest with itself, so it need not be the best one.
_HIDDEN_FOR_SKILL = 0.2
_FEWEST_HIDDEN = 1000  # runs on which completion's skill is measured; a small table is hidden several times
_MOST_REPEATS = 5
_ADDITIVE_ROUNDS = 5


@dataclass(frozen=True)
class Excess:
    """How much wider one evaluation's gap is than another's, by the paired test.

    Attributes
    ----------
    gap, at_most : float
        The difference, and the upper end of its 95% interval.
    is_clear : bool
        Whether it is beyond the noise, and large enough to matter.
    """

    gap: float
    at_most: float
    is_clear: bool

    @classmethod
    def of(cls, one: Evaluation, other: Evaluation) -> "Excess":
        differences = one.loss - other.loss
        possible_gains = _possible_gains(other)
        gap = differences.mean() / (possible_gains.mean() or np.nan)
        _, at_most = paired_interval(differences, possible_gains, other.groups)
        return cls(gap, at_most, gap > NEGLIGIBLE_GAP and other.beats(one))


@dataclass(frozen=True)
class Trial:
    """A quick cross-validation of the cold start with free features, as runs are hidden from it.

    Attributes
    ----------
    by_share : dict
        An evaluation for each share of the runs hidden.
    halving : Excess
        What is lost with half of the runs.
    costs : Excess
        What the main evaluation, which pays for the features, loses to the trial.
    """

    by_share: dict[float, Evaluation]
    halving: Excess
    costs: Excess

    @classmethod
    def of(cls, paid: Evaluation, seed: int | None, n_jobs: int | None) -> "Trial":
        free = copy.copy(paid.scenario)
        free.feature_costs = free.feature_costs * 0
        free.presolved = free.presolved & False
        folds = quick_folds(free, seed)
        selector = Alors(cold_start=Forest(n_trees=_TRIAL_TREES))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)  # The main evaluation has given the same ones.
            by_share = {
                share: evaluate(free, selector, hide=share, folds=folds, random_state=seed, n_jobs=n_jobs)
                for share in SHARES_HIDDEN
            }
        return cls(by_share, Excess.of(by_share[0.5], by_share[0]), Excess.of(paid, by_share[0]))

    @property
    def free(self) -> Evaluation:
        return self.by_share[0]

    @property
    def halved(self) -> Evaluation:
        return self.by_share[0.5]


@dataclass(frozen=True)
class Evidence:
    """What a finding rests on.

    Attributes
    ----------
    compared : int
        The number of instances on which two runs or more have ended.
    scored : int
        The number of held-out instances. Only a search of configurations makes it the smaller number.
    ended, stopped : float
        The shares of the table in which a run has ended, and in which one was only stopped.
    possible_gain : float
        What a perfect selector would gain where there is a choice, its overhead paid: as a share of the single best's
        time or, since a quality has no natural zero, of the standard deviation of the runs.
    skill : float
        How well an instance's runs predict each other, from 0 to 1.
    trial : Trial or None
        It is None without features.
    """

    evaluation: Evaluation
    compared: int
    scored: int
    ended: float
    stopped: float
    possible_gain: float
    skill: float
    trial: Trial | None

    @classmethod
    def of(cls, evaluation: Evaluation, trial: Trial | None, seed: int | None) -> "Evidence":
        scenario = evaluation.scenario
        ended = scenario.loss.notna()
        return cls(
            evaluation=evaluation,
            compared=int((ended.sum(axis=1) > 1).sum()),
            scored=len(evaluation.loss),
            ended=ended.mean(axis=None),
            stopped=scenario.stopped.mean(axis=None),
            possible_gain=_relative_possible_gain(evaluation),
            skill=_completion_skill(scenario.sorted_by_name(), seed),
            trial=trial,
        )

    @property
    def scenario(self) -> Scenario:
        return self.evaluation.scenario


def _possible_gains(evaluation: Evaluation) -> pd.Series:
    """For each instance, what the virtual best gains over the single best."""
    return evaluation.single_best_loss - evaluation.virtual_best_loss


def _relative_possible_gain(evaluation: Evaluation) -> float:
    scenario = evaluation.scenario
    solved = scenario.solved.loc[evaluation.loss.index]
    has_choice = (solved.count(axis=1) > 1) & (solved > 0).any(axis=1)
    if not has_choice.any():
        return 0.0
    if scenario.objective.is_runtime:
        scale = evaluation.single_best_loss[has_choice].mean()
    else:
        scale = np.nanstd(scenario.loss.to_numpy())
    return (_possible_gains(evaluation)[has_choice].mean() - scenario.overhead) / scale if scale else 0.0


def _completion_skill(scenario: Scenario, seed: int | None) -> float:
    """The share of the additive model's squared error on hidden runs that completion removes, on normal scores.

    The completion gap cannot tell this: it is low even on pure noise, because a known run may be picked.
    """
    loss = scenario.loss.mask(scenario.solved == 0, np.inf).to_numpy()
    hidden_at_once = _HIDDEN_FOR_SKILL * (~np.isnan(loss)).sum()
    repeats = min(int(_FEWEST_HIDDEN / hidden_at_once) + 1, _MOST_REPEATS)
    errors = np.zeros(2)
    for repeat_seed in np.random.default_rng(seed).integers(2**31, size=repeats):
        belief = from_runs_alone(scenario.hide(_HIDDEN_FOR_SKILL, int(repeat_seed))).belief_
        # A failure is only known to lie past the failure score, so all scores past it count alike.
        ceiling = belief.scale.failure_score
        truth = np.minimum(belief.scale.score(loss), ceiling)
        guesses = np.minimum([belief.mean, _additive_model(belief)], ceiling)
        errors += np.nansum((guesses - truth)[:, belief.unknown] ** 2, axis=1)
    completion_error, additive_error = errors
    return max(1 - completion_error / additive_error, 0.0) if additive_error else 0.0


def _additive_model(belief: Belief) -> np.ndarray:
    """A level per algorithm plus one per instance, the latter shrunk as far as its few runs are noise."""
    scores = np.where(belief.unknown, np.nan, belief.mean)
    counts = (~belief.unknown).sum(axis=1).clip(1)
    hardness = np.zeros(len(scores))
    for _ in range(_ADDITIVE_ROUNDS):
        levels = known_mean(scores - hardness[:, None], 0)
        means = known_mean(scores - levels, 1)
        noise = np.nansum((scores - levels - means[:, None]) ** 2) / max((counts - 1).sum(), 1) / counts
        signal = max((means**2 - noise).mean(), 1e-9)
        hardness = means * signal / (signal + noise)
    return hardness[:, None] + levels
