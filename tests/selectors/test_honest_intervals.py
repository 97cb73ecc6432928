"""Absurd features, unfamiliar instances, families, twins and missing runs do not fool the model."""

import sys

import numpy as np
import pytest
from made_scenarios import CUTOFF, quick, runtime, table, winners

from alors import Alors, DataWarning, Scenario


def coverage(model, fresh):
    cells = model.uncertainty(fresh.features)
    loss = fresh.loss.to_numpy().ravel()
    return ((cells["low"] <= loss) & (loss <= cells["high"])).mean()


@pytest.mark.parametrize("value", [1e9, -1e9, sys.float_info.max])
def test_one_absurd_instance_is_named_and_changes_no_other_pick(value):
    train = runtime(90)
    train.features.loc["i007"] = value
    train.features.loc[["i010", "i011"], "f1"] = np.nan
    with pytest.warns(DataWarning, match="'i007'"):
        model = quick().fit(train)
    fresh = runtime(30, seed=1)
    assert model.recommend(fresh.features).tolist() == winners(fresh)


def sized(low, high, seed):
    rng = np.random.default_rng(seed)
    size = rng.uniform(low, high, (200, 1))
    times = (size / 100) ** np.array([1.0, 1.5, 2.0]) * [0.3, 0.1, 0.03] * rng.lognormal(0, 0.2, (200, 3))
    return Scenario(table(times), table(size, columns="size"), cutoff=CUTOFF)


def test_features_far_outside_the_training_range_are_named_and_widen_the_intervals():
    model = Alors(random_state=0).fit(sized(100, 1000, 0))
    assert 0.72 < coverage(model, sized(100, 1000, 1)) < 0.88
    with pytest.warns(DataWarning, match="'size0' lie far outside"):
        assert coverage(model, sized(10_000, 100_000, 2)) > 0.8
    with pytest.warns(DataWarning, match="far outside"):
        assert np.isfinite(model.uncertainty([sys.float_info.max])).all(axis=None)


def families(count, size, seed):
    rng = np.random.default_rng(seed)
    family = np.repeat(np.arange(count), size)
    times = table(np.exp(rng.normal(2, 1, (count, 4))[family] + rng.normal(0, 0.1, (len(family), 4))))
    features = table(rng.normal(size=(count, 5))[family] + rng.normal(0, 0.05, (len(family), 5)), columns="f")
    return Scenario(times, features, cutoff=CUTOFF, groups=table(family[:, None])["a0"])


def test_intervals_hold_on_new_families():
    covered = [coverage(quick().fit(families(30, 8, seed)), families(200, 1, 99)) for seed in range(3)]
    assert 0.72 < np.mean(covered) < 0.9


def test_guesses_made_from_features_earn_the_features_no_trust():
    """Completion copies each run to the rows with similar features, which then seem to foresee it."""
    trusts = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        noise = Scenario(table(rng.normal(size=(150, 8))), table(rng.normal(size=(150, 3)), columns="f"))
        trusts.append(quick().fit(noise.hide(0.7, seed)).model_.predictor.calibration.trust)
    assert np.mean(trusts) < 0.15


def test_a_run_tells_nearly_all_about_a_near_identical_algorithm():
    rng = np.random.default_rng(0)
    times = rng.lognormal(1, 1, (260, 8))
    times[:, 1] = times[:, 0] * rng.lognormal(0, 0.02, 260)
    runs = table(times)
    model = quick(cutoff=1000).fit(None, runs[:200])
    predicted = model.predict(runs=runs[200:][["a0"]])["a1"]
    assert np.median(np.abs(np.log(predicted / runs["a1"][200:]))) < 0.02
