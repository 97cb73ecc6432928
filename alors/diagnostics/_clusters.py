"""Do the initial features group the instances as the runs do? (Mısır and Sebag 2017, section 6.4.1)"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, pairwise_distances, silhouette_score
from sklearn.neighbors import NearestNeighbors

from alors.diagnostics._latent import Latent, Source, plane, unit_columns
from alors.support.numerics import known_mean

_MOST_CLUSTERS = 8
_MOST_SILHOUETTES = 2000
_NEIGHBOURS = 10


@dataclass(frozen=True)
class Clusters:
    """The initial and the latent representation, side by side.

    Attributes
    ----------
    points : DataFrame
        A row per instance: `x`, `y` and `cluster`, each with the prefixes `initial_` and `latent_`.
    spaces : DataFrame
        For each representation, the number of `clusters`, their `silhouette`, and the share of the variance that is
        `shown` in the plane.
    agreement : float
        The adjusted Rand index of the two clusterings: 1 if they are the same, 0 if unrelated.
    overlap, chance_overlap : float
        The share of an instance's ten nearest neighbours that both representations have, before they are mapped to
        the plane; and what unrelated ones would share.
    """

    points: pd.DataFrame
    spaces: pd.DataFrame
    agreement: float
    overlap: float
    chance_overlap: float


def compare_clusters(source: Source, *, random_state: int | None = 0) -> Clusters:
    """Map both representations to the plane by classical MDS, and run K-means there with K chosen by silhouette.

    `source` is a scenario or a fitted `Alors`. Numeric features enter as ranks, so that no heavy tail rules the map.
    """
    latent = Latent.of(source)
    spaces = {"initial": _initial(latent.features), "latent": latent.factors}
    points, rows = pd.DataFrame(index=latent.scenario.instances), {}
    for name, space in spaces.items():
        flat = plane(space)
        labels, silhouette = _best_kmeans(flat, random_state)
        points[f"{name}_x"], points[f"{name}_y"], points[f"{name}_cluster"] = *flat.T, labels + 1
        shown = flat.var(axis=0).sum() / (space.var(axis=0).sum() or np.nan)
        rows[name] = {"clusters": labels.max() + 1, "silhouette": silhouette, "shown": shown}
    agreement = adjusted_rand_score(points["initial_cluster"], points["latent_cluster"])
    table = pd.DataFrame.from_dict(rows, "index").rename_axis("representation")
    return Clusters(points, table, agreement, *_overlap(list(spaces.values()), random_state))


def _initial(features: pd.DataFrame) -> np.ndarray:
    ranked = (c.rank() if pd.api.types.is_numeric_dtype(c) else c for _, c in features.items())
    table = np.hstack([unit_columns(column) for column in ranked])
    return np.where(np.isnan(table), known_mean(table, 0), table)


def _best_kmeans(points: np.ndarray, seed: int | None) -> tuple[np.ndarray, float]:
    """The labels with the best silhouette, the largest cluster first; points that coincide make one cluster."""
    points = np.round(points / (np.abs(points).max() or 1), 6)
    sample = np.random.default_rng(seed).permutation(len(points))[:_MOST_SILHOUETTES]
    distances, most = pairwise_distances(points[sample]), min(len(np.unique(points, axis=0)), len(points) - 1)
    trials = [
        KMeans(k, n_init=4, random_state=seed).fit_predict(points) for k in range(2, min(most, _MOST_CLUSTERS) + 1)
    ]
    trials = [labels for labels in trials if np.ptp(labels[sample])]
    if not trials:
        return np.zeros(len(points), int), np.nan
    scores = [silhouette_score(distances, labels[sample], metric="precomputed") for labels in trials]
    best = trials[int(np.argmax(scores))]
    return np.argsort(-np.bincount(best), kind="stable").argsort()[best], max(scores)


def _overlap(spaces: list[np.ndarray], seed: int | None) -> tuple[float, float]:
    # Each space in an order of its own, or ties would be broken alike in both and pass for agreement.
    rng, n = np.random.default_rng(seed), len(spaces[0])
    k, graphs = min(_NEIGHBOURS, n - 1), []
    for space in spaces:
        order = rng.permutation(n)
        graph = NearestNeighbors(n_neighbors=k).fit(space[order]).kneighbors_graph()
        graphs.append(graph[order.argsort()][:, order.argsort()])
    return graphs[0].multiply(graphs[1]).sum() / (n * k), k / (n - 1)
