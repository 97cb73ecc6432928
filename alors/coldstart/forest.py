"""A forest from features to latent factors, kept as plain arrays."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import check_random_state

from alors.coldstart.base import ColdStart, Neighbourhoods, equal_weights
from alors.errors import InputError, require_counts, require_known

_SAMPLE_SHARE = 0.8
_CHUNK = 2000


class Forest(ColdStart):
    """Regression trees whose leaves weight the training instances (Meinshausen 2006).

    Parameters
    ----------
    n_trees : int, optional
        By default 100, and up to 300 on small tables, where they are cheap and their noise matters.
    min_leaf : int, optional
        The fewest instances in a leaf. By default 2, and more on tables with over 5,000 instances.
    max_features : float
        The share of the features that each split tries.
    max_samples : int
        Each tree grows on 80% of the instances, drawn without replacement, but on no more than this.
    splitter : {"random", "best"}
        Random thresholds give extremely randomised trees (Geurts et al. 2006), the best ones a random forest.
    """

    def __init__(
        self,
        *,
        n_trees: int | None = None,
        min_leaf: int | None = None,
        max_features: float = 0.33,
        max_samples: int = 20_000,
        splitter: str = "random",
        random_state: int | None = None,
    ) -> None:
        self.n_trees = n_trees
        self.min_leaf = min_leaf
        self.max_features = max_features
        self.max_samples = max_samples
        self.splitter = splitter
        self.random_state = random_state

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self._neighbourhoods(features).average(self.factors_)

    def _fit_held_out(self, features: np.ndarray, factors: np.ndarray) -> Neighbourhoods:
        features, n = np.ascontiguousarray(features, np.float32), len(features)
        n_trees = int(np.clip(100_000 // n, 100, 300)) if self.n_trees is None else self.n_trees
        require_counts(n_trees=n_trees, min_leaf=self.min_leaf or 1, max_samples=self.max_samples)
        require_known([self.splitter], ["random", "best"], "splitter")
        if not 0 < self.max_features <= 1:
            raise InputError(f"max_features must be a share above 0 and up to 1, not {self.max_features!r}")
        rng = check_random_state(self.random_state)
        size = max(1, min(int(_SAMPLE_SHARE * n), self.max_samples))
        in_bag = np.array([rng.permutation(n) < size for _ in range(n_trees)]).T
        # Rounding keeps floating-point dust, as from a change of units, from deciding between equal splits.
        targets = np.round(factors / (np.abs(factors).max() or 1) * 2**16)
        trees: list[Any] = []
        for rows in in_bag.T:
            with config_context(skip_parameter_validation=bool(trees)):
                trees.append(self._grow(features[rows], targets[rows], rng))
        self._store(trees)
        leaves = self.leaf_[np.array([tree.apply(features) for tree in trees]).T + self.roots_]
        width = self.leaf_.max() + 1
        members = equal_weights(leaves, in_bag, width).T.tocsr()
        members.data = 1 / np.repeat(np.diff(members.indptr), np.diff(members.indptr))
        self.members_, self.factors_ = members, factors
        out_of_bag = ~in_bag | in_bag.all(axis=1, keepdims=True)
        return Neighbourhoods(equal_weights(leaves, out_of_bag, width), members)

    def _grow(self, features: np.ndarray, targets: np.ndarray, rng: np.random.RandomState) -> Any:
        tree = DecisionTreeRegressor(
            splitter=self.splitter,
            min_samples_leaf=self.min_leaf or max(2, len(features) // 1500),
            max_features=int(np.ceil(self.max_features * features.shape[1])),
            random_state=rng,
        )
        return tree.fit(features, targets, check_input=False).tree_

    def _store(self, trees: list[Any]) -> None:
        """Number the nodes of all trees in one sequence; a leaf is its own child."""
        sizes = [tree.node_count for tree in trees]
        self.roots_ = np.cumsum([0, *sizes[:-1]])
        children = np.vstack([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
        is_leaf, offsets = children[:, :1] < 0, np.repeat(self.roots_, sizes)[:, None]
        self.children_ = np.where(is_leaf, np.arange(len(children))[:, None], children + offsets).astype(np.int32)
        self.feature_ = np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int32)
        self.threshold_ = np.concatenate([tree.threshold for tree in trees])
        self.leaf_ = (np.cumsum(is_leaf) - 1).astype(np.int32)

    def _neighbourhoods(self, features: np.ndarray) -> Neighbourhoods:
        chunks = np.array_split(np.asarray(features, np.float32), len(features) // _CHUNK + 1)
        leaves = np.vstack([self._leaves(chunk) for chunk in chunks])
        return Neighbourhoods(equal_weights(leaves, np.ones(leaves.shape, bool), self.members_.shape[0]), self.members_)

    def _leaves(self, features: np.ndarray) -> np.ndarray:
        """Walk every instance down every tree at once. Children follow their parents, so the walk ends."""
        nodes = np.tile(self.roots_, len(features))
        starts = np.repeat(np.arange(len(features)) * features.shape[1], len(self.roots_))
        values, children, walking = features.ravel(), self.children_.ravel(), np.arange(len(nodes))
        while len(walking):
            here = nodes[walking]
            right = values[starts[walking] + self.feature_[here]] > self.threshold_[here]
            nodes[walking] = below = children[2 * here + right]
            walking = walking[below > here]
        return self.leaf_[nodes].reshape(len(features), len(self.roots_))
