from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from alors import Alors, FeatureStep, InputError, Scenario
from alors.coldstart import Forest
from alors.completion import Bayesian
from alors.diagnostics import (
    _portfolio,
    compare_clusters,
    diagnose,
    distortion,
    explain,
    feature_relevance,
    portfolio,
    score_features,
    step_gains,
)

RNG = np.random.default_rng


def planted(n=150, m=10):
    """Losses of rank three, and the three causes."""
    rng = RNG(0)
    causes = pd.DataFrame(rng.normal(size=(n, 3)), columns=["a", "b", "c"])
    return causes @ np.linalg.qr(rng.normal(size=(m, 3)))[0].T + rng.normal(0, 0.03, (n, m)), causes


def noise(n, *names):
    return pd.DataFrame(RNG(1).normal(size=(n, len(names))), columns=names)


def two_kinds(n=80):
    """Times of 1 or 50: "left" is fast where `side` is negative, and "right" elsewhere."""
    side = np.linspace(-1, 1, n) + np.repeat([-1, 1], n // 2)
    times = pd.DataFrame({"left": np.where(side < 0, 1, 50), "right": np.where(side < 0, 50, 1)})
    return times + RNG(0).random((n, 2)) / 10, noise(n, "noise").assign(side=side)


def diagnosis_of(performance, features=None, hide=0, **options):
    folds = pd.Series(np.arange(len(performance)) % 3)
    return diagnose(Scenario(performance, features, folds=folds, **options).hide(hide))


def test_distortion_of_a_case_worked_on_paper():
    # Offsets d to the two neighbours; the weights solve (d dᵀ + 0.1 |d|² I) w ∝ 1.
    # p: d = (1, 3),   [[2, 3], [3, 10]]      → (7, −1) / 6    on q, r
    # q: d = (−1, 2),  [[1.5, −2], [−2, 4.5]] → (0.65, 0.35)   on p, r
    # r: d = (−2, −3), [[5.3, 6], [6, 10.3]]  → (43, −7) / 36  on q, p
    factors = pd.DataFrame({"z": [0, 1, 3]}, ["p", "q", "r"])
    features = pd.DataFrame({"f": [30, 20, 10], "kind": ["y", "x", "x"], "gap": [1, np.nan, 0]}, ["r", "q", "p"])
    result = distortion(factors, features, n_neighbours=2)
    assert result["f"].tolist() == pytest.approx([7 / 12 - 1 / 6, 0.5 - 0.35, 1 - 43 / 72])
    assert result["kind"].tolist() == pytest.approx([1 / 6, 0.35, 1])
    assert result["gap"].tolist() == pytest.approx([5 / 12, np.nan, 29 / 72], nan_ok=True)


def test_distortion_ignores_units_and_rotation():
    factors, features = planted(40)[1], noise(40, "x", "y")
    turned = 7 * factors @ np.linalg.qr(RNG(2).normal(size=(3, 3)))[0]
    pd.testing.assert_frame_equal(distortion(factors, features), distortion(turned, 5 - 1000 * features))


@pytest.mark.parametrize(("hidden", "maximize"), [(0, False), (0.4, True)])
def test_informative_features_rank_first_and_the_others_are_flagged(hidden, maximize):
    loss, causes = planted(250)
    features = noise(250, "noise", "heavy").assign(heavy=RNG(3).standard_cauchy(250) ** 3, constant=4.0).join(causes)
    features = features.assign(copy=-np.exp(causes["a"]), empty=np.nan, word=RNG(4).choice(list("xyz"), 250))
    table = feature_relevance(Scenario(-loss if maximize else loss, features, maximize).hide(hidden))
    assert set(table.index[:3]) == set(table.index[table["keep"]]) == {"a", "b", "c"}
    assert table["flags"][3:].to_dict() == {
        **dict.fromkeys(["noise", "heavy", "word"], "no signal"),
        **{"constant": "constant", "copy": "redundant", "empty": "constant, mostly missing"},
    }
    assert table.loc["copy", "repeats"] == "a"
    assert table.loc["heavy", "distortion"] < table.loc["a", "distortion"]  # why distortion alone would mislead
    assert table.loc[["a", "b", "c"], "agreement"].min() > 0.5 > table.loc["heavy", "agreement"]


def test_candidates_are_scored_without_a_fit(monkeypatch):
    loss, causes = planted()
    model = Alors(cold_start=Forest(n_trees=10), random_state=0).fit(causes[["a"]], loss)
    for estimator, method in ((Bayesian, "fit"), (Forest, "_fit_held_out")):
        monkeypatch.setattr(estimator, method, None)
    candidates = noise(150, "noise").assign(
        b=causes["b"], twice=2 * causes["a"], rare=causes["c"][:60], sign=np.where(causes["c"] > 0, "up", "down")
    )
    table = score_features(model, candidates[::-1])
    flags = {"b": "", "sign": "", "rare": "mostly missing", "twice": "redundant", "noise": "no signal"}
    assert table["flags"].to_dict() == flags
    assert score_features(model, candidates["b"]).loc["b", "agreement"] == table.loc["b", "agreement"]
    with pytest.raises(InputError, match="'149'"):
        score_features(model, candidates[:-1])


def test_clusters_agree_only_where_the_features_tell_the_groups():
    groups = np.arange(120) % 3
    loss, telling = (np.eye(3)[groups] + RNG(seed).normal(0, 0.05, (120, 3)) for seed in (0, 1))
    good = compare_clusters(Scenario(pd.DataFrame(loss), pd.DataFrame(telling)))
    bad = compare_clusters(Scenario(pd.DataFrame(loss), noise(120, "x", "y", "z")))
    assert good.spaces["clusters"].tolist() == [3, 3]
    assert good.agreement > 0.95 and abs(bad.agreement) < 0.1
    assert good.overlap > 2.5 * good.chance_overlap and bad.overlap == pytest.approx(10 / 119, abs=0.03)


def test_features_are_not_judged_against_their_own_echo():
    scenario = Scenario(planted()[0], noise(150, "x", "y")).hide(0.9)
    assert not feature_relevance(scenario)["keep"].any()


def test_a_step_is_weighed_against_its_cost():
    times, features = two_kinds()
    steps = {
        "idle": FeatureStep(("noise",)),
        "cheap": FeatureStep(("side",), ("idle",)),
        "dear": FeatureStep(("same",)),
    }
    costs = pd.DataFrame({"idle": 1.0, "cheap": 2.0, "dear": 40.0}, times.index)
    table = step_gains(
        Scenario(times, features.assign(same=features["side"]), cutoff=100, steps=steps, feature_costs=costs)
    )
    assert (table["gain"] - table["net"]).to_dict() == pytest.approx({"cheap": 3, "idle": 1, "dear": 40})
    assert table.loc["cheap", "gain"] > 24 > table.loc["idle", "gain"] + 10
    assert table.loc["dear", "net"] < 0 and table.loc["dear", "added"] == pytest.approx(-40, abs=1)


@pytest.mark.parametrize("maximize", [False, True])
def test_good_features_work_well(maximize):
    loss, causes = planted()
    result = diagnosis_of(-loss if maximize else loss, causes, maximize=maximize)
    assert result.finding == "working well"
    assert result.curves["cold_start"].is_monotonic_increasing and result.curves.loc[0, "completion"] == 0
    assert f"{1 - result.evaluation.gap:.0%}" in result.verdict and result.verdict in repr(result)


@pytest.mark.parametrize(("algorithms", "hide"), [(10, 0), (16, 0.5), (3, 0)])
def test_useless_features_are_inadequate(algorithms, hide):
    assert diagnosis_of(planted(m=algorithms)[0], noise(150, "x", "y"), hide).finding == "inadequate features"


@pytest.mark.parametrize(("instances", "hide"), [(150, 0.92), (150, 1), (15, 0)])
def test_too_few_runs(instances, hide):
    assert diagnosis_of(*planted(instances, 20), hide).finding == "too few runs"


def test_a_dominant_algorithm_leaves_nothing_to_gain():
    times = two_kinds()[0].assign(fast=1.0)
    times.loc[0, "left"] = 0.9
    assert diagnosis_of(times, cutoff=100).finding == "nothing to gain"
    assert diagnosis_of(times.drop(columns="fast"), cutoff=100).finding == "no features"


def test_portfolio_of_a_small_table():
    times = pd.DataFrame({"a": [1, 4, np.inf, np.inf], "b": [1, 2, 9, np.inf], "c": [5, 8, 3, np.inf], "idle": np.nan})
    result = portfolio(Scenario(times, cutoff=10))
    table = result.algorithms.sort_index()
    assert table["wins"].to_dict() == {"a": 0.5, "b": 1.5, "c": 1}
    assert table["marginal"].tolist() == [0, 2 / 4, 6 / 4]
    assert table["solved"].tolist() == [0.5, 0.75, 0.75]
    assert result.subsets["algorithms"].tolist() == [["b"], ["b", "c"], ["a", "b", "c"]]
    assert result.subsets["gap"].tolist() == [1, 0, 0]
    np.testing.assert_array_equal(result.cactus[["(virtual best)", "a"]].T, [[1, 2, 3, np.nan], [1, 4, np.nan, np.nan]])


@given(st.integers(0, 10**6), st.integers(1, 5), st.booleans())
def test_shapley_values_and_subsets_equal_brute_force(seed, m, maximize):
    loss = pd.DataFrame(RNG(seed).integers(0, 6, (7, m)), columns=list("abcde")[:m])
    result, sign = portfolio(Scenario(-loss if maximize else loss, maximize=maximize)), -1 if maximize else 1
    best = {frozenset(s): loss[list(s)].min(axis=1).mean() for k in range(1, m + 1) for s in combinations(loss, k)}
    best[frozenset()] = loss.max(axis=1).mean()
    for name, value in result.algorithms["shapley"].items():
        before = [frozenset(order[: order.index(name)]) for order in permutations(loss)]
        assert value == pytest.approx(np.mean([best[s] - best[s | {name}] for s in before]))
    for size, value in result.subsets["performance"].items():
        assert sign * value == pytest.approx(min(mean for s, mean in best.items() if len(s) == size))


def test_exchanges_drop_the_generalist_that_a_greedy_search_keeps(monkeypatch):
    monkeypatch.setattr(_portfolio, "_MOST_SEARCHED", 0)
    pair = portfolio(Scenario(pd.DataFrame({"all": [4, 4], "x": [0, 9], "y": [9, 0]}))).subsets.loc[2]
    assert pair["algorithms"] == ["x", "y"] and not pair["exhaustive"]


def test_twin_algorithms_lie_together():
    loss = planted(60, 4)[0]
    positions = portfolio(Scenario(loss.assign(twin=loss[0]))).positions
    assert np.linalg.norm(positions.loc["0"] - positions.loc["twin"]) < 1e-6 * pdist(positions).max()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_pick_is_explained_by_its_cause_and_its_kind(sign):
    times, features = two_kinds()
    times.iloc[5] = np.nan
    model = Alors(cold_start=Forest(n_trees=40), maximize=sign < 0, random_state=0).fit(features, sign * times)
    result = explain(model, {"side": -1.5, "noise": 0.0})
    assert (result.pick, result.rival) == ("left", "right")
    assert result.features.index[0] == "side" and result.features["effect"].iloc[0] > 20
    assert result.features.loc["side", "percentile"] == pytest.approx(25, abs=2)
    near = result.neighbours
    assert near["weight"].sum() == pytest.approx(1) and near["weight"][near["best"] == "left"].sum() > 0.8
    np.testing.assert_array_equal(near["pick"], sign * times["left"][near.index.astype(int)])
    with pytest.raises(InputError, match="one instance"):
        explain(model, features)


@pytest.mark.parametrize("function", [compare_clusters, feature_relevance])
def test_what_needs_features_says_so(function):
    with pytest.raises(InputError, match="at least one feature"):
        function(Scenario(planted(20)[0]))
