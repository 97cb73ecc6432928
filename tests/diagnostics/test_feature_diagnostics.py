import numpy as np
import pandas as pd
import pytest
from diagnostic_cases import RNG, noise, planted, two_kinds

from alors import Alors, FeatureStep, InputError, Scenario
from alors.coldstart import Forest
from alors.completion import Bayesian
from alors.diagnostics import compare_clusters, distortion, explain, feature_relevance, score_features, step_gains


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
    _, factors = planted(40)
    features = noise(40, "x", "y")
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
    for estimator, method in ((Bayesian, "fit"), (Forest, "fit_held_out")):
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


@pytest.mark.parametrize("chosen", [["cheap"], ["dear"], []])
def test_the_steps_that_pay_and_the_features_to_keep_follow_the_fitted_model(chosen):
    times, features = two_kinds()
    steps = {"cheap": FeatureStep(("side",)), "dear": FeatureStep(("same",))}
    scenario = Scenario(times, features[["side"]].assign(same=features["side"]), cutoff=100, steps=steps)
    model = Alors(cold_start=Forest(n_trees=10), steps=chosen, random_state=0).fit(scenario)
    gains, relevance = step_gains(model), feature_relevance(model)
    assert gains.index[gains["pays"]].tolist() == chosen
    assert relevance.index[relevance["keep"]].tolist() == scenario.features_of(chosen)


def test_a_feature_with_one_value_is_constant_unless_its_absence_tells_something():
    times, features = two_kinds()
    ones = pd.Series(1.0, times.index)
    features = pd.DataFrame({"idle": ones.mask(features["noise"] > 1), "telling": ones.mask(features["side"] > 0)})
    assert feature_relevance(Scenario(times, features))["flags"].to_dict() == {"telling": "", "idle": "constant"}


def test_a_heavy_tail_does_not_hide_a_feature_that_has_signal():
    loss, causes = planted()
    table = score_features(Scenario(loss), np.exp(10 * causes[["a"]]).assign(plain=causes["a"]))
    assert table.loc["a", "keep"]
    assert table.loc["a", "rank_agreement"] == table.loc["plain", "rank_agreement"] > 0.5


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


def test_a_neighbour_that_nothing_solves_has_no_best_algorithm():
    times, features = two_kinds()
    times.iloc[::2] = np.inf
    model = Alors(cold_start=Forest(n_trees=10), cutoff=100, random_state=0).fit(features, times)
    best = explain(model, {"side": -1.5, "noise": 0.0}).neighbours["best"]
    assert (best == "").any() and (best == "").tolist() == (best.index.astype(int) % 2 == 0).tolist()


@pytest.mark.parametrize("function", [compare_clusters, feature_relevance])
def test_what_needs_features_says_so(function):
    with pytest.raises(InputError, match="at least one feature"):
        function(Scenario(planted(20)[0]))
