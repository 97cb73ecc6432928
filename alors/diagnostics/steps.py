"""What each feature step gains, against what it costs."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from alors.data.copies import instance_groups
from alors.data.encoding import encoded, encoder_of
from alors.data.scenario import Scenario
from alors.diagnostics.latent import Latent, Source, held_out_masks, quick_forest
from alors.evaluation.significance import LEVEL, paired_interval
from alors.scheduling.plan import Action
from alors.scheduling.player import Replay, play
from alors.support.numerics import centred, low_rank
from alors.support.parallel import run_all

Steps = tuple[str, ...]

_COLUMNS = ["features", "cost", "gain", "net", "added", "error", "low", "high"]
_TREES = 30  # There are two sets of steps for each step, and each needs a forest for each fold.
_COMPONENTS = 10  # of the table of losses, so that a forest costs no more with many algorithms


class _FreeAndPaid(NamedTuple):
    """The loss of each held-out pick, with the steps free and with them paid for."""

    free: pd.Series
    paid: pd.Series


def step_gains(source: Source, *, random_state: int | None = 0, n_jobs: int | None = None) -> pd.DataFrame:
    """Cross-validate the picks of a scenario, or of a fitted `Alors`, with and without each feature step.

    Returns
    -------
    DataFrame
        A row per step: its number of `features` and mean `cost`. The next are mean gains in the measure's units, so
        that higher is better. `gain` is over the single best, for the step with its prerequisites alone, if they
        were free; `net` is the same with their costs paid. `added` is what it adds, paid, to the steps that can run
        without it, with its standard `error` and the interval of the paired test, from `low` to `high`. The
        intervals of all steps hold together with a chance of 95%. These figures come from a small forest, on the
        completed table, and decide nothing: a step `pays` if the fitted model has chosen it.
    """
    latent = Latent.of(source)
    scenario = latent.scenario
    trials = {step: _sets_to_try(scenario, step) for step in scenario.steps}
    sets = list(dict.fromkeys([(), *(steps for trial in trials.values() for steps in trial)]))
    results = run_all(_losses, [(latent, steps, random_state) for steps in sets], n_jobs, "feature steps")
    losses = dict(zip(sets, results, strict=True))
    groups = instance_groups(scenario)
    level = 1 - (1 - LEVEL) / max(len(trials), 1)  # Bonferroni's: otherwise one of many idle steps would pass.
    rows = [
        {
            "features": len(scenario.steps[step].provides),
            "cost": scenario.feature_costs[step].mean(),
            "gain": (losses[()].free - losses[alone].free).mean(),
            "net": (losses[()].paid - losses[alone].paid).mean(),
            **_tested(losses[others].paid - losses[joined].paid, groups, level),
        }
        for step, (alone, others, joined) in trials.items()
    ]
    table = pd.DataFrame(rows, pd.Index(list(trials), name="step"), _COLUMNS)
    table["pays"] = table.index.isin(latent.paying_steps(random_state))
    return table.sort_values("net", ascending=False, kind="stable")


def _sets_to_try(scenario: Scenario, step: str) -> tuple[Steps, Steps, Steps]:
    """The step with its prerequisites alone; all steps that can run without it; and those joined by it."""
    ordered = scenario.with_prerequisites(scenario.steps)
    others = tuple(other for other in ordered if step not in scenario.with_prerequisites([other]))
    joined = tuple(other for other in ordered if other == step or other in others)
    return tuple(scenario.with_prerequisites([step])), others, joined


def _tested(added: pd.Series, groups: pd.Series, level: float) -> dict[str, float]:
    low, high = paired_interval(added, pd.Series(1.0, added.index), groups, level)
    return {"added": added.mean(), "error": added.sem(), "low": low, "high": high}


def _losses(latent: Latent, steps: Steps, seed: int | None) -> _FreeAndPaid:
    scenario = latent.scenario
    picked = np.arange(len(scenario.instances)), _held_out_picks(latent, steps, seed)
    if not scenario.objective.is_runtime:
        loss = pd.Series(latent.loss.to_numpy()[picked], scenario.instances)
        return _FreeAndPaid(loss, loss)
    shares = np.random.default_rng(seed).random(len(scenario.instances))
    times = latent.belief[picked].quantile(shares)
    return _FreeAndPaid(_played(scenario, (), times), _played(scenario, steps, times))


def _played(scenario: Scenario, steps: Steps, times: np.ndarray) -> pd.Series:
    """Each instance's loss if these steps come before a run of this length."""
    lane = [*(Action(step, is_step=True) for step in steps), Action("pick")]
    costs = {step: scenario.feature_costs[step].to_numpy() for step in steps}
    presolved = {step: scenario.presolved[step].to_numpy() for step in steps}
    finish = play(lane, Replay({"pick": times}, costs, presolved), scenario.objective.time_limit)
    return pd.Series(scenario.objective.loss(finish), scenario.instances)


def _held_out_picks(latent: Latent, steps: Steps, seed: int | None) -> np.ndarray:
    """The picks of a small forest that predicts, from these steps' features, how the algorithms' losses differ."""
    features = latent.scenario.features[latent.scenario.features_of(steps)]
    differences = centred(latent.loss.to_numpy())
    picks = np.zeros(len(features), int)
    for test in held_out_masks(latent.scenario, seed):
        predicted = differences[~test].mean(axis=0, keepdims=True)
        encoder = encoder_of(features[~test])
        if encoder.names:
            scores, components = low_rank(differences[~test] - predicted, _COMPONENTS)
            forest = quick_forest(_TREES, seed).fit(encoded(encoder, features[~test]), scores)
            predicted = predicted + forest.predict(encoded(encoder, features[test])) @ components.T
        picks[test] = predicted.argmin(axis=1)
    return picks
