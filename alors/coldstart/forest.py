"""A forest from features to latent factors."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import check_random_state

from alors.coldstart import kernel_ridge
from alors.coldstart.base import ColdStart
from alors.coldstart.neighbourhoods import Neighbourhoods, equal_weights
from alors.data.encoder import usual_range
from alors.errors import InputError, require_counts, require_known
from alors.inference.kernel import Blend
from alors.inference.locators import Trees

_SAMPLE_SHARE = 0.8  # The other fifth of the trees give each instance's held-out prediction.
_MOST_LEAVES = 1500  # It bounds a tree's time and size on large tables.


class Forest(ColdStart):
    """Regression trees whose leaves weight the training instances (Meinshausen 2006).

    Up to 1,500 instances, half of the weight comes from a kernel on the features that the trees found important.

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

    def fit(self, features: np.ndarray, factors: np.ndarray) -> Self:
        self.fit_trees(features, factors, np.arange(len(features)))  # The kernel has no part in `predict`.
        return self

    def fit_held_out(self, features: np.ndarray, factors: np.ndarray, groups: np.ndarray) -> Neighbourhoods:
        held_out, importances = self.fit_trees(features, factors, groups)
        if len(features) > kernel_ridge.MOST_INSTANCES:
            return held_out
        kernel, weights = kernel_ridge.fit_kernel(np.asarray(features, np.float32), importances, groups)
        self.locator_ = Blend(self.trees_, kernel)
        return Neighbourhoods((held_out.weights() + weights) / 2)

    def fit_trees(
        self, features: np.ndarray, factors: np.ndarray, groups: np.ndarray
    ) -> tuple[Neighbourhoods, np.ndarray]:
        """Fit the trees alone. Return their held-out neighbourhoods, and the features' importances."""
        # One absurd value would draw nearly every random threshold into the gap between it and all others.
        features = np.ascontiguousarray(np.clip(features, *usual_range(features)), np.float32)
        n_trees = int(np.clip(100_000 // len(features), 100, 300)) if self.n_trees is None else self.n_trees
        self._check(n_trees)
        rng = check_random_state(self.random_state)
        in_bag, out_of_bag = self._bags(groups, n_trees, rng)
        # Rounding keeps floating-point dust, as from a change of units, from deciding between equal splits.
        targets = np.round(factors / (np.abs(factors).max() or 1) * 2**16)
        trees: list[Any] = []
        for rows in in_bag.T:
            with config_context(skip_parameter_validation=bool(trees)):
                trees.append(self._grow(features[rows], targets[rows], rng))
        nodes = _joined_nodes(trees)
        leaves = nodes["leaf"][np.array([tree.apply(features) for tree in trees]).T + nodes["roots"]]
        members = equal_weights(leaves, in_bag, nodes["leaf"].max() + 1).T.tocsr()
        self.trees_ = Trees(**nodes, members=members.indices, starts=members.indptr, training_factors=factors)
        self.locator_ = self.trees_
        importances = np.sum([tree.compute_feature_importances(normalize=False) for tree in trees], axis=0)
        return self._neighbourhoods(leaves, out_of_bag), importances

    def neighbourhoods(self, features: np.ndarray) -> Neighbourhoods:
        """The training instances that the trees put beside each of these."""
        leaves = self.trees_.leaves(features)
        return self._neighbourhoods(leaves, np.ones(leaves.shape, bool))

    def _neighbourhoods(self, leaves: np.ndarray, counted: np.ndarray) -> Neighbourhoods:
        trees = self.trees_
        sizes = np.diff(trees.starts)
        shape = len(sizes), len(trees.training_factors)
        members = csr_array((1 / np.repeat(sizes, sizes), trees.members, trees.starts), shape=shape)
        return Neighbourhoods(equal_weights(leaves, counted, len(sizes)), members)

    def _check(self, n_trees: int) -> None:
        require_counts(n_trees=n_trees, min_leaf=self.min_leaf or 1, max_samples=self.max_samples)
        require_known([self.splitter], ["random", "best"], "splitter")
        if not 0 < self.max_features <= 1:
            raise InputError(f"max_features must be a share above 0 and up to 1, not {self.max_features!r}")

    def _bags(self, groups: np.ndarray, n_trees: int, rng: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
        """Instances × trees: whether the tree grows on the instance, and whether it saw none of its group."""
        n_groups = groups.max() + 1
        share = min(_SAMPLE_SHARE, self.max_samples / len(groups))
        size = max(1, int(share * n_groups + 1e-9))
        in_bag = np.array([rng.permutation(n_groups) < size for _ in range(n_trees)]).T[groups]
        # With very few trees or groups, an instance may be in every bag. Then all trees have to judge it.
        return in_bag, ~in_bag | in_bag.all(axis=1, keepdims=True)

    def _grow(self, features: np.ndarray, targets: np.ndarray, rng: np.random.RandomState) -> Any:
        tree = DecisionTreeRegressor(
            splitter=self.splitter,
            min_samples_leaf=self.min_leaf or max(2, len(features) // _MOST_LEAVES),
            max_features=int(np.ceil(self.max_features * features.shape[1])),
            random_state=rng,
        )
        return tree.fit(features, targets, check_input=False).tree_


def _joined_nodes(trees: list[Any]) -> dict[str, np.ndarray]:
    """The nodes of scikit-learn's trees in one sequence, as `Trees` keeps them."""
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.vstack([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
    is_leaf = children[:, :1] < 0
    children = np.where(is_leaf, np.arange(len(children))[:, None], children + np.repeat(roots, sizes)[:, None])
    return {
        "roots": roots,
        "children": children.astype(np.int32),
        "feature": np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int32),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "leaf": (np.cumsum(is_leaf) - 1).astype(np.int32),
    }
