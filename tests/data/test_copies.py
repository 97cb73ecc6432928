"""Which instances count as copies, and which are only alike."""

import numpy as np
import pandas as pd
import pytest
from made_scenarios import table

from alors import Scenario
from alors.data.copies import find_copies, instance_groups

ORIGINALS = np.repeat(np.arange(40), 3)


def noise(features=5, n=40, seed=0):
    rng = np.random.default_rng(seed)
    return np.exp(rng.normal(3, 1.5, (n, 4))), rng.normal(size=(n, features))


def scenario_of(times, features, **options):
    return Scenario(table(times), table(features, columns="f"), cutoff=100, **options)


def labels(groups):
    return pd.factorize(groups)[0].tolist()


@pytest.mark.parametrize("count", [0, 1, 5, 40])
def test_exact_copies_are_found(count):
    times, features = noise(count)
    times[:, 0] = np.arange(40) + 1.0
    assert labels(find_copies(scenario_of(times[ORIGINALS], features[ORIGINALS]))) == ORIGINALS.tolist()


@pytest.mark.parametrize(("count", "jitter"), [(1, 1e-9), (2, 1e-5), (5, 0.01), (40, 0.01), (5, 0)])
def test_reruns_with_nearly_the_same_features_are_found(count, jitter):
    rng = np.random.default_rng(1)
    times, features = (part[ORIGINALS] for part in noise(count))
    reruns = scenario_of(times * rng.lognormal(0, 0.05, times.shape), features + rng.normal(0, jitter, features.shape))
    assert labels(find_copies(reruns)) == ORIGINALS.tolist()


@pytest.mark.parametrize("count", [1, 2, 10])
def test_close_neighbours_in_a_dense_table_are_no_copies(count):
    _, features = noise(count, n=500)
    smooth = np.exp(features[:, :1] * [1, -1, 0.5])
    assert find_copies(scenario_of(smooth, features)).is_unique


def test_the_same_features_with_other_runs_are_no_copies():
    assert find_copies(scenario_of(noise(n=120)[0], noise()[1][ORIGINALS])).is_unique


def test_rows_that_are_equal_by_coincidence_are_no_copies():
    coarse = np.random.default_rng(0).integers(2, size=(100, 4))
    assert find_copies(Scenario(table(coarse))).is_unique
    two_kinds = np.tile([[1.5, 7.0], [9.0, 2.5]], (20, 1))
    assert find_copies(scenario_of(two_kinds, two_kinds)).is_unique


def test_missing_and_extreme_features_do_no_harm():
    times, features = noise()
    features[0, 0] = np.finfo(float).max
    features[1, 0] = -np.finfo(float).max
    features[2:9, 1] = np.nan
    assert labels(find_copies(scenario_of(times[ORIGINALS], features[ORIGINALS]))) == ORIGINALS.tolist()


def test_a_copy_joins_two_families_whatever_the_order():
    rows = [*range(12), 0]
    times, features = (part[rows] for part in noise())
    families = pd.Series(np.arange(13) // 5, table(times).index)
    scenario = scenario_of(times, features, groups=families)
    groups = instance_groups(scenario)
    assert groups.tolist() == ["i000"] * 5 + ["i005"] * 5 + ["i000"] * 3
    assert instance_groups(scenario.subset(scenario.instances[::-1])).sort_index().equals(groups)


@pytest.mark.parametrize("noise_of_runs", [0.02, 0.2])
@pytest.mark.parametrize("sizes", [2.0 ** np.arange(8), np.arange(1.0, 21)], ids=["doubling", "even"])
def test_independent_instances_of_one_size_are_no_copies(sizes, noise_of_runs):
    rng = np.random.default_rng(0)
    size = np.repeat(sizes, 8)
    times = 0.3 * size[:, None] ** [1.0, 1.3, 1.6] * rng.lognormal(0, noise_of_runs, (len(size), 3))
    features = np.column_stack([size, (400 * size + rng.normal(0, 3, len(size))).round()])
    assert find_copies(scenario_of(times, features)).is_unique
    assert find_copies(scenario_of(times, features[:, :1])).is_unique


def test_independent_instances_on_a_grid_of_settings_are_no_copies():
    size, density = (np.repeat(grid.ravel(), 5) for grid in np.meshgrid([1, 2, 4, 8, 16], [0.2, 0.4, 0.6, 0.8]))
    times = np.column_stack([size * density, size / density]) * np.random.default_rng(0).lognormal(0, 0.1, (100, 2))
    assert find_copies(scenario_of(times, np.column_stack([size, density]))).is_unique


def test_the_same_runs_are_copies_even_if_the_features_were_measured_again():
    twice = np.repeat(np.arange(40), 2)
    times = np.random.default_rng(0).uniform(1, 90, (40, 3))
    assert labels(find_copies(scenario_of(times[twice], noise(n=80)[1]))) == twice.tolist()
