"""What the features of instances and of algorithms say about unknown runs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from alors.coldstart.forest import Forest
from alors.coldstart.neighbourhoods import Neighbourhoods
from alors.data.encoding import encoded, encoder_of
from alors.inference.belief import Belief
from alors.inference.predictor import local_mean
from alors.support.numerics import centred, clipped_slope, low_rank

_MOST_SAMPLES = 10_000  # It bounds the time of a tree.
_ALGORITHM_TREES = 100
_ALGORITHM_FACTORS = 10
_WORTH_IN_RUNS = 10  # With this many runs of its own, an algorithm owes half of a guess to similar ones.


class SimilarRows:
    """Finds, for each row of a table, the other rows that a forest on their features puts beside it.

    Only rows with runs teach the forest, and only they are found. The forest leaves out its kernel, which gains
    nothing here.
    """

    def __init__(self, features: pd.DataFrame, never_run: np.ndarray) -> None:
        self.has_runs = ~never_run.all(axis=1)
        self.never_run = never_run[self.has_runs]
        encoder = encoder_of(features[self.has_runs])
        self.has_features = bool(encoder.names)
        self.features = encoded(encoder, features)

    def neighbourhoods(self, factors: np.ndarray, forest: Forest) -> Neighbourhoods:
        """All rows × the rows with runs. The forest learns `factors`; a row is judged by trees that never saw it."""
        has_runs = self.has_runs
        held_out, _ = forest.fit_trees(self.features[has_runs], factors[has_runs], np.arange(has_runs.sum()))
        if has_runs.all():
            return held_out
        both = held_out.stacked(forest.neighbourhoods(self.features[~has_runs]))
        return both[np.argsort(~has_runs, kind="stable").argsort()]

    def mean(self, table: np.ndarray, neighbourhoods: Neighbourhoods) -> np.ndarray:
        return local_mean(neighbourhoods, table[self.has_runs], self.never_run)

    def prior_change(
        self, scores: np.ndarray, prior: np.ndarray, neighbourhoods: Neighbourhoods, step: float
    ) -> np.ndarray:
        """What moves each row's prior toward the similar rows: its differences between algorithms by this step.

        Its level takes up all the hardness that the similar rows' priors leave unexplained. Otherwise an algorithm that
        ran alone on a kind of easy instances, as the picked one does in use, would get the credit for their ease.
        """
        scores = scores - scores[self.has_runs].mean(axis=0)
        unexplained = (scores - prior)[self.has_runs].mean(axis=1, keepdims=True)
        level = neighbourhoods @ unexplained
        level *= clipped_slope(level[self.has_runs], unexplained)  # Useless features leave it as it is.
        return level + step * centred(self.mean(scores, neighbourhoods) - prior)

    def mixture(self, belief: Belief, neighbourhoods: Neighbourhoods) -> Belief:
        """Each row's mixture of the similar rows, in which a guess counts for less than a run."""
        cells = (belief if self.has_runs.all() else belief[self.has_runs]).averaged(neighbourhoods)
        scale = belief.scale
        chance = 1 - self.mean(1 - belief.chance, neighbourhoods).clip(0, 1)
        # The two means are taken apart, so the loss is held to what the chance allows.
        failures = (1 - chance) * scale.objective.penalty
        bounds = failures + chance * scale.losses[0], failures + chance * scale.losses[-1]
        return replace(cells, loss=self.mean(belief.loss, neighbourhoods).clip(*bounds), chance=chance)

    def half_sample_forest(self, n_trees: int, seed: int) -> Forest:
        """Each tree sees half of the rows, so that the other half of the trees can judge a row."""
        size = int(np.clip(self.has_runs.sum() // 2, 1, _MOST_SAMPLES))
        return Forest(n_trees=n_trees, max_samples=size, random_state=seed)


def with_similar_algorithms(
    mean: np.ndarray, sd: np.ndarray, scores: np.ndarray, features: pd.DataFrame, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Move each algorithm's Gaussians toward the scores of similar ones; all the way, if it has no runs of its own.

    `scores` is NaN where there is no run.
    """
    never_run = np.isnan(scores)
    # Hyperparameters often lie on a logarithmic grid, so their order says more than their distances.
    ranked = features.assign(**features.select_dtypes("number").rank(method="dense"))
    similar = SimilarRows(ranked, never_run.T)
    if not similar.has_features:
        return mean, sd
    columns = np.where(never_run, mean, scores).T
    factors = low_rank(columns - columns[similar.has_runs].mean(axis=0), _ALGORITHM_FACTORS)[0]
    forest = Forest(n_trees=_ALGORITHM_TREES, min_leaf=1, max_features=1.0, random_state=seed)
    guesses = similar.mean(columns, similar.neighbourhoods(factors, forest)).T
    error = max(np.nanmean((guesses - scores) ** 2), 1e-3)
    share = _WORTH_IN_RUNS / (_WORTH_IN_RUNS + (~never_run).sum(axis=0))
    return mean + share * (guesses - mean), np.sqrt(sd**2 + share * (error - sd**2))
