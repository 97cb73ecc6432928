"""Small tables like those of real solvers: families that the features separate, and runs from 10 ms to the cutoff."""

import numpy as np
import pandas as pd
import pytest
from made_scenarios import table

from alors import Alors, Scenario, evaluate_plans

CUTOFF = 4.0
TRAINING = 100


def families(seed, dominated=False):
    """Six families and six algorithms. Each family has its own best algorithm, unless a0 is best on all."""
    rng = np.random.default_rng(seed)
    family = np.arange(3 * TRAINING) % 6
    slowness = rng.uniform(1, 5, (6, 6))
    slowness[np.arange(6), 0 if dominated else np.arange(6)] = 0
    size = rng.uniform(-1, 1, (len(family), 1))
    times = 0.01 + np.exp(
        rng.uniform(-4, -1, (6, 1))[family] + slowness[family] + size + rng.normal(0, 0.4, (len(family), 6))
    )
    features = table(rng.normal(size=(6, 20))[family] + 0.2 * size * rng.normal(size=20), columns="f")
    costs = pd.DataFrame({"features": 0.002}, features.index)
    scenario = Scenario(table(times), features, cutoff=CUTOFF, feature_costs=costs)
    return scenario.subset(scenario.instances[:TRAINING]), scenario.subset(scenario.instances[TRAINING:])


@pytest.mark.parametrize("seed", range(3))
def test_plans_come_close_to_the_virtual_best(seed):
    train, test = families(seed)
    plans = Alors(random_state=0).fit(train).schedule(test.features)
    assert evaluate_plans(test, plans, train=train).loss.mean() < 1.06 * test.loss.min(axis=1).mean()


@pytest.mark.parametrize("seed", range(3))
def test_a_dominant_algorithm_runs_alone_and_without_features(seed):
    train, test = families(seed, dominated=True)
    plans = Alors(random_state=0).fit(train).schedule(test.features)
    assert {str(plan) for plan in plans.values()} == {"a0"}
