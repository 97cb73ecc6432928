"""Plans for several cores, the check against unpaid features, and a separate training scenario."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from made_scenarios import runtime

from alors import InputError, Scenario, Schedule, compare, evaluate, evaluate_plans
from alors.evaluation.protocols import evaluate_by_cores

RUNS = pd.DataFrame({"a": [9.0, 1.0, 2.0], "b": [4.0, np.inf, 9.0], "c": [np.inf, 8.0, 9.5]}, ["x", "y", "t"])
COSTS = pd.DataFrame({"features": 2.0}, RUNS.index)
TIMED = Scenario(RUNS, pd.DataFrame({"f": [1, 2, 3]}, RUNS.index), cutoff=10, feature_costs=COSTS)


@pytest.mark.parametrize(
    ("plan", "loss"),
    [
        ([["a"], ["b"]], 4),
        ([["a"], ["features", "b"]], 6),
        ([["c"], [["a", 3], "b"]], 7),
        ([["c"], ["features", "a"]], 100),
        (Schedule(main="c", alongside=(Schedule(steps=("features",), main="b"),)), 6),
    ],
    ids=str,
)
def test_the_best_lane_counts_and_the_references_have_one_core(plan, loss):
    result = evaluate_plans(TIMED, {"x": plan})
    assert result.picks.loc["x", ["performance", "single_best", "virtual_best"]].tolist() == [loss, 9, 4]
    assert result.cores == 2


def test_with_a_quality_the_best_result_is_kept():
    scores = Scenario(RUNS, maximize=True)
    picks = evaluate_plans(scores, {"y": [["a"], ["b"], ["c"]]}).picks
    assert picks.loc["y", ["algorithm", "performance"]].tolist() == ["c", 8]


def test_a_failure_costs_k_cutoffs():
    assert evaluate_plans(TIMED.with_par(2), {"x": ["c"]}).table.at["plans", "par2"] == 20


class Lanes:
    """Runs the first algorithms, one a core, unless it is given a function from a feature to a plan."""

    fits: ClassVar = []

    def __init__(self, plan=None):
        self.plan = plan

    def fit(self, scenario):
        self.fits.append(scenario)

    def recommend(self, features):
        return ["a0"] * len(features)

    def schedule(self, features, cores=1):
        if self.plan is None:
            return {instance: [[f"a{j}"] for j in range(min(cores, 3))] for instance in features.index}
        return {instance: self.plan("a1" if x > 0.5 else "a0")[:cores] for instance, x in features["f0"].items()}


def test_the_table_by_cores_takes_one_fit_a_fold():
    scenario = runtime()
    Lanes.fits.clear()
    result = evaluate(scenario, Lanes(), cores=3, folds=2)
    assert len(Lanes.fits) == 2
    expected = [scenario.loss.iloc[:, :cores].min(axis=1).mean() for cores in (1, 2, 3)]
    assert result.by_cores["par10"].tolist() == pytest.approx(expected)
    assert result.gap == result.by_cores.at[3, "gap"] == 0
    assert "Lanes on 3 cores beats the single best" in str(result)


def test_many_cores_get_a_row_for_each_doubling():
    assert list(evaluate(runtime(9), Lanes(), cores=20, folds=2).by_cores.index) == [*range(1, 9), 16, 20]


def test_single_picks_come_from_the_same_fits():
    results = evaluate_by_cores(runtime(), Lanes(), [2], folds=2)
    assert results[None].gap == evaluate(runtime(), Lanes(), folds=2).gap
    assert results[2].gap == evaluate(runtime(), Lanes(), folds=2, cores=2).gap


def test_a_selector_that_only_ranks_runs_its_leaders():
    gaps = compare(runtime(), ["isac", "random"], cores=3, folds=2).by_cores
    assert gaps.loc[3].tolist() == [0, 0]
    assert gaps["random"].is_monotonic_decreasing


@pytest.mark.parametrize(
    "plan",
    [
        lambda pick: [["features", "a2"], [pick]],
        lambda pick: [["a2"], [[pick, 5], "features", "a2"]],
        lambda pick: [[[pick, 5], "features", "a2"]],
    ],
)
def test_a_lane_cannot_use_features_that_it_has_not_waited_for(plan):
    with pytest.raises(InputError, match="depends on features whose steps it does not list"):
        evaluate(runtime(), Lanes(plan), cores=2, folds=2)


def test_a_lane_may_use_the_features_that_it_has_waited_for():
    honest = Lanes(lambda pick: [[["a2", 0], "features", pick], ["a2"]])
    assert evaluate(runtime(), honest, cores=2, folds=2).gap == 0


@pytest.mark.parametrize("cores", [0, 1.5, "2"])
def test_cores_are_a_whole_number(cores):
    with pytest.raises(InputError, match="cores must be"):
        evaluate(TIMED, "random", cores=cores)


TRAINING = Scenario(pd.DataFrame({"c": [1.0, 2.0], "b": 5.0, "a": 7.0}, ["p", "q"]), cutoff=10)


def test_a_training_scenario_chooses_the_single_best_and_trains_the_selectors():
    plans = {"x": ["b"], "y": ["a"], "t": ["b"]}
    result = compare(Scenario(RUNS, cutoff=10), {"plans": plans, "mean": "single-best"}, train=TRAINING).evaluations
    assert result["plans"].gap == pytest.approx((14 - 7) / (117.5 - 7))
    assert set(result["mean"].picks["algorithm"]) == {"c"}


@pytest.mark.parametrize(
    ("plans", "train", "message"),
    [
        (["x", "y"], TRAINING, "'t' has none"),
        (RUNS.index, Scenario(TRAINING.performance[["a", "b"]], cutoff=10), "only one of .* has 'c'"),
        (RUNS.index, Scenario(TRAINING.performance, cutoff=20), "has cutoff 20, but"),
    ],
)
def test_a_training_scenario_must_fit_the_test(plans, train, message):
    with pytest.raises(InputError, match=message):
        evaluate_plans(TIMED, {instance: ["a"] for instance in plans}, train=train)
