import pickle

import numpy as np
import pandas as pd
import pytest
from made_scenarios import CUTOFF, niches, quick, runtime, table, winners
from numpy import inf, nan
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from alors import Alors, InputError, Scenario, Schedule, evaluate, evaluate_completion
from alors.coldstart import Forest, NeuralNetwork
from alors.completion import Bayesian, LeastSquares, Neighbours, Ranking
from alors.selectors import baselines
from alors.selectors.names import SELECTORS

TRAIN, TEST = runtime(), runtime(12, seed=1)
BLIND = ["static", "single-best", "random"]


@pytest.fixture(scope="module")
def model():
    return Alors(random_state=0).fit(TRAIN)


@pytest.mark.parametrize("name", SELECTORS)
def test_scikit_learn_contract(name, monkeypatch):
    monkeypatch.setattr(baselines, "_TREES", 10)
    (runs, features), selector = niches(24, 2), quick(name, cutoff=CUTOFF)
    before = repr(selector.get_params())
    with pytest.raises(NotFittedError):
        selector.recommend(features)
    assert selector.fit(features, runs) is selector
    assert repr(selector.get_params()) == repr(clone(selector).get_params()) == before
    assert all(key.endswith("_") or key.startswith("_") for key in vars(selector).keys() - selector.get_params().keys())
    assert not hasattr(clone(selector), "algorithms_")
    picks, score = selector.recommend(features), selector.score(features, runs)
    assert score == pytest.approx(-np.mean([min(runs.loc[cell], 1000) for cell in picks.items()]))
    assert pickle.loads(pickle.dumps(selector)).recommend(features).equals(picks)

    pipeline = make_pipeline(StandardScaler(), clone(selector))
    search = GridSearchCV(pipeline, {f"{pipeline.steps[1][0]}__random_state": [1]}, cv=2, error_score="raise")
    assert search.fit(features, runs).best_estimator_[-1].random_state == 1
    searched = search.best_estimator_[-1].recommend(search.best_estimator_[0].transform(features))
    losses = runs.clip(upper=1000).to_numpy()[np.arange(len(runs)), runs.columns.get_indexer(searched)]
    assert search.score(features, runs) == pytest.approx(-losses.mean())
    assert name in BLIND or losses.mean() < 100


@pytest.mark.parametrize("name", [name for name in SELECTORS if name not in BLIND])
def test_every_learner_finds_the_niches(name):
    train, test = (
        Scenario(s.performance, s.features[["f0"]], cutoff=CUTOFF) for s in (runtime(60, 2), runtime(12, 2, 1))
    )
    selector = quick(name).fit(train)
    assert selector.recommend(test.features).tolist() == winners(test)
    assert selector.rank(test.features).idxmin(axis=1).tolist() == winners(test)


@pytest.mark.parametrize("completion", [Bayesian(), LeastSquares(), Neighbours(), Ranking()], ids=repr)
@pytest.mark.parametrize("cold_start", [Forest(n_trees=25), NeuralNetwork(n_epochs=100), SVR()], ids=repr)
def test_each_completion_works_with_each_cold_start(completion, cold_start):
    model = Alors(completion, cold_start, random_state=0).fit(TRAIN.hide(0.2))
    assert model.recommend(TEST.features).tolist() == winners(TEST)
    assert model.transform(TEST.features).shape == (12, 3)
    assert not hasattr(completion, "belief_") and not hasattr(cold_start, "locator_")


@pytest.mark.parametrize("cold_start", [NeuralNetwork(n_epochs=5), Ridge(), KNeighborsRegressor(1)], ids=repr)
@pytest.mark.parametrize("shape", [(1, 2), (2, 2), (3, 1), (4, 3)])
def test_regressors_cope_with_tiny_tables(cold_start, shape):
    scenario = runtime(*shape)
    assert np.isfinite(Alors(None, cold_start, random_state=0).fit(scenario).predict(scenario.features)).all(axis=None)


def test_the_public_interface(model):
    features = TEST.features
    assert_frame_equal(model.complete(), TRAIN.performance.replace(inf, 1000))
    predicted, ranks, picks = model.predict(features), model.rank(features), model.recommend(features)
    assert predicted.index.equals(TEST.instances) and predicted.columns.equals(TEST.algorithms)
    assert_frame_equal(ranks, predicted.rank(axis=1).astype(int))
    assert picks.to_dict() == dict(zip(TEST.instances, winners(TEST), strict=True))
    assert predicted.min(axis=1).max() < 100 and 300 < predicted.max(axis=1).median() < 800  # PAR10, in seconds
    plans = model.schedule(features)
    assert list(plans) == list(TEST.instances) and all(isinstance(plan, Schedule) for plan in plans.values())
    assert model.feature_steps_ == ["features"]
    assert model.transform(features).index.equals(TEST.instances)
    assert model.score(TEST) == pytest.approx(-TEST.loss.min(axis=1).mean())


def test_the_evaluations_need_only_a_scenario():
    scenario = runtime(30, folds=pd.Series(np.arange(30) % 2, niches(30)[0].index))
    assert evaluate(scenario).gap < 0.2
    assert "30% hidden" in str(evaluate_completion(scenario, shares=[0.3], repeats=1))


def test_uncertainty_tells_the_safe_algorithm_from_the_others(model):
    cells = model.uncertainty(TEST.features)
    safe = cells.index.isin(list(zip(TEST.instances, winners(TEST), strict=True)))
    assert cells["chance"][safe].min() > 0.9 and 0.35 < cells["chance"][~safe].mean() < 0.65
    assert_allclose(cells["expected"], model.predict(TEST.features).to_numpy().ravel())
    wider = model.uncertainty(TEST.features, level=0.95)
    assert ((wider["low"] <= cells["low"]) & (cells["low"] <= cells["high"]) & (cells["high"] <= wider["high"])).all()


def test_intervals_of_a_quality_cover_new_instances():
    rng = np.random.default_rng(0)
    x = rng.random((600, 1))
    accuracy, features = table(x * [1, -1, 0] + rng.normal(0, 0.2, (600, 3))), table(x, columns="f")
    cells = Alors(maximize=True, random_state=0).fit(features[:300], accuracy[:300]).uncertainty(features[300:])
    truth = accuracy[300:].to_numpy().ravel()
    assert 0.74 < ((cells["low"] <= truth) & (truth <= cells["high"])).mean() < 0.86


def test_a_scenario_two_tables_and_two_arrays_give_one_model():
    expected = quick().fit(TRAIN).predict(TEST.features)
    runs, features = niches()
    assert_frame_equal(quick(cutoff=CUTOFF).fit(features[::-1], runs).predict(TEST.features), expected)
    from_arrays = quick(cutoff=CUTOFF).fit(features.to_numpy(), runs.to_numpy())
    assert ("a" + from_arrays.recommend(TEST.features.to_numpy())).tolist() == winners(TEST)
    assert from_arrays.score(features.to_numpy(), runs.to_numpy()) > -5


def test_a_pipeline_predicts_and_a_search_reaches_the_parts():
    runs, features = niches()
    pipeline = make_pipeline(StandardScaler(), quick(cutoff=CUTOFF)).fit(features, runs)
    assert pipeline.predict(TEST.features).idxmin(axis=1).tolist() == winners(TEST)
    search = GridSearchCV(quick(cutoff=CUTOFF), {"cold_start__min_leaf": [30, 2]}, cv=2).fit(features, runs)
    assert search.best_params_ == {"cold_start__min_leaf": 2}


@pytest.mark.parametrize("form", [pd.Series.to_numpy, pd.Series.tolist, pd.Series.to_dict, lambda row: row[::-1]])
def test_one_feature_vector_gets_one_recommendation(model, form):
    assert model.recommend(form(TEST.features.iloc[1])).tolist() == ["a1"]


@pytest.mark.parametrize("name", ["alors", "sunny"])
@pytest.mark.filterwarnings("ignore:the feature .kind. is .new.:alors.DataWarning")
def test_categories_decide_and_a_new_one_is_no_error(name):
    features = pd.DataFrame({"kind": pd.Categorical([7, 8, 9] * 20), "size": 1.0}, TRAIN.instances)
    selector = quick(name).fit(Scenario(TRAIN.performance, features, cutoff=CUTOFF))
    picks = selector.recommend(pd.DataFrame({"kind": ["9", 7, 8.0, "new", None], "size": 1.0}))
    assert picks.tolist()[:3] == ["a2", "a0", "a1"] and picks.isin(TRAIN.algorithms).all()
    assert selector.recommend([8, 1.0]).tolist() == selector.recommend(["8", 1.0]).tolist() == ["a1"]


def test_a_missing_value_can_be_what_decides():
    runs, features = niches(40, 2)
    features["f0"] = np.tile([nan, 1.0], 20)
    assert quick(cutoff=CUTOFF).fit(features, runs).recommend([[nan, 0.5], [1, 0.5]]).tolist() == ["a0", "a1"]


def test_classic_picks_by_the_product_of_factors():
    model = Alors.classic(random_state=0).fit(TRAIN)
    assert isinstance(model.completion_, Ranking)
    product = model.transform(TEST.features) @ model.completion_.algorithm_factors_.T
    assert model.recommend(TEST.features).tolist() == product.idxmin(axis=1).tolist() == winners(TEST)


def test_the_default_picks_by_expected_loss_where_classic_picks_by_rank():
    scenario = Scenario(table([[1, 5], [1, 5], [1, 5], [inf, 5]] * 15), TRAIN.features[["f1"]] * 0, cutoff=CUTOFF)
    assert quick().fit(scenario).recommend([0]).item() == "a1"
    scenario = Scenario(scenario.performance, TRAIN.features[["f1"]], cutoff=CUTOFF)
    shares = [
        (quick(name).fit(scenario).recommend(runtime(seed=2).features[["f1"]]) == "a1").mean()
        for name in ("alors", "classic")
    ]
    assert shares[0] > 0.9 and shares[1] < 0.5


@pytest.mark.parametrize("cutoff", [None, 6.0])
def test_useless_features_keep_the_pick_near_the_single_best(cutoff):
    gaps = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        runs = table(rng.lognormal([0.6, 0, 0.6, 0.6], 1, (600, 4)))
        scenario = Scenario(runs, table(rng.random((600, 5)), columns="f"), cutoff=cutoff)
        train, test = scenario.subset(runs.index[:150]), scenario.subset(runs.index[150:])
        best, single = test.loss.min(axis=1).mean(), test.loss.mean().min()
        gaps.append((-Alors(random_state=0).fit(train).score(test) - best) / (single - best))
    assert np.mean(gaps) < 1.1


@pytest.mark.parametrize("name", [name for name in SELECTORS if name != "random"])
@pytest.mark.parametrize("features", [None, TRAIN.features * nan, TRAIN.features * 0], ids=["none", "nan", "constant"])
def test_without_features_to_learn_from_the_pick_is_the_single_best(name, features):
    scenario = Scenario(TRAIN.performance, features, cutoff=CUTOFF)
    assert set(quick(name).fit(scenario).recommend(scenario.features)) == {TRAIN.loss.mean().idxmin()}


def test_an_instance_without_features_gets_the_single_best_and_disturbs_no_other(model):
    features = TEST.features.copy()
    features.iloc[:3] = nan
    assert_allclose(model.predict(features)[:3], [TRAIN.loss.mean()] * 3)
    assert_allclose(model.predict(features)[3:], model.predict(TEST.features)[3:])
    assert model.recommend().item() == TRAIN.loss.mean().idxmin()


def test_the_single_best_counts_failures_and_not_absent_runs():
    runs = table([[1, 30, nan, nan], [inf, 30, 20, nan], [1, 30, 50, nan]])
    selector = quick("single-best", cutoff=CUTOFF).fit(None, runs)
    assert selector.rank({}).iloc[0].tolist() == [3, 1, 2, 4]
    assert selector.feature_steps_ == []


def test_random_picks_are_even_and_follow_the_seed():
    features = runtime(600).features
    first, second = (quick("random", random_state=seed).fit(TRAIN).recommend(features) for seed in (0, 1))
    assert first.value_counts().between(160, 240).all() and 0.25 < (first == second).mean() < 0.42


def test_regression_goes_by_log_time_and_pairwise_forests_by_what_a_mistake_costs():
    features = table(np.repeat([[0], [1]], 20, axis=0), columns="f")
    scenario = Scenario(table([[1, 9], [1, 9], [1, 9], [inf, 9]] * 10), features, cutoff=CUTOFF)
    assert [quick(name).fit(scenario).recommend([0]).item() for name in ("regression", "pairwise")] == ["a0", "a1"]


def test_sunny_shares_the_time_by_instances_solved():
    """Of 16 neighbours a0 solves 8 and a1 another 4; the 4 that nothing solves go to the single best, a2."""
    near = [[10, inf, inf]] * 8 + [[inf, 1, inf]] * 4 + [[inf, inf, inf]] * 4
    features = table([[0]] * 16 + [[1]] * 30, columns="f")
    plan = quick("sunny", cutoff=CUTOFF).fit(features, table(near + [[inf, inf, 5]] * 30)).schedule([0])["0"]
    assert plan.to_list() == ["features", ["a0", 50], ["a1", 25], "a2"]


@pytest.mark.parametrize("name", ["sunny", "isac", "regression", "pairwise"])
def test_where_nothing_solves_the_neighbours_the_single_best_is_the_backup(name):
    runs, features = table([[inf, inf]] * 20 + [[inf, 5]] * 20), table([[0]] * 20 + [[1]] * 20, columns="f")
    assert quick(name, cutoff=CUTOFF).fit(features, runs).recommend([0]).item() == "a1"


def test_the_static_schedule_gives_each_quick_algorithm_a_turn():
    plans = quick("static").fit(TRAIN).schedule(TEST.features)
    (plan,) = set(plans.values())
    assert not plan.steps and {plan.main, *dict(plan.hedges)} == set(TRAIN.algorithms)
    assert all(5 <= seconds <= 30 for name, seconds in plan.hedges if name != plan.main)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.recommend(TEST.features.rename(columns={"f1": "fl"})), "unknown feature 'fl'"),
        (lambda m: m.recommend(TEST.features[["f1"]]), "lacks 'f0'"),
        (lambda m: m.recommend([1, 2, 3]), "2 features, but 3"),
        (lambda m: m.recommend({"f0": "big", "f1": 1}), "'f0' on '0' is big"),
        (lambda m: m.recommend(TEST.features.iloc[[0, 0]]), "'i000' appears more than once"),
        (lambda m: m.recommend(TEST.features[:0]), "no rows"),
        (lambda m: m.recommend("features.csv"), "DataFrame"),
        (lambda m: m.score(TEST.features, TEST.performance.rename(columns={"a0": "b"})), "unknown algorithm 'b'"),
        (lambda m: m.score(TEST.features, TEST.performance * nan), "no runs"),
        (lambda m: Alors().fit(TRAIN.features), "both features and performance"),
        (lambda m: Alors().fit(TRAIN.features, TRAIN.performance["a0"]), "a column per algorithm"),
        (lambda m: Alors().fit(np.ones((2, 2)), np.ones((3, 2))), "2 rows of features for 3"),
        (lambda m: Alors().fit(TRAIN.features, TRAIN.performance * nan), "no runs"),
        (lambda m: Alors(cutoff=5).fit(TRAIN), "brings its own"),
        (lambda m: Alors(decision="expected").fit(TRAIN), "'expected'"),
        (lambda m: Alors(steps="defualt").fit(TRAIN), "'defualt'"),
        (lambda m: Alors(steps=["probe"]).fit(TRAIN), "'probe'"),
        (lambda m: Alors("bayesian").fit(TRAIN), "'bayesian'"),
        (lambda m: Alors(cold_start="forest").fit(TRAIN), "'forest'"),
        (lambda m: Alors(Bayesian(n_factors=0)).fit(TRAIN), "n_factors"),
        (lambda m: evaluate(TRAIN, "suny"), "unknown selector 'suny'"),
    ],
)
def test_mistakes_are_named(model, call, message):
    with pytest.raises(InputError, match=message):
        call(model)


def test_a_misspelt_option_is_named():
    with pytest.raises(TypeError, match="cutof"):
        Alors(cutof=5)
    with pytest.raises(ValueError, match="cutof"):
        Alors.classic(cutof=5)
