"""What a fitted cold start keeps: a way from encoded features to latent factors, and to similar training instances."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from alors.data.encoder import compressed


class Locator(Protocol):
    def factors(self, features: np.ndarray) -> np.ndarray:
        """Instances × latent factors."""

    def weights(self, features: np.ndarray) -> np.ndarray:
        """Instances × training instances; each row sums to one."""


@dataclass(frozen=True, eq=False, repr=False)
class Trees:
    """Regression trees whose leaves weight the training instances (Meinshausen 2006).

    The nodes of all trees are numbered in one sequence, in which children follow their parents.

    Attributes
    ----------
    roots : ndarray
        Each tree's first node.
    children, feature, threshold, leaf : ndarray
        For each node: its two children, its split, and its number among the leaves. A leaf is its own child.
    members, starts : ndarray
        The training instances of leaf l are `members[starts[l]:starts[l + 1]]`.
    training_factors : ndarray
        The training instances' latent factors.
    """

    roots: np.ndarray
    children: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    leaf: np.ndarray
    members: np.ndarray
    starts: np.ndarray
    training_factors: np.ndarray

    def leaves(self, features: np.ndarray) -> np.ndarray:
        """Instances × trees: the leaf that each reaches. All instances walk down all trees at once."""
        nodes = np.tile(self.roots, len(features))
        row_starts = np.repeat(np.arange(len(features)) * features.shape[1], len(self.roots))
        values = features.ravel()
        children = self.children.ravel()
        walking = np.arange(len(nodes))
        while len(walking):
            here = nodes[walking]
            goes_right = values[row_starts[walking] + self.feature[here]] > self.threshold[here]
            below = children[2 * here + goes_right]
            nodes[walking] = below
            walking = walking[below > here]
        return self.leaf[nodes].reshape(len(features), len(self.roots))

    def weights(self, features: np.ndarray) -> np.ndarray:
        """Each tree shares its weight evenly among the members of the instance's leaf."""
        leaves = self.leaves(features).ravel()
        sizes = self.starts[leaves + 1] - self.starts[leaves]
        visit = np.repeat(np.arange(len(leaves)), sizes)
        place_in_leaf = np.arange(len(visit)) - (np.cumsum(sizes) - sizes)[visit]
        members = self.members[self.starts[leaves][visit] + place_in_leaf]
        width = len(self.training_factors)
        cells = visit // len(self.roots) * width + members
        weights = np.bincount(cells, 1 / sizes[visit], len(features) * width) / len(self.roots)
        return weights.reshape(len(features), width)

    def factors(self, features: np.ndarray) -> np.ndarray:
        return self._leaf_factors[self.leaves(features)].mean(axis=1)

    @cached_property
    def _leaf_factors(self) -> np.ndarray:
        sums = [np.add.reduceat(factor[self.members], self.starts[:-1]) for factor in self.training_factors.T]
        return np.column_stack(sums) / np.diff(self.starts)[:, None]

    def check(self, n_features: int) -> None:
        """Refuse trees in which a walk would not end in a leaf with members."""
        nodes = np.arange(len(self.leaf))[:, None]
        is_leaf = (self.children == nodes).all(axis=1)
        is_fork = ((self.children > nodes) & (self.children < len(nodes))).all(axis=1)
        rules = [
            (is_leaf | is_fork).all(),
            _within(self.roots, len(nodes)),
            _within(self.feature, n_features),
            _within(self.leaf[is_leaf], len(self.starts) - 1),
            _within(self.members, len(self.training_factors)),
            _within(self.starts, len(self.members) + 1),
            (np.diff(self.starts) > 0).all(),
        ]
        if not all(rules):
            raise ValueError("its trees are malformed")


def _within(positions: np.ndarray, length: int) -> bool:
    return bool(((positions >= 0) & (positions < length)).all())


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A neural network with one hidden layer of rectified units."""

    hidden_weights: np.ndarray
    hidden_biases: np.ndarray
    output_weights: np.ndarray
    output_biases: np.ndarray

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        hidden = np.maximum(inputs @ self.hidden_weights + self.hidden_biases, 0)
        return hidden @ self.output_weights + self.output_biases


@dataclass(frozen=True, eq=False, repr=False)
class Nearest:
    """A regression to a point in the latent space. The √n training instances nearest to the point stand for it.

    All instances that are as near as the last of them count too.
    """

    regression: Callable[[np.ndarray], np.ndarray]
    training_factors: np.ndarray

    def factors(self, features: np.ndarray) -> np.ndarray:
        return self.regression(compressed(features))

    def weights(self, features: np.ndarray) -> np.ndarray:
        count = int(np.sqrt(len(self.training_factors)))
        is_near = self._within_reach(self.factors(features), count)
        return is_near / is_near.sum(axis=1, keepdims=True)

    def _within_reach(self, points: np.ndarray, count: int) -> np.ndarray:
        lengths = (self.training_factors**2).sum(axis=1)
        distances = lengths - 2 * points @ self.training_factors.T  # squared, less a constant for each point
        reach = np.partition(distances, count - 1, axis=1)[:, [count - 1]]
        return distances <= reach + 1e-9 * lengths.max()
