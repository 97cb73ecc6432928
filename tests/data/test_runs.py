"""Single runs with limits, statuses and repetitions, and the objective that scores them."""

import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from made_scenarios import table
from numpy import inf, nan
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

from alors import InputError, Scenario


def from_rows(*rows, columns=("value", "limit", "status"), **options):
    """Runs of one cell."""
    runs = pd.DataFrame(rows, columns=columns).assign(instance="i", algorithm="a")
    return Scenario.from_runs(runs, **{"cutoff": 100} | options)


def test_infinity_under_a_short_limit_is_a_stopped_run():
    scenario = Scenario(table([[inf, inf, 3, 10, nan]]), cutoff=100, limits=table([[10, nan, 10, 10, 10]]))
    assert_array_equal(scenario.stopped, [[True, False, False, True, False]])
    assert_array_equal(scenario.performance, [[inf, inf, 3, inf, nan]])
    assert_array_equal(scenario.loss, [[nan, 1000, 3, nan, nan]])
    assert_array_equal(scenario.limits, [[10, 100, 10, 10, nan]])
    again = Scenario(scenario.performance, cutoff=100, limits=scenario.limits)
    assert_frame_equal(again.loss, scenario.loss)


def test_limits_are_joined_by_name_or_are_one_number():
    runs = table([[inf, inf], [inf, inf]])
    limits = table([[1, 2], [3, 4]])
    assert_frame_equal(Scenario(runs, cutoff=9, limits=limits.iloc[::-1, ::-1]).limits, limits, check_names=False)
    assert (Scenario(runs, cutoff=9, limits=5).limits == 5).all(axis=None)


@pytest.mark.parametrize(
    ("run", "status", "limit"),
    [
        ((5, nan, "capped"), "stopped", 5),
        ((5.02, 5, "timeout"), "stopped", 5),
        ((5, nan, "timeout"), "timeout", 100),
        ((100, 100, "stopped"), "timeout", 100),
        ((2, 5, "crash"), "crash", 5),
        ((5, 5, "OK"), "ok", 5),
        ((150, 200, "ok"), "timeout", 200),
        ((7, nan, "sat"), "ok", 100),
    ],
)
def test_each_run_keeps_its_status_and_limit(run, status, limit):
    (kept,) = from_rows(run).runs.to_frame().itertuples()
    assert (kept.status, kept.limit) == (status, limit)


@pytest.mark.parametrize(
    ("rerun", "loss", "limit"),
    [((20, 100, "ok"), 20, 100), ((inf, 100, "timeout"), 1000, 100), ((inf, 30, "stopped"), nan, 30)],
)
def test_a_longer_rerun_supersedes_a_stopped_run(rerun, loss, limit):
    for rows in ([(5, 5, "stopped"), rerun], [rerun, (5, 5, "stopped")]):
        scenario = from_rows(*rows)
        assert_array_equal(scenario.loss, [[loss]])
        assert_array_equal(scenario.limits, [[limit]])
        assert len(scenario.runs) == 2
        assert len(scenario.runs.current()) == 1


def test_answers_and_repetitions_survive_subsets():
    scenario = from_rows((1, "sat", 7), (inf, None, 3), columns=("value", "answer", "repetition"))
    runs = scenario.sorted_by_name().subset(["i"]).runs.to_frame()
    assert runs["repetition"].tolist() == [7, 3]
    assert runs["answer"].isna().tolist() == [False, True]
    assert_array_equal(scenario.solved, [[0.5]])


@pytest.mark.parametrize(("par", "mean"), [(1, 55), (2, 105), (10, 505)])
def test_a_failure_costs_par_cutoffs(par, mean):
    rows = (10, nan, "ok"), (nan, nan, "crash")
    assert_array_equal(from_rows(*rows, par=par).loss, [[mean]])
    assert_array_equal(from_rows(*rows).with_par(par).loss, [[mean]])
    assert from_rows(*rows, par=par).penalty == 100 * par


def test_the_table_is_read_only():
    scenario = Scenario(table([[1, 2], [3, 4]]), cutoff=100)
    with pytest.raises(AttributeError):
        scenario.performance = table([[5, 6], [7, 8]])
    taken = scenario.performance
    taken["new"] = 5.0
    with suppress(ValueError):  # pandas 2 refuses, and pandas 3 writes to a copy.
        taken.iloc[0, 0] = 50
    assert_array_equal(scenario.performance, [[1, 2], [3, 4]])


def test_a_failed_repetition_of_a_quality_costs_the_worst_value_of_its_own_part():
    runs = pd.DataFrame({"instance": ["i", "i", "j", "k"], "algorithm": "a", "value": [1, inf, 3, 901]})
    assert Scenario.from_runs(runs).subset(["i", "j"]).loss["a"].tolist() == [2, 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limits": 5}, "need a cutoff"),
        ({"par": 2}, "needs a cutoff"),
        ({"cutoff": 9, "par": 0.5}, "1 or more"),
        ({"cutoff": 9, "limits": -1}, "limit cannot be negative"),
        ({"cutoff": 9, "limits": np.ones((3, 3))}, "instances × algorithms"),
        ({"cutoff": 9, "limits": table([[1]], columns="b")}, "'b0'"),
        ({"cutoff": 9, "limits": table([[1]], rows="x")}, "'x000'"),
    ],
)
def test_bad_limits_and_pars_are_named(options, message):
    with pytest.raises(InputError, match=message):
        Scenario(table([[1, inf]]), **options)


def test_the_largest_double_is_a_timeout_or_is_refused_with_its_cell():
    runs = table([[1, sys.float_info.max]])
    assert_array_equal(Scenario(runs, cutoff=9).loss, [[1, 90]])
    with pytest.raises(InputError, match="'a1' on 'i000'"):
        Scenario(runs)
