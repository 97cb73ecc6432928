import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_scenarios import CUTOFF, latent, niches, quick, runtime, table, winners, with_steps
from numpy import inf, nan
from pandas.testing import assert_frame_equal

from alors import InputError, Scenario, collect

FULL = runtime()


def emptied(scenario):
    return scenario.hide(np.ones(scenario.performance.shape, bool))


def full_cost(scenario):
    return scenario.performance.clip(upper=CUTOFF).sum().sum()


class Replay:
    """Answers from a full table, and records what the runs cost."""

    def __init__(self, scenario=FULL):
        self.times = scenario.performance.to_dict("index")
        self.calls = []

    def __call__(self, instance, algorithm, limit):
        seconds = self.times[instance][algorithm]
        self.calls.append((instance, algorithm, limit, min(seconds, limit)))
        return seconds if seconds < limit else inf

    @property
    def log(self):
        return pd.DataFrame(self.calls, columns=["instance", "algorithm", "limit", "cost"])


def collected(full, share, **options):
    run = Replay(full)
    return collect(run, emptied(full), budget=share * full_cost(full), **options), run.log


@given(st.integers(1, 12), st.integers(1, 5), st.floats(0, 2), st.floats(0, 1), st.integers(0, 99))
def test_any_budget_is_kept_and_every_recorded_run_is_true(instances, algorithms, share, failing, seed):
    rng = np.random.default_rng(seed)
    times = np.where(rng.random((instances, algorithms)) < failing, inf, rng.lognormal(1, 3, (instances, algorithms)))
    full = Scenario(table(times.round(1)), cutoff=CUTOFF)
    filled, log = collected(full, share)
    assert log["cost"].sum() <= share * full_cost(full)
    assert ((log["limit"] > 0) & (log["limit"] <= CUTOFF)).all()
    assert (log.groupby(["instance", "algorithm"])["limit"].diff().dropna() > 0).all()
    assert_frame_equal(filled.loss, full.loss.where(filled.loss.notna()))
    assert ((full.performance >= filled.limits) | ~filled.stopped).all(axis=None)


@pytest.mark.parametrize("share", [0.01, 0.1, 0.5])
def test_a_budget_is_used(share):
    assert collected(FULL, share)[1]["cost"].sum() > 0.9 * share * full_cost(FULL)


@pytest.mark.parametrize("share", [1.3, inf])
def test_an_ample_budget_fills_the_table(share):
    assert_frame_equal(collected(FULL, share)[0].loss, FULL.loss)


def test_a_tenth_of_the_time_trains_a_perfect_selector():
    new = runtime(12, seed=1)
    assert quick().fit(collected(FULL, 0.1)[0]).recommend(new.features).tolist() == winners(new)


def test_limits_rise_until_something_finishes():
    """No run takes less than 40 s, but the budget has only 6 s for each."""
    full = Scenario(table(np.random.default_rng(0).uniform(40, 80, (100, 4))), cutoff=CUTOFF)
    assert (collected(full, 0.1)[0].solved == 1).sum().sum() >= 10


def test_quick_finishes_do_not_make_the_stopped_runs_look_cheap():
    """Each run takes 5 ms or never ends, and the budget is far below the cutoff."""
    full = Scenario(table([[0.005, inf], [inf, 0.005]] * 12), cutoff=CUTOFF)
    run = Replay(full)
    collect(run, emptied(full), budget=2)
    assert run.log["cost"].sum() > 1.5
    assert run.log["limit"].max() < 0.5


def test_the_leaders_search_and_the_others_are_only_compared():
    """a0 and a1 each solve half of the instances, and the seven others are at least a hundred times slower."""
    rng = np.random.default_rng(0)
    hardness = np.exp(rng.uniform(-6, 4.5, (200, 1)))
    times = hardness * rng.uniform(100, 1000, (200, 9))
    times[np.arange(200), np.arange(200) % 2] = hardness[:, 0]
    filled, _ = collected(Scenario(table(times), cutoff=CUTOFF), 0.1)
    best = filled.performance.min(axis=1)
    assert best[np.isfinite(best)].max() > 20  # One limit for all would be about 7 s.
    assert filled.limits[best < 0.1].max(axis=None) < 2


def test_a_partial_scenario_keeps_all_that_it_had_and_is_not_changed():
    full = with_steps(*niches(30), costs=[0.1, 0.2])
    full.folds = pd.Series(np.arange(30) % 3, full.instances)
    part = full.hide(0.7)
    before = part.performance.copy()
    run = Replay(full)
    filled = collect(run, part, budget=200)
    assert_frame_equal(part.performance, before)
    assert_frame_equal(filled.performance.where(before.notna()), before)
    assert all(np.isnan(before.at[instance, algorithm]) for instance, algorithm, *_ in run.calls)
    assert_frame_equal(filled.feature_costs, full.feature_costs)
    assert filled.steps == full.steps
    assert filled.folds.equals(full.folds)


def test_the_seed_decides_the_runs_and_the_order_of_the_table_does_not():
    turned = Scenario(FULL.performance.iloc[::-1, ::-1], FULL.features, cutoff=CUTOFF)
    logs = []
    for full, seed in [(FULL, 1), (turned, 1), (FULL, 2)]:
        run = Replay(full)
        collect(run, emptied(full), budget=500, random_state=seed)
        logs.append(run.calls)
    assert logs[0] == logs[1] != logs[2]


@pytest.mark.parametrize("kind", [KeyboardInterrupt, OSError])
def test_an_interruption_carries_the_runs_so_far(kind):
    replay = Replay()

    def run(*arguments):
        if len(replay.calls) == 190:
            raise kind
        return replay(*arguments)

    with pytest.raises(kind) as caught:
        collect(run, emptied(FULL), budget=1000)
    assert len(caught.value.scenario.runs) == 190


@pytest.mark.parametrize("answer", [None, nan, -1, "3"])
def test_a_bad_answer_is_named(answer):
    with pytest.raises(InputError, match=r"for 'a.' on 'i...' it returned"):
        collect(lambda *arguments: answer, emptied(FULL), budget=100)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"budget": -1}, "zero or more"),
        ({"budget": nan}, "zero or more"),
        ({"scenario": FULL.performance}, "needs a Scenario"),
        ({"run": None}, "must be a function"),
        ({"costs": pd.Series(1, FULL.algorithms)}, "its own cost"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        collect(**{"run": Replay(), "scenario": FULL, "budget": 1} | arguments)


def test_a_quality_is_collected_at_its_given_costs():
    losses, _ = latent(20, 4)
    costs = pd.Series([1, 1, 2, 2], losses.columns)
    filled = collect(lambda *run: losses.at[run[:2]], Scenario(losses * nan), budget=50, costs=costs)
    assert 48 < filled.performance.count() @ costs <= 50
    assert_frame_equal(filled.performance, Scenario(losses).performance.where(filled.performance.notna()))


def test_a_quality_without_costs_is_timed():
    losses, _ = latent(20, 4)

    def run(instance, algorithm, limit):
        time.sleep(0.02)
        return losses.at[instance, algorithm]

    assert 1 <= collect(run, Scenario(losses * nan), budget=0.1).performance.count().sum() <= 5
