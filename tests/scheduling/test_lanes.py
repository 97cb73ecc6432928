"""Plans for several cores: known answers, and properties on generated scenarios."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from made_scenarios import CUTOFF, niches, quick, runtime, table, winners, with_steps
from numpy import inf

from alors import Alors, InputError, Scenario, evaluate_plans
from alors.cli.schedule import schedule

CORES = (1, 2, 3, 4, 9)


def generated(seed):
    """Random runs that depend on two features, with costs from none to most of the cutoff, and some runs unknown."""
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(rng.integers(40, 120), 2))
    effects = features @ rng.normal(size=(2, rng.integers(3, 9)))
    times = np.exp(3 + effects + rng.normal(0, 1.5, effects.shape))
    costs = [[0, 0.5, 8, 60][seed % 4] * rng.exponential(size=len(times)), rng.random()]
    return with_steps(table(np.where(times > CUTOFF, inf, times)), table(features, columns="f"), costs)


@pytest.fixture(scope="module", params=range(8))
def planned(request):
    scenario = generated(request.param).with_par([10, 2][request.param // 4])
    model = quick(steps="all").fit(scenario.hide(0.2 * (request.param % 3 == 0)))
    return scenario, model, {cores: model.schedule(scenario.features, cores=cores) for cores in CORES}


def before_features(plan):
    return [(lane.presolve, lane.steps) if lane.steps else lane for lane in plan.per_core]


def test_no_lane_uses_features_that_it_has_not_waited_for(planned):
    scenario, model, by_cores = planned
    for cores, plans in by_cores.items():
        (blind,) = model.schedule(scenario.features[:1] * np.nan, cores=cores).values()
        assert all(before_features(plan) == before_features(blind) for plan in plans.values())


def test_no_lane_overruns_the_cutoff(planned):
    for cores, plans in planned[2].items():
        for plan in plans.values():
            assert 1 <= len(plan.lanes) <= cores
            for lane in plan.per_core:
                budgets = [seconds for _, seconds in lane.presolve + lane.hedges]
                assert all(seconds > 0 for seconds in budgets)
                assert sum(budgets) < CUTOFF


def test_no_two_lanes_have_the_same_main_algorithm(planned):
    for plans in planned[2].values():
        assert all(len({lane.main for lane in plan.per_core}) == len(plan.lanes) for plan in plans.values())


def test_the_loss_does_not_rise_with_more_cores_and_ends_at_the_virtual_best(planned):
    scenario, _, by_cores = planned
    losses = [evaluate_plans(scenario, plans).loss.mean() for plans in by_cores.values()]
    assert losses == sorted(losses, reverse=True)
    assert losses[0] > losses[-1] == pytest.approx(scenario.loss.min(axis=1).mean())


def test_a_saved_model_gives_the_same_lanes(planned, tmp_path):
    scenario, model, by_cores = planned
    model.save(tmp_path / "model")
    assert Alors.load(tmp_path / "model").schedule(scenario.features, cores=3) == by_cores[3]


def test_excluded_algorithms_are_in_no_lane(planned):
    scenario, model, by_cores = planned
    excluded = next(iter(by_cores[2].values())).per_core[-1].actions()[0].name
    excluded = excluded if excluded in scenario.algorithms else "a0"
    for cores in CORES:
        plan = model.model_.without([excluded]).plan({"f0": 0.0, "f1": 0.0}, cores=cores)
        assert excluded not in {action.name for lane in plan.per_core for action in lane.actions()}


def long_runs(seed, costs=(0, 0)):
    """One of six algorithms solves an instance, in most of the cutoff. The feature f0 tells which pair has it."""
    runs, features = niches(180, 6, seed)
    features["f0"] = features["f0"].round() // 2
    return with_steps((runs + 70).mask(runs > 5, inf), features, costs)


def test_two_cores_run_the_two_algorithms_that_the_features_cannot_tell_apart():
    test = long_runs(1)
    plans = quick().fit(long_runs(0)).schedule(test.features, cores=2)
    for plan, pair in zip(plans.values(), test.features["f0"].astype(int), strict=True):
        assert {lane.main for lane in plan.per_core} == {f"a{2 * pair}", f"a{2 * pair + 1}"}
    assert evaluate_plans(test, plans).gap == 0


def test_a_second_core_covers_for_the_pick_and_does_not_run_its_twin():
    usual = np.where(np.arange(60) % 4 > 0, 70.0, inf)
    runs = table(np.column_stack([usual, usual + 1, np.where(np.isinf(usual), 70, inf)]))
    for name in ("alors", "static"):
        (plan,) = quick(name, cutoff=CUTOFF).fit(None, runs).schedule(pd.DataFrame(index=["x"]), cores=2).values()
        assert plan.lanes == [["a0"], ["a2"]]


def test_a_core_works_while_costly_features_are_computed():
    runs, features = niches(180, 6)
    easy = np.arange(180) // 6 % 2 == 0
    runs = (runs + 45).mask(runs > 5, inf).assign(a6=np.where(easy, 30, inf))
    scenario = with_steps(runs, features, [np.where(easy, 200, 5), 0])
    plans = quick(steps=["s0"]).fit(scenario).schedule(features, cores=2)
    for plan, winner in zip(plans.values(), runs.drop(columns="a6").idxmin(axis=1), strict=True):
        informed, static = plan.per_core
        assert (informed.steps, informed.main) == (("s0",), winner)
        assert (static.steps, static.main) == ((), "a6")


def test_every_lane_waits_for_features_that_are_free():
    plans = quick().fit(long_runs(0)).schedule(long_runs(1).features, cores=5)
    assert all(lane.steps and not lane.presolve for plan in plans.values() for lane in plan.per_core)


def test_without_features_every_lane_is_static():
    (plan,) = quick().fit(long_runs(0)).schedule(cores=3).values()
    assert [lane.steps for lane in plan.per_core] == [(), (), ()]


def test_one_algorithm_needs_one_lane():
    runs, features = niches()
    plans = quick(cutoff=CUTOFF).fit(features, runs[["a0"]]).schedule(features, cores=4)
    assert all(plan.lanes == [["a0"]] for plan in plans.values())


def test_lanes_are_planned_from_a_single_solved_instance():
    runs, features = niches(40, 4)
    runs[1:] = inf
    plans = quick().fit(with_steps(runs, features, [1, 1])).schedule(features, cores=2)
    assert all("a0" in [lane.main for lane in plan.per_core] for plan in plans.values())


def test_no_core_repeats_a_run_that_failed():
    model = quick().fit(long_runs(0))
    plan = model.schedule(runs={"a0": inf, "a3": inf, "a4": inf}, cores=4)["0"]
    assert sorted(plan.lanes) == [["a1"], ["a2"], ["a5"]]


def test_for_a_quality_the_cores_run_the_algorithms_with_the_best_expected_result():
    usual = np.where(np.arange(60) % 4 > 0, 0.9, 0.5)
    runs = table(np.column_stack([usual, usual - 0.01, 1.3 - usual]))
    features = table(np.zeros((60, 1)), columns="f")
    for name in ("alors", "static"):
        model = quick(name, maximize=True).fit(features, runs)
        mains = [[lane[-1] for lane in model.schedule(features[:1], cores=k)["i000"].lanes] for k in (1, 2, 5)]
        assert mains == [["a0"], ["a0", "a2"], ["a0", "a2", "a1"]]


def test_for_a_quality_the_first_lane_has_the_pick():
    runs, features = niches()
    scenario = Scenario(-runs.clip(upper=100), features, maximize=True)
    plans = quick().fit(scenario).schedule(features, cores=2)
    assert [plan.main for plan in plans.values()] == winners(scenario)


@pytest.mark.parametrize("name", ["alors", "static"])
def test_a_wrong_number_of_cores_is_refused(name):
    scenario = runtime(20)
    with pytest.raises(InputError, match="cores must be a whole number"):
        quick(name).fit(scenario).schedule(scenario.features, cores=0)


def test_the_command_prints_lanes_that_can_be_scored(tmp_path):
    scenario = long_runs(0)
    quick().fit(scenario).save(tmp_path / "model")
    scenario.features.to_csv(tmp_path / "features.csv")
    arguments = [str(tmp_path / "model"), str(tmp_path / "features.csv"), "--cores", "2"]
    assert " | " in CliRunner().invoke(schedule, arguments).stdout
    plans = json.loads(CliRunner().invoke(schedule, [*arguments, "--json"]).stdout)
    assert evaluate_plans(scenario, plans).gap == 0


def test_planning_imports_numpy_alone():
    code = (
        "import sys, alors.scheduling.schedules, alors.scheduling.steps, alors.scheduling.tuning;"
        "print({'pandas', 'scipy', 'sklearn', 'alors.inference.belief'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
