"""What the features of instances and of algorithms say about unknown runs."""

import numpy as np
import pandas as pd

from alors.coldstart.encoding import Encoder
from alors.coldstart.forest import Forest
from alors.inference.belief import Belief
from alors.support.numerics import low_rank

_INSTANCE_TREES = 20
_MOST_SAMPLES = 10_000
_ALGORITHM_TREES = 100
_ALGORITHM_FACTORS = 10
_WORTH_IN_RUNS = 10  # With this many runs of its own, an algorithm owes half of a guess to similar ones.


class Similar:
    """Averages a table over the other rows whose features a forest puts beside each row."""

    def __init__(self, features: pd.DataFrame, unknown: np.ndarray) -> None:
        self.unknown, self.run = unknown, ~unknown.all(axis=1)
        encoder = Encoder.of(features[self.run])
        self.informed, self.features = bool(encoder.names), encoder(features)

    def average(self, table: np.ndarray, factors: np.ndarray, forest: Forest) -> np.ndarray:
        """Only rows with runs teach the forest, which learns `factors`, and only they are averaged."""
        run, average = self.run, np.zeros_like(table)
        held_out = forest._fit_held_out(self.features[run], factors[run])
        average[run] = held_out.average_runs(table[run], self.unknown[run])
        if not run.all():
            average[~run] = forest._neighbourhoods(self.features[~run]).average_runs(table[run], self.unknown[run])
        return average


def instance_prior(similar: Similar, scores: np.ndarray, factors: np.ndarray, seed: int) -> np.ndarray:
    """How each row of a filled table should differ from the mean row."""
    forest = _instance_forest(similar, _INSTANCE_TREES, seed)
    return similar.average(scores - scores[similar.run].mean(axis=0), factors, forest)


def with_similar_instances(similar: Similar, expected: np.ndarray, factors: np.ndarray, seed: int) -> np.ndarray:
    """Move expected losses toward those of similar instances, the further the fewer runs an instance has.

    A Gaussian on normal scores underrates rare disasters, which decide a mean; the neighbours' own losses hold them.
    """
    theirs = similar.average(expected, factors, _instance_forest(similar, 2 * _INSTANCE_TREES, seed))
    share = similar.unknown * 2 / (3 + (~similar.unknown).sum(axis=1, keepdims=True))
    return expected + share * (theirs.clip(expected.min(), expected.max()) - expected)


def _instance_forest(similar: Similar, n_trees: int, seed: int) -> Forest:
    """Each tree sees half of the rows, so that the other half of the trees can judge a row that they never saw."""
    size = int(np.clip(similar.run.sum() // 2, 1, _MOST_SAMPLES))
    return Forest(n_trees=n_trees, max_samples=size, random_state=seed)


def with_similar_algorithms(belief: Belief, features: pd.DataFrame, seed: int) -> Belief:
    """Move each algorithm's guesses toward the runs of similar ones; all the way, if it has none of its own."""
    # Hyperparameters often lie on a logarithmic grid, so their order says more than their distances.
    ranked = features.assign(**features.select_dtypes("number").rank(method="dense"))
    if not (similar := Similar(ranked, belief.unknown.T)).informed:
        return belief
    columns, known = belief.mean.T, ~belief.unknown
    factors = low_rank(columns - columns[similar.run].mean(axis=0), _ALGORITHM_FACTORS)[0]
    forest = Forest(n_trees=_ALGORITHM_TREES, min_leaf=1, max_features=1.0, random_state=seed)
    guesses = similar.average(columns, factors, forest).T
    error, share = np.mean((guesses - belief.mean)[known] ** 2), _WORTH_IN_RUNS / (_WORTH_IN_RUNS + known.sum(axis=0))
    variance = share * max(error, 1e-3) + (1 - share) * belief.sd**2
    return belief.guessing(share * guesses + (1 - share) * belief.mean, np.sqrt(variance))
