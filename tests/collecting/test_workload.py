"""The search for the best algorithm of each instance of a recurring workload."""

import math

import numpy as np
import pandas as pd
import pytest

from alors import InputError, Scenario, collect


def searched(times, budget, noise=0.0, known=True, **options):
    """Each instance's pick, and the time that was spent. The first column is the default."""
    rng, rows, costs = np.random.default_rng(0), times.to_dict("index"), []

    def run(instance, algorithm, limit):
        seconds = rows[instance][algorithm] * math.exp(noise * rng.normal())
        costs.append(min(seconds, limit))
        return seconds if seconds < limit else math.inf

    start = times * np.exp(noise * rng.normal(size=times.shape))
    start.iloc[:, int(known) :] = np.nan
    filled = collect(run, Scenario(start, cutoff=1000, **options), budget=budget, goal="workload")
    return pd.Series(filled.source["search"]["workload"]), sum(costs)


def total(times, picks):
    return sum(times.at[cell] for cell in picks.items())


def planted():
    """Every third instance is slow under the default, and one of two other algorithms is ten times faster there."""
    times = pd.DataFrame(1.5, [f"q{number:02}" for number in range(30)], ["default", *"abcdef"])
    times["default"] = 1.0
    times.iloc[::3] = 20.0
    times.iloc[::6, 2] = times.iloc[3::6, 5] = 2.0
    return times


@pytest.mark.parametrize(("known", "budget"), [(True, 330), (False, 600)])
def test_the_gains_are_found_within_the_budget(known, budget):
    picks, spent = searched(planted(), budget, known=known)
    assert spent <= budget
    assert total(planted(), picks) == 20 * 1 + 10 * 2


def test_without_time_every_instance_keeps_the_default():
    assert set(searched(planted(), 0)[0]) == {"default"}


def test_lucky_runs_of_slower_algorithms_are_seldom_kept():
    times = pd.DataFrame(1.15, [f"q{number}" for number in range(30)], ["default", *"abcdef"]).assign(default=1.0)
    picks, _ = searched(times, 150, noise=0.2)
    assert (picks != "default").sum() <= 1


def test_a_quality_gets_the_best_algorithm_of_each_instance():
    values = pd.DataFrame([[5.0, 9, 1], [5, 1, 9], [5, 4, 4]], list("pqr"), ["default", "a", "b"])
    options = {"budget": 30, "goal": "workload", "costs": pd.Series(1, values.columns)}
    filled = collect(lambda row, column, _: values.at[row, column], Scenario(values * np.nan, maximize=True), **options)
    assert filled.source["search"]["workload"] == {"p": "a", "q": "b", "r": "default"}


def test_an_unknown_goal_is_refused():
    with pytest.raises(InputError, match="workload"):
        collect(print, Scenario(planted(), cutoff=1000), budget=1, goal="work")


def test_the_queries_of_job_take_about_half_the_time(data):
    folder = data / "configurations" / "postgres-job"
    times, parameters = (pd.read_csv(folder / name, index_col=0) for name in ("runs.csv", "parameters.csv"))
    picks, _ = searched(times, times["h0"].sum() / 2, algorithm_features=parameters)
    assert total(times, picks) <= 0.54 * times["h0"].sum()
    assert all(times.at[query, pick] <= times.at[query, "h0"] for query, pick in picks.items())
