"""Features of how the parts of an instance hang together, as the vertices of a graph."""

from typing import NamedTuple, Self

import numpy as np

from alors.features.summaries import distinct_share, ratio, spread

_REFINEMENTS = 3


class Edges(NamedTuple):
    """An undirected graph, with each edge once. Every vertex has an edge."""

    first: np.ndarray
    second: np.ndarray
    vertices: int

    @classmethod
    def between(cls, left: np.ndarray, right: np.ndarray) -> Self:
        """The bipartite graph whose two sides are each numbered from 0 without gaps. The left side comes first."""
        lefts = int(left.max(initial=-1)) + 1
        return cls(left, right + lefts, lefts + int(right.max(initial=-1)) + 1)

    def degrees(self) -> np.ndarray:
        return np.bincount(np.concatenate([self.first, self.second]), minlength=self.vertices)

    def neighbour_sums(self, values: np.ndarray) -> np.ndarray:
        """For each vertex, the sum of its neighbours' values."""
        at_first = np.bincount(self.first, values[self.second], self.vertices)
        return at_first + np.bincount(self.second, values[self.first], self.vertices)


def connection_features(edges: Edges, edge_colours: np.ndarray, colours: np.ndarray | None = None) -> dict[str, float]:
    """Components, neighbourhoods and symmetry. Colours are what else tells edges and vertices apart."""
    roots = component_roots(edges)
    sizes = np.bincount(roots)
    degrees = edges.degrees()
    return {
        "components": int(np.count_nonzero(sizes)),
        "largest_component_share": ratio(sizes.max(initial=0), edges.vertices),
        "distinguishable_share": distinct_share(_refined(edges, edge_colours, degrees if colours is None else colours)),
        **spread("neighbour_degree", edges.neighbour_sums(degrees) / degrees),
    }


def component_roots(edges: Edges) -> np.ndarray:
    """For each vertex, the least vertex of its component. The number of rounds grows with the logarithm of the size."""
    roots = np.arange(edges.vertices)
    first, second = edges.first, edges.second
    while len(first):
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(further := roots[roots], roots):
            roots = further
        apart = roots[first] != roots[second]
        first, second = roots[first[apart]], roots[second[apart]]
    return roots


def _refined(edges: Edges, edge_colours: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Colour refinement: two vertices end with the same colour if their surroundings look the same."""
    colours = hashed(colours)
    edge_colours = hashed(edge_colours)
    for _ in range(_REFINEMENTS):
        sums = colours.copy()
        np.add.at(sums, edges.first, hashed(colours[edges.second] + edge_colours))
        np.add.at(sums, edges.second, hashed(colours[edges.first] + edge_colours))
        colours = hashed(sums)
    return colours


def colours_of(*columns: np.ndarray) -> np.ndarray:
    """A colour for each row of numbers. Only their first seven digits count, since tools write more or fewer."""
    colours = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        rounded = (np.clip(column, -1e38, 1e38) + 0.0).astype(np.float32)  # Adding zero turns -0.0 into 0.0.
        colours = hashed(colours + rounded.view(np.uint32))
    return colours


def hashed(numbers: np.ndarray) -> np.ndarray:
    """The mixing function of SplitMix64. A sum of its values tells one multiset of whole numbers from another."""
    bits = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
