"""Fitting the covariance that warm start uses."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import radius_neighbors_graph

from alors.inference.belief import Belief
from alors.inference.warm_start import Deviation
from alors.support.numerics import centred, low_rank

# How far a new instance lies from the training instance that it resembles, as shares of the table's own spread: in
# hardness, in the strength of its contrasts, along the leading factors, and for each algorithm alone. They are below
# one because the choice of that training instance already explains most of the spread.
_LEVEL_SPREAD = 0.5
_CONTRAST_SPREAD = 0.4
_FACTOR_SPREAD = 0.35
_OWN_SPREAD = 0.17
# Algorithms whose scores differ by less than their own noise cannot have that much noise each.
_TWIN_DISTANCE = 2**0.5 * _OWN_SPREAD
# These bound the time of a fit and of a warm start.
_MOST_ROWS = 5000
_MOST_FACTORS = 20
_MOST_TWIN_SETS = 20


def fit_deviation(rows: Belief) -> Deviation:
    """A new instance deviates from a training instance in the directions in which those differ from each other."""
    scores = rows.mean[:: len(rows.mean) // _MOST_ROWS + 1]
    differences = scores - scores.mean(axis=0)
    contrasts = centred(differences)
    factors, directions = low_rank(contrasts, _MOST_FACTORS)
    level = np.full(scores.shape[1], differences.mean(axis=1).std())
    loadings = [_LEVEL_SPREAD * level, _FACTOR_SPREAD * directions * factors.std(axis=0)]
    unexplained = (contrasts - factors @ directions.T).var(axis=0)
    noise = _FACTOR_SPREAD**2 * unexplained + _OWN_SPREAD**2 * contrasts.var()
    for twins in _twin_sets(contrasts, rows.unknown.mean(axis=0) < 0.5):
        shared = np.zeros_like(noise)
        shared[twins] = noise[twins] - np.minimum(noise[twins], centred(contrasts[:, twins]).var(axis=0))
        loadings.append(np.sqrt(shared))
        noise -= shared
    return Deviation(np.column_stack(loadings), _CONTRAST_SPREAD, noise + 1e-6)


def _twin_sets(contrasts: np.ndarray, mostly_known: np.ndarray) -> list[np.ndarray]:
    """The largest sets of near-identical algorithms. Columns of mostly guesses are alike for that reason alone."""
    columns = np.flatnonzero(mostly_known)
    if len(columns) < 2:
        return []
    radius = _TWIN_DISTANCE * contrasts.std() * np.sqrt(len(contrasts))
    labels = connected_components(radius_neighbors_graph(contrasts.T[columns], radius), directed=False)[1]
    sizes = np.bincount(labels)
    largest = np.argsort(-sizes, kind="stable")[:_MOST_TWIN_SETS]
    return [columns[labels == label] for label in largest if sizes[label] > 1]
