"""Instances that are copies of each other, and so must not lie on both sides of a split.

Exact copies have the same runs. Near copies lie far closer to each other, by their features, than to any other
instance, and their runs agree up to the noise of a rerun, which is better than their size alone would explain.
"""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from alors.data.scenario import Scenario

# A table that only repeats this few rows lists kinds of instances, which new instances will be of too.
_MOST_KINDS = 5
# More instances than this with the same features are also taken for a kind, unless their runs are identical.
_MOST_NEAR_COPIES = 20
# Near copies are at least this many times closer to each other than to the next instance.
_ISOLATION = 10
# Among random points in d dimensions, a pair is r times closer with a chance of r⁻ᵈ. Few features need a larger r.
_COINCIDENCE = 1e-4
# The runs of near copies vary by at most this share of the standard deviation over all instances.
_RERUN_NOISE = 0.25
# A tree finds neighbours quickly only in few dimensions, and a random projection keeps a tenfold ratio visible.
_DIMENSIONS = 6
# More instances than this with the same runs but other features are of one kind.
_MOST_WITH_OTHER_FEATURES = 3
# Features that vary in so few ways give only a size, or the settings of a generator, which many instances can share.
_FEW_WAYS = 3
_NEARLY_ALL = 0.9  # of a variance


def instance_groups(scenario: Scenario, groups: pd.Series | None = None) -> pd.Series:
    """Each instance's group: its family, merged with its copies and their families.

    The families are `groups`, or else the scenario's own. A group is named after its first instance in sorted order.
    """
    families = scenario.groups if groups is None else groups
    return merged_groups(find_copies(scenario), families)


def find_copies(scenario: Scenario) -> pd.Series:
    """For each instance, the first in sorted order of its exact and near copies, which is itself if it has none."""
    copies = merged_groups(_exact_copies(scenario), _near_copies(scenario))
    if copies.nunique() <= min(_MOST_KINDS, len(copies) / 2):
        return scenario.instances.to_series(name="group")
    return copies


def find_copies_across(first: Scenario, second: Scenario) -> tuple[pd.Series, pd.Series]:
    """For the instances of each scenario, a label that copies share across the two. One name is one instance."""
    numbered = pd.RangeIndex(len(first.instances) + len(second.instances)).astype(str)
    performance = pd.concat([first.performance.mask(first.stopped), second.performance.mask(second.stopped)])
    features = pd.concat([first.features, second.features], join="inner").set_axis(numbered)
    both = Scenario(performance.set_axis(numbered), features, first.maximize, first.cutoff)
    labels = merged_groups(find_copies(both), performance.index.to_series(numbered)).set_axis(performance.index)
    return labels.iloc[: len(first.instances)], labels.iloc[len(first.instances) :]


def merged_groups(first: pd.Series, second: pd.Series | None) -> pd.Series:
    """The groups in which instances that share a label in either series are together."""
    codes = pd.factorize(first)[0]
    if second is not None:
        other_codes = len(first) + pd.factorize(second.loc[first.index])[0]
        codes = _components(codes, other_codes, 2 * len(first))[codes]
    names = first.index.to_numpy(object)
    order = first.index.argsort()
    leaders = pd.Series(order).groupby(codes[order]).first()
    return pd.Series(names[leaders.loc[codes]], first.index, name="group")


def _components(starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    """A label for each node of the graph with these edges; connected nodes share one."""
    graph = coo_array((np.ones(len(starts), bool), (starts, ends)), (size, size))
    return connected_components(graph, directed=False)[1]


def _exact_copies(scenario: Scenario) -> pd.Series:
    """A label that instances share if they have the same features and runs, or several runs that no other has."""
    runs = scenario.performance
    with_features, own_numbers = _equal_rows(runs, scenario.features)
    exact = _apart_unless(own_numbers > 0, with_features, scenario.instances)
    by_runs, own_numbers = _equal_rows(runs)
    are_few = np.bincount(by_runs)[by_runs] <= _MOST_WITH_OTHER_FEATURES
    return merged_groups(exact, _apart_unless(are_few & (own_numbers > 1), by_runs, scenario.instances))


def _equal_rows(runs: pd.DataFrame, features: pd.DataFrame | None = None) -> tuple[np.ndarray, np.ndarray]:
    """A label that equal rows share, and how many of each row's results no other row has in that column.

    Without such a result, as where every run failed, rows may well be equal by coincidence.
    """
    table = pd.concat([runs, features], axis=1, ignore_index=True)
    labels = pd.factorize(pd.util.hash_pandas_object(table, index=False))[0]
    firsts = np.unique(labels, return_index=True)[1]
    own_numbers = np.zeros(len(firsts), int)
    if len(firsts) < len(labels):
        for _, column in runs.iloc[firsts].items():
            own_numbers += (np.isfinite(column) & ~column.duplicated(keep=False)).to_numpy()
    return labels, own_numbers[labels]


def _near_copies(scenario: Scenario) -> pd.Series | None:
    """A label that near copies share, or None if no numeric feature varies."""
    numbers = scenario.features.select_dtypes("number").sort_index(axis=1)
    numbers = numbers.loc[:, numbers.max() > numbers.min()]
    if numbers.empty:
        return None
    isolation = max(_ISOLATION, _COINCIDENCE ** (-1 / numbers.shape[1]))
    labels = _isolated_sets(_points(numbers), isolation)
    sizes = np.bincount(labels)[labels]
    copied = (sizes > 1) & (sizes <= _MOST_NEAR_COPIES)
    if copied.any():
        copied[copied] = _runs_agree(_comparable_runs(scenario), numbers, copied, labels)
    return _apart_unless(copied, labels, scenario.instances)


def _apart_unless(together: np.ndarray, labels: np.ndarray, instances: pd.Index) -> pd.Series:
    """The labels where `together` holds, and elsewhere a label for each instance alone."""
    return pd.Series(np.where(together, labels, -1 - np.arange(len(labels))), instances)


def _points(numbers: pd.DataFrame) -> np.ndarray:
    """The features on a common scale on which heavy tails do not dominate, in a few dimensions."""
    rng = np.random.default_rng(0)
    count = numbers.shape[1]
    directions = np.eye(count) if count <= _DIMENSIONS else rng.normal(size=(count, _DIMENSIONS))
    points = np.zeros((len(numbers), directions.shape[1]))
    for column, direction in zip(numbers.to_numpy().T, directions, strict=True):
        with np.errstate(over="ignore"):
            deviations = column - np.nanmedian(column)
            scaled = deviations / np.nanmedian(np.abs(deviations[deviations != 0]))
        points += np.outer(np.arcsinh(np.nan_to_num(scaled)), direction)
    return points


def _isolated_sets(points: np.ndarray, isolation: float) -> np.ndarray:
    """A label that points share if they are equal, or `isolation` times closer to each other than to the next."""
    distinct, position = np.unique(points, axis=0, return_inverse=True)
    position = position.ravel()
    if len(distinct) < 3:
        return position
    count = min(_MOST_NEAR_COPIES + 1, len(distinct))
    distances, neighbours = KDTree(distinct).query(distinct, count, eps=1)  # Within a factor of two, for speed.
    jumps = distances[:, 1:] > isolation * distances[:, :-1]  # The first neighbour of a point is itself.
    before_a_jump = np.logical_or.accumulate(jumps[:, ::-1], axis=1)[:, ::-1]
    rows, places = np.nonzero(before_a_jump)
    return _components(rows, neighbours[rows, places], len(distinct))[position]


def _runs_agree(values: pd.DataFrame, numbers: pd.DataFrame, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each of these rows, whether the runs of all rows with its label vary no more than reruns do."""
    variances = values[rows].groupby(labels[rows]).var()  # NaN for an algorithm that ran on fewer than two of a set
    usual = variances.notna() @ (values.var().fillna(0) * _share_beyond_size(values, numbers, labels))
    agree = variances.sum(axis=1) < _RERUN_NOISE**2 * usual
    return agree.loc[labels[rows]].to_numpy()


def _share_beyond_size(values: pd.DataFrame, numbers: pd.DataFrame, labels: np.ndarray) -> float:
    """The share of the runs' variance in which two instances cannot agree just by having the same size.

    Where the features give little but a size, it is what a smooth function of them leaves, and zero if that is small.
    """
    ranks = numbers.groupby(labels).mean().rank(pct=True)
    ways, strengths, _ = np.linalg.svd((ranks - ranks.mean()).fillna(0), full_matrices=False)
    count = np.searchsorted(np.cumsum(strengths**2), _NEARLY_ALL * (strengths**2).sum()) + 1
    if count > _FEW_WAYS:
        return 1.0
    design = np.column_stack([np.ones(len(ways)), ways[:, :count], ways[:, :count] ** 2])
    means = values.groupby(labels).mean()
    spread = (means - means.mean()).fillna(0).to_numpy()
    left = spread - design @ np.linalg.lstsq(design, spread, rcond=None)[0]
    share = (left**2).sum() / max((spread**2).sum(), np.finfo(float).tiny)
    return float(share) if share > 1 - _NEARLY_ALL else 0.0


def _comparable_runs(scenario: Scenario) -> pd.DataFrame:
    """Losses on a scale on which a rerun's noise is about even: for times, the logarithm up to the cutoff."""
    objective = scenario.objective
    loss = scenario.loss
    if not objective.is_runtime:
        return loss / (loss.abs().max(axis=None) or 1)
    return np.log1p(1000 * (loss / objective.time_limit).clip(upper=1))  # Times below 0.1% of it count alike.
