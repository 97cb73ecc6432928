"""A run that was stopped below the cutoff is never a failure, and a blank is a timeout only if the user says so."""

import numpy as np
import pandas as pd
import pytest

from alors import DataWarning, InputError
from alors.data.objective import Objective
from aslib_loaders import load_runs, load_tables
from aslib_loaders.new_instances import runs_like

inf, nan = np.inf, np.nan
LONG = "instance,algorithm,time,status"

STOPPED_AT_5 = [
    "instance,a,b\nx,>5,1\n",
    "instance;a;b\nx;> 5,0 s;1,0\n",
    "instance,limit,a,b\nx,5,timeout,1\n",
    "instance,cutoff,a,b\nx,5,5,1\n",
    f"{LONG}\nx,a,5,capped\nx,b,1,ok\n",
    f"{LONG}\nx,a,5,timeout\nx,b,1,ok\n",
    f"{LONG},time limit\nx,a,5.1,unknown,5\nx,b,1,sat,5\n",
    "instance,algorithm,time,censored\nx,a,5,1\nx,b,1,0\n",
]


@pytest.mark.parametrize("text", STOPPED_AT_5)
@pytest.mark.parametrize(
    "load", [lambda path: load_tables(path, cutoff=100), lambda path: runs_like(path, Objective(100), "runtime")]
)
def test_every_way_to_write_a_stopped_run(file, text, load):
    with pytest.warns(DataWarning, match="1 of the runs, the first on line 2, .* at 5; they count as stopped"):
        scenario = load(file(text))
    assert scenario.stopped.loc["x"].tolist() == [True, False]
    assert scenario.limits.at["x", "a"] == 5
    np.testing.assert_array_equal(scenario.loss, [[nan, 1]])


@pytest.mark.parametrize("text", STOPPED_AT_5)
@pytest.mark.parametrize("cutoff", [None, 100])
def test_a_data_frame_of_runs_keeps_it(file, text, cutoff, recwarn):
    runs = load_runs(file(text), cutoff=cutoff)
    assert runs.loc["x"].tolist() == [inf, 1]
    assert runs.attrs["limits"] == {"x": {"a": 5}}


@pytest.mark.parametrize(
    "text",
    [
        f"{LONG}\nx,a,97,timeout\n",
        f"{LONG}\nx,a,0,timeout\n",
        f"{LONG}\nx,a,5,crash\n",
        f"{LONG},limit\nx,a,2,memout,5\n",
        f"{LONG},limit\nx,a,100,timeout,-1\n",
        f"{LONG},cpu time\nx,a,25,timeout (cpu),100\n",
        f"{LONG}\nx,a,>100,\n",
    ],
)
def test_what_is_a_full_failure(file, text):
    assert load_tables(file(text), cutoff=100, par=2, measure="time").loss.iat[0, 0] == 200


def test_a_rerun_under_the_same_seed_supersedes_a_stopped_run(file):
    with pytest.warns(DataWarning, match="stopped"):
        scenario = load_tables(file(f"{LONG},seed\nx,a,5,timeout,7\nx,a,20,ok,7\n"), cutoff=100)
    assert (scenario.loss.iat[0, 0], scenario.solved.iat[0, 0]) == (20, 1)
    assert scenario.runs.repetition.tolist() == [7, 7]


def test_a_stopped_run_needs_a_limit_and_a_cutoff(file):
    with pytest.raises(InputError, match="line 2: a stopped run needs"):
        load_tables(file("instance,a\nx,capped\n"), cutoff=100)
    with pytest.raises(InputError, match="'>1,200'"):
        load_tables(file("instance;a\nx;>1,200\n"), cutoff=2000)
    with pytest.warns(DataWarning, match="tells nothing of a quality"):
        scenario = load_tables(file("instance,a,b\nx,>5,1\n"), maximize=False)
    np.testing.assert_array_equal(scenario.performance, [[nan, 1]])


def drawn_times():
    return pd.DataFrame(np.exp(np.random.default_rng(0).normal(4.4, 1.5, (300, 4)))).add_prefix("a")


@pytest.mark.parametrize("is_long", [False, True])
def test_blanks_that_look_like_timeouts(is_long):
    times = drawn_times()
    table = times.where(times < 100).dropna(how="all")
    if is_long:
        table = table.stack().dropna().rename_axis(["instance", "algorithm"]).reset_index(name="time")
    with pytest.raises(InputError, match="--blank-timeouts"):
        load_tables(table, cutoff=100)
    assert load_tables(table, cutoff=100, blank_timeouts=False).solved.mean(axis=None) == 1
    scenario = load_tables(table, cutoff=100, blank_timeouts=True)
    expected = times.where(times < 100, 1000).rename(index=str).loc[scenario.instances, scenario.algorithms]
    np.testing.assert_array_equal(scenario.loss, expected)


def test_blanks_beside_timeouts_or_far_from_the_cutoff_are_no_surprise():
    times = drawn_times().mask(np.random.default_rng(1).random((300, 4)) < 0.5)
    assert load_tables(times, cutoff=100).loss.isna().any(axis=None)
    assert load_tables(times, cutoff=1e6).loss.isna().any(axis=None)


def test_a_blank_under_a_short_limit_is_a_stopped_run(alors, file):
    path = file("instance,limit,a,b\nx,5,,1\ny,100,,2\n")
    assert "2 finished, 1 failed, 1 stopped early" in alors("info", path, "--cutoff", 100, "--blank-timeouts").stdout


def test_times_that_break_off_far_below_the_cutoff():
    times = drawn_times()
    with pytest.warns(DataWarning, match="the real cutoff may be 99"):
        load_tables(times.where(times < 100, inf), cutoff=300)
