"""A quality that counts by its difference from each instance's best known value."""

import numpy as np
import pytest
from made_scenarios import quick, table
from numpy import inf, nan
from numpy.testing import assert_allclose

from alors import Alors, InputError, Scenario, evaluate, evaluate_completion


def two_scales(sign=1, **options):
    """a0 is 20% better on fifty small instances, and a1 is 0.1% better on ten large ones."""
    size = np.random.default_rng(0).uniform(1, 2, (60, 1))
    costs = size * np.array([[80, 100]] * 50 + [[1_001_000, 1_000_000]] * 10)
    return Scenario(table(sign * costs), maximize=sign < 0, **options)


@pytest.mark.parametrize(
    ("values", "maximize", "loss"),
    [
        ([80, 100, inf, nan], False, [0, 0.2, 1, nan]),
        ([80, 100, inf], True, [0.2, 0, 1]),
        ([-100, -80], False, [0, 0.2]),
        ([-100, -80], True, [0.2, 0]),
        ([0, 0, 5], False, [0, 0, 1]),
        ([-1, 0, 7], False, [0, 1, 1]),
        ([inf, inf], False, [1, 1]),
    ],
)
def test_known_losses(values, maximize, loss):
    scenario = Scenario(table([values]), maximize=maximize, relative=True)
    assert_allclose(scenario.loss, [loss])
    assert_allclose(scenario.performance, [values])


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("name", ["alors", "single-best"])
def test_large_instances_do_not_drown_small_ones(name, sign):
    picks = [quick(name).fit(two_scales(sign, relative=r)).recommend(table([[]])).item() for r in (False, True)]
    assert picks == ["a1", "a0"]


def test_the_scale_of_an_instance_changes_nothing():
    rng = np.random.default_rng(0)
    values = table(rng.uniform(1, 2, (40, 3)))
    features = table(rng.normal(size=(40, 2)), columns="f")
    scenarios = [Scenario(v, features, relative=True) for v in (values, values * 2.0 ** rng.integers(30, size=(40, 1)))]
    assert_allclose(*(quick().fit(scenario.hide(0.2)).predict(features) for scenario in scenarios))
    assert_allclose(*(evaluate(scenario, "isac", folds=2).loss for scenario in scenarios))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_saved_model_stays_relative_and_keeps_the_direction(sign, tmp_path):
    quick().fit(two_scales(sign, relative=True)).save(tmp_path / "model")
    expected = Alors.load(tmp_path / "model").update().predict().iloc[0]
    assert_allclose(sign * expected, [0.001 / 6, 0.2 * 5 / 6], rtol=0.01)


def test_the_only_run_on_a_new_instance_is_not_taken_for_its_best():
    model = quick().fit(two_scales(relative=True))
    assert model.recommend(runs={"a1": 500.0}).item() == "a0"
    assert model.recommend(runs={"a1": 500.0, "a0": 600.0}).item() == "a1"
    assert model.find_best(lambda instance, algorithm, limit: {"a0": 9.0, "a1": 7.0}[algorithm], n=2).value == 7


def test_completion_finds_runs_that_are_better_than_the_best_visible_one():
    rng = np.random.default_rng(0)
    x = rng.random((150, 1))
    values = 10 ** rng.uniform(1, 3, (150, 1)) * np.hstack([1 + x, 2 - x, 1.8 + 0 * x, 1.9 + 0 * x])
    result = evaluate_completion(Scenario(table(values), table(x, columns="f"), relative=True), shares=[0.5], repeats=1)
    assert result.beats_column_means


def test_a_runtime_is_not_relative():
    with pytest.raises(InputError, match="relative loss is for a quality"):
        Scenario(table([[1, 2]]), cutoff=10, relative=True)
