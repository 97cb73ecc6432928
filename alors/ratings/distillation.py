"""Training data for a recommender's selector, in which stacking stands in for the true ratings.

Real errors are poor training data. They are few, they are mostly noise that all algorithms share, and they belong to
a pool that lacked the held-out ratings, whose algorithms rank otherwise than those that will run. So the real errors
only fit a stacked model, which has few parameters. The selector then learns, on many unrated pairs, which algorithm
of the final pool comes nearest to that model.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

from alors.ratings.data import PAIR, Ratings
from alors.ratings.pool import TrainedPool
from alors.ratings.stacking import stacking_errors
from alors.ratings.table import ErrorTable

# Twice the rows on which a tree of the default selector grows. A fixed number bounds the cost on any data.
_DRAWS = 100_000
# Leave-one-out chooses among these. A large penalty, as on few ratings, leaves the mean of all algorithms.
_PENALTIES = np.logspace(-2, 6, 9)


def training_table(held_out: ErrorTable, pool: TrainedPool, ratings: Ratings, seed: int) -> ErrorTable:
    """The errors of a pool that was trained on `ratings`, against a stacked model that is fitted on `held_out`.

    The result is `held_out` itself if nearly every pair is rated, or if it is too short for leave-one-out.
    """
    pairs = _unrated_pairs(ratings, seed)
    if len(pairs) < min(len(held_out), _DRAWS / 10) or len(held_out) < 2:
        return held_out
    predictions = pd.DataFrame({name: pool.predict(name, pairs) for name in pool.models}, pairs)
    # Against a rating of zero, the error of any model is its prediction.
    table = ErrorTable.from_predictions(predictions.assign(rating=0.0).reset_index(), ratings)
    stacked = stacking_errors(held_out, table, RidgeCV(_PENALTIES))
    table.truth = pd.Series(stacked, table.errors.index, name="rating")
    table.errors = table.errors.sub(table.truth, axis=0)
    return table


def _unrated_pairs(ratings: Ratings, seed: int) -> pd.MultiIndex:
    """Distinct random pairs, in which users and items come up as often as they do in the ratings."""
    rng = np.random.default_rng(seed)
    ids = [ratings.pairs.get_level_values(side)[rng.integers(len(ratings), size=_DRAWS)] for side in PAIR]
    return pd.MultiIndex.from_arrays(ids).difference(ratings.pairs)
