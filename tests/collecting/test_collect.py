import numpy as np
import pandas as pd
import pytest
from made_scenarios import CUTOFF, latent, runtime
from pandas.testing import assert_frame_equal

from alors import Scenario, collect

FULL = runtime()
EMPTY = FULL.hide(np.ones(FULL.performance.shape, bool))
FULL_COST = FULL.performance.clip(upper=CUTOFF).sum().sum()


class Replay:
    """Answers from a full table, and adds up what the runs cost."""

    def __init__(self, scenario=FULL):
        self.times = scenario.performance
        self.spent = 0.0
        self.calls = []

    def __call__(self, instance, algorithm, limit):
        time = self.times.at[instance, algorithm]
        self.spent += min(time, limit)
        self.calls.append((instance, algorithm, limit))
        return time if time < limit else np.inf


@pytest.mark.parametrize("share", [0.01, 0.1, 0.5])
def test_a_budget_is_used_and_never_passed(share):
    run = Replay()
    collect(run, EMPTY, budget=share * FULL_COST)
    assert 0.8 * share * FULL_COST < run.spent <= share * FULL_COST


def test_an_ample_budget_fills_the_table():
    assert_frame_equal(collect(Replay(), EMPTY, budget=3 * FULL_COST).loss, FULL.loss)


def test_a_quality_is_collected_at_its_given_costs():
    losses, features = latent(20, 4)
    costs = pd.Series([1, 1, 2, 2], losses.columns)
    empty = Scenario(losses * np.nan, features)
    filled = collect(lambda instance, algorithm, limit: losses.at[instance, algorithm], empty, budget=50, costs=costs)
    assert 48 < filled.performance.count() @ costs <= 50
    assert_frame_equal(filled.performance, Scenario(losses).performance.where(filled.performance.notna()))
