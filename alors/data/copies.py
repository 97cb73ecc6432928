"""Instances that are copies of each other, and so must not lie on both sides of a split.

Exact copies have the same features and the same runs. Near copies lie far closer to each other, by their features,
than to any other instance, and their runs agree up to the noise of a rerun.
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
    """A label that identical rows share, if they hold a number that no other row has in its column.

    Without such a number, as where every run failed, rows may well be equal by coincidence.
    """
    table = pd.concat([scenario.performance, scenario.features], axis=1, ignore_index=True)
    labels = pd.factorize(pd.util.hash_pandas_object(table, index=False))[0]
    _, firsts, sizes = np.unique(labels, return_index=True, return_counts=True)
    distinctive = np.zeros(len(firsts), bool)
    if sizes.max() > 1:
        for _, column in table.iloc[firsts].select_dtypes("number").items():
            distinctive |= (np.isfinite(column) & ~column.duplicated(keep=False)).to_numpy()
    distinctive &= scenario.performance.iloc[firsts].notna().any(axis=1).to_numpy()
    return _apart_unless(distinctive[labels], labels, scenario.instances)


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
        copied[copied] = _runs_agree(scenario, copied, labels[copied])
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


def _runs_agree(scenario: Scenario, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each of these rows, whether the runs of all rows with its label vary no more than reruns do."""
    values = _comparable_runs(scenario)
    sets = values[rows].groupby(labels)
    variances = sets.var()  # NaN for an algorithm that ran on fewer than two instances of the set
    usual = variances.notna() @ values.var().fillna(0)
    agree = variances.sum(axis=1) < _RERUN_NOISE**2 * usual
    return agree.loc[labels].to_numpy()


def _comparable_runs(scenario: Scenario) -> pd.DataFrame:
    """Losses on a scale on which a rerun's noise is about even: for times, the logarithm up to the cutoff."""
    objective = scenario.objective
    loss = scenario.loss
    if not objective.is_runtime:
        return loss / (loss.abs().max(axis=None) or 1)
    return np.log1p(1000 * (loss / objective.time_limit).clip(upper=1))  # Times below 0.1% of it count alike.
