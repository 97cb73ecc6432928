"""The paired test: its exact cases, its error rate, and its agreement with the interval."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from alors.evaluation.significance import clearly_lower, gap_interval, paired_interval


def test_five_wins_are_too_few_however_large_and_six_are_enough():
    assert not clearly_lower(pd.Series([-1e6] * 5 + [0] * 95))
    assert clearly_lower(pd.Series([-1e-6] * 6 + [0] * 94))


def test_a_group_is_one_observation():
    wins = pd.Series(-np.ones(100))
    assert not clearly_lower(wins, pd.Series(np.arange(100) % 5))
    assert clearly_lower(wins, pd.Series(np.arange(100) % 6))


def test_too_few_instances_leave_the_gap_without_an_upper_end():
    assert gap_interval(pd.Series([1.0, 2.0]), pd.Series([4.0, 4.0])) == (0, np.inf)


@given(st.lists(st.tuples(st.integers(-9, 4), st.integers(0, 9)), min_size=1, max_size=30))
def test_the_interval_is_below_zero_exactly_if_the_test_says_so(pairs):
    table = pd.DataFrame([*pairs, (0, 1)], dtype=float)
    assert (paired_interval(table[0], table[1])[1] < 0) == clearly_lower(table[0])


def test_intervals_cover_the_truth_with_heavy_tails_and_families():
    rng = np.random.default_rng(0)
    families = pd.Series(np.repeat(np.arange(15), 8))
    covered = []
    for _ in range(200):
        differences = pd.Series(2 + rng.standard_t(2, 15)[families] + rng.normal(0, 0.1, 120))
        low, high = paired_interval(differences, pd.Series(np.full(120, 4.0)), families, level=0.8)
        covered.append(low <= 0.5 <= high)
    assert np.mean(covered) == pytest.approx(0.8, abs=0.07)
