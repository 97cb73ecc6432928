"""Data that used to flatter a selector: copies, families, stopped runs, and runs that are missing for a reason."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from made_scenarios import CUTOFF, niches, runtime, table
from sklearn.neighbors import KNeighborsRegressor

from alors import DataWarning, InputError, Scenario, evaluate, evaluate_completion, evaluate_plans
from alors.completion import LeastSquares
from alors.evaluation.missing_runs import why_missing

NEAREST = KNeighborsRegressor(1)


def scenario_of(times, features, **options):
    return Scenario(table(times), table(features, columns="f"), cutoff=CUTOFF, **options)


def noise(rows, seed=0, **options):
    """Runs that the features say nothing about. Equal entries of `rows` are copies."""
    rng = np.random.default_rng(seed)
    count = max(rows) + 1
    return scenario_of(np.exp(rng.normal(3, 1.5, (count, 4)))[rows], rng.normal(size=(count, 5))[rows], **options)


def test_copies_stay_in_one_fold_and_noise_is_not_praised():
    originals = np.repeat(np.arange(60), 3)
    result = evaluate(noise(originals), NEAREST, folds=3)
    assert (result.picks["fold"].groupby(originals).nunique() == 1).all()
    assert not result.beats_single_best
    assert "180 instances have exact or near copies" in str(result)


def test_given_folds_are_kept_but_copies_across_them_do_not_train():
    scenario = noise(np.repeat(np.arange(60), 3))
    folds = pd.Series(np.arange(180) % 5, scenario.instances)
    nearest = evaluate(scenario, NEAREST, folds=folds)
    assert nearest.picks["fold"].tolist() == folds.tolist()
    assert nearest.gap > 0.8 and "180 test instances have an exact or near copy" in nearest.notes[0]


def test_plans_from_elsewhere_earn_no_win_by_copies():
    scenario = noise(np.repeat(np.arange(60), 3), folds=pd.Series(np.arange(180) % 5, table(np.ones((180, 1))).index))
    plans = {instance: [best] for instance, best in scenario.loss.idxmin(axis=1).items()}
    assert "rests on copies" in evaluate_plans(scenario, plans).verdict


def test_a_real_gain_survives_a_few_copies_across_given_folds():
    runs, features = niches(90)
    rows = [*range(90), 0]
    folds = pd.Series(np.arange(91) // 31, table(np.zeros((91, 1))).index)
    result = evaluate(scenario_of(runs.to_numpy()[rows], features.to_numpy()[rows], folds=folds), NEAREST)
    assert result.beats_single_best
    assert "2 test instances have an exact or near copy" in result.notes[0]


def test_four_families_cannot_show_a_win():
    scenario = runtime()
    result = evaluate(scenario, NEAREST, groups=pd.Series(np.arange(60) // 15, scenario.instances))
    assert result.gap < 0.1
    assert "too few instances or groups to tell" in result.verdict
    assert not result.beats_single_best


def test_a_constant_pick_does_not_win_because_the_single_best_flips_between_folds():
    """a is better in one fold and b in the other, so each fold's single best is the wrong one."""
    first_fold = np.arange(40) < 20
    times = np.column_stack([np.where(first_fold, 1, 5), np.where(first_fold, 5, 1)]) + np.arange(40)[:, None] / 100
    scenario = Scenario(table(times), folds=pd.Series(first_fold, table(times).index))
    result = evaluate_plans(scenario, {instance: ["a0"] for instance in scenario.instances})
    assert result.interval()[1] < 1
    assert "within the noise of choosing that one in training" in result.verdict


def test_completion_gets_no_credit_for_noise():
    result = evaluate_completion(Scenario(table(np.random.default_rng(0).random((200, 10)))), shares=[0.8], repeats=1)
    assert result.table["high"].item() < 1
    assert not result.beats_column_means
    assert "not clearly better than column means" in result.verdict


def test_completion_gets_credit_for_structure_that_holds_across_families():
    rng = np.random.default_rng(0)
    runs = table(rng.normal(size=(150, 2)) @ rng.normal(size=(2, 12)))
    low_rank = Scenario(runs, groups=pd.Series(np.arange(150) // 3, runs.index))
    assert "beats the single best and column means" in evaluate_completion(low_rank, shares=[0.6], repeats=1).verdict


def test_completion_gets_no_credit_for_what_holds_only_within_a_family():
    rng = np.random.default_rng(0)
    family = np.repeat(np.arange(30), 8)
    runs = table(rng.normal(size=(30, 6))[family] + rng.normal(0, 0.4, (240, 6)))
    scenario = Scenario(runs, table(family[:, None], columns="f"), groups=pd.Series(family, runs.index))
    assert "others of an instance's family" in evaluate_completion(scenario, shares=[0.7], repeats=1).verdict


class Recording(LeastSquares):
    seen: ClassVar = []

    def fit(self, scenario):
        self.seen.append(scenario)
        return super().fit(scenario)


def test_a_copy_does_not_give_away_a_hidden_run():
    evaluate_completion(noise(np.repeat(np.arange(20), 2)), Recording(), shares=[0.5], repeats=1)
    hidden = Recording.seen[-1].performance.isna().to_numpy()
    assert hidden.any()
    assert (hidden[::2] == hidden[1::2]).all()


@pytest.fixture(scope="module")
def stopped():
    runs = pd.DataFrame({"cut": np.inf, "quick": 2.0, "slow": 50.0}, ["x", "t"])
    return Scenario(runs, cutoff=100, limits=pd.DataFrame({"cut": 10, "quick": 100, "slow": 100}, runs.index))


@pytest.mark.parametrize(
    ("plan", "loss", "unknown"),
    [
        ([["cut", 10], "slow"], 60, False),  # Within its limit, the run is known not to finish.
        ([["cut", 10]], 1000, False),
        (["quick", "cut"], 2, False),  # It is never reached.
        ([["slow", 45], ["slow", 46], "cut"], 1000, False),  # Less than its limit is left.
        ([["cut", 11], "slow"], 60, True),
        (["cut"], 12, True),  # The limit is paid, and then the best known run stands in.
    ],
    ids=str,
)
def test_a_stopped_run_is_known_only_up_to_its_limit(stopped, plan, loss, unknown):
    with pytest.warns(DataWarning, match="stopped before the cutoff"):
        row = evaluate_plans(stopped, {"x": plan}).picks.loc["x"]
    assert (row["performance"], row["unknown"]) == (loss, unknown)


def test_two_time_limits_give_a_warning_and_no_win():
    """a0 always takes about 20 s, and is best. A quarter of the instances were run with a limit of 10 s."""
    rng = np.random.default_rng(0)
    times = np.where(rng.random((300, 3)) < 0.6, rng.uniform(1, 8, (300, 3)), np.inf)
    times[:, 0] = rng.uniform(15, 25, 300)
    features = rng.normal(size=(300, 3))
    limits = np.where(features[:, :1] < -0.7, 10.0, CUTOFF) * np.ones(3)
    scenario = scenario_of(np.where(times < limits, times, np.inf), features, limits=table(limits))
    with pytest.warns(DataWarning, match="every run was stopped are left out"):
        result = evaluate(scenario, folds=3)
    assert not result.beats_single_best
    assert result.picks["single_best"].max() < scenario.penalty
    assert len(result.picks) == scenario.loss.notna().any(axis=1).sum() < 300


def test_a_gain_that_holds_however_the_stopped_runs_end_is_a_win():
    runs, features = niches(90)
    limits = pd.DataFrame(30.0, runs.index, runs.columns)
    with pytest.warns(DataWarning, match="stopped"):
        scenario = Scenario(runs.mask(runs > 30, np.inf), features, cutoff=CUTOFF, limits=limits)
        result = evaluate_plans(scenario, {instance: [pick] for instance, pick in runs.idxmin(axis=1).items()})
    assert result.beats_single_best


def test_a_random_pick_among_stopped_runs_has_no_score():
    runs, features = niches(30)
    with pytest.warns(DataWarning, match="stopped"):
        result = evaluate(Scenario(runs.mask(runs > 30, np.inf), features, cutoff=CUTOFF, limits=30), NEAREST, folds=3)
    assert result.table.loc["random pick"].isna().all()  # The finished runs alone would make it the virtual best.
    assert "nan" not in str(result).lower()


def test_stopped_runs_alone_cannot_be_scored():
    scenario = Scenario(table(np.full((4, 2), np.inf)), cutoff=CUTOFF, limits=1)
    for protocol in (evaluate, evaluate_completion):
        with pytest.raises(InputError, match="nothing to score"):
            protocol(scenario)


@pytest.fixture(scope="module")
def failures_left_blank():
    """a0 always takes about 20 s; a1 and a2 are quicker on half the instances each, but fail on 40%."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(300, 1))
    quick = np.column_stack([features < 0, features > 0])
    others = np.where(quick, rng.uniform(1, 3, (300, 2)), rng.uniform(50, 90, (300, 2)))
    others[rng.random((300, 2)) < 0.4] = np.nan
    return scenario_of(np.column_stack([rng.uniform(15, 25, 300), others]), features)


def test_runs_missing_for_a_reason_give_a_warning_and_no_win(failures_left_blank):
    with pytest.warns(DataWarning, match="missing for a reason.*The figures assume"):
        result = evaluate(failures_left_blank, NEAREST, folds=3)
        completion = evaluate_completion(failures_left_blank, shares=[0.8], repeats=1)
    assert result.interval()[1] < 1
    assert "only if the unknown runs turn out well" in result.verdict
    assert "beats" not in completion.verdict


@pytest.mark.parametrize(
    ("missing", "sign"),
    [
        (lambda loss, x, draws: draws < [0, 0.4, 0.4], "some algorithms lack far more"),
        (lambda loss, x, draws: (x[:, :1] * 3).astype(int) == range(3), "the features tell"),
        (lambda loss, x, draws: draws < loss.mean(axis=1, keepdims=True) - 0.3, "the results on an instance tell"),
    ],
)
def test_each_sign_of_missing_for_a_reason(missing, sign):
    rng = np.random.default_rng(0)
    loss = rng.random((400, 1)) + rng.normal(0, 0.05, (400, 3))
    features = rng.random((400, 2))
    scenario = Scenario(table(loss), table(features, columns="f")).hide(missing(loss, features, rng.random((400, 3))))
    assert sign in why_missing(scenario, scenario.instances.to_series())


def test_runs_missing_by_chance_show_no_sign_and_allow_a_win():
    scenario = runtime(120)
    for seed in range(40):
        assert why_missing(scenario.hide(0.2 + seed / 60, seed), scenario.instances.to_series()) is None
    assert evaluate(scenario.hide(0.3), NEAREST, folds=3).beats_single_best


def test_the_cost_of_a_failed_quality_run_comes_from_the_training_part_alone():
    penalties = []

    class Spy:
        def fit(self, scenario):
            penalties.append(scenario.loss.to_numpy().max())

        def recommend(self, features):
            return ["a"] * len(features)

    runs = pd.DataFrame({"a": [np.inf, 1, np.inf, 1], "b": [2, 3, 40, 50]})
    evaluate(Scenario(runs, folds=pd.Series([1, 1, 2, 2])), Spy())
    assert penalties == [50, 3]


def test_a_single_best_that_few_instances_chose_is_no_yardstick():
    times = table([[9.0, 1.0]] + [[1.0 + k / 100, 9.0] for k in range(40)])
    with pytest.warns(DataWarning, match="leave out only 1"):
        result = evaluate_plans(Scenario(times, cutoff=CUTOFF), {instance: ["a0"] for instance in times.index[1:]})
    assert result.gap == 0 and not result.beats_single_best
