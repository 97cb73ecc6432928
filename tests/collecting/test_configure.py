"""The search for a portfolio of configurations, on solvers whose times are known."""

import math
import warnings
import zlib

import numpy as np
import pandas as pd
import pytest
from ConfigSpace import ConfigurationSpace
from hypothesis import given, settings
from hypothesis import strategies as st
from made_scenarios import quick

from alors import DataWarning, InputError, Scenario, collect, configure, evaluate

SPACE = {
    "style": {"choices": ["plain", "left", "right"], "default": "plain"},
    "noise": {"range": [0.01, 1.0], "log": True, "default": 0.5},
    "unit": {"range": [1, 100], "default": 10, "when": {"style": ["left"]}},
    "forbidden": [{"style": "right", "noise": {"range": [0.01, 0.1]}}],
}


def features(count, prefix="i"):
    return pd.DataFrame({"side": np.arange(count) % 2}, [f"{prefix}{number}" for number in range(count)])


def luck(*key):
    return math.exp(0.2 * np.random.default_rng(zlib.crc32(repr(key).encode())).normal())


def two_sided(instance, configuration):
    """Even instances are five times faster with the left style, and odd ones with the right."""
    suited = ("left", "right")[int(str(instance).lstrip("in")) % 2]
    return {suited: 0.2, "plain": 1.0}.get(configuration["style"], 3.0) * luck(instance, configuration)


class Calls:
    def __init__(self, seconds):
        self.seconds = seconds
        self.made = []

    def __call__(self, instance, configuration, limit):
        seconds = self.seconds(instance, configuration)
        self.made.append((instance, configuration, limit, min(seconds, limit)))
        return seconds if seconds < limit else math.inf

    @property
    def spent(self):
        return sum(cost for *_, cost in self.made)


@pytest.fixture(scope="module")
def searched():
    run = Calls(two_sided)
    return configure(run, SPACE, features(40), cutoff=10, budget=400), run


def test_new_instances_get_the_configuration_that_suits_them(searched):
    filled, _ = searched
    selector = quick().fit(filled)
    styles = [selector.configurations_[name]["style"] for name in selector.recommend(features(4, "n"))]
    assert styles == ["left", "right"] * 2
    assert selector.configurations_["default"] == {"style": "plain", "noise": 0.5}
    assert len(filled.algorithms) <= 9


def test_the_default_runs_first_and_challengers_are_stopped_early(searched):
    _, run = searched
    assert run.spent <= 400
    assert all(configuration == {"style": "plain", "noise": 0.5} for _, configuration, *_ in run.made[:40])
    lost = [limit for instance, configuration, limit, _ in run.made if two_sided(instance, configuration) > 2]
    assert np.median(lost) < 1


def test_only_active_and_allowed_parameters_are_run(searched):
    for _, configuration, *_ in searched[1].made:
        assert ("unit" in configuration) == (configuration["style"] == "left")
        assert type(configuration.get("unit", 1)) is int
        assert (0.1 if configuration["style"] == "right" else 0.01) <= configuration["noise"] <= 1


def test_the_one_best_is_not_a_specialist_that_fails_elsewhere(searched):
    assert searched[0].source["search"]["best"] == "default"


def test_progress_goes_from_the_default_to_the_portfolio(searched):
    spent, losses = np.transpose(searched[0].source["search"]["progress"])
    assert (np.diff(spent) >= 0).all()
    assert losses[0] == pytest.approx(1, rel=0.25)
    assert losses[-1] == pytest.approx(0.2, rel=0.4)


def test_progress_starts_from_the_real_time_of_a_default_that_is_far_behind():
    def seconds(instance, configuration):
        return (0.01 if configuration["style"] == "left" else 1.0) * luck(instance, configuration)

    progress = configure(Calls(seconds), SPACE, features(20), cutoff=10, budget=100).source["search"]["progress"]
    assert progress[0][1] == pytest.approx(1, rel=0.25)


def test_evaluate_tests_only_instances_that_the_search_left_alone(searched):
    filled, _ = searched
    unseen = filled.instances.difference(filled.source["search"]["seen"])
    assert len(unseen) == 10
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # Some test runs were stopped.
        assert set(evaluate(filled, quick(), folds=2).picks.index) == set(unseen)


@pytest.mark.parametrize("count", [12, 40])
def test_luck_is_not_kept(count):
    filled = configure(Calls(luck), SPACE, features(count), cutoff=10, budget=8 * count)
    assert list(filled.configurations) == ["default"]


def test_a_configuration_that_solves_the_timeouts_is_found():
    def seconds(instance, configuration):
        is_hard = int(instance[1:]) % 10 == 0 and configuration["style"] != "right"
        return math.inf if is_hard else luck(instance, configuration)

    table = features(100).assign(side=np.arange(100) % 10)
    filled = configure(Calls(seconds), SPACE, table, cutoff=30, budget=2500)
    assert filled.configurations[filled.source["search"]["best"]]["style"] == "right"


def test_a_configuration_space_and_labels_that_are_not_text_serve_too_and_the_seed_decides():
    space = ConfigurationSpace({"style": ["plain", "left", "right"]})
    runs = [Calls(two_sided), Calls(two_sided)]
    for run in runs:
        configure(run, space, features(8).reset_index(drop=True), cutoff=10, budget=30, random_state=3)
    assert runs[0].made == runs[1].made
    assert {instance for instance, *_ in runs[0].made} == set(range(8))


@settings(max_examples=8)
@given(st.integers(1, 9), st.floats(0, 15), st.sampled_from([0.0, 1.0, math.inf]))
def test_any_budget_is_kept(count, budget, seconds):
    run = Calls(lambda *_: seconds)
    filled = configure(run, {"style": SPACE["style"]}, features(count), cutoff=2, budget=budget)
    assert run.spent <= budget
    assert list(filled.configurations) == ["default"]


def test_an_interruption_carries_the_result_so_far():
    def seconds(instance, configuration):
        if len(run.made) == 30:
            raise KeyboardInterrupt
        return two_sided(instance, configuration)

    with pytest.raises(KeyboardInterrupt) as caught:
        configure(run := Calls(seconds), SPACE, features(10), cutoff=10, budget=200)
    assert caught.value.scenario.performance["default"].count() == 10


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"parameters": {"style": {"choices": ["plain"]}}}, "more than one value"),
        ({"budget": math.inf}, "finite budget"),
        ({"budget": "2h"}, "a time of zero or more"),
        ({"features": [1, 2]}, "DataFrame"),
        ({"run": lambda *_: None}, "must return"),
    ],
)
def test_mistakes(change, message):
    arguments = {"run": Calls(luck), "parameters": SPACE, "features": features(4), "cutoff": 10, "budget": 10}
    with pytest.raises(InputError, match=message):
        configure(**arguments | change)


def test_collect_finds_the_few_good_columns_of_a_wide_table():
    names = [f"c{number}" for number in range(60)]
    styles = dict.fromkeys(names, "other") | {"c0": "plain", "c17": "left", "c41": "right"}
    run = Calls(lambda instance, name: two_sided(instance, {"style": styles[name], "name": name}))
    table = features(40)
    filled = collect(run, Scenario(pd.DataFrame(np.nan, table.index, names), table, cutoff=10), budget=400)
    assert run.spent <= 400
    assert quick().fit(filled).recommend(features(2, "n")).tolist() == ["c17", "c41"]
