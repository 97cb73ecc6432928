"""The metrics and the challenge's rules, on cases small enough to work out by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kendalltau
from sklearn.metrics import ndcg_score

from alors import FeatureStep, InputError, Scenario, Schedule, evaluate_plans
from alors.evaluation import metrics

LOSS = pd.DataFrame({"a": [1, 5, 2], "b": [3, 4, np.nan], "c": [3, 9, 1]}, ["x", "y", "z"])


def test_par_and_share_solved():
    times = [1, 10, 11, np.inf, np.nan]
    assert metrics.par(times, 10) == 211 / 4 and metrics.par(times, 10, k=2) == 51 / 4
    assert metrics.share_solved(times, 10) == 0.5


def test_remaining_gap():
    assert metrics.remaining_gap([2, 4], [9, 9], [1, 1]) == 0.25 == metrics.remaining_gap(-3, -9, -1)
    assert np.isnan(metrics.remaining_gap(2, 1, 1))


def test_regret_and_rank_join_by_name():
    picks = pd.Series({"z": "b", "y": "c", "x": "c"})
    np.testing.assert_array_equal(metrics.regret(LOSS, picks), [2, 5, np.nan])
    np.testing.assert_array_equal(metrics.pick_rank(LOSS, picks), [2, 3, np.nan])
    with pytest.raises(InputError, match="'d'"):
        metrics.regret(LOSS, ["a", "a", "d"])


@pytest.mark.parametrize("k", [None, 2])
def test_order_metrics_agree_with_scipy_and_scikit_learn(k):
    loss, predicted = np.random.default_rng(0).integers(4, size=(2, 20, 7))
    gains = (loss[:, :, None] < loss[:, None, :]).sum(axis=2)
    expected = [ndcg_score([row], [-guess], k=k) for row, guess in zip(gains, predicted, strict=True)]
    np.testing.assert_allclose(metrics.ndcg(loss, predicted, k), expected)
    taus = [kendalltau(row, guess).statistic for row, guess in zip(loss, predicted, strict=True)]
    np.testing.assert_allclose(metrics.kendall_tau(loss, predicted), taus, atol=1e-12)


def test_order_metrics_leave_out_unknown_runs():
    predicted = LOSS.fillna(0).iloc[::-1, ::-1]
    assert (metrics.ndcg(LOSS, predicted) == 1).all() and (metrics.kendall_tau(LOSS, -predicted) == -1).all()


@pytest.fixture(scope="module")
def timed():
    runs = pd.DataFrame({"fast": 10, "slow": 95, "edge": 100, "broken": np.inf, "unrun": np.nan}, ["x", "easy", "t"])
    return Scenario(
        runs,
        pd.DataFrame({"f": 0.0, "g": 0.0}, runs.index),
        cutoff=100,
        steps={"one": FeatureStep(("f",)), "two": FeatureStep(("g",), ("one",))},
        feature_costs=pd.DataFrame({"one": 2, "two": 4}, runs.index),
        presolved=pd.DataFrame({"one": [False, True, False]}, runs.index),
    )


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        (["fast"], 10),
        (["edge"], 1000),  # a time of exactly the cutoff, with no status
        (["broken", "fast"], 1000),
        ([], 1000),
        (["one", "two", "fast"], 16),
        (["one", "two", "slow"], 1000),  # features and runs share one clock
        ([["fast", 10], "one", "slow"], 10),  # solved before the step is paid for
        ([["fast", 6], ["fast", 6]], 1000),  # runs do not resume
        ([["broken", 30], ["slow", 5], "fast"], 45),
        ([["broken", 90], "fast"], 100),
        ([["broken", 91], ["fast", 500]], 1000),
        (Schedule(presolve=(("slow", 1),), steps=("one",), hedges=(("slow", 3),), main="fast"), 16),
    ],
    ids=str,
)
def test_a_plan_is_played_on_one_clock(timed, plan, expected):
    row = evaluate_plans(timed, {"x": plan}).picks.loc["x"]
    assert (row["performance"], row["solved"], row["unknown"]) == (expected, expected < 1000, False)


def test_a_step_that_presolves_ends_the_plan(timed):
    assert evaluate_plans(timed, {"easy": ["one", "two", "broken"]}).picks["performance"].item() == 2


def test_a_run_that_was_never_made_is_skipped_or_replaced_and_counted(timed):
    for plan, algorithm, time in ([["unrun", 50], "slow"], "slow", 95), (["one", "unrun"], "fast", 12):
        result = evaluate_plans(timed, {"x": plan})
        assert result.picks.loc["x", ["algorithm", "performance"]].tolist() == [algorithm, time]
        assert result.unknown == 1


@pytest.mark.parametrize(
    ("plans", "message"),
    [
        ({"x": ["two", "fast"]}, "'two' before 'one'"),
        ({"x": ["quick"]}, "'x' has 'quick'"),
        ({"x": [["fast", -1]]}, "-1"),
        ({"x": [["fast", np.nan]]}, "nan"),
        ({"x": [["fast", "9"]]}, "'9'"),
        ({"x": "fast"}, "must be a list"),
        ({"y": ["fast"]}, "unknown planned instance 'y'"),
        ({}, "plans must map"),
    ],
)
def test_a_faulty_plan_is_named(timed, plans, message):
    with pytest.raises(InputError, match=message):
        evaluate_plans(timed, plans)


def test_repetitions_are_played_and_penalised_one_by_one():
    runs = pd.DataFrame({"instance": [7, 7, 7, 8], "algorithm": list("aaba"), "value": [4, np.inf, 3, 1]})
    scenario = Scenario.from_runs(runs, cutoff=10)
    assert evaluate_plans(scenario, {7: ["a"]}).picks.loc["7", ["performance", "solved"]].tolist() == [52, 0.5]
    assert evaluate_plans(scenario, {"7": [["a", 5], "b"]}).picks["performance"].item() == (4 + 8) / 2


def test_with_a_quality_the_first_algorithm_counts_untouched():
    scenario = Scenario(LOSS, LOSS, maximize=True, cutoff=0, feature_costs=pd.DataFrame({"features": 1}, LOSS.index))
    assert evaluate_plans(scenario, {"y": ["features", ["b", 1], "c"]}).picks["performance"].item() == 4
    with pytest.raises(InputError, match="names no algorithm"):
        evaluate_plans(scenario, {"y": ["features"]})
