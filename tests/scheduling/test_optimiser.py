"""The optimiser and its tuning, on plain arrays."""

import numpy as np
import pytest
from numpy import inf

from alors.data.objective import Objective
from alors.scheduling.chances import penalised, risk
from alors.scheduling.costs import Recorded
from alors.scheduling.plan import Action
from alors.scheduling.player import Replay, play_lanes
from alors.scheduling.policy import Opening, Policy
from alors.scheduling.schedules import PlanTerms, static_schedule
from alors.scheduling.tuning import tuned


def policy_for(times, par=10, **parameters):
    return Policy(Objective(100.0, par=par), np.arange(len(times)), np.array(times, float), **parameters)


def expected_loss(policy, weights, lanes):
    """The mean over instances of the loss of their lanes on the sample, under their weights."""
    on_every_row = [
        [Action(action.name[:, None], np.reshape(action.budget, (-1, 1))) for action in lane.actions()]
        for lane in lanes
    ]
    finish = play_lanes(on_every_row, Replay(policy.times), cutoff=1)
    return (weights * penalised(finish, policy.objective.par)).sum(axis=1).mean()


@pytest.mark.parametrize("seed", range(30))
def test_the_expected_loss_does_not_rise_with_more_cores(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(5, 120), rng.integers(3, 12)
    times = np.exp(rng.normal(-1.5, 1.5, (shape[0], 1)) + rng.normal(0, rng.uniform(0.3, 3), shape))
    policy = policy_for(np.where(times > 1, inf, times), par=rng.choice([1, 2, 10]))
    weights = policy.weights(rng.dirichlet(np.full(shape[0], 0.2), 40))
    picks = (weights @ risk(policy.times, policy.objective.par)).argmin(axis=1)
    plans = [policy.informed(weights, picks, cores, Opening(0)) for cores in range(1, min(shape[1], 5) + 1)]
    losses = [expected_loss(policy, weights, lanes) for lanes in plans]
    assert np.all(np.diff(losses) <= 1e-9)


def test_a_cheaper_failure_buys_less_insurance():
    times = [[0.7, inf]] * 19 + [[inf, 0.03]]
    plans = [static_schedule(policy_for(times, par), PlanTerms(["a", "b"])) for par in (100, 1)]
    assert [list(dict(plan.hedges)) for plan in plans] == [["b"], []]


def test_a_main_algorithm_that_is_usually_quick_runs_before_the_hedges():
    times = [[0.001, inf]] * 15 + [[inf, 0.05]] * 5
    plan = static_schedule(policy_for(times), PlanTerms(["a", "b"]))
    assert [action.name for action in plan.actions()] == ["a", "b", "a"]
    assert plan.hedges[0][1] <= 1 < 5 < plan.hedges[1][1]


def test_lanes_share_the_short_runs():
    times = np.where(np.eye(6), 0.1, inf)
    plan = static_schedule(policy_for(times), PlanTerms(list("abcdef"), cores=2))
    names = [{action.name for action in lane.actions()} for lane in plan.per_core]
    assert sorted([*names[0], *names[1]]) == list("abcdef")


def test_keeping_some_algorithms_renumbers_and_drops_presolvers():
    policy = policy_for(np.ones((2, 4))).with_openings([Opening(0, [(1, 0.01), (3, 0.02)], 0.9)])
    assert policy.keeping(np.array([0, 2, 3])).opening(1) == Opening(0, [(2, 0.02)], 0.9)


def test_a_gain_that_needs_no_feature_cost_is_no_saving():
    paid = np.array([[3.0, 3.0, 3.0]])
    assert Recorded(np.ones((1, 1)), {}, {}, np.zeros(1)).safe_saving(paid, np.array([[0.0, 2.0, -2.0]])).tolist() == [
        3,
        1,
        3,
    ]


def test_related_instances_count_as_one_piece_of_evidence():
    gains = np.repeat([1.0, -0.5], 50)
    apart, together = (Recorded(np.ones((100, 1)), {}, {}, groups) for groups in (np.arange(100), np.arange(100) // 50))
    assert apart.safe_saving(gains, 0 * gains) == pytest.approx(0.25 - 0.075)
    assert together.safe_saving(gains, 0 * gains) < 0


def test_unlucky_held_out_picks_do_not_make_a_plan_give_up_cheap_features(monkeypatch):
    monkeypatch.setattr("alors.scheduling.policy._SQUARE_PENALTY", inf)
    times = np.tile([0.8, inf, inf], (40, 1))
    recorded = Recorded(times, {"step": np.full(40, 0.001)}, {}, np.arange(40))
    picks = (np.arange(40) < 5).astype(int)
    policy = policy_for(times)
    assert tuned(policy, ["step"], recorded, np.ones((40, 40)), picks).opening(1).static_lanes == 0
