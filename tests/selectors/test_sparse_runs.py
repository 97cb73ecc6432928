import numpy as np
import pandas as pd
import pytest
from made_scenarios import CUTOFF, latent, niches, noisy_quality, quick, regret, runtime, table
from numpy import inf, nan
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy.spatial.distance import cdist

from alors import DataWarning, InputError, Scenario
from aslib_loaders import hyperparameter_features, make_artificial

TRAIN, TEST = runtime(), runtime(12, seed=1)


@pytest.fixture(scope="module")
def model():
    return quick().fit(TRAIN)


@pytest.fixture(scope="module")
def quality():
    return noisy_quality()


def long(*rows):
    return pd.DataFrame(rows, columns=["instance", "algorithm", "runtime"])


def test_runs_add_to_features_and_stand_in_for_them(quality):
    model, features, losses = quality
    few, before = losses.iloc[:, :4], model.predict(features)
    cold = regret(losses, model.recommend(features))
    assert regret(losses, model.recommend(features, runs=few)) < cold / 2
    assert regret(losses, model.recommend(runs=few)) < cold / 2
    assert_frame_equal(model.predict(features), before)


def test_warm_intervals_narrow_and_still_cover(quality):
    model, features, losses = quality
    cold, warm = model.uncertainty(features), model.uncertainty(features, losses.iloc[:, :4])
    truth, unrun = losses.to_numpy().ravel(), np.tile(np.arange(12) >= 4, 30)
    assert_allclose(warm[~unrun][["low", "expected", "high"]].T, [truth[~unrun]] * 3)
    assert (warm["high"] - warm["low"])[unrun].mean() < 0.7 * (cold["high"] - cold["low"])[unrun].mean()
    assert 0.7 < ((warm["low"] <= truth) & (truth <= warm["high"]))[unrun].mean() < 0.93


@pytest.mark.parametrize("name", ["alors", "classic"])
@pytest.mark.parametrize("options", [{"cutoff": CUTOFF}, {"maximize": True}, {}])
def test_a_fully_revealed_row_gives_its_true_best(name, options):
    model = quick(name, **options).fit(TRAIN.features, TRAIN.performance.clip(upper=99) / 10)
    rows = table(np.random.default_rng(0).uniform(0, 99, (12, 3))).mask(np.eye(12, 3, dtype=bool), inf)
    finite = rows.replace(inf, nan)
    best = (finite.idxmax if options.get("maximize") else finite.idxmin)(axis=1).tolist()
    for features in (TEST.features, None):
        assert model.recommend(features, runs=rows).tolist() == best
        assert model.rank(features, runs=rows).idxmin(axis=1).tolist() == best
        assert [plan.main for plan in model.schedule(features, runs=rows).values()] == best
        assert_allclose(model.predict(features, runs=rows).where(finite.notna()), finite)


def test_a_failure_rules_an_algorithm_out_and_a_time_at_the_cutoff_is_one(model):
    instance = TEST.features.iloc[0]
    assert model.recommend(instance).item() == "a0"
    assert model.rank(instance, {"a0": inf})["a0"].item() == 3
    assert_frame_equal(model.predict(instance, {"a0": CUTOFF}), model.predict(instance, {"a0": inf}))
    assert model.predict(instance, {"a0": inf})["a0"].item() == 10 * CUTOFF


def test_all_forms_of_runs_agree_and_touch_only_their_instance(model):
    features = TEST.features[:2]
    expected = model.predict(features, pd.DataFrame({"a1": [3.0]}, ["i000"]))
    assert_frame_equal(
        model.predict(features, long(("i000", "a1", 3), ("i000", "a1", 3), ("i001", "a0", nan))), expected
    )
    for runs in ({"a1": 3, "a2": None}, pd.Series({"a1": 3})):
        assert_frame_equal(model.predict(features.iloc[0], runs), expected[:1])
    assert_frame_equal(expected[1:], model.predict(features)[1:])
    for nothing in (long(), pd.DataFrame(), TEST.performance[:2] * nan, long(("i000", "a1", nan))):
        assert_frame_equal(model.predict(features, nothing), model.predict(features))


def test_updating_equals_fitting_on_everything():
    part = TRAIN.subset(TRAIN.instances[:40]).hide(0.3)
    model = quick().fit(part).update(TRAIN.performance, TRAIN.features[40:])
    assert_frame_equal(model.complete(), TRAIN.loss)
    assert_frame_equal(model.predict(TEST.features), quick().fit(TRAIN).predict(TEST.features))
    assert len(part.instances) == 40 and part.performance.isna().any(axis=None)


def test_a_new_algorithm_joins_and_can_win():
    runs = pd.DataFrame({"new": 0.1}, TRAIN.instances[:45])
    model = quick().fit(TRAIN).update(runs, algorithm_features=pd.DataFrame(index=["new"]))
    assert list(model.algorithms_) == ["a0", "a1", "a2", "new"]
    assert set(model.recommend(TEST.features)) == {"new"}


def test_a_new_instance_may_bring_runs_or_features_or_both():
    with pytest.warns(DataWarning, match="'x' joins"):
        model = quick().fit(TRAIN).update(long(("x", "a0", 2)))
    model.update(features=pd.Series({"f0": 1.0, "f1": 0.5}, name="y"))
    model.update({"a0": inf}, pd.Series({"f0": 2.0, "f1": 0.5}, name="z"))
    assert model.complete()[-3:].idxmin(axis=1).to_dict() == {"x": "a0", "y": "a1", "z": "a2"}


def test_an_update_keeps_categories_as_categories():
    features = pd.DataFrame({"code": pd.Categorical([7, 8, 9] * 20)}, TRAIN.instances)
    model = quick(cutoff=CUTOFF).fit(features, TRAIN.performance).update(features=pd.DataFrame({"code": [8]}, ["x"]))
    with pytest.warns(DataWarning, match="'other', which it never was"):
        assert model.recommend([["8"], ["other"]]).iloc[0] == "a1"
    assert model.scenario_.features.loc["x", "code"] == "8"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"runs": long(("i000", "a9", 1))}, "unknown algorithm .*'a9'"),
        ({"runs": long(("x", "a0", -1))}, "negative, but 'a0' on 'x'"),
        ({"features": pd.DataFrame({"f9": [1]}, ["x"])}, "unknown feature 'f9'"),
        ({"features": pd.DataFrame({"f0": ["1,5"]}, ["x"])}, "'f0' on 'x' is 1,5"),
    ],
)
def test_a_bad_update_is_named_and_changes_nothing(model, change, message):
    before = dict(vars(model))
    with pytest.raises(InputError, match=message):
        model.update(**change)
    assert all(value is before[name] for name, value in vars(model).items())
    assert_frame_equal(model.scenario_.performance, runtime().performance)


@pytest.mark.parametrize(
    ("runs", "message"),
    [
        (long(("i000", "a9", 1)), "unknown algorithm 'a9'"),
        (long(("i000", "a1", -2)), "negative, but 'a1' on 'i000'"),
        (long(("i000", "a1", 2), ("i000", "a1", inf)), "'a1' on 'i000' contradict each other: '2.0', 'inf'"),
        (long(("other", "a1", 2)), "'other'"),
        (long(("i000", "a1", "slow")), "is slow"),
        (long((None, "a1", 2)), "no name"),
        (long(("i000", "a1", 2)).assign(memory=5), "one value"),
        ({"a1": 2}, "several instances"),
        ([2, 3, 4], "must be a DataFrame"),
    ],
)
def test_bad_runs_are_named(model, runs, message):
    with pytest.raises(InputError, match=message):
        model.recommend(TEST.features, runs=runs)


def test_the_artificial_problem_is_distance_plus_noise():
    scenario = make_artificial(noise=0.25)
    errors = scenario.performance.to_numpy() - cdist(scenario.features, scenario.algorithm_features)
    assert errors.shape == (200, 30) and errors.std() == pytest.approx(0.25, rel=0.05) and abs(errors.mean()) < 0.02
    assert scenario.performance.equals(make_artificial(noise=0.25).performance)
    assert not scenario.performance.equals(make_artificial(noise=0.25, random_state=1).performance)


@pytest.mark.parametrize("name", ["alors", "classic", "matchbox"])
def test_picks_on_the_artificial_problem_are_good_and_worsen_with_noise(name):
    ranks = []
    for noise in (0.05, 1):
        scenario = make_artificial(160, 15, n_features=3, noise=noise)
        train, test = scenario.subset(scenario.instances[:120]), scenario.subset(scenario.instances[120:])
        ranks.append(regret(test.loss.rank(axis=1), quick(name).fit(train.hide(0.3)).recommend(test.features)) + 1)
    assert ranks[0] < 3 < 5 < ranks[1]


@pytest.mark.parametrize("name", ["alors", "matchbox"])
def test_algorithms_that_were_never_run_are_ranked_by_their_features(name):
    scenario = make_artificial(90, 50, n_features=2, noise=0.05)
    unrun, train = scenario.algorithms[40:], scenario.subset(scenario.instances[:70])
    model = quick(name).fit(train.hide(np.tile(np.arange(50) >= 40, (70, 1))))
    agreement = model.rank(scenario.features)[unrun].corrwith(scenario.loss[unrun], axis=1, method="spearman")
    assert agreement[:70].mean() > 0.7 and agreement[70:].mean() > 0.7
    if name == "alors":
        assert model.complete()[unrun].corrwith(train.loss[unrun], axis=1).mean() > 0.7


def test_configurations_that_were_never_run_are_ranked_within_their_family():
    """Deep trees and a radial kernel are good on one kind of instance, and bad on the other."""
    settings = {f"tree{d}": {"family": "tree", "depth": d} for d in range(1, 13)}
    settings |= {f"svm{c}": {"family": "svm", "C": c, "kernel": ["linear", "rbf"][c % 2]} for c in range(12)}
    effect = [s["depth"] / 6 - 1 if "depth" in s else (s["kernel"] == "rbf") - 0.5 for s in settings.values()]
    features = niches(40, 2)[1]
    noise = np.random.default_rng(0).normal(0, 0.05, (40, 24))
    accuracy = pd.DataFrame(np.outer([1, -1] * 20, effect) + noise, features.index, list(settings))
    accuracy[["tree2", "tree11", "svm4", "svm5"]] = nan
    described = hyperparameter_features(settings)
    ranks = quick().fit(Scenario(accuracy, features, True, algorithm_features=described)).rank([[0, 0.5], [1, 0.5]])
    assert (ranks["tree11"] < ranks["tree2"]).tolist() == (ranks["svm5"] < ranks["svm4"]).tolist() == [True, False]


def test_matchbox_recovers_a_bilinear_table_from_a_third_of_it():
    losses, features = latent(150, 8, noise=0.05)
    model = quick("matchbox").fit(Scenario(losses[:120], features).hide(0.67))
    assert model.rank(features[120:]).corrwith(losses[120:], axis=1, method="spearman").mean() > 0.9


def test_a_scenario_as_runs_keeps_its_means_over_repetitions(model):
    runs = pd.DataFrame({"instance": "x", "algorithm": ["a0", "a1", "a2", "a2"], "value": [inf, inf, 10, inf]})
    known = Scenario.from_runs(runs, cutoff=CUTOFF)
    assert model.predict(runs=known).loc["x"].tolist() == [1000, 1000, 505]
    assert model.recommend(runs=known).tolist() == ["a2"]


@pytest.mark.parametrize("change", [{"runs": {"a0": 3}}, {"features": {"f0": 1, "f1": 2}}])
def test_update_needs_to_know_the_instance(model, change):
    with pytest.raises(InputError, match="name the instances"):
        model.update(**change)


def test_a_new_instance_without_features_and_a_new_category_are_pointed_out():
    features = TRAIN.features.assign(kind=["u", "v"] * 30)
    model = quick(cutoff=CUTOFF).fit(features, TRAIN.performance)
    with pytest.warns(DataWarning, match="'kind' is 'U', which it never was"):
        model.recommend(features[:1].assign(kind="U"))
    with pytest.warns(DataWarning, match="'typo' joins"):
        model.update(pd.DataFrame({"a0": [1.0]}, ["typo"]))


def test_a_configuration_between_two_others_is_guessed_near_them():
    rates, rng = np.repeat(10.0 ** np.arange(-4, 2), 3), np.random.default_rng(0)
    errors = table(np.repeat(rng.random((50, 6)), 3, axis=1) + rng.normal(0, 0.01, (50, 18)))
    described = pd.DataFrame({"rate": rates, "trees": [50, 75, 100] * 6}, errors.columns)
    guesses = quick().fit(Scenario(errors.drop(columns="a4"), algorithm_features=described)).complete()["a4"]
    assert (guesses - errors["a4"]).abs().mean() < 0.05
