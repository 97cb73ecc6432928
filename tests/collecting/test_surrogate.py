"""The surrogate against the plain formulas of a Gaussian process."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from alors.collecting.censored import Fit
from alors.collecting.scores import Scores
from alors.collecting.surrogate import Means, Posterior, Similarity


def test_the_posterior_is_that_of_one_dense_gaussian_process():
    rng = np.random.default_rng(0)
    kernel = Similarity(np.ones(2))
    own, shared = kernel.covariances(kernel.likeness(rng.random((6, 2))))
    means = Means(np.array([0, 0, 0, 1, 2, 2]), np.array([0, 1, 3, 2, 0, 2]), rng.normal(size=6), np.full(6, 10.0))
    found = Posterior(means, np.ones((3, 1)), own[:4, :4], shared[:4, :4]).extrapolated(own, shared)

    prior = np.kron(np.eye(3), own) + np.kron(np.ones((3, 3)), shared)
    cells = means.group * 6 + means.column
    gain = np.linalg.solve(prior[np.ix_(cells, cells)] + np.diag(1 / means.precision), prior[cells]).T
    covariance = prior - gain @ prior[cells]
    assert_allclose(found.mean.ravel(), gain @ means.value)
    assert_allclose(found.variance().ravel(), np.diagonal(covariance))
    assert_allclose(found.covariance(2, np.arange(6)), covariance[12:, 12:], atol=1e-12)


def fitted(kernel, points, values, is_bound):
    """One instance, with one run of each configuration."""
    scores = Scores(np.zeros(len(points), int), np.arange(len(points)), values, is_bound)
    return Fit(kernel, points, scores, np.zeros(1, int), np.ones((1, 1)), noise=0.01)


def test_a_stopped_run_counts_as_longer_than_its_limit():
    fit = fitted(Similarity(np.ones(2)), np.eye(2), np.ones(2), np.array([False, True]))
    finished, stopped = fit.extrapolated(np.empty((0, 2))).mean[0]
    assert finished == pytest.approx(1, abs=0.02)
    assert stopped > 1.5


def test_the_kernel_learns_which_parameter_matters():
    kernel, points = Similarity(np.ones(3)), np.random.default_rng(0).random((40, 3))
    for _ in range(20):
        fitted(kernel, points, np.sin(5 * points[:, 1]), np.zeros(40, bool)).teach(kernel)
    assert kernel.relevance[1] > 10 * kernel.relevance[[0, 2]].max()


def test_a_fit_keeps_its_predictions_while_its_kernel_learns():
    kernel, points = Similarity(np.ones(3)), np.random.default_rng(0).random((10, 3))
    fit = fitted(kernel, points, 5 * points[:, 1], np.zeros(10, bool))
    before = fit.extrapolated(np.eye(3)).mean
    fit.teach(kernel)
    assert_allclose(fit.extrapolated(np.eye(3)).mean, before)
