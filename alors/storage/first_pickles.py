"""From the attributes that an object had in the release 5ee19eb to those that it has today.

Each function changes its object in place, and leaves alone whatever a user's subclass has added.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from alors.coldstart import Forest, NeuralNetwork
from alors.coldstart.regressors import Regressor
from alors.completion import Completion
from alors.data.encoder import Encoder
from alors.data.objective import DEFAULT_PAR, Objective
from alors.data.scenario import Scenario
from alors.evaluation import CompletionEvaluation, Evaluation
from alors.evaluation.folds import Split
from alors.evaluation.references import References
from alors.evaluation.scoring import Scorer
from alors.inference.belief import Belief
from alors.inference.locators import Nearest, Network, Trees
from alors.inference.model import Model
from alors.inference.predictor import Calibration, Predictor
from alors.inference.scale import Scale
from alors.inference.warm_start import Deviation
from alors.scheduling.policy import Opening, Policy
from alors.selectors import Alors, PairwiseForests
from alors.selectors.baselines import FeatureSelector
from alors.storage.format_1 import single_runs

_CONTRAST = 0.4  # That release had it as a constant of the warm start.


class Retired:
    """The attributes of an object of a retired class, until the object that holds it is migrated."""


def migrate(instance: Any) -> None:
    """Do nothing to an object of another release."""
    match instance, vars(instance):
        case Scenario(), {"repetitions": _}:
            _scenario(instance)
        case Completion(), {"belief_": Retired()}:
            _completion(instance)
        case Forest(), {"members_": _, "factors_": _}:
            _forest(instance)
        case NeuralNetwork(), {"weights_": _, "factors_": _}:
            weights, biases = _taken(instance, "weights_", "biases_")
            _nearest(instance, Network(weights[0], biases[0], weights[1], biases[1]))
        case Regressor(), {"regressor_": _}:
            _nearest(instance, _taken(instance, "regressor_")[0].predict)
        case Alors(), {"_predictor": Retired()}:
            _alors(instance)
        case FeatureSelector(), {"encoder_": Retired()}:
            _baseline(instance)
        case Evaluation(), {"_unscored": _}:
            _evaluation(instance)
        case CompletionEvaluation(), {"_unknown": _}:
            _completion_evaluation(instance)


def _taken(instance: Any, *names: str) -> list[Any]:
    """Remove these attributes, and return them."""
    return [vars(instance).pop(name) for name in names]


def _scenario(scenario: Scenario) -> None:
    """This gives the attributes of a316482, whose migration comes next."""
    attributes = vars(scenario)
    runs = single_runs(attributes["performance"], attributes.pop("repetitions"), scenario.cutoff)
    attributes.update(par=DEFAULT_PAR, _runs=runs)


def _completion(completion: Completion) -> None:
    old, expected, sign = _taken(completion, "belief_", "expected_", "sign_")
    objective = Objective(old.scale.cutoff, sign < 0, DEFAULT_PAR, old.scale.penalty)
    scale = Scale(objective, old.scale.losses, old.scale.scores, old.scale.limit, old.scale.can_fail)
    guessed = Belief.gaussian(scale, old.mean, old.sd)
    unknown = np.isnan(old.known)
    chance = np.where(unknown, guessed.chance, old.mean <= scale.failure_score)
    sd = np.where(unknown, guessed.sd, 0.0)
    completion.belief_ = replace(guessed, loss=expected, chance=chance, sd=sd, widening=old.widening)


def _forest(forest: Forest) -> None:
    roots, children, feature, threshold, leaf = _taken(forest, "roots_", "children_", "feature_", "threshold_", "leaf_")
    members, factors = _taken(forest, "members_", "factors_")
    forest.trees_ = Trees(roots, children, feature, threshold, leaf, members.indices, members.indptr, factors)
    forest.locator_ = forest.trees_


def _nearest(cold_start: NeuralNetwork | Regressor, regression: Any) -> None:
    cold_start.locator_ = Nearest(regression, _taken(cold_start, "factors_")[0])


def _alors(estimator: Alors) -> None:
    old, kernel, policy = _taken(estimator, "_predictor", "_kernel", "_policy")
    belief = estimator.completion_.belief_
    objective = belief.scale.objective
    predictor = Predictor(
        rows=belief[belief.has_runs],
        locator=getattr(old.cold_start, "locator_", None),
        calibration=_calibration(old, objective),
        risk=old.training.risk,
        regret=old.training.risk,
        mean_loss=old.training.mean_loss,
        instance_factors=old.training.instance_factors,
        algorithm_factors=old.training.algorithm_factors,
        by_factors=old.by_factors,
    )
    deviation = Deviation(kernel.loadings, _CONTRAST, kernel.noise)
    policy = _policy(policy, objective) if objective.is_runtime else None
    estimator.model_ = Model(estimator._names(), _encoder(old.encoder), predictor, deviation, policy)


def _calibration(predictor: Any, objective: Objective) -> Calibration:
    """The two curves had knots of their own, and for a quality they were not used."""
    curves = {"losses": predictor.loss_curve, "chances": predictor.chance_curve}
    risks = np.union1d(*(curve[0] for curve in curves.values()))
    if len(risks) and (objective.is_runtime or predictor.by_factors):
        tables = {"risks": risks} | {name: np.interp(risks, *curve) for name, curve in curves.items()}
    else:
        tables = dict.fromkeys(["risks", *curves], np.empty(0))
    return Calibration(**tables, trust=predictor.trust, widening=predictor.widening)


def _policy(old: Any, objective: Objective) -> Policy:
    """There was one opening, for one core."""
    return Policy(objective, old.rows, old.times).with_openings([Opening(int(old.static), old.presolve, old.left)])


def _encoder(old: Any) -> Encoder:
    """The training range was not kept, and so no value counts as far outside it."""
    unbounded = np.full(len(old.numbers), np.inf)
    kept = {name: getattr(old, name) for name in ("numbers", "categories", "median", "spread", "missing")}
    return Encoder(**kept, lowest=-unbounded, highest=unbounded)


def _baseline(selector: FeatureSelector) -> None:
    selector.encoder_ = _encoder(selector.encoder_)
    if isinstance(selector, PairwiseForests) and selector.encoder_.names:
        selector.forests_ = list(vars(selector)["forests_"].values())


def _evaluation(evaluation: Evaluation) -> None:
    """The scores stand. The release knew no copies or stopped runs, and took each instance for a family."""
    ours, single_best, unscored = _taken(evaluation, "_ours", "_single_best", "_unscored")
    scenario = evaluation.scenario
    tested = ours.index
    alone = scenario.instances.to_series()
    references = References.__new__(References)
    references.split = Split(scenario, scenario, ours["fold"], copies=alone, groups=alone)
    references.without_runs = unscored
    references.loss = scenario.loss.loc[tested]
    references.virtual_best = references.loss.min(axis=1)
    references.stopped = pd.Series(0, tested)
    references.sign_of_bias = None
    references.single_best = single_best
    references._scorer = Scorer(scenario)
    vars(evaluation).update(cores=1, _scores=ours, _references=references)


def _completion_evaluation(evaluation: CompletionEvaluation) -> None:
    """The picks of column means were not kept, so the verdict can claim no more than a win over the single best."""
    picks, unknown = _taken(evaluation, "picks", "_unknown")
    note = f"{unknown} runs were never made. They cannot be scored, so no pick could fall on one."
    instances = pd.Index(picks["instance"].unique())
    vars(evaluation).update(
        notes=[note] if unknown else [],
        _picks=picks,
        _groups=instances.to_series(),
        _doubt="beats the single best",
    )
