"""Stopped runs are censored at their own limit, repetitions give a chance, and all answers read one distribution."""

import numpy as np
import pandas as pd
import pytest
from made_scenarios import CUTOFF, quick, runtime, table
from numpy import inf
from pandas.testing import assert_frame_equal

from alors import Alors, DataWarning, Scenario
from alors.completion import Bayesian, LeastSquares
from alors.selectors import SingleBest
from aslib_loaders import load_example, load_tables


def learnable(n, seed):
    """Four algorithms and four features: the higher feature j, the faster algorithm j."""
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(n, 4))
    times = np.exp(2.5 - 1.5 * features + rng.normal(0, 0.4, (n, 4)))
    return Scenario(table(times), table(features, columns="f"), cutoff=CUTOFF)


@pytest.fixture(scope="module")
def model():
    return quick().fit(learnable(300, 0))


def stopped_picks(picks, limit):
    return pd.DataFrame({"instance": picks.index, "algorithm": picks.to_numpy(), "value": inf, "limit": limit})


def test_nine_successes_in_ten_are_a_chance_and_a_rerun_replaces_a_stopped_run():
    rows = [("x", "flaky", k, 1.0, "ok") for k in range(9)] + [("x", "flaky", 9, CUTOFF, "timeout")]
    rows += [("x", "rerun", 0, 5.0, "timeout"), ("x", "rerun", 1, 20.0, "ok"), ("x", "slow", 0, 90.0, "ok")]
    runs = pd.DataFrame(rows, columns=["instance", "algorithm", "repetition", "time", "status"])
    with pytest.warns(DataWarning, match="has 1 of 'repetition'"), pytest.warns(DataWarning, match="stopped"):
        scenario = load_tables(runs, cutoff=CUTOFF)
    cells = quick().fit(scenario).completion_.uncertainty().loc["x"]
    assert cells.loc["flaky", ["expected", "chance", "low"]].tolist() == pytest.approx([100.9, 0.9, 1])
    assert cells.loc["rerun"].tolist() == [20, 1, 20, 20]


def test_a_stopped_repetition_beside_a_finished_one_is_evidence():
    runs = runtime(40).runs.to_frame()
    twice = pd.DataFrame({"instance": "x", "algorithm": "a0", "value": [2, inf], "limit": 10})
    cell = Bayesian(random_state=0).fit(Scenario.from_runs(pd.concat([runs, twice]), cutoff=CUTOFF)).uncertainty()
    assert 0.6 < cell.loc[("x", "a0"), "chance"] < 0.9


def test_a_run_that_was_stopped_at_once_changes_no_pick(model):
    features = learnable(100, 1).features
    cold = model.recommend(features)
    runs = stopped_picks(cold, 0.001).rename(columns={"limit": "time"}).drop(columns="value").assign(status="timeout")
    with pytest.warns(DataWarning, match="stopped"):
        runs = load_tables(runs, cutoff=CUTOFF)
    assert runs.loss.isna().all(axis=None)
    assert model.recommend(features, runs).equals(cold)


def test_the_longer_a_run_lasted_the_worse_its_prospects(model):
    features = learnable(20, 1).features
    cold = model.recommend(features)
    cells = list(cold.items())
    after = [model.uncertainty(features, stopped_picks(cold, limit)).loc[cells] for limit in (1, 20, 99)]
    assert after[0]["chance"].mean() > after[1]["chance"].mean() > 0.3
    assert after[2]["chance"].max() < 0.1
    assert after[1]["low"].min() >= 20 - 1e-6
    assert (model.recommend(features, stopped_picks(cold, 99)) != cold).mean() > 0.8


@pytest.mark.parametrize("selector", [quick(), quick(completion=LeastSquares()), SingleBest()], ids=repr)
def test_a_steady_algorithm_is_not_blamed_for_a_limit_below_its_time(selector):
    """a0 always takes about 20 s. The others are quick on 60% and else never finish. A quarter had a limit of 10 s."""
    rng = np.random.default_rng(0)
    times = np.where(rng.random((300, 3)) < 0.6, rng.uniform(1, 8, (300, 3)), inf)
    times[:, 0] = rng.uniform(15, 25, 300)
    features = table(rng.normal(size=(300, 3)), columns="f")
    limits = table(np.where(features[["f0"]] < -0.7, 10, CUTOFF).repeat(3, axis=1))
    selector.fit(Scenario(table(times), features, cutoff=CUTOFF, limits=limits))
    assert (selector.recommend(table(rng.normal(size=(500, 3)), columns="f")) == "a0").mean() > 0.95


def test_completion_puts_stopped_runs_above_their_limits_and_tells_which_would_finish():
    full = learnable(300, 0)
    limits = table(np.random.default_rng(0).choice([3, CUTOFF], (300, 4)))
    part = Scenario(full.performance, full.features, cutoff=CUTOFF, limits=limits)
    stopped = part.stopped.to_numpy().ravel()
    cells = Bayesian(random_state=0).fit(part).uncertainty()[stopped]
    finishes = np.isfinite(full.performance).to_numpy().ravel()[stopped]
    assert cells["low"].min() >= 3 - 1e-6
    assert cells["chance"].mean() == pytest.approx(finishes.mean(), abs=0.08)
    risks = 1 - cells["chance"]
    assert risks[~finishes].mean() > 2 * risks[finishes].mean()


def test_success_is_not_promised_far_beyond_the_longest_limit():
    """Half of the instances take under a second, and the others were stopped after five."""
    rng = np.random.default_rng(0)
    features = table(rng.random((60, 2)), columns="f")
    times = table(rng.uniform(0.1, 0.9, (60, 2))).mask(features["f0"] > 0.5, inf, axis=0)
    model = quick().fit(Scenario(times, features, cutoff=1000, limits=5))
    hard = features[features["f0"] > 0.6]
    warm = model.uncertainty(hard, stopped_picks(model.recommend(hard), 5))
    for cells in (model.completion_.uncertainty().loc[hard.index], model.uncertainty(hard), warm):
        assert 0.1 < cells["chance"].mean() < 0.8


def test_chances_of_stopped_runs_are_near_the_share_that_would_finish():
    full = load_example()
    part = Scenario(full.performance, full.features, cutoff=full.cutoff, limits=full.cutoff / 15)
    stopped = part.stopped.to_numpy().ravel()
    chances = Bayesian(random_state=0).fit(part).uncertainty()["chance"][stopped]
    assert chances.mean() == pytest.approx(full.solved.to_numpy().ravel()[stopped].mean(), abs=0.15)


def test_a_longer_rerun_supersedes_a_stopped_run_in_an_update(tmp_path):
    full = runtime(30)
    model = quick().fit(Scenario(full.performance, full.features, cutoff=CUTOFF, limits=10))
    model.save(tmp_path / "model")
    model = Alors.load(tmp_path / "model")
    assert model.scenario_.stopped.loc["i000", "a1"]
    model.update(pd.DataFrame({"instance": ["i000"], "algorithm": "a1", "value": inf, "limit": 30}))
    assert model.scenario_.limits.loc["i000", "a1"] == 30
    model.update(pd.DataFrame({"a1": [60]}, ["i000"]))
    model.update(pd.DataFrame({"instance": ["i000"], "algorithm": "a1", "value": inf, "limit": 10}))
    assert model.complete().loc["i000", "a1"] == 60


def test_a_table_of_only_stopped_runs_gives_finite_answers():
    scenario = Scenario(table(np.full((6, 2), inf)), cutoff=CUTOFF, limits=table([[1, 50]] * 6))
    assert np.isfinite(quick().fit(scenario).uncertainty()).all(axis=None)


@pytest.mark.parametrize("par", [1, 2, 10])
def test_every_answer_fits_the_others(par):
    example = load_example().with_par(par)
    new = example.subset(example.instances[::8])
    model = quick().fit(example.subset(example.instances.drop(new.instances)).hide(0.7))
    warm = new.hide(0.8)
    tables = [model.completion_.uncertainty(), model.uncertainty(new), model.uncertainty(new, warm)]
    for cells in tables:
        failures = (1 - cells["chance"]) * example.penalty
        slack = 0.01 * example.penalty
        assert cells["expected"].between(failures - slack, failures + cells["chance"] * example.cutoff + slack).all()
        assert (cells["high"][cells["chance"] < 0.9] == example.penalty).all()
        assert (cells["high"][cells["chance"] > 0.9] <= example.cutoff).all()
    completed = tables[0]["expected"].unstack()
    assert_frame_equal(model.complete().sort_index().sort_index(axis=1), completed)
    assert model.predict(new).idxmin(axis=1).tolist() == model.recommend(new).tolist()


def test_a_lower_par_takes_more_risk():
    """a0 takes 1 s but fails on a fifth, and a1 takes 90 s: 41 against 90 under PAR2, and 201 under PAR10."""
    runs = table([[1, 90]] * 40 + [[inf, 90]] * 10)
    assert Alors(cutoff=CUTOFF, par=2).fit(None, runs).predict().iloc[0].tolist() == pytest.approx([40.8, 90])
    assert Alors(cutoff=CUTOFF, par=2).fit(None, runs).recommend().item() == "a0"
    assert Alors(cutoff=CUTOFF).fit(None, runs).recommend().item() == "a1"


def test_an_instance_with_only_stopped_runs_favours_no_algorithm():
    """a0 is quicker wherever a run finishes. On twice as many instances it was stopped late, and a1 at once."""
    runs = table([[1, 3], [2, 6]] * 10 + [[inf, inf]] * 40)
    limits = table([[CUTOFF, CUTOFF]] * 20 + [[90, 1.5]] * 40)
    expected = quick().fit(Scenario(runs, cutoff=CUTOFF, limits=limits)).predict().iloc[0]
    assert expected["a1"] - expected["a0"] == pytest.approx(1)
    assert expected["a0"] > 30
