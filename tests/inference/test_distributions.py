"""The normal distribution in NumPy, and the beliefs that are built on it."""

import numpy as np
import pytest
from made_scenarios import table
from numpy.testing import assert_allclose
from scipy import special, stats

from alors import Scenario
from alors.completion.observations import Observations
from alors.inference import normal
from alors.inference.belief import Belief

TIMES = table(np.random.default_rng(0).lognormal(3, 2, (400, 5)))
SCALE = Observations.of(Scenario(TIMES, cutoff=100, par=2)).scale


def test_the_normal_distribution_agrees_with_scipy():
    z = np.random.default_rng(0).uniform(-30, 36, 2000)
    assert_allclose(normal.log_tail(z), special.log_ndtr(-z), atol=1e-9)
    assert_allclose(normal.cdf(z), special.ndtr(z), rtol=1e-4, atol=1e-9)
    shares = np.linspace(1e-6, 1 - 1e-6, 999)
    assert_allclose(normal.quantile(shares), special.ndtri(shares), atol=1e-7)


@pytest.mark.parametrize(("low", "high"), [(-np.inf, np.inf), (-np.inf, -12), (9, np.inf), (-1, 0.5), (20, 20.5)])
def test_truncated_quantiles_hold_far_into_either_tail(low, high):
    shares = np.linspace(0.01, 0.99, 21)
    found = normal.truncated_quantile(shares, np.array(low), np.array(high))
    assert_allclose(found, stats.truncnorm.ppf(shares, low, high), atol=1e-4)


def test_censored_evidence_moves_a_gaussian_to_its_truncated_moments():
    bounds = np.array([-3.0, 0.0, 2.0, 15.0])
    _, slope, curvature = normal.evidence(bounds, np.array(True), np.zeros(4), np.ones(4))
    assert_allclose(slope, stats.truncnorm.mean(bounds, np.inf), rtol=1e-6)
    assert_allclose(1 - curvature, stats.truncnorm.var(bounds, np.inf), rtol=1e-4)


def test_an_impossible_bound_gives_finite_evidence():
    assert np.isfinite(normal.evidence(np.array([40.0, 1e4]), np.array(True), np.zeros(2), np.ones(2))).all()


@pytest.mark.parametrize("limit", [np.nan, 1, 30, 99])
@pytest.mark.parametrize("mean", [-1.5, 0.3, 2.0])
def test_draws_agree_with_the_expected_loss_the_chance_and_the_interval(mean, limit):
    count = 4000
    belief = Belief.gaussian(SCALE, np.full(count, mean), 0.7, SCALE.floor(np.array(limit, float)))
    draws = belief.quantile((np.arange(count) + 0.5) / count)
    assert not draws.min() < limit - 1e-6
    assert np.isfinite(draws).mean() == pytest.approx(belief.chance[0], abs=1e-3)
    losses = belief.penalised(draws)
    assert losses.mean() == pytest.approx(belief.loss[0], rel=0.03)
    low, high = belief.interval(0.8)
    covered = ((low <= losses) & (losses <= high)).mean()
    assert covered == pytest.approx(max(0.8, 1 - belief.chance[0]), abs=0.01)


def test_the_scale_recovers_the_distribution_from_stopped_runs():
    """Half of the runs had a limit of 10 s. Read as failures, they would put far too few runs below the cutoff."""
    limits = table(np.where(np.random.default_rng(1).random(TIMES.shape) < 0.5, 10, 100))
    censored = Observations.of(Scenario(TIMES, cutoff=100, limits=limits)).scale
    assert censored.failure_score == pytest.approx((np.log(100) - 3) / 2, abs=0.1)
    assert censored.score(np.array(50.0)) == pytest.approx((np.log(50) - 3) / 2, abs=0.1)
