"""What each feature step gains, against what it costs."""

import numpy as np
import pandas as pd

from alors.coldstart.forest import Forest
from alors.data.scenario import Scenario
from alors.diagnostics._latent import TREES, Latent, Source, held_out_masks
from alors.scheduling.policy import draw_times
from alors.scheduling.steps import after_steps
from alors.selectors._learning import fit_predictor
from alors.selectors._predictor import Training
from alors.support.parallel import run_all


def step_gains(source: Source, *, random_state: int | None = 0, n_jobs: int | None = None) -> pd.DataFrame:
    """Cross-validate the picks of a scenario, or of a fitted `Alors`, with and without each feature step.

    Returns
    -------
    DataFrame
        A row per step: its number of `features` and mean `cost`. The others are mean gains in the measure's units,
        so that higher is better. `gain` is over the single best, for the step with its prerequisites alone, if they
        were free; `net` is the same with their costs paid. `added` is what it adds, paid, to the steps that can run
        without it, with its standard `error`. Runs that were never made are filled in by the completion.
    """
    latent = Latent.of(source)
    scenario, everything = latent.scenario, latent.scenario.with_prerequisites(latent.scenario.steps)
    alone = {step: tuple(scenario.with_prerequisites([step])) for step in scenario.steps}
    without = {step: tuple(other for other in everything if step not in alone[other]) for step in alone}
    beside = {step: tuple(o for o in everything if o == step or o in without[step]) for step in alone}
    sets = list(dict.fromkeys([(), *alone.values(), *without.values(), *beside.values()]))
    losses = run_all(_losses, [(latent, steps, random_state) for steps in sets], n_jobs, "feature steps")
    free, paid = (dict(zip(sets, column, strict=True)) for column in zip(*losses, strict=True))
    rows = [
        {
            "features": len(scenario.steps[step].provides),
            "cost": scenario.feature_costs[step].mean(),
            "gain": (free[()] - free[alone[step]]).mean(),
            "net": (paid[()] - paid[alone[step]]).mean(),
            "added": (added := pd.Series(paid[without[step]] - paid[beside[step]])).mean(),
            "error": added.sem(),
        }
        for step in alone
    ]
    table = pd.DataFrame(
        rows, pd.Index(list(alone), name="step"), ["features", "cost", "gain", "net", "added", "error"]
    )
    return table.sort_values("net", ascending=False, kind="stable")


def _losses(latent: Latent, steps: tuple[str, ...], seed: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The loss of each held-out pick, with these steps free and with them paid for."""
    scenario, picks = latent.scenario, _held_out_picks(latent, steps, seed)
    cells = np.arange(len(picks)), picks
    if not scenario.cutoff:
        return (latent.belief.expected()[cells],) * 2
    times = draw_times(latent.belief, np.random.default_rng(seed))[cells]
    return _par10(scenario, times), _par10(scenario, after_steps(scenario, steps, times))


def _par10(scenario: Scenario, cutoffs: np.ndarray) -> np.ndarray:
    return np.where(cutoffs > 1, scenario.penalty, cutoffs * scenario.cutoff)


def _held_out_picks(latent: Latent, steps: tuple[str, ...], seed: int | None) -> np.ndarray:
    scenario, picks = latent.scenario, np.zeros(len(latent.factors), int)
    for test in held_out_masks(scenario, seed):
        training = Training.of(latent.belief[~test], latent.factors[~test], latent.algorithm_factors)
        forest = Forest(n_trees=TREES, random_state=seed)
        predictor, _ = fit_predictor(scenario.subset(scenario.instances[~test]), training, steps, forest)
        picks[test] = predictor.scores(scenario.features[test]).argmin(axis=1)
    return picks
