"""Cross-validation and completion on hidden runs: what is split, what a selector sees, and what is reported."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

from alors import FeatureStep, InputError, Scenario, compare, evaluate, evaluate_completion, evaluate_plans
from alors.completion import LeastSquares
from aslib_loaders import load_aslib, make_artificial

REFERENCES = """ASP-POTASSCO BNSL-2016 CPMP-2015 CSP-2010 CSP-Minizinc-Obj-2016 CSP-Minizinc-Time-2016 GRAPHS-2015
MAXSAT-WPMS-2016 MAXSAT12-PMS MAXSAT15-PMS-INDU MIP-2016 OPENML-WEKA-2017 QBF-2011 QBF-2016 SAT11-HAND SAT11-INDU
SAT12-INDU SAT16-MAIN"""


def sided(n=40, **options):
    """Where x is positive, a takes 1 and b takes 5; elsewhere b takes 1 and a takes 9."""
    x = pd.Series(np.where(np.arange(n) % 2, 1.0, -1.0), [f"i{i:02}" for i in range(n)])
    runs = pd.DataFrame({"a": np.where(x > 0, 1, 9), "b": np.where(x > 0, 5, 1)}, x.index, dtype=float)
    return Scenario(runs, pd.DataFrame({"x": x, "y": 0.0}), **options)


class BySign:
    """A selector of one's own, with no base class."""

    seen: ClassVar = []

    def __init__(self, positive="a", negative="b"):
        self.positive = positive
        self.negative = negative

    def fit(self, scenario):
        self.train = scenario

    def recommend(self, features):
        self.seen.append((self.train, features))
        return np.where(features["x"] > 0, self.positive, self.negative)


@pytest.fixture
def seen():
    BySign.seen.clear()
    return BySign.seen


def test_known_table():
    result = evaluate(sided(cutoff=10), BySign())
    assert result.table["par10"].to_dict() == {"virtual best": 1, "BySign": 1, "single best": 3, "random pick": 4}
    assert result.table["rank"].tolist() == [1, 1, 1.5, 1.5]
    assert result.gap == 0 and result.interval() == (0, 0) and "beats the single best" in str(result)


def test_a_loser_is_told_plainly():
    result = evaluate(sided(), BySign("b", "a"))
    assert result.gap == 3 and "BySign loses to the single best (" in str(result)
    assert "no better" in evaluate(sided(), "single-best").verdict


def test_nothing_to_gain():
    scenario = sided()
    result = evaluate(Scenario(scenario.performance.assign(b=0.5), scenario.features), BySign())
    assert np.isnan(result.gap) and "nothing to gain" in result.verdict and "loses" in result.verdict


@pytest.mark.parametrize("factor", [-1, 1000])
def test_direction_and_units_change_no_pick(factor):
    scenario = make_artificial(40, 5, n_features=3)
    other = Scenario(factor * scenario.performance, scenario.features, maximize=factor < 0)
    ours, theirs = (evaluate(one, "isac", folds=2) for one in (scenario, other))
    assert ours.picks["algorithm"].equals(theirs.picks["algorithm"]) and ours.gap == pytest.approx(theirs.gap)
    np.testing.assert_allclose(theirs.table["performance"], factor * ours.table["performance"])


def test_order_of_rows_and_columns_changes_nothing():
    scenario = make_artificial(40, 5, n_features=3)
    other = Scenario(scenario.performance.iloc[::-1, ::-1], scenario.features.iloc[:, ::-1])
    ours, theirs = (evaluate(one, "isac", folds=3, hide=0.3) for one in (scenario, other))
    pd.testing.assert_frame_equal(ours.picks.sort_index(), theirs.picks.sort_index())
    assert ours.interval() == theirs.interval()


def test_the_single_best_is_chosen_on_each_training_part_and_means_are_pooled():
    runs = pd.DataFrame({"a": [1, 1, 1, 9], "b": [2, 2, 2, 1]})
    result = evaluate(Scenario(runs, folds=pd.Series([1, 1, 1, 2])), "single-best")
    assert result.picks["algorithm"].tolist() == ["b", "b", "b", "a"]
    assert result.table.at["single best", "performance"] == 15 / 4


def test_without_a_cutoff_a_failure_costs_the_same_in_every_fold():
    runs = pd.DataFrame({"a": [np.inf, 1, 1, 1], "b": [2, 2, 50, 50]})
    result = evaluate(Scenario(runs, folds=pd.Series([1, 1, 2, 2])), "single-best")
    assert result.picks.loc["0", ["algorithm", "performance", "solved"]].tolist() == ["a", 50, 0]


def test_a_selector_pays_for_its_steps_and_sees_no_others(seen):
    class Frugal(BySign):
        feature_steps_ = ("first",)

    steps = {"first": FeatureStep(("x",)), "second": FeatureStep(("y",))}
    costs = pd.DataFrame({"first": 0.5, "second": 2.0}, sided().instances)
    scenario = sided(cutoff=10, steps=steps, feature_costs=costs)
    assert evaluate(scenario, Frugal()).table["par10"].tolist() == [1, 1.5, 3, 4]
    assert all(features["y"].isna().all() and features["x"].notna().all() for _, features in seen)
    assert evaluate(scenario, BySign()).table.at["BySign", "par10"] == 3.5


def test_schedules_are_scored_only_when_asked_for():
    class Planner(BySign):
        def schedule(self, features):
            return {instance: [["a", 2], "b"] for instance in features.index}

    assert [evaluate(sided(cutoff=10), Planner(), schedule=flag).gap for flag in (False, True)] == [0, 0.5]


def test_test_instances_and_hidden_runs_reach_no_selector(seen):
    result = evaluate(sided(), BySign(), hide=1.0, folds=4)
    assert sorted(instance for _, features in seen for instance in features.index) == list(sided().instances)
    for train, features in seen:
        assert len(train.instances) == 30 and train.instances.intersection(features.index).empty
        assert (train.performance.count(axis=1) == 1).all()
    assert result.table.at["single best", "performance"] == 3


def test_unknown_test_runs_are_counted_and_never_filled():
    scenario = sided()
    runs = scenario.performance.copy()
    runs.loc["i01", "a"] = runs.loc["i02"] = np.nan
    result = evaluate(Scenario(runs, scenario.features), BySign())
    assert result.picks.loc["i01", ["algorithm", "performance", "virtual_best"]].tolist() == ["b", 5, 5]
    assert result.unknown == 1 and "i02" not in result.picks.index
    assert "named one on 1 of 39 instances" in str(result) and "no runs at all" in str(result)


def test_the_stand_in_is_the_selectors_own_next_choice():
    class Ranker(BySign):
        def rank(self, features):
            return pd.DataFrame({"a": 1, "c": 2}, features.index)

    scenario = sided()
    runs = scenario.performance.assign(a=np.nan, c=20.0)
    assert set(evaluate(Scenario(runs, scenario.features), Ranker("a", "a")).picks["algorithm"]) == {"c"}


def test_seeded_folds():
    folds = [evaluate(sided(7), "random", folds=3, random_state=seed).picks["fold"] for seed in (0, 0, 1)]
    assert sorted(folds[0].value_counts()) == [2, 2, 3]
    assert folds[0].equals(folds[1]) and not folds[0].equals(folds[2])
    assert [evaluate(sided(n), "random").picks["fold"].nunique() for n in (7, 12)] == [7, 10]


def test_a_family_stays_in_one_fold():
    families = pd.Series(np.arange(40) // 7, sided().instances)
    for result in evaluate(sided(), "random", groups=families, folds=3), evaluate(sided(groups=families), "random"):
        assert (result.picks["fold"].groupby(families).nunique() == 1).all()


class Short(BySign):
    def recommend(self, features):
        return ["a"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"selector": "alorz"}, "unknown selector 'alorz'"),
        ({"selector": BySign}, "no selector"),
        ({"selector": BySign("a", "c")}, "unknown algorithm 'c'"),
        ({"selector": Short()}, "1 picks for 4 instances"),
        ({"folds": 41}, "41 folds of 40"),
        ({"folds": pd.Series({"i00": 1, "i01": 2})}, "no row for 'i02'"),
        ({"groups": pd.Series("one", sided().instances)}, "at least two folds"),
        ({"hide": 50}, "between 0 and 1"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(InputError, match=message):
        evaluate(sided(), **{"selector": "random"} | options)


def test_comparison_is_paired():
    result = compare(sided(), {"good": BySign(), "same": BySign(), "bad": BySign("b", "a")})
    assert result.table.loc["same", ["difference", "low", "high"]].tolist() == [0, 0, 0]
    assert 0 < result.table.at["bad", "low"] < result.table.at["bad", "difference"] == 3
    assert "same cannot be told apart from good" in result.verdict and "bad is worse than good" in result.verdict
    with pytest.raises(InputError, match="once"):
        compare(sided(), [BySign(), BySign()])


def test_plans_for_some_instances_make_the_others_the_training_set(seen):
    plans = {"i01": ["a"], "i03": ["b"]}
    result = compare(sided(), {"mine": BySign(), "theirs": plans})
    assert [part.gap for part in result.evaluations.values()] == [0, 0.5]
    ((train, features),) = seen
    assert list(features.index) == list(plans) and len(train.instances) == 38
    with pytest.raises(InputError, match="only some have 'i03'"):
        compare(sided(), {"one": plans, "other": {"i01": ["a"]}})
    with pytest.raises(InputError, match="give no folds"):
        compare(sided(), {"one": plans}, folds=2)


def test_plans_for_all_instances_score_like_the_selector_that_made_them():
    scenario = make_artificial(40, 5, n_features=3)
    result = evaluate(scenario, "isac")
    again = evaluate_plans(scenario, {instance: [pick] for instance, pick in result.picks["algorithm"].items()})
    pd.testing.assert_frame_equal(again.picks, result.picks)


def test_any_number_of_jobs_gives_the_same():
    scenario = make_artificial(30, 4, n_features=3)
    one, two = (evaluate(scenario, folds=2, hide=0.3, n_jobs=n) for n in (1, 2))
    pd.testing.assert_frame_equal(one.picks, two.picks, check_exact=True)
    one, two = (evaluate_completion(scenario, shares=[0.5], repeats=2, n_jobs=n) for n in (1, 2))
    pd.testing.assert_frame_equal(one.trials, two.trials, check_exact=True)


def test_completion_is_perfect_with_nothing_hidden_and_worse_with_much():
    result = evaluate_completion(make_artificial(60, 8, n_features=2), LeastSquares(), shares=[0.8, 0], repeats=2)
    assert result.table.loc[0, ["gap", "column_means", "rank", "ndcg"]].tolist() == [0, 0, 1, 1]
    assert 0 < result.table.at[0.8, "low"] < result.table.at[0.8, "gap"] < result.table.at[0.8, "high"]
    assert len(result.trials) == 4 and len(result.picks) == 240 and "80% of the runs hidden" in str(result)


def test_completion_never_picks_a_run_that_cannot_be_scored():
    scenario = make_artificial(30, 5, n_features=2).hide(0.4)
    result = evaluate_completion(scenario, shares=[0.5], repeats=1)
    assert all(np.isfinite(scenario.loss.at[row.instance, row.algorithm]) for row in result.picks.itertuples())
    assert f"{scenario.loss.isna().sum().sum()} runs were never made" in str(result)


@pytest.mark.filterwarnings("ignore::alors.DataWarning")
@pytest.mark.parametrize("name", REFERENCES.split())
def test_published_virtual_and_single_best(data, name):
    if not (file := data.parent / "reference.csv").exists():
        pytest.skip("there is no reference.csv beside ALORS_DATA")
    expected = pd.read_csv(file, index_col=0).loc[name, ["virtual_best", "single_best"]]
    means = evaluate(load_aslib(data / "aslib" / name), "single-best").table.iloc[:, 0]
    np.testing.assert_allclose(means[["virtual best", "single best"]], expected, rtol=0, atol=5.1e-5)


def test_a_schedule_cannot_use_features_that_it_does_not_list():
    class Cheat(BySign):
        def schedule(self, features):
            return {name: ["a" if x > 0 else "b"] for name, x in features["x"].items()}

    with pytest.raises(InputError, match="depends on features whose steps it does not list"):
        evaluate(sided(cutoff=10), Cheat(), schedule=True, folds=2)


@pytest.mark.parametrize(
    ("scenario", "options", "message"),
    [
        ("a/path", {}, "give a Scenario"),
        (sided(), {"folds": np.arange(40) % 2}, "folds must be a number, or a Series"),
        (sided(), dict.fromkeys(["folds", "groups"], sided().features["x"]), "not both"),
    ],
)
def test_arguments_of_the_wrong_kind(scenario, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(scenario, **options)
