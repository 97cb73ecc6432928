"""Recorded solves hold runs of the picked algorithm alone. A new fit must learn from them without favouring it."""

import numpy as np
import pytest
from made_scenarios import CUTOFF, quick, table

from alors import Scenario

FULL_ROWS = 40


def with_solves(shift, picked, seed):
    """a0 is best everywhere, and f0 shows the hardness. After the full rows it shifts, and only one algorithm runs."""
    rng = np.random.default_rng(seed)
    hardness = rng.normal(size=(340, 1))
    hardness[FULL_ROWS:] += shift
    times = np.exp(hardness + [0, 0.4, 0.6, 0.8] + 0.4 * rng.normal(size=(340, 4)))
    times[FULL_ROWS:, np.arange(4) != picked] = np.nan
    features = rng.normal(size=(340, 3)) + hardness * [4, 0, 0]
    return Scenario(table(times), table(features, columns="f"), cutoff=CUTOFF)


@pytest.mark.parametrize(("shift", "picked"), [(-1.5, 1), (1.5, 0)], ids=["easier", "harder"])
def test_the_picked_algorithm_is_not_judged_by_the_hardness_of_its_instances(shift, picked):
    scenarios = [with_solves(shift, picked, seed) for seed in range(5)]
    assert np.mean([quick().fit(scenario).recommend(scenario.features) == "a0" for scenario in scenarios]) > 0.75


def test_solves_of_a_new_family_change_its_pick():
    """There a0 is stopped after 10 s, and a1 then finishes. On the old family a0 stays the better one."""
    rng = np.random.default_rng(0)
    is_new = np.arange(120) >= 80
    times = rng.uniform(1, 2, (120, 2)) * [1, 2]
    times[FULL_ROWS:80, 1] = np.nan
    times[is_new, 0] = np.inf
    features = table(rng.random((120, 2)) + is_new[:, None] * [2, 0], columns="f")
    model = quick().fit(Scenario(table(times), features, cutoff=CUTOFF, limits=10))
    picks = model.recommend(features)
    assert set(picks[is_new]) == {"a1"}
    assert (picks[~is_new] == "a0").mean() > 0.8
