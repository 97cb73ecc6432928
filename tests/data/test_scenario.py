import numpy as np
import pandas as pd
import pytest
from made_scenarios import runtime, table
from numpy import inf, nan
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

from alors import FeatureStep, InputError, Scenario

RUNS = table([[0, 100], [nan, 7], [inf, 250]])
FEATURES = table([[1, 2], [3, 4], [5, 6]], columns="f")


def long(*rows, columns=("instance", "algorithm", "value")):
    return pd.DataFrame(rows, columns=columns)


def test_zero_is_a_value_the_cutoff_a_failure_and_an_absent_run_unknown():
    scenario = Scenario(RUNS, cutoff=100)
    assert_array_equal(scenario.performance, [[0, inf], [nan, 7], [inf, inf]])
    assert_array_equal(scenario.loss, [[0, 1000], [nan, 7], [1000, 1000]])


@pytest.mark.parametrize("cutoff", [None, 0])
@pytest.mark.parametrize(("maximize", "loss"), [(False, [[-3, 500], [500, nan]]), (True, [[3, -500], [3, nan]])])
def test_a_quality_is_untouched_and_its_failure_is_the_worst_value(cutoff, maximize, loss):
    scenario = Scenario(table([[-3, 500], [-inf, nan]]), maximize=maximize, cutoff=cutoff)
    assert scenario.cutoff is None
    assert_array_equal(scenario.performance, [[-3, 500], [inf, nan]])
    assert_array_equal(scenario.loss, loss)


def test_tables_are_joined_by_name_and_ids_are_strings():
    runs, features = pd.DataFrame({1: [1.0, 2.0]}, [7, 8]), pd.DataFrame({"f": [9, 80, 70]}, ["9", "8", "7"])
    scenario = Scenario(runs, features, folds=pd.Series({8.0: 2, 7.0: 1}))
    assert scenario.features["f"].to_dict() == {"7": 70, "8": 80}
    assert scenario.folds.to_dict() == {"7": 1, "8": 2}
    assert list(scenario.algorithms) == ["1"]


def test_the_callers_tables_are_neither_changed_nor_shared():
    runs, features = RUNS.copy(), FEATURES.copy()
    scenario = Scenario(runs, features, cutoff=100)
    assert_frame_equal(runs, RUNS)
    runs.iloc[0, 0] = features.iloc[0, 0] = 55
    assert (scenario.performance.iloc[0, 0], scenario.features.iloc[0, 0]) == (0, 1)


def test_kinds_of_features():
    columns = {"n": pd.array([1, None, 3]), "x": [inf, 1, 2], "flag": [True, False, True], "word": ["a", None, "b"]}
    features = Scenario(RUNS, pd.DataFrame(columns | {"code": pd.Categorical([1, 2, None])}, RUNS.index)).features
    assert_array_equal(features[["n", "x", "flag"]], [[1, nan, 1], [nan, 1, 0], [3, 2, 1]])
    assert features[["word", "code"]].fillna("?").to_numpy().tolist() == [["a", "1"], ["?", "2"], ["b", "?"]]


def test_repetitions_are_penalised_then_averaged():
    runs = long(("i", "a", 10), ("i", "a", 100), ("i", "b", inf), ("i", "b", 300), ("j", "a", 4), ("j", "b", nan))
    scenario = Scenario.from_runs(runs, cutoff=100)
    assert_array_equal(scenario.performance, [[505, inf], [4, nan]])
    assert len(scenario.repetitions) == 4
    assert scenario.subset(["j"]).repetitions.empty
    assert set(scenario.hide(np.array([[True, False], [False, False]])).repetitions["algorithm"]) == {"b"}


def test_a_status_settles_what_a_time_cannot():
    rows = ("i", "a", 100, True), ("i", "b", 5, False), ("i", "c", 101, True), ("i", "d", nan, False)
    scenario = Scenario.from_runs(long(*rows, columns=["instance", "algorithm", "value", "ok"]), cutoff=100)
    assert_array_equal(scenario.loss, [[100, 1000, 1000, 1000]])


def test_an_algorithm_that_is_only_described_was_never_run():
    described = pd.DataFrame({"depth": [3, 1]}, ["new", "a1"])
    scenario = Scenario.from_runs(long(("i", "a0", 1), ("j", "a1", 2)), algorithm_features=described)
    assert list(scenario.algorithms) == ["a0", "a1", "new"]
    assert_array_equal(scenario.performance, [[1, nan, nan], [nan, 2, nan]])
    assert_array_equal(scenario.algorithm_features["depth"], [nan, 1, 3])


def test_steps_come_after_their_prerequisites_and_a_shared_feature_needs_all_of_them():
    steps = {"c": FeatureStep(("f1",), ("b", "a")), "b": FeatureStep(("f1",), ("a",)), "a": FeatureStep(("f0",))}
    scenario = Scenario(RUNS, FEATURES, steps=steps, default_steps=["b"])
    assert scenario.default_steps == ["a", "b"]
    assert scenario.with_prerequisites(["c", "a"]) == ["a", "b", "c"]
    assert (scenario.features_of(["a", "b"]), scenario.features_of(steps)) == (["f0"], ["f0", "f1"])


def test_a_subset_takes_every_table_along_in_its_order():
    by_instance = pd.Series([1, 2, 3], RUNS.index)
    costs = by_instance.to_frame("features")
    scenario = Scenario(RUNS, FEATURES, feature_costs=costs, presolved=costs > 2, folds=by_instance, groups=by_instance)
    part = scenario.subset(["i002", "i000"])
    assert part.folds.tolist() == part.groups.tolist() == part.feature_costs["features"].tolist() == [3, 1]
    assert (part.features["f0"].tolist(), part.presolved["features"].tolist()) == ([5, 1], [True, False])
    assert len(scenario.instances) == 3
    assert list(scenario.subset("i001").instances) == ["i001"]


def test_hiding_takes_its_share_keeps_a_run_and_goes_by_name():
    scenario = runtime(200, 10)
    hidden = scenario.hide(0.5, 1).performance
    assert hidden.isna().mean(axis=None) == pytest.approx(0.5, abs=0.04)
    assert (scenario.hide(0.5).hide(1).performance.count(axis=1) == 1).all()
    assert_frame_equal(scenario.hide(0).performance, scenario.performance)
    turned = Scenario(scenario.performance.iloc[::-1, ::-1])
    assert_frame_equal(turned.hide(0.5, 1).performance.iloc[::-1, ::-1], hidden)
    assert_frame_equal(scenario.hide(hidden.isna().iloc[::-1, ::-1]).performance, hidden)
    assert not scenario.hide(0.5, 2).performance.equals(hidden)


def test_a_hidden_value_does_not_set_the_penalty():
    assert Scenario(table([[1, 900], [inf, 2]])).hide(np.array([[0, 1], [0, 0]])).penalty == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"performance": RUNS.iloc[:0]}, "at least one instance"),
        ({"performance": "runs.csv"}, "must be a DataFrame"),
        ({"performance": RUNS.set_axis(["x", 7, "7"])}, "'7' appears more than once"),
        ({"performance": RUNS.set_axis(["x", None, "y"])}, "entry 2 has no name"),
        ({"performance": RUNS.map(lambda value: "slow" if value == 7 else value)}, "'a1' on 'i001' is slow"),
        ({"performance": -RUNS.replace(inf, 1), "cutoff": 5}, "negative, but 'a1' on 'i000'"),
        ({"features": FEATURES.iloc[:2]}, "no row for 'i002'"),
        ({"cutoff": -1}, "positive number"),
        ({"cutoff": nan}, "positive number"),
        ({"cutoff": "60"}, "positive number"),
        ({"cutoff": 5, "maximize": True}, "one or the other"),
        ({"folds": pd.Series({"i000": 1, "i001": 2})}, "folds has no row for 'i002'"),
        ({"steps": {"s": FeatureStep(("f0",))}}, "provides 'f1'"),
        ({"steps": {"s": FeatureStep(("f0", "f1", "f9"))}}, "unknown feature 'f9'"),
        ({"steps": {"s": FeatureStep(("f0", "f1"), ("t",))}}, "unknown feature step 't'"),
        ({"steps": {"s": FeatureStep(("f0",), ("t",)), "t": FeatureStep(("f1",), ("s",))}}, "circle"),
        ({"default_steps": ["probe"]}, "'probe'"),
        ({"feature_costs": pd.DataFrame({"probe": 1}, RUNS.index)}, "'probe'"),
        ({"feature_costs": pd.DataFrame({"features": -1}, RUNS.index)}, "cannot be negative"),
    ],
)
def test_bad_tables_are_named(changes, message):
    with pytest.raises(InputError, match=message):
        Scenario(**{"performance": RUNS, "features": FEATURES} | changes)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.subset(["i000", "other"]), "unknown instance 'other'"),
        (lambda s: s.subset(["i000", "i000"]), "only once"),
        (lambda s: s.subset([]), "at least one"),
        (lambda s: s.hide(80), "between 0 and 1"),
        (lambda s: s.hide(np.ones((2, 2), bool)), "each instance and algorithm"),
        (lambda s: s.hide(RUNS.isna()[["a0"]]), "each instance and algorithm"),
        (lambda s: s.hide(RUNS), "True or False"),
        (lambda s: s.from_runs(long(("i", "a", 1), (None, "a", 2))), "instances of the runs: entry 2"),
        (lambda s: s.from_runs(long(("i", "a", -1)), cutoff=5), "'a' on 'i' is -1"),
        (lambda s: s.from_runs(RUNS), "'instance'"),
    ],
)
def test_bad_calls_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call(Scenario(RUNS))
