"""Families: instances that have similar features, and on which the configurations do alike."""

import math

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from alors.collecting.scores import Scores
from alors.data.encoding import encoded, encoder_of

_MOST_FAMILIES = 32
_SMALLEST_FAMILY = 3
_COMPARED = 8  # the number of configurations whose scores tell families apart
_COMPONENTS = 4
_FEATURE_WEIGHT = 0.5
_LEVEL_WEIGHT = 0.5


class Families:
    """The leaves of a tree over the features, so that a selector could tell them apart too.

    Attributes
    ----------
    components : ndarray
        The first principal components of the features' ranks. The first has a variance of 1.
    """

    def __init__(self, features: pd.DataFrame) -> None:
        self._features = pd.DataFrame(encoded(encoder_of(features), features)).rank(pct=True).to_numpy()
        self.components = np.zeros((len(features), 0))
        if self._features.size:
            u, strengths, _ = np.linalg.svd(self._features - self._features.mean(axis=0), full_matrices=False)
            self.components = (u * strengths / (strengths[0] or 1) * math.sqrt(len(u)))[:, :_COMPONENTS]

    def of(self, scores: Scores, rng: np.random.Generator) -> np.ndarray:
        """The number of each instance's family. The tree learns from the instances that have scores."""
        rows = np.unique(scores.row)
        leaves = min(round(1.3 * math.sqrt(len(rows))), len(rows) // _SMALLEST_FAMILY, _MOST_FAMILIES)
        if leaves < 2 or not self._features.size:
            return np.zeros(len(self._features), int)
        level, contrasts = _profiles(scores, len(self._features))
        targets = np.column_stack([_LEVEL_WEIGHT * level, contrasts, _FEATURE_WEIGHT * self.components])
        tree = DecisionTreeRegressor(
            max_leaf_nodes=leaves,
            min_samples_leaf=max(_SMALLEST_FAMILY, len(rows) // (5 * leaves)),
            random_state=int(rng.integers(2**31)),
        )
        tree.fit(self._features[rows], targets[rows])
        return np.unique(tree.apply(self._features), return_inverse=True)[1]


def _profiles(scores: Scores, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each instance's mean score, and how far from it the configurations with the most runs lie."""
    level = np.bincount(scores.row, scores.value, rows) / np.bincount(scores.row, minlength=rows).clip(1)
    counts = np.bincount(scores.column)
    columns = np.argsort(-counts, kind="stable")[: min(_COMPARED, np.count_nonzero(counts))]
    contrasts = np.column_stack([scores.by_row(column, rows) - level for column in columns])
    return level, np.nan_to_num(contrasts - np.nanmean(contrasts, axis=0))
