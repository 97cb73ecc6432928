"""Fitting a cold start, and calibrating it on training instances that it did not see."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.optimize import isotonic_regression

from alors.coldstart.base import ColdStart
from alors.coldstart.neighbourhoods import Neighbourhoods
from alors.completion.uncertainty import calibrated_widening
from alors.inference.belief import Belief
from alors.inference.predictor import Calibration, Predictor
from alors.support.numerics import centred, clearly_best, clipped_slope, known_mean

_MOST_HELD_OUT = 20_000  # More would not change the calibration.
_MOST_BINS = 100
_LEAST_IN_A_BIN = 10
_SCORE_WORTH_IN_RUNS = 10  # With this many runs of each algorithm, scores and losses have an equal say in the guesses.


def featureless_predictor(
    rows: Belief, instance_factors: np.ndarray, algorithm_factors: np.ndarray, by_factors: bool
) -> Predictor:
    """The predictor that takes every instance for the average one."""
    risk = rows.without_guessed_order(rows.risk())
    return Predictor(
        rows,
        risk,
        _root_regret(risk),
        _mean_loss(rows),
        instance_factors,
        algorithm_factors,
        locator=None,
        by_factors=by_factors,
        calibration=Calibration.without_curves(trust=0.0),
    )


def _mean_loss(rows: Belief) -> np.ndarray:
    """Each algorithm's mean loss. Where runs are missing and few, it moves toward its place by the mean score.

    Guessed losses rest on the tails of Gaussians, which few runs tell far less well than their centres.
    """
    means = _plain_loss(rows).mean(axis=0)
    scores = rows.without_guessed_order(rows.mean).mean(axis=0)
    if not np.ptp(scores):
        return means
    by_score = np.interp(scores, [scores.min(), scores.max()], [means.min(), means.max()])
    runs = (~rows.never_run).sum(axis=0).mean()
    return means + rows.never_run.mean() * _SCORE_WORTH_IN_RUNS / (_SCORE_WORTH_IN_RUNS + runs) * (by_score - means)


def _root_regret(risk: np.ndarray) -> np.ndarray:
    """The square root of each run's distance from its instance's best, stretched to the size of the risk.

    A local mean rests on few instances, and one disaster among them would decide it. The root gives the others a say.
    """
    regret = np.sqrt(risk - risk.min(axis=1, keepdims=True))
    return regret * centred(risk).std() / (centred(regret).std() or 1)


def with_cold_start(
    predictor: Predictor, cold_start: ColdStart, features: np.ndarray, groups: np.ndarray
) -> tuple[Predictor, Neighbourhoods]:
    """Fit the cold start and find how far to trust it. Also return the training instances' held-out weights."""
    held_out = cold_start.fit_held_out(features, predictor.instance_factors, groups)
    predictor = replace(predictor, locator=cold_start.locator_, calibration=Calibration.without_curves(trust=1.0))
    if predictor.by_factors:
        return predictor, held_out
    sample = _sample(len(features))
    predictor = _with_best_criterion(predictor, held_out[sample], sample)
    trust = _trust(predictor, held_out[sample], sample)
    return replace(predictor, calibration=Calibration.without_curves(trust)), held_out


def calibrated_like(predictor: Predictor, trial: Predictor) -> Predictor:
    """The predictor with the choices and the calibration that were found for a trial."""
    if trial.regret is trial.risk:
        predictor = _by_plain_loss(predictor)
    return replace(predictor, calibration=trial.calibration)


def with_curves(predictor: Predictor, held_out: Neighbourhoods) -> Predictor:
    """Learn what loss, chance and spread go with a predicted risk."""
    sample = _sample(len(predictor.risk))
    weights = held_out[sample]
    truth = predictor.rows[sample]
    risk = predictor.local_risk(weights)
    if predictor.by_factors or truth.scale.objective.is_runtime:
        # Stopped runs count with their expected ends. To leave them out would be to keep only the quick runs.
        was_run = ~truth.never_run
        risks, losses, chances = _rising_curves(risk[was_run], truth.loss[was_run], truth.chance[was_run])
        predictor = replace(
            predictor, calibration=Calibration(predictor.calibration.trust, risks, losses, chances, 1.0)
        )
    cells = predictor.cells(weights, risk, blind=np.zeros(len(sample), bool))
    outcomes = truth.penalised(truth.quantile(np.random.default_rng(0).random(risk.shape)))
    widening = calibrated_widening(cells[~truth.never_run], outcomes[~truth.never_run])
    return replace(predictor, calibration=replace(predictor.calibration, widening=widening))


def _sample(count: int) -> np.ndarray:
    return np.arange(0, count, count // _MOST_HELD_OUT + 1)


def _with_best_criterion(predictor: Predictor, weights: Neighbourhoods, sample: np.ndarray) -> Predictor:
    """Order by the plain loss instead, if that clearly picks better.

    It does where slow runs are safe ones, and where there are enough instances to tell how rare the disasters are.
    """
    loss = _plain_loss(predictor.rows)
    picks = [predictor.local_mean(weights, table).argmin(axis=1) for table in (predictor.regret, loss)]
    if clearly_best([loss[sample, pick] for pick in picks], errors=2.5):
        return _by_plain_loss(predictor)
    return predictor


def _by_plain_loss(predictor: Predictor) -> Predictor:
    loss = _plain_loss(predictor.rows)
    return replace(predictor, risk=loss, regret=loss)


def _plain_loss(rows: Belief) -> np.ndarray:
    return rows.without_guessed_order(rows.loss)


def _trust(predictor: Predictor, weights: Neighbourhoods, sample: np.ndarray) -> float:
    """The slope of actual on predicted departures from the average instance, in how the algorithms differ."""
    was_run = ~predictor.rows.never_run[sample]

    def departures(table: np.ndarray) -> np.ndarray:
        table = np.where(was_run, table - predictor.regret.mean(axis=0), np.nan)
        return np.nan_to_num(table - known_mean(table, 1)[:, None])

    predicted = departures(predictor.local_mean(weights, predictor.regret))
    actual = departures(predictor.regret[sample])
    return clipped_slope(predicted, actual)


def _rising_curves(risk: np.ndarray, loss: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Knots of risk, loss and chance, through the isotonic regression of loss on risk and out to the extreme losses.

    Each knot is the mean of a set of runs, so that its loss and chance fit each other.
    """
    if not len(risk):
        return np.empty((3, 0))
    runs = np.array([risk, loss, chance])[:, np.argsort(risk, kind="stable")]
    edges = np.linspace(0, len(risk), np.clip(len(risk) // _LEAST_IN_A_BIN, 1, _MOST_BINS) + 1).astype(int)
    bins = np.add.reduceat(runs, edges[:-1], axis=1) / np.diff(edges)
    blocks = isotonic_regression(bins[1]).blocks
    span = np.ptp(risk) or 1.0
    first = risk.min() - span, loss.min(), chance[loss.argmin()]
    last = risk.max() + span, loss.max(), chance[loss.argmax()]
    knots = np.column_stack([first, *(bins[:, start:end].mean(axis=1) for start, end in pairwise(blocks)), last])
    # A slight tilt makes the curve rise strictly, so that the expected losses keep the order of the risks.
    knots[1] += 1e-6 * (np.interp(knots[0], knots[0, [0, -1]], knots[1, [0, -1]]) - knots[1])
    return knots
