"""A fitted `Alors`'s predictions for many rows, when it also has many training rows.

`Alors.predict` forms each new row's weight on every training row, because intervals and plans need them. With ratings
that is about a millisecond a pair. The risks alone are means over a forest's leaves, which need no such table.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from alors import Alors
from alors.inference.locators import Trees
from alors.selectors.advice import Advice

_ROWS_AT_ONCE = 20_000  # This bounds the table of rows × trees × algorithms.


@dataclass(frozen=True)
class _LeafWeights:
    """Stands for the matrix `trees.weights(features)` in a product with a table of the training rows."""

    trees: Trees
    features: np.ndarray

    def __matmul__(self, table: np.ndarray) -> np.ndarray:
        return replace(self.trees, training_factors=table).factors(self.features)


def expected_losses(estimator: Any, features: pd.DataFrame) -> pd.DataFrame:
    """Rows × algorithms. For an `Alors` with a plain forest these are the risks by which it ranks the algorithms."""
    if type(estimator) is not Alors or estimator.model_.predictor.by_factors:
        return estimator.predict(features)
    model = estimator.model_
    trees = model.predictor.locator
    query = Advice.of(model, features).query
    if not isinstance(trees, Trees) or query.blind.any():
        return estimator.predict(features)
    chunks = np.array_split(query.features, len(features) // _ROWS_AT_ONCE + 1)
    risks = np.vstack([model.predictor.local_risk(_LeafWeights(trees, chunk)) for chunk in chunks])
    return pd.DataFrame(risks, features.index, model.names.algorithms)[estimator.algorithms_]
