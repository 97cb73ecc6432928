"""Do the initial features group the instances as the runs do? (Mısır and Sebag 2017, section 6.4.1)"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, pairwise_distances, silhouette_score
from sklearn.neighbors import NearestNeighbors

from alors.diagnostics.latent import Latent, Source, feature_space, plane

_MOST_CLUSTERS = 8  # A plot has no more colours that all eyes tell apart.
_MOST_SILHOUETTES = 2000  # instances; the silhouette needs all their distances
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
    spaces = {"initial": feature_space(latent.features), "latent": latent.factors}
    points = pd.DataFrame(index=latent.scenario.instances)
    rows = {}
    for name, space in spaces.items():
        flat = plane(space)
        labels, silhouette = _best_kmeans(flat, random_state)
        points[[f"{name}_x", f"{name}_y"]] = flat
        points[f"{name}_cluster"] = labels + 1
        shown = flat.var(axis=0).sum() / (space.var(axis=0).sum() or np.nan)
        rows[name] = {"clusters": labels.max() + 1, "silhouette": silhouette, "shown": shown}
    table = pd.DataFrame.from_dict(rows, "index").rename_axis("representation")
    agreement = adjusted_rand_score(points["initial_cluster"], points["latent_cluster"])
    overlap, chance_overlap = _overlap(spaces["initial"], spaces["latent"], random_state)
    return Clusters(points, table, agreement, overlap, chance_overlap)


def _best_kmeans(points: np.ndarray, seed: int | None) -> tuple[np.ndarray, float]:
    """The labels with the best silhouette, the largest cluster first; points that coincide make one cluster."""
    points = np.round(points / (np.abs(points).max() or 1), 6)
    most = min(len(np.unique(points, axis=0)), len(points) - 1, _MOST_CLUSTERS)
    trials = [KMeans(count, n_init=4, random_state=seed).fit_predict(points) for count in range(2, most + 1)]
    sample = np.random.default_rng(seed).permutation(len(points))[:_MOST_SILHOUETTES]
    trials = [labels for labels in trials if len(set(labels[sample])) > 1]
    if not trials:
        return np.zeros(len(points), int), np.nan
    distances = pairwise_distances(points[sample])
    scores = [silhouette_score(distances, labels[sample], metric="precomputed") for labels in trials]
    best = trials[int(np.argmax(scores))]
    rank_by_size = np.argsort(-np.bincount(best), kind="stable").argsort()
    return rank_by_size[best], max(scores)


def _overlap(one: np.ndarray, other: np.ndarray, seed: int | None) -> tuple[float, float]:
    """The share of nearest neighbours that two spaces have in common, and that share by chance."""
    rng = np.random.default_rng(seed)
    count = min(_NEIGHBOURS, len(one) - 1)
    in_both = _neighbour_graph(one, count, rng).multiply(_neighbour_graph(other, count, rng))
    return in_both.sum() / (len(one) * count), count / (len(one) - 1)


def _neighbour_graph(space: np.ndarray, count: int, rng: np.random.Generator) -> csr_array:
    # The order is random, or ties would be broken alike in both spaces and pass for agreement.
    order = rng.permutation(len(space))
    graph = NearestNeighbors(n_neighbors=count).fit(space[order]).kneighbors_graph()
    original = order.argsort()
    return graph[original][:, original]
