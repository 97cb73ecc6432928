"""The built-in features "graph". They describe the simple graph that is left without directions, loops and repeats."""

import math
from typing import NamedTuple

import numpy as np

from alors.features.connections import Edges, component_roots, connection_features
from alors.features.graph_files import read_edges
from alors.features.summaries import distinct, ratio, renumbered, share, spread

_POWER_ITERATIONS = 20
# Counting triangles takes more than linear time in general. So a method is used only within its budget for each edge.
_PATHS_PER_EDGE = 200
_MULTIPLICATIONS_PER_EDGE = 100_000
_CELLS_PER_EDGE = 200
_PATHS_AT_ONCE = 1 << 18


class Graph(NamedTuple):
    edges: Edges  # Without the isolated vertices.
    weights: np.ndarray  # The greatest, where an edge is repeated.
    vertices: int
    loops: int


def read(path: str) -> Graph:
    ends, weights, vertices = read_edges(path)
    loops = ends[:, 0] == ends[:, 1]
    numbers, joined = renumbered(ends[~loops].ravel())
    keys = _keys(numbers[::2], numbers[1::2], joined)
    pairs, pair = np.unique(keys, return_inverse=True)
    greatest = np.full(len(pairs), -np.inf)
    np.maximum.at(greatest, pair, weights[~loops])
    return Graph(Edges(pairs // joined, pairs % joined, joined), greatest, vertices, len(distinct(ends[loops, 0])))


def sizes(graph: Graph) -> dict[str, float]:
    """The degrees are those of the vertices that have edges."""
    degrees = graph.edges.degrees()
    ordered = np.sort(degrees) if len(degrees) else np.zeros(1)
    frequencies = np.bincount(degrees)
    shares = frequencies[frequencies > 0] / max(len(degrees), 1)
    return {
        "vertices": graph.vertices,
        "edges": len(graph.weights),
        "density": ratio(len(graph.weights), math.comb(graph.vertices, 2)),
        "loop_share": ratio(graph.loops, graph.vertices),
        "isolated_share": ratio(graph.vertices - len(degrees), graph.vertices),
        "leaf_share": share(degrees == 1),
        "odd_degree_share": share(degrees % 2 == 1),
        **spread("degree", degrees),
        **{f"degree_percentile_{percent}": ordered[len(ordered) * percent // 100] for percent in (10, 50, 90)},
        "degree_entropy": -(shares * np.log2(shares)).sum(),
        "assortativity": _assortativity(graph.edges, degrees),
        "negative_weight_share": share(graph.weights < 0),
        "distinct_weights": len(distinct(graph.weights)),
        **spread("weight", np.abs(graph.weights)),
    }


def structure(graph: Graph) -> dict[str, float]:
    edges = graph.edges
    degrees = edges.degrees()
    triangles = _triangles(edges, degrees)
    paths = degrees * (degrees - 1) / 2
    return {
        **connection_features(edges, np.zeros(len(edges.first), int)),
        "bipartite_share": share(_in_bipartite_component(edges)),
        "spectral_radius": _spectral_radius(edges),
        "triangles": triangles.sum() / 3,
        "transitivity": ratio(triangles.sum(), paths.sum()),
        "clustering": ratio(math.fsum(triangles / np.maximum(paths, 1)), edges.vertices),
        **spread("core_number", _core_numbers(edges, degrees)),
    }


def _keys(first: np.ndarray, second: np.ndarray, vertices: int) -> np.ndarray:
    """One number for each edge, whose quotient and remainder are its lesser and its greater end."""
    return np.minimum(first, second) * vertices + np.maximum(first, second)


def _assortativity(edges: Edges, degrees: np.ndarray) -> float:
    """The correlation of the degrees at the two ends of an edge. Whole numbers keep it exact."""
    own = degrees.astype(object)
    ends, first, second = (sum(own**power) for power in (1, 2, 3))
    products = sum(own * edges.neighbour_sums(degrees).astype(np.int64).astype(object))
    return ratio(ends * products - first**2, ends * second - first**2)


def _in_bipartite_component(edges: Edges) -> np.ndarray:
    """In the double cover, a vertex is joined to its own copy only if its component has an odd cycle."""
    first, second, count = edges
    cover = Edges(np.concatenate([first, second]), np.concatenate([second, first]) + count, 2 * count)
    roots = component_roots(cover)
    return roots[:count] != roots[count:]


def _spectral_radius(edges: Edges) -> float:
    """A lower bound that power iteration gives."""
    vector = np.ones(edges.vertices)
    length = 0.0
    for _ in range(_POWER_ITERATIONS):
        vector = edges.neighbour_sums(vector)
        length = math.sqrt(np.square(vector).sum())
        vector = vector / length
    return length


def _triangles(edges: Edges, degrees: np.ndarray) -> np.ndarray:
    """How many triangles each vertex is in; or NaN for a graph that is too large and dense for both methods."""
    count = edges.vertices
    if count**3 <= _MULTIPLICATIONS_PER_EDGE * len(edges.first) and count**2 <= _CELLS_PER_EDGE * len(edges.first):
        adjacent = np.zeros((count, count), np.float32)
        adjacent[edges.first, edges.second] = adjacent[edges.second, edges.first] = 1
        return (adjacent @ adjacent * adjacent).sum(axis=1, dtype=float) / 2
    if np.minimum(degrees[edges.first], degrees[edges.second]).sum() > _PATHS_PER_EDGE * len(edges.first):
        return np.full(count, np.nan)
    return _closed_paths(edges, degrees)


def _closed_paths(edges: Edges, degrees: np.ndarray) -> np.ndarray:
    """With each edge directed to its end of higher degree, a triangle is one path u → v → w with an edge u → w."""
    count = edges.vertices
    rank = np.argsort(np.argsort(degrees, kind="stable"))
    keys = np.sort(_keys(rank[edges.first], rank[edges.second], count))
    tail, head = np.divmod(keys, count)
    starts = np.searchsorted(tail, np.arange(count + 1))
    paths = np.diff(starts)[head]
    triangles = np.zeros(count)
    for batch in np.array_split(np.arange(len(keys)), paths.sum() // _PATHS_AT_ONCE + 1):
        edge = np.repeat(batch, paths[batch])
        offset = np.arange(len(edge)) - np.repeat(np.cumsum(paths[batch]) - paths[batch], paths[batch])
        last = head[starts[head[edge]] + offset]
        closing = tail[edge] * count + last
        closed = keys.take(np.searchsorted(keys, closing), mode="clip") == closing
        np.add.at(triangles, np.concatenate([tail[edge][closed], head[edge][closed], last[closed]]), 1.0)
    return triangles[rank]


def _core_numbers(edges: Edges, degrees: np.ndarray) -> np.ndarray:
    """For each vertex, the greatest k such that it is in a subgraph with no degree below k."""
    order = np.argsort(np.concatenate([edges.first, edges.second]), kind="stable")
    neighbours = np.concatenate([edges.second, edges.first])[order]
    starts = np.append(0, np.cumsum(degrees)).tolist()
    cores = degrees.tolist()
    buckets: list[list[int]] = [[] for _ in range(max(cores, default=0) + 1)]
    for vertex, degree in enumerate(cores):
        buckets[degree].append(vertex)
    for level, bucket in enumerate(buckets):
        # Removing a vertex lowers its neighbours, and may add them to this very bucket.
        for vertex in (member for member in bucket if cores[member] == level):
            for neighbour in neighbours[starts[vertex] : starts[vertex + 1]].tolist():
                if cores[neighbour] > level:
                    cores[neighbour] -= 1
                    buckets[cores[neighbour]].append(neighbour)
    return np.array(cores)
