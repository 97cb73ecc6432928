from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from diagnostic_cases import RNG, planted, two_kinds
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from alors import Scenario
from alors.diagnostics import portfolio, subsets
from alors.selectors import SingleBest


def test_portfolio_of_a_small_table():
    times = pd.DataFrame({"a": [1, 4, np.inf, np.inf], "b": [1, 2, 9, np.inf], "c": [5, 8, 3, np.inf], "idle": np.nan})
    result = portfolio(Scenario(times, cutoff=10))
    table = result.algorithms.sort_index()
    assert table["wins"].to_dict() == {"a": 0.5, "b": 1.5, "c": 1}
    assert table["marginal"].tolist() == [0, 2 / 4, 6 / 4]
    assert table["solved"].tolist() == [0.5, 0.75, 0.75]
    assert result.subsets["algorithms"].tolist() == [["b"], ["b", "c"], ["b", "c", "a"]]
    assert result.subsets["gap"].tolist() == [1, 0, 0]
    np.testing.assert_array_equal(result.cactus[["(virtual best)", "a"]].T, [[1, 2, 3, np.nan], [1, 4, np.nan, np.nan]])


@given(st.integers(0, 10**6), st.integers(1, 5), st.booleans())
def test_shapley_values_and_subsets_equal_brute_force(seed, m, maximize):
    loss = pd.DataFrame(RNG(seed).integers(0, 6, (7, m)), columns=list("abcde")[:m])
    sign = -1 if maximize else 1
    result = portfolio(Scenario(sign * loss, maximize=maximize))
    best = {frozenset(s): loss[list(s)].min(axis=1).mean() for k in range(1, m + 1) for s in combinations(loss, k)}
    best[frozenset()] = loss.max(axis=1).mean()
    for name, value in result.algorithms["shapley"].items():
        before = [frozenset(order[: order.index(name)]) for order in permutations(loss)]
        assert value == pytest.approx(np.mean([best[s] - best[s | {name}] for s in before]))
    for size, value in result.subsets["performance"].items():
        assert sign * value == pytest.approx(min(mean for s, mean in best.items() if len(s) == size))


def test_exchanges_drop_the_generalist_that_a_greedy_search_keeps(monkeypatch):
    monkeypatch.setattr(subsets, "_MOST_SEARCHED", 0)
    pair = portfolio(Scenario(pd.DataFrame({"all": [4, 4], "x": [0, 9], "y": [9, 0]}))).subsets.loc[2]
    assert pair["algorithms"] == ["x", "y"] and not pair["exhaustive"]


@given(st.integers(0, 10**6))
def test_with_missing_and_stopped_runs_every_table_has_the_same_single_best(seed):
    rng = RNG(seed)
    times = pd.DataFrame(rng.uniform(1, 9, (15, 4)), columns=list("abcd"))
    limits = times * 0 + rng.choice([4, 10], times.shape)
    scenario = Scenario(times.mask(times > limits, np.inf), cutoff=10, limits=limits).hide(0.4, seed)
    result = portfolio(scenario)
    single_best = SingleBest().fit(scenario).recommend(scenario.features).iloc[0]
    assert result.subsets.loc[1, "algorithms"] == [result.algorithms["performance"].idxmin()] == [single_best]


def test_twin_algorithms_lie_together():
    loss = planted(60, 4)[0]
    positions = portfolio(Scenario(loss.assign(twin=loss[0]))).positions
    assert np.linalg.norm(positions.loc["0"] - positions.loc["twin"]) < 1e-6 * pdist(positions).max()


def test_of_two_copies_one_is_kept_and_the_other_is_its_twin():
    times = two_kinds()[0]
    table = portfolio(Scenario(times.assign(again=times["left"] * 1.001, slow=60), cutoff=100)).algorithms
    assert table["twin"].to_dict() == {"left": "", "right": "", "again": "left", "slow": ""}
    assert set(table.index[table["keep"]]) == {"left", "right"}


def test_subsets_go_on_until_one_suffices():
    result = portfolio(Scenario(pd.DataFrame(1 - np.eye(9)).assign(useless=2)))
    assert result.subsets["gap"].tolist() == pytest.approx(np.linspace(1, 0, 9))
    assert result.algorithms.index[~result.algorithms["keep"]].tolist() == ["useless"]


def test_an_algorithm_that_never_wins_is_not_kept():
    loss = pd.DataFrame({"second": [0.001, 0.001, 1], "x": [0, 1, 1], "y": [1, 0, 1], "z": [1, 1, 0]})
    result = portfolio(Scenario(loss))
    assert "second" in result.subsets.loc[2, "algorithms"]
    assert result.subsets.loc[2, "gap"] < 0.01
    assert set(result.algorithms.index[result.algorithms["keep"]]) == {"x", "y", "z"}


@given(st.integers(0, 10**6))
def test_dropping_all_the_others_together_costs_at_most_two_percent(seed):
    loss = pd.DataFrame(RNG(seed).exponential(size=(12, 8)) ** 3, columns=list("abcdefgh"))
    table = portfolio(Scenario(loss)).algorithms
    virtual_best = loss.min(axis=1).mean()
    lost = loss[table.index[table["keep"]]].min(axis=1).mean() - virtual_best
    assert lost <= 0.02 * (loss.mean().min() - virtual_best)


def test_a_stopped_run_counts_up_to_its_limit_and_not_as_a_failure():
    # After the first run, three are left and one is stopped, so each of the other two stands for 3/8 of the instances.
    times = pd.DataFrame({"a": [1, np.inf, 4, 8], "b": [9, 9, 9, np.inf]})
    result = portfolio(Scenario(times, cutoff=10, limits=pd.DataFrame({"a": [10, 2, 10, 10], "b": 10})))
    assert result.algorithms.loc["a", ["runs", "stopped", "solved"]].tolist() == [3, 1, 1]
    assert result.cactus["a"].tolist() == [1, 4, 8, 8]
    np.testing.assert_array_equal(result.cactus["b"], [9, 9, 9, np.nan])
