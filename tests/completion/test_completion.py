from itertools import pairwise, permutations

import numpy as np
import pandas as pd
import pytest
from made_scenarios import latent, runtime, table
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy.optimize import approx_fprime
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from alors import InputError, Scenario
from alors.completion import Bayesian, Completion, LeastSquares, Neighbours, Ranking, neighbours
from alors.completion.least_squares import fold_in
from alors.completion.ranking import NdcgBound


@pytest.fixture(
    params=[Bayesian(random_state=0), LeastSquares(), Neighbours(), Ranking()], ids=lambda m: type(m).__name__
)
def method(request):
    return clone(request.param)


def some_ranks(n=20, m=5):
    rng = np.random.default_rng(0)
    return np.where(rng.random((n, m)) < 0.25, nan, rng.uniform(-1, 1, (n, m)))


def test_two_kinds_of_instance_are_told_apart_by_their_other_runs(method):
    losses = table([[1, 2, 3, 4, 5, 6], [6, 5, 4, 3, 2, 1]] * 10)
    losses.iloc[:2, [0, 5]] = nan
    filled = method.fit(losses).complete().to_numpy()
    assert filled[0, 0] < 3 and filled[0, 5] > 4
    assert filled[1, 0] > 4 and filled[1, 5] < 3


def test_known_cells_and_their_order_are_kept_and_a_failure_is_its_penalty(method):
    runs = runtime(30, 4).hide(0.4).performance.iloc[::-1, ::-1]
    filled = method.fit(Scenario(runs, cutoff=100)).complete()
    assert_frame_equal(filled.where(runs.notna()), runs.replace(inf, 1000))
    assert ((filled >= 0) & (filled <= 1000)).all(axis=None)
    cells = method.uncertainty()[runs.notna().to_numpy().ravel()]
    assert cells["low"].equals(cells["expected"]) and cells["high"].equals(cells["expected"])
    assert_array_equal(cells["chance"], cells["expected"] < 100)


def test_hidden_cells_are_ordered_better_than_by_column_means(method):
    losses = latent(100)[0]
    part = Scenario(losses).hide(0.4).performance
    filled, by_means = method.fit(part).complete(), part.fillna(part.mean())
    errors = [(t.rank(axis=1) - losses.rank(axis=1)).abs().mean(axis=None) for t in (filled, by_means)]
    assert errors[0] < 0.75 * errors[1]


def test_a_lower_product_of_factors_is_a_better_algorithm(method):
    losses = latent(40, 6, noise=0)[0]
    method.fit(Scenario(-losses, maximize=True))
    assert method.instance_factors_.shape == (40, 6)  # never more factors than algorithms
    product = method.instance_factors_ @ method.algorithm_factors_.T
    assert product.corrwith(losses, axis=1).mean() > 0.8


def test_empty_rows_and_columns_get_ordinary_values(method):
    losses = latent(30, 5)[0] + np.arange(5) * 4
    losses.iloc[0], losses["a2"] = nan, nan
    filled = method.fit(losses).complete()
    assert ((filled >= losses.min(axis=None)) & (filled <= losses.max(axis=None))).all(axis=None)
    assert filled.iloc[0, 0] < filled.iloc[0, 4]
    assert filled["a0"].mean() < filled["a2"].mean() < filled["a4"].mean()


@pytest.mark.parametrize("values", [[[3]], [[3, nan]], [[3], [nan]], [[3, 3], [3, nan]], [[3, nan], [nan, 3]]])
def test_one_value_fills_the_table(method, values):
    assert_allclose(method.fit(table(values)).complete(), 3)


def test_units_and_direction_carry_through(method):
    part = Scenario(latent(30, 5)[0]).hide(0.3).performance
    plain, turned = method.fit(part).uncertainty(), method.fit(Scenario(7 - 64 * part, maximize=True)).uncertainty()
    assert_allclose(turned[["expected", "high", "low"]], 7 - 64 * plain[["expected", "low", "high"]], atol=1e-5)


def test_hidden_cells_reach_no_model(method):
    """Hidden runs could leak through the scale, through the cost of a failure, or through their repetitions."""
    losses, features = latent(30, 5)
    losses.iloc[::7, 0] = inf
    runs = losses.stack().rename_axis(["instance", "algorithm"]).reset_index(name="value")
    is_hidden = np.random.default_rng(0).random(len(runs)) < 0.5
    is_hidden[0] = False
    extra = runs.assign(value=99.0)[is_hidden]
    half_failed = runs.iloc[:1].assign(value=0.0)
    with_secrets = Scenario.from_runs(pd.concat([runs, extra, half_failed]), features).hide(is_hidden.reshape(30, 5))
    never_made = runs.assign(value=runs["value"].mask(is_hidden))
    without = Scenario.from_runs(pd.concat([never_made, half_failed]), features)
    assert_frame_equal(method.fit(with_secrets).uncertainty(), method.fit(without).uncertainty(), check_exact=True)
    assert method.complete().max(axis=None) < 99


def test_mistakes(method):
    with pytest.raises(NotFittedError):
        method.complete()
    with pytest.raises(InputError, match="no runs"):
        method.fit(table([[nan]]))
    with pytest.raises(InputError, match="between 0 and 1"):
        method.fit(table([[1, 2]])).uncertainty(80)


@pytest.mark.parametrize(
    "method", [LeastSquares(n_factors=0), Ranking(penalty=-1), Ranking(n_iterations=2.5), Neighbours(n_neighbours=0)]
)
def test_a_senseless_parameter_is_named(method):
    with pytest.raises(InputError, match=repr(method).split("(")[1].split("=")[0]):
        method.fit(table([[1, nan], [1, 2]]))


def test_a_new_method_needs_only_factorize():
    class ColumnMeans(Completion):
        def factorize(self, ranks):
            return np.ones((len(ranks), 1)), np.nanmean(ranks, axis=0)[:, None]

    filled = ColumnMeans().fit(table([[1, 2, 3], [1, 2, 3], [nan, 2, nan]])).complete()
    assert filled.iloc[2].is_monotonic_increasing and filled.iloc[2].is_unique


def test_fold_in_is_a_ridge_regression_on_the_known_cells():
    ranks, factors = some_ranks(), np.random.default_rng(1).normal(size=(5, 2))
    for row, found in zip(ranks, fold_in(ranks, factors, 0.5), strict=True):
        x, y = factors[~np.isnan(row)], row[~np.isnan(row)]
        assert_allclose(found, np.linalg.solve(x.T @ x + 0.5 * np.eye(2), x.T @ y))


def test_least_squares_recovers_a_table_of_rank_one():
    u, v = LeastSquares(n_factors=1, penalty=0).factorize(np.array([[1, 2, 3], [2, 4, 6], [3, 6, nan]]) / 10)
    assert (u @ v.T)[2, 2] == pytest.approx(0.9, abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "misfit", "weight"),
    [(LeastSquares, lambda r, p: np.nansum((r - p) ** 2), 1), (Ranking, lambda r, p: NdcgBound(r)(p)[0], 0.5)],
)
def test_the_objective_falls(kind, misfit, weight):
    ranks, values = some_ranks(), []
    for iterations in (1, 2, 4, 8):
        u, v = kind(n_factors=2, penalty=0.3, n_iterations=iterations).factorize(ranks)
        values.append(misfit(ranks, u @ v.T) + weight * 0.3 * (((u - u.mean(axis=0)) ** 2).sum() + (v**2).sum()))
    assert all(later < earlier for earlier, later in pairwise(values))


def test_the_ranking_loss_is_the_worst_case_over_all_orders_and_bounds_ndcg():
    ranks, discounts = np.array([[-0.75, -0.25, 0.25, 0.75]]), 1 / np.log2(np.arange(4) + 2)
    bound, gains = NdcgBound(ranks), 2 ** (2 * (1 - ranks[0])) - 1
    for predicted in np.random.default_rng(0).normal(0, 0.5, (10, 4)):
        lost = {p: 1 - gains[list(p)] @ discounts / (gains @ discounts) for p in permutations(range(4))}
        value, slope = bound(predicted[None])
        assert value == pytest.approx(max(lost[p] + discounts @ (predicted - predicted[list(p)]) for p in lost))
        assert value >= lost[tuple(predicted.argsort())] - 1e-12
        assert_allclose(slope[0], approx_fprime(predicted, lambda p: bound(p[None])[0]), atol=1e-5)


def test_the_ranking_loss_prefers_no_order_among_ties():
    bound = NdcgBound(np.array([[-2 / 3, 1 / 3, 1 / 3]]))
    assert bound(np.array([[-5, 0.1, 0.0]]))[0] == pytest.approx(bound(np.array([[-5, 0.0, 0.1]]))[0])


def test_neighbours_by_hand_and_in_chunks(monkeypatch):
    u, v = Neighbours().factorize(np.array([[-0.5, 0.5, nan], [-0.5, 0.5, 0.9], [0.5, -0.5, -0.3]]))
    assert (u @ v.T)[0, 2] == pytest.approx((0.9 + 0.3) / 2)  # its one like neighbour, and the column's mean
    whole = Neighbours(n_neighbours=3).factorize(some_ranks())
    monkeypatch.setattr(neighbours, "_CHUNK_CELLS", 50)
    assert_allclose(Neighbours(n_neighbours=3).factorize(some_ranks())[0], whole[0], atol=1e-9)


def hidden_cells(scenario, share):
    part = scenario.hide(share)
    hidden = part.performance.isna().to_numpy().ravel()
    return Bayesian(random_state=0).fit(part).uncertainty()[hidden], scenario.loss.to_numpy().ravel()[hidden]


@pytest.mark.parametrize("share", [0.3, 0.7])
@pytest.mark.parametrize("described", [False, True])
def test_intervals_cover_what_they_claim(share, described):
    losses, features = latent(250)
    cells, truth = hidden_cells(Scenario(losses, features if described else None), share)
    assert 0.74 <= ((cells["low"] <= truth) & (truth <= cells["high"])).mean() <= 0.85


@pytest.mark.parametrize("cutoff", [0.5, 3])
def test_chances_are_calibrated_under_heavy_and_light_censoring(cutoff):
    cells, truth = hidden_cells(Scenario(np.exp(latent(250)[0]), cutoff=cutoff), 0.5)
    chance, solved = cells["chance"].to_numpy(), truth < cutoff
    assert np.abs(np.bincount((chance * 9.99).astype(int), chance - solved)).sum() / len(chance) < 0.05
    assert np.mean((chance - solved) ** 2) < 0.6 * solved.var()


def test_a_timeout_is_only_a_lower_bound():
    """a1 takes ten times as long as a0, and mostly times out. Where a0 is slow, a1 has no chance at all."""
    times = np.geomspace(1, 90, 60)[:, None] * [1, 10, 1.1]
    times[[2, 57], 1] = nan
    chance = Bayesian(random_state=0).fit(Scenario(table(times), cutoff=100)).uncertainty()["chance"]
    assert chance["i002", "a1"] > 0.95 and chance["i057", "a1"] < 0.05


def test_features_are_a_prior_for_rows_with_few_runs():
    losses, features = latent()
    errors = []
    for described in (features, None):
        cells, truth = hidden_cells(Scenario(losses, described), 0.8)
        errors.append(np.mean((cells["expected"] - truth) ** 2))
    assert errors[0] < 0.8 * errors[1]


def test_noise_is_not_taken_for_structure():
    cells, truth = hidden_cells(Scenario(table(np.random.default_rng(0).normal(size=(100, 10)))), 0.5)
    assert np.mean((cells["expected"] - truth) ** 2) < 1.1 * truth.var()


@pytest.mark.parametrize("shape", [np.exp, lambda x: -np.exp(x), np.sinh])
def test_heavy_tails_of_a_quality_do_not_blur_the_order(shape):
    losses = shape(3 * latent(100)[0])
    part = Scenario(losses).hide(0.4)
    cells = Bayesian(random_state=0).fit(part).uncertainty(level=0.01)["low"].unstack()
    assert cells.corrwith(losses, axis=1, method="spearman").mean() > 0.85


@pytest.mark.parametrize("size", [0.003, 0.02])
def test_small_differences_are_found_beside_large_ones_between_instances(size):
    """As in bin packing, an instance sets the level of all its values, and the algorithms differ by a sliver of it."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(600, 5))
    level = np.exp(0.35 * (features[:, 0] + rng.normal(size=600)))
    differences = np.linspace(0, 2, 6) + 0.7 * features[:, 1:3] @ rng.normal(size=(2, 6)) + rng.normal(0, 0.5, (600, 6))
    values = level[:, None] * (1 + size * differences)
    part = Scenario(table(values), table(features, columns="f")).hide(0.8, 0)
    picks = Bayesian(random_state=0).fit(part).complete().to_numpy().argmin(axis=1)
    regrets = values - values.min(axis=1, keepdims=True)
    assert regrets[np.arange(600), picks].mean() < regrets.mean(axis=0).min()
