"""No run of a test instance reaches a model: not as a copy, a feature, a penalty or a choice of configurations."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from made_scenarios import CUTOFF, niches, quick, runtime, table
from sklearn.neighbors import KNeighborsRegressor

from alors import DataWarning, InputError, Scenario, evaluate, evaluate_completion
from alors.selectors import SingleBest

NEAREST = KNeighborsRegressor(1)
RNG = np.random.default_rng(0)
TIMES = table(RNG.uniform(5, 50, (80, 3)).round(2)).set_axis(["alpha", "beta", "gamma"], axis=1)
FEATURES = table(RNG.normal(size=(80, 5)), columns="f")
NOISE = Scenario(TIMES, FEATURES, cutoff=CUTOFF)


class Spy(SingleBest):
    seen: ClassVar[list] = []

    def fit(self, scenario):
        self.seen.append(scenario)
        return super().fit(scenario)


def renamed(rows, factor=1.0):
    return Scenario(
        (TIMES[rows] * factor).add_prefix("test/", axis=0), FEATURES.add_prefix("test/", axis=0), cutoff=CUTOFF
    )


@pytest.mark.parametrize("factor", [1.0, 1.02], ids=["the same runs", "measured again"])
def test_renamed_training_instances_are_no_test_set(factor):
    with pytest.raises(InputError, match="very instances that are tested, or copies"):
        evaluate(renamed(slice(None), factor), NEAREST, train=NOISE)


@pytest.mark.parametrize("test", [renamed(slice(40)), renamed(slice(40), 1.02), NOISE.subset(NOISE.instances[:40])])
def test_copies_in_a_training_scenario_do_not_train(test):
    evaluate(test, Spy(), train=NOISE)
    assert Spy.seen[-1].instances.equals(NOISE.instances[40:])


@pytest.mark.parametrize(
    "leak",
    [
        TIMES,
        TIMES["beta"].rename("x") * 1000,
        np.log10(TIMES["beta"].rename("x")),
        TIMES["beta"].rename("x").mask(TIMES["alpha"] > 40),
        TIMES["beta"].rename("beta_time") * RNG.lognormal(0, 0.05, 80),
        TIMES.min(axis=1).rename("VBS"),
        TIMES.idxmin(axis=1).rename("best_solver"),
    ],
    ids=["all", "milliseconds", "logarithm", "with holes", "measured again", "best time", "best algorithm"],
)
@pytest.mark.parametrize("function", [evaluate, evaluate_completion])
def test_runs_among_the_features_are_refused(leak, function):
    with pytest.raises(InputError, match=f"the features '{pd.DataFrame(leak).columns[0]}'.* hold the results"):
        function(Scenario(TIMES, FEATURES.join(leak), cutoff=CUTOFF))


def test_a_probing_run_that_is_paid_for_is_a_feature():
    costs = TIMES[["alpha"]].set_axis(["features"], axis=1)
    assert evaluate(Scenario(TIMES, TIMES[["alpha"]], cutoff=CUTOFF, feature_costs=costs), NEAREST, folds=2).gap > 1


def test_the_features_of_data_sets_may_equal_the_errors_of_simple_learners():
    errors = TIMES.rename(columns={"alpha": "bayes"}).assign(majority=50 + TIMES["beta"].to_numpy()[::-1]) / 100
    features = FEATURES.assign(naive_bayes_error=errors["bayes"], default_accuracy=1 - errors["majority"])
    assert np.isfinite(evaluate(Scenario(errors, features), NEAREST, folds=2).gap)
    with pytest.raises(InputError, match="the features 'x' hold the results"):
        evaluate(Scenario(errors, features.assign(x=errors["beta"])), NEAREST, folds=2)


def test_a_feature_that_is_known_only_where_the_runs_are_equal_is_a_feature():
    is_known = np.arange(len(TIMES)) < 15
    times = TIMES.assign(alpha=TIMES["alpha"].mask(is_known, 7))
    features = FEATURES.assign(rare=FEATURES["f0"].where(is_known))
    assert np.isfinite(evaluate(Scenario(times, features, cutoff=CUTOFF), NEAREST, folds=2).gap)


def test_a_feature_that_determines_every_run_is_a_feature():
    size = FEATURES["f0"]
    exact = Scenario(pd.DataFrame({"a": size, "b": -size, "c": 0.5}), FEATURES[["f0"]])
    assert evaluate(exact, NEAREST, folds=2).beats_single_best


@pytest.mark.parametrize("relative", [False, True])
def test_the_penalty_of_a_failed_quality_run_ignores_the_test_runs(relative):
    runs = pd.DataFrame({"instance": ["i", "i", "j", "k"], "algorithm": "a", "value": [1, np.inf, 3, 901]})
    folds = pd.Series([1, 1, 2], ["i", "j", "k"])
    evaluate(Scenario.from_runs(runs, relative=relative), Spy(), folds=folds)
    assert Spy.seen[-1].penalty <= 3 and Spy.seen[-1].performance.max(axis=None) == 3


def searched(seen, **options):
    search = {"seen": list(seen), "members": {"a0": "m", "a1": "m"}, "defaults": {"m": {"x": 1, "y": 1}}}
    configurations = {"a0": {"x": 1, "y": 1}, "a1": {"x": 2, "y": 1}}
    return runtime(60, 2, configurations=configurations, source={"search": search}, **options)


def test_instances_that_chose_the_configurations_train_but_are_not_scored():
    instances = runtime().instances
    result = evaluate(searched(instances[:40]), Spy(), folds=2)
    assert result.picks.index.equals(instances[40:])
    assert set(instances[:40]) < set(Spy.seen[-1].instances)
    assert "Only the 20 instances that the search of configurations did not see" in str(result)


def test_no_win_is_claimed_if_the_search_saw_every_instance():
    with pytest.warns(DataWarning, match="chosen on these very instances"):
        result = evaluate(searched(runtime().instances), "isac", folds=2)
    assert result.gap < 0.1 and not result.beats_single_best


def test_the_best_default_is_a_reference():
    scenario = searched([])
    result = evaluate(scenario, "isac", folds=2)
    assert result.table.at["best default", "par10"] == pytest.approx(scenario.loss["a0"].mean())
    assert "times as fast as the best default" in str(result)
    assert "best default" not in evaluate(runtime(), "isac", folds=2).table.index


def test_the_selector_alone_pays_the_overhead():
    times, features = niches(60, 2)
    times = table(np.where(times < 10, 2.0, np.inf))
    result = evaluate(Scenario(times, features[["f0"]], cutoff=CUTOFF, overhead=3), "sunny", folds=2)
    assert set(result.loss) == {5} and set(result.single_best_loss) == {2, 1000}
    assert result.speedups == {"single best": pytest.approx(result.single_best_loss.clip(upper=CUTOFF).mean() / 5)}


@pytest.mark.parametrize(("seconds", "only_warm"), [(1.0, False), (500.0, True)])
def test_the_verdict_on_a_portfolio_allows_for_starting_the_command(seconds, only_warm):
    result = evaluate(runtime(source={"portfolio": {"start_up": seconds}}), quick(), folds=2)
    assert result.beats_single_best and result.speedups_per_call["single best"] < result.speedups["single best"]
    assert ("only a warm Solver" in result.verdict) == only_warm


def test_a_distrusted_solver_is_neither_scored_nor_advised():
    scenario = runtime(source={"portfolio": {"distrusted": ["a0"]}})
    result = evaluate(scenario, "sunny", folds=2)
    assert list(result.scenario.algorithms) == ["a1", "a2"] and "catch: 'a0'" in str(result)
    model = quick().fit(scenario)
    assert set(model.rank(scenario.features)["a0"]) == {3}
    assert "a0" not in str(model.schedule(scenario.features[:1], {"a1": 60}, cores=3)["i000"])
