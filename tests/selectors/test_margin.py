"""The picks leave the single best only as far as the training data supports."""

import numpy as np
import pytest
from made_scenarios import CUTOFF, log_normal, quick, regret, table

from alors import Scenario
from alors.selectors.margin import least_safe_margin


@pytest.mark.parametrize(
    ("leads", "gains", "margin"),
    [
        ([0, 1, 2, 3], [0, 5, 5, 5], 0),
        ([0, 1, 2, 3], [0, -1, 5, 5], 0),
        ([0, 1, 2, 3], [0, -8, 5, 5], 1.5),
        ([1, 1, 3, 3], [-8, 1, 5, 5], 2),
        ([0, 1, 2, 3], [0, -30, 5, 5], np.inf),
        ([0, 1, 2, 3], [0, 1, 1, -5], np.inf),
        ([0, 0], [0, 0], np.inf),
    ],
)
def test_least_safe_margin(leads, gains, margin):
    assert least_safe_margin(np.array(leads, float), np.array(gains, float)) == margin


def gap_with_rare_large_instances(seed):
    """Where f0 is high, a1 is a little better on small instances, and far worse on large ones, which look the same."""
    rng = np.random.default_rng(seed)
    features = table(rng.random((900, 2)), columns="f")
    is_large = rng.random(900) < 0.04
    size = np.where(is_large, 30, 1) * rng.uniform(1, 2, 900)
    factor = np.where(is_large | (features["f0"] < 0.5), 1.5, 0.7)
    losses = table(np.column_stack([size, size * factor]))
    picks = quick().fit(features[:400], losses[:400]).recommend(features[400:])
    return regret(losses[400:], picks) / regret(losses[400:], picks.replace("a1", "a0"))


def test_small_gains_on_many_instances_do_not_buy_large_losses_on_a_few():
    assert np.mean([gap_with_rare_large_instances(seed) for seed in range(6)]) < 1.1


def test_few_runs_do_no_worse_than_their_best_mean():
    ours = single_best = 0.0
    for seed in range(12):
        full = Scenario(*log_normal(220, 6, seed, signal=0, lead=1.5), cutoff=CUTOFF)
        train, test = full.subset(full.instances[:20]).hide(0.7), full.subset(full.instances[20:])
        loss = test.loss
        ours += np.mean([loss.at[cell] for cell in quick().fit(train).recommend(test.features).items()])
        single_best += loss[train.loss.mean().idxmin()].mean()
    assert ours / single_best < 1.2
