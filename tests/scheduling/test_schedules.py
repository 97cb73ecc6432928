import json

import numpy as np
import pandas as pd
import pytest
from made_scenarios import CUTOFF, log_normal, niches, quick, runtime, table, winners, with_steps
from numpy import inf

from alors import FeatureStep, Scenario, Schedule, evaluate, evaluate_plans


def mean_loss(scenario, plans):
    """PAR10 by the challenge's rules, played here without the package's own scorer."""

    def finish(instance, plan):
        clock = 0
        for entry in plan.to_list():
            if isinstance(entry, str) and entry in scenario.steps:
                clock += scenario.feature_costs.loc[instance, entry]
                continue
            name, budget = (entry, inf) if isinstance(entry, str) else entry
            if (time := scenario.performance.loc[instance, name]) <= budget:
                return clock + time
            clock += budget

    return np.mean([t if (t := finish(*item)) <= CUTOFF else 10 * CUTOFF for item in plans.items()])


def lottery(seed):
    """One algorithm is quick and the others fail, and no feature tells which."""
    runs, features = niches(90, seed=seed)
    return Scenario(runs.mask(runs > 5, inf), features[["f1"]], cutoff=CUTOFF)


def half_easy(seed):
    """Features cost 10 and tell which long run succeeds, but a2 solves half of the instances at once."""
    runs, features = niches(120, 2, seed)
    runs = (runs + 55).mask(runs > 5, inf).assign(a2=np.where(np.arange(120) % 4 < 2, 0.02, inf))
    return with_steps(runs, features, [10, 0])


def test_the_challenge_form():
    plan = Schedule(presolve=(("a", 1.0),), steps=("basic", "probe"), hedges=(("b", 20.0),), main="c")
    assert plan.to_list() == [["a", 1], "basic", "probe", ["b", 20], "c"]
    assert str(plan) == "a for 1 → features (basic, probe) → b for 20 → c"


def test_it_hedges_where_the_features_cannot_tell():
    model, test = quick().fit(lottery(0)), lottery(1)
    plans = model.schedule(test.features)
    assert mean_loss(test, plans) < 30 < 500 < -model.score(test)
    as_json = json.loads(json.dumps({instance: plan.to_list() for instance, plan in plans.items()}))
    assert evaluate_plans(test, as_json).gap < 0.05


def test_hedges_delay_only_the_instances_in_doubt():
    runs, features = niches(120)
    features["f0"] = features["f0"].round().clip(upper=1)  # tells a0 from the rest, but not a1 from a2
    plans = quick(cutoff=CUTOFF).fit(features[["f0"]], runs.mask(runs > 5, inf)).schedule([[0], [1]])
    first = plans["0"].actions()[1]
    assert first.name == plans["0"].main == "a0"
    assert first.budget >= 5  # So no hedge delays it.
    assert {plans["1"].main, *dict(plans["1"].hedges)} >= {"a1", "a2"}


def test_it_does_not_hedge_when_the_winner_needs_nearly_all_the_time():
    runs, features = niches()
    scenario = Scenario((runs + 90).mask(runs > 5, inf), features, cutoff=CUTOFF)
    plans = quick().fit(scenario).schedule(features)
    assert [plan.to_list() for plan in plans.values()] == [["features", name] for name in winners(scenario)]


def test_easy_instances_are_presolved_before_costly_features():
    model, test = quick().fit(half_easy(0)), half_easy(1)
    plans = model.schedule(test.features)
    (presolve,) = {plan.presolve for plan in plans.values()}
    assert [name for name, _ in presolve] == ["a2"] and presolve[0][1] < 2
    assert mean_loss(test, plans) < 40  # half at once, half after 10 + 58
    hard = np.isinf(test.performance["a2"])
    assert model.recommend(test.features)[hard].tolist() == winners(test.subset(test.instances[hard]))


def test_free_features_need_no_presolving():
    scenario = half_easy(0)
    model = quick(cutoff=CUTOFF).fit(scenario.features, scenario.performance)
    assert not any(plan.presolve for plan in model.schedule(scenario.features).values())


@pytest.mark.parametrize(("costs", "steps"), [([1, 40], ["s0"]), ([0, 0], ["s0", "s1"]), ([99, 1], [])])
def test_steps_are_taken_only_where_they_pay(costs, steps):
    runs, features = niches(90)
    model = quick().fit(with_steps(runs + 40, features, costs))
    assert model.feature_steps_ == steps
    assert {plan.steps for plan in model.schedule(features).values()} == {tuple(steps)}


def test_a_cheap_step_that_does_not_help_is_dropped_although_the_gain_is_far_larger():
    """The winners take 3 s and the single best about 360 s. The idle step costs less than the telling one."""
    runs, features = niches(90)
    steps = {"telling": FeatureStep(("f0",)), "idle": FeatureStep(("f1",))}
    costs = pd.DataFrame({"telling": 2.0, "idle": 1.0}, runs.index)
    scenario = Scenario(runs, features, cutoff=CUTOFF, steps=steps, feature_costs=costs)
    assert quick().fit(scenario).feature_steps_ == ["telling"]


def test_a_dominant_algorithm_runs_alone_however_cheap_the_features_are():
    runs, features = niches(60)
    scenario = with_steps(runs.assign(a1=runs.min(axis=1) / 2), features, [0.001, 0.001])
    assert set(quick().fit(scenario).schedule(features).values()) == {Schedule(main="a1")}


@pytest.mark.parametrize("seed", range(4))
def test_cheap_and_telling_steps_are_kept_when_most_runs_are_missing(seed):
    scenario = with_steps(*log_normal(150, 8, seed), [0.01, 0.01])
    assert quick().fit(scenario.hide(0.8, seed)).feature_steps_ == ["s0", "s1"]


def test_a_telling_step_brings_its_useless_prerequisite():
    runs, features = niches(90)
    model = quick().fit(with_steps(runs, features.set_axis(["f1", "f0"], axis=1)[["f0", "f1"]], [5, 5]))
    assert model.feature_steps_ == ["s0", "s1"]


def test_a_costly_step_that_solves_instances_pays_for_itself():
    runs, features = niches(90)
    runs[::2] = inf
    presolved = pd.DataFrame({"s1": np.arange(90) % 2 == 0}, runs.index)
    found = [quick().fit(with_steps(runs, features, [1, 40], solved)).feature_steps_ for solved in (None, presolved)]
    assert found == [["s0"], ["s0", "s1"]]


def test_the_schedule_drops_features_when_trying_everything_is_cheaper():
    scenario = with_steps(*niches(90), [40, 0])
    model = quick().fit(scenario)
    plans = model.schedule(scenario.features)
    assert "s0" in model.feature_steps_ and not any(plan.steps for plan in plans.values())
    assert mean_loss(scenario, plans) < 30


@pytest.mark.parametrize(
    ("steps", "expected"), [("all", ["s0", "s1"]), (["s1"], ["s0", "s1"]), ([], []), ("default", ["s0"])]
)
def test_steps_can_be_fixed(steps, expected):
    scenario = with_steps(*niches(20), [99, 99])
    scenario.default_steps = ["s0"]
    assert quick(steps=steps).fit(scenario).feature_steps_ == expected


@pytest.mark.parametrize(
    ("name", "costs"), [("alors", [1, 40]), ("alors", [40, 0]), ("classic", [1, 1]), ("sunny", [1, 1])]
)
@pytest.mark.filterwarnings("ignore:.*far outside:alors.DataWarning")
def test_features_of_unpaid_steps_change_no_plan(name, costs):
    scenario = with_steps(*niches(90), costs)
    scenario.default_steps = ["s0"]
    model, features = quick(name).fit(scenario), runtime(20, seed=1).features
    plans = model.schedule(features)
    (steps,) = {plan.steps for plan in plans.values()}
    unpaid = features.columns.difference(scenario.features_of(steps))
    assert len(unpaid)
    for value in (np.nan, -50.0, features["f0"].to_numpy()[::-1]):
        assert model.schedule(features.assign(**dict.fromkeys(unpaid, value))) == plans
    assert model.schedule(features[scenario.features_of(model.feature_steps_)]) == plans


def test_test_runs_and_test_costs_change_no_plan():
    plans = []

    class Recorder:
        def fit(self, scenario):
            self.model = quick().fit(scenario)

        def recommend(self, features):
            return self.model.recommend(features)

        def schedule(self, features):
            made = self.model.schedule(features)
            plans.extend([made] * ("i000" in made))
            return made

    runs, features = niches()
    folds = pd.Series(np.arange(60) < 20, runs.index).astype(int)
    changed = runs.copy()
    changed[:20] = runs[:20].to_numpy()[:, ::-1] / 2
    for scenario in (with_steps(runs, features, [1, 1]), with_steps(changed, features, [1 + 90 * folds, 1])):
        evaluate(scenario, Recorder(), folds=folds, schedule=True)
    assert len(plans) >= 2 and all(made == plans[0] for made in plans)


def test_a_plan_for_a_quality_is_the_steps_and_one_algorithm():
    runs, features = niches()
    scenario = Scenario(-runs.clip(upper=100), features, maximize=True)
    plans = quick().fit(scenario).schedule(features)
    assert [plan.to_list() for plan in plans.values()] == [["features", name] for name in winners(scenario)]


def test_a_schedule_learnt_from_half_of_the_runs_still_hedges():
    test = lottery(1)
    assert mean_loss(test, quick().fit(lottery(0).hide(0.5)).schedule(test.features)) < 50


def test_a_plan_does_not_repeat_a_run_that_failed():
    model = quick().fit(lottery(0))
    plan = model.schedule(runs={"a0": inf})["0"]
    assert {plan.main, *dict(plan.hedges)} == {"a1", "a2"} and not plan.steps
    assert model.schedule(runs={"a0": inf, "a1": 2, "a2": inf})["0"].to_list() == ["a1"]


def test_many_instances_are_planned_as_few_are():
    model = quick().fit(half_easy(0))
    features = table(np.tile([[0, 0.5], [1, 0.5]], (1100, 1)), columns="f")
    plans = list(model.schedule(features).values())
    assert plans == list(model.schedule(features[:2]).values()) * 1100


def test_a_static_schedule_does_not_take_unknown_runs_for_timeouts():
    runs = table(np.column_stack([np.where(np.arange(40) < 4, 90, np.nan), np.tile([30, inf, inf, inf], 10)]))
    (plan,) = quick("static", cutoff=CUTOFF).fit(None, runs).schedule(pd.DataFrame(index=["x"])).values()
    assert plan.to_list() == ["a0"]
