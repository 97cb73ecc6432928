"""The search for one new instance's best algorithm."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from alors import Alors, InputError, Scenario
from alors.solving import calls

ALGORITHMS = list("abcdefgh")
CUTOFF = 100


def distances(positions):
    """Each algorithm has a home on a line, and does worse the further an instance lies from it."""
    return pd.DataFrame(np.abs(np.subtract.outer(positions, np.arange(8))), columns=ALGORITHMS)


def times_at(position):
    return 2 * 3 ** distances([position]).iloc[0]


def accuracies_at(position):
    return 1 - distances([position]).iloc[0] / 10


@pytest.fixture(scope="module")
def positions():
    return np.random.default_rng(0).uniform(0, 7, 120)


@pytest.fixture(scope="module")
def timed(positions):
    scenario = Scenario(2 * 3 ** distances(positions), pd.DataFrame({"x": positions}), cutoff=CUTOFF)
    return Alors(random_state=0).fit(scenario)


@pytest.fixture(scope="module")
def scored(positions):
    scenario = Scenario(1 - distances(positions) / 10, pd.DataFrame({"x": positions}), maximize=True)
    return Alors(random_state=0).fit(scenario)


class Solver:
    """Replays times under limits, and keeps its own account."""

    def __init__(self, times):
        self.times = times
        self.calls = []
        self.spent = 0.0

    def __call__(self, instance, algorithm, limit):
        self.calls.append((instance, algorithm, limit))
        self.spent += min(self.times[algorithm], limit)
        return self.times[algorithm] if self.times[algorithm] <= limit else math.inf


def scorer(values):
    return lambda instance, algorithm, limit: values[algorithm]


@pytest.mark.parametrize("position", [0.1, 2.2, 4.9, 6.8])
def test_a_few_runs_find_the_best_without_features(timed, scored, position):
    best = ALGORITHMS[round(position)]
    fastest = timed.find_best(Solver(times_at(position)), n=5)
    most_accurate = scored.find_best(scorer(accuracies_at(position)), n=4)
    assert (fastest.algorithm, fastest.value) == (best, times_at(position)[best])
    assert (most_accurate.algorithm, most_accurate.value) == (best, accuracies_at(position)[best])
    assert len(most_accurate.runs) == 4


def test_the_first_run_is_the_recommended_one_on_the_named_instance(timed):
    solver = Solver(times_at(5))
    timed.find_best(solver, pd.Series({"x": 5}, name="new"), n=1)
    assert solver.calls == [("new", "f", CUTOFF)]


def test_runs_correct_misleading_features(scored):
    assert scored.recommend({"x": 1}).item() == "b"
    assert scored.find_best(scorer(accuracies_at(6)), {"x": 1}, n=5).algorithm == "g"


def test_each_algorithm_runs_once_and_no_longer_than_the_best_so_far(timed):
    solver = Solver(times_at(3))
    result = timed.find_best(solver, {"x": 3}, budget=1e6)
    assert sorted(result.runs["algorithm"]) == ALGORITHMS
    assert list(result.runs["limit"].iloc[1:]) == [2] * 7
    assert list(result.runs["status"]) == ["ok"] + ["stopped"] * 7
    assert result.spent == 16
    assert timed.recommend({"x": 3}, runs=result.runs).item() == "d"


@given(st.floats(0, 7), st.floats(0, 7), st.floats(0, 300))
@example(position=0, feature=0, budget=3e-306)
def test_a_budget_for_runtimes_is_never_overspent(timed, position, feature, budget):
    solver = Solver(times_at(position))
    result = timed.find_best(solver, {"x": feature}, budget=budget, n=4)
    assert result.spent == solver.spent <= budget + 1e-9
    assert len(result.runs) == len(solver.calls) <= 4


def test_given_costs_are_charged_and_only_runs_that_fit_are_made(scored):
    costs = pd.Series([1, 1, 1, 50, 2, 2, 2, 2], ALGORITHMS)
    result = scored.find_best(scorer(accuracies_at(3.2)), {"x": 3.2}, budget=6.5, costs=costs)
    assert result.algorithm == "e"  # The best, d, does not fit.
    assert 5 <= result.spent == costs[result.runs["algorithm"]].sum() <= 6.5


def test_without_costs_runs_are_timed_and_a_stopped_one_is_no_failure(scored, monkeypatch):
    clock = type("Clock", (), {"now": 0.0, "perf_counter": lambda self: self.now})()
    monkeypatch.setattr(calls, "time", clock)
    limits = []

    def run(instance, algorithm, limit):
        limits.append(limit)
        clock.now += min(4, limit + 0.125)
        return accuracies_at(2)[algorithm] if limit >= 4 else math.inf

    result = scored.find_best(run, {"x": 2}, budget=10)
    assert limits == [10, 6, 2]
    assert list(result.runs["status"]) == ["ok", "ok"]


@pytest.mark.parametrize("failure", [math.inf, math.nan])
def test_a_failure_is_never_the_best_quality(scored, failure):
    values = accuracies_at(2.2).mask(lambda row: row.index == "c", failure)
    assert scored.find_best(scorer(values), {"x": 2.2}, n=8).algorithm == "d"


def test_if_no_run_finishes_the_model_recommends(timed):
    unspent = timed.find_best(Solver(times_at(3)), {"x": 3}, budget=0)
    failed = timed.find_best(Solver(times_at(3) * math.inf), {"x": 3}, n=1)
    assert (unspent.algorithm, len(unspent.runs)) == ("d", 0)
    assert failed.algorithm != "d"
    assert np.isnan([unspent.value, failed.value]).all()


def test_an_interruption_carries_the_runs_so_far(scored):
    def run(instance, algorithm, limit):
        if algorithm != "c":
            raise KeyboardInterrupt
        return 0.9

    with pytest.raises(KeyboardInterrupt) as caught:
        scored.find_best(run, {"x": 2}, n=3)
    assert caught.value.runs[["algorithm", "value"]].to_numpy().tolist() == [["c", 0.9]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "number of runs or a time budget"),
        ({"n": 0}, "whole number"),
        ({"budget": -1}, "0 or more"),
        ({"n": 1, "features": pd.DataFrame({"x": [1, 2]})}, "one instance"),
        ({"n": 1, "costs": pd.Series({"a": 1})}, "lacks"),
    ],
)
def test_mistakes_are_refused_before_any_run(timed, arguments, message):
    solver = Solver(times_at(1))
    with pytest.raises(InputError, match=message):
        timed.find_best(solver, **arguments)
    assert not solver.calls
