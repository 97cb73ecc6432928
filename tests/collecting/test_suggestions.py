import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from made_scenarios import CUTOFF, latent, log_normal, noisy_quality, quick, regret, runtime, table, winners
from numpy import inf, nan
from pandas.testing import assert_frame_equal

from alors import InputError, Scenario, suggest

TRAIN, TEST = runtime(), runtime(12, seed=1)


@pytest.fixture(scope="module")
def model():
    return quick().fit(TRAIN)


@pytest.fixture(scope="module")
def quality():
    return noisy_quality()


def cells(suggested):
    return list(zip(suggested["instance"], suggested["algorithm"], strict=True))


def test_suggestions_for_a_table_are_new_distinct_and_repeatable():
    part = TRAIN.hide(0.6)
    suggested = suggest(part, 25)
    assert len(set(cells(suggested))) == 25 and all(np.isnan(part.performance.loc[cell]) for cell in cells(suggested))
    assert suggested["expected_time"].between(0, CUTOFF).all()
    turned = Scenario(part.performance.iloc[::-1, ::-1], part.features, cutoff=CUTOFF)
    assert_frame_equal(suggest(turned, 25), suggested)
    assert len(suggest(part, 10_000)) == part.performance.isna().sum().sum()
    assert suggest(TRAIN, 5).empty


def test_suggestions_for_a_table_use_the_budget_and_keep_to_it():
    part = TRAIN.hide(0.6)
    assert 400 < suggest(part, budget=500)["expected_time"].sum() <= 500
    assert len(suggest(part, 3, budget=500)) == 3
    suggested = suggest(Scenario(part.performance), budget=20, costs=pd.Series({"a0": 1, "a1": 2, "a2": 50}))
    assert 18 < suggested["expected_time"].sum() <= 20 and "a2" not in set(suggested["algorithm"])


def test_rounds_of_suggestions_lead_from_an_empty_table_to_a_good_selector():
    known = TRAIN.performance * nan
    for _ in range(3):
        for cell in cells(suggest(Scenario(known, TRAIN.features, cutoff=CUTOFF), 30)):
            known.loc[cell] = TRAIN.performance.loc[cell]
        assert known.notna().any().all()
    assert known.count().sum() == 90
    assert quick(cutoff=CUTOFF).fit(TRAIN.features, known).recommend(TEST.features).tolist() == winners(TEST)


def test_suggested_runs_find_an_instances_best_sooner_than_random_ones(quality):
    model, features, losses = quality
    known = losses * nan
    for _ in range(3):
        for cell in cells(model.suggest(features, known, n=1)):
            known.loc[cell] = losses.loc[cell]
    assert (known.count(axis=1) == 3).all()
    at_random = losses.T.sample(frac=1, random_state=0)[:3].idxmin()
    assert regret(losses, known.idxmin(axis=1)) < regret(losses, at_random) / 3


def test_suggestions_for_an_instance_keep_to_their_limits(model):
    instance = TEST.features.iloc[1]
    assert cells(model.suggest(instance, n=1)) == [("i001", "a1")]
    assert set(model.suggest(instance, {"a1": inf}, n=5)["algorithm"]) == {"a0", "a2"}
    assert model.suggest(instance, TEST.performance.iloc[1], n=1).empty
    assert model.suggest(instance, budget=50)["algorithm"].tolist() == ["a1"]
    assert model.suggest(instance, budget=5, costs={"a0": 3, "a1": 9, "a2": 9})["algorithm"].tolist() == ["a0"]
    assert len(model.suggest(n=2)) == 2


def test_suggestions_go_back_in_with_their_results(model):
    suggested = model.suggest(TEST.features, n=1)
    assert (model.predict(TEST.features, suggested.assign(runtime=0.5)).min(axis=1) == 0.5).all()
    with pytest.raises(InputError, match="one value"):
        model.predict(TEST.features, suggested)


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({}, "number of runs or a time budget"),
        ({"n": 0}, "positive"),
        ({"n": 1.5}, "whole"),
        ({"budget": -1}, "positive"),
        ({"budget": 5}, "needs the costs"),
        ({"budget": 5, "costs": pd.Series({"a0": 1})}, "lacks 'a1'"),
        ({"budget": 5, "costs": pd.Series(-1, latent()[0].columns)}, "zero or more"),
    ],
)
def test_bad_limits_are_named(quality, limits, message):
    model, features, losses = quality
    with pytest.raises(InputError, match=message):
        suggest(Scenario(losses * nan), **limits)
    with pytest.raises(InputError, match=message):
        model.suggest(features[:1], **limits)


def test_a_new_instance_costs_what_the_known_ones_did(model):
    costs = table([[1, 2, 3], [3, 4, 5]])
    found = model.suggest(TEST.features.iloc[0].rename("new"), n=3, costs=costs)
    assert dict(zip(found["algorithm"], found["expected_time"], strict=True)) == {"a0": 2, "a1": 3, "a2": 4}


def test_a_budget_for_an_empty_table_is_spread_over_short_runs():
    empty = Scenario(TRAIN.performance * nan, cutoff=CUTOFF)
    suggested = suggest(empty, budget=360)
    assert len(suggested) >= 179
    assert suggested["limit"].to_numpy() == pytest.approx(2, rel=0.01)
    assert suggested["limit"].sum() <= 360
    few = suggest(empty, 6, budget=360)
    assert few["instance"].nunique() >= 5
    assert few["limit"].min() > 55


@pytest.mark.parametrize("known", ["easy instances", "quick runs", "quickest algorithm", "nothing"])
@pytest.mark.parametrize("budget", [500, 5000])
def test_suggested_runs_take_about_the_budget_whatever_is_known(known, budget):
    times, features = log_normal(200, 6, lead=3)
    kept = {
        "easy instances": times.loc[times.max(axis=1).nsmallest(20).index],
        "quick runs": times.where(times < 1),
        "quickest algorithm": times[["a0"]].where(times[["a0"]] < 5),
        "nothing": times[:0],
    }[known]
    wanted = suggest(Scenario(kept.reindex_like(times), features, cutoff=CUTOFF), budget=budget)
    spent = sum(min(times.at[run.instance, run.algorithm], run.limit) for run in wanted.itertuples())
    assert budget / 2 < spent <= 1.5 * budget


def test_runs_of_known_cost_are_never_cut_short():
    assert (suggest(TRAIN.hide(0.7), budget=500, costs={"a0": 5, "a1": 5, "a2": 5})["limit"] == CUTOFF).all()


def test_a_budget_for_a_new_instance_holds_for_a_harness_that_knows_no_limits(model):
    instance = TEST.features.iloc[1]
    assert model.suggest(instance, {"a1": 3}, budget=10).empty
    assert model.suggest(instance, {"a1": 3}, n=2)["expected_time"].min() > 50


def test_a_number_of_runs_gets_the_cutoff_and_a_quality_no_limit(quality):
    assert (suggest(TRAIN.hide(0.6), 5)["limit"] == CUTOFF).all()
    assert suggest(Scenario(latent(20, 4)[0]).hide(0.5), 5)["limit"].isna().all()
    assert quality[0].suggest(n=2)["limit"].isna().all()


@pytest.mark.parametrize("most", [{"n": 10}, {"budget": 300}])
def test_a_stopped_run_comes_again_with_a_longer_limit(most):
    stopped = Scenario(TRAIN.performance, TRAIN.features, cutoff=CUTOFF, limits=3)
    suggested = suggest(stopped, **most)
    assert len(suggested) >= 10
    assert all(stopped.stopped.loc[cell] for cell in cells(suggested))
    assert suggested["limit"].min() >= 6


def test_little_of_a_budget_goes_to_instances_that_nothing_solves():
    """A fifth of the instances are hopeless, and one feature shows which. This harness ignores the limits."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(200, 6))
    times = np.exp(2 - features + rng.normal(0, 0.4, (200, 6)))
    hopeless = np.arange(200) < 40
    times[hopeless] = inf
    features = table(np.column_stack([features, hopeless + rng.normal(0, 0.1, 200)]), columns="f")
    full = Scenario(table(times), features, cutoff=CUTOFF)
    runs = full.hide(0.8).performance.copy()
    spent = pd.Series(0.0, full.instances)
    for _ in range(5):
        for cell in cells(suggest(Scenario(runs, features, cutoff=CUTOFF), budget=1500)):
            runs.at[cell] = full.performance.at[cell]
            spent[cell[0]] += min(runs.at[cell], CUTOFF)
    assert spent.sum() > 1500
    assert spent[hopeless].sum() < 0.1 * spent.sum()


def test_a_run_on_a_new_instance_lasts_no_longer_than_its_best_time(model):
    instance = TEST.features.iloc[1]
    assert model.suggest(instance, n=1)["limit"].item() == CUTOFF
    assert model.suggest(instance, budget=50)["limit"].item() == 50
    assert model.suggest(instance, {"a0": 7}, n=5)["limit"].tolist() == [7, 7]


def test_a_stopped_run_on_a_new_instance_comes_again_only_if_it_can_still_win(model):
    runs = pd.DataFrame({"instance": "i001", "algorithm": ["a0", "a1", "a2"], "value": [60, inf, inf]})
    suggested = model.suggest(TEST.features.iloc[1], runs.assign(limit=[CUTOFF, 2, 70]), n=3)
    assert suggested[["algorithm", "limit"]].to_numpy().tolist() == [["a1", 60]]


def test_suggestions_for_an_instance_load_no_training_code():
    code = "import sys, alors.collecting.single_instance; assert not {'scipy', 'sklearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
