"""Instances that probably nothing solves."""

import numpy as np
import pandas as pd

from alors.coldstart.forest import Forest
from alors.collecting.limits import search_tries
from alors.collecting.state import TableState
from alors.data.encoding import encoded, encoder_of

_LEAST_EVIDENCE = 5  # Fewer solved or fruitless instances than this show no pattern in the features.
_HOPELESS_SHARE = 0.8
_LEAST_WEIGHT = 0.01  # A neighbour that a single tree found by chance weighs less.
# The forest is fitted in every round, so it is kept small.
_TREES = 12
_MOST_SAMPLES = 500


def hopeless_instances(state: TableState, features: pd.DataFrame, seed: int) -> np.ndarray:
    """The unsolved instances on nearly all of whose neighbours a cutoff's worth of runs was fruitless.

    Neighbours share the leaves of a forest that tells such instances from the solved ones. More algorithms must have
    failed on them than one search tries, since the instances on which only the leaders fail are the most valuable.
    """
    fruitless = ~state.solved & (state.reached.sum(axis=1) >= state.cutoff)
    judged = fruitless | state.solved
    if min(fruitless.sum(), state.solved.sum()) < _LEAST_EVIDENCE:
        return np.zeros_like(fruitless)
    encoder = encoder_of(features)
    if not encoder.names:
        return np.zeros_like(fruitless)
    numbers = encoded(encoder, features)
    labels = fruitless[judged, None].astype(float)
    forest = Forest(n_trees=_TREES, min_leaf=_LEAST_EVIDENCE, max_features=1.0, max_samples=_MOST_SAMPLES)
    forest.set_params(random_state=seed).fit_trees(numbers[judged], labels, np.arange(len(labels)))
    neighbours = forest.neighbourhoods(numbers)
    shares = (neighbours @ labels)[:, 0]
    tried_in_vain = fruitless[:, None] & (state.reached >= state.longest[:, None] / 2)
    variety = (neighbours @ tried_in_vain[judged].astype(float) > _LEAST_WEIGHT).sum(axis=1)
    algorithms = state.times.shape[1]
    return ~state.solved & (shares > _HOPELESS_SHARE) & (variety >= min(search_tries(algorithms) + 1, algorithms))
