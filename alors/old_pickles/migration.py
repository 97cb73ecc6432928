"""From the attributes that an object had in the first release to those that it has today, with the same answers.

Each function changes its object in place, and leaves alone whatever a user's subclass has added.
"""

from typing import Any

import numpy as np
import pandas as pd

from alors.coldstart import Forest, NeuralNetwork
from alors.coldstart.regressors import Regressor
from alors.completion import Completion
from alors.data.encoder import Encoder
from alors.data.objective import DEFAULT_PAR
from alors.data.runs import Runs
from alors.data.scenario import Scenario
from alors.evaluation import CompletionEvaluation, Evaluation
from alors.evaluation.folds import Split
from alors.evaluation.references import References
from alors.evaluation.scoring import Scorer
from alors.inference import format_1
from alors.inference.layout import LAYOUT
from alors.inference.locators import Nearest, Network, Trees
from alors.inference.model import Model
from alors.inference.predictor import Calibration, Predictor
from alors.inference.warm_start import Deviation
from alors.old_pickles.paths import Retired
from alors.scheduling.policy import Policy
from alors.selectors import Alors, PairwiseForests
from alors.selectors.baselines import FeatureSelector


def migrate(instance: Any) -> None:
    """Do nothing to an object that is not of the first release."""
    match instance, vars(instance):
        case Scenario(), {"repetitions": _}:
            _scenario(instance)
        case Completion(), {"belief_": Retired()}:
            _completion(instance)
        case Forest(), {"members_": _, "factors_": _}:
            _forest(instance)
        case NeuralNetwork(), {"weights_": _, "factors_": _}:
            _nearest(instance, Network(**format_1.network_entries(_taken(instance, "weights_", "biases_"))))
        case Regressor(), {"regressor_": _}:
            _nearest(instance, _taken(instance, "regressor_")["regressor_"].predict)
        case Alors(), {"_predictor": Retired()}:
            _alors(instance)
        case FeatureSelector(), {"encoder_": Retired()}:
            _baseline(instance)
        case Evaluation(), {"_unscored": _}:
            _evaluation(instance)
        case CompletionEvaluation(), {"_unknown": _}:
            _completion_evaluation(instance)


def _taken(instance: Any, *names: str) -> format_1.Object:
    """Remove these attributes, and return them as a file of format 1 holds them."""
    return {name: _plain(vars(instance).pop(name)) for name in names}


def _plain(value: Any) -> Any:
    if isinstance(value, Retired | Policy):
        return {name: _plain(item) for name, item in vars(value).items()}
    return value


def _scenario(scenario: Scenario) -> None:
    """Users could write to `performance`. Then it stands, whatever the repetitions of its cells say."""
    performance = scenario.performance
    singles = vars(scenario).pop("repetitions")
    singles = singles[singles["instance"].isin(performance.index) & singles["algorithm"].isin(performance.columns)]
    old = {"performance": _table(performance), "repetitions": _table(singles), "cutoff": scenario.cutoff}
    columns = format_1.run_entries(old)
    columns["answer"] = pd.Categorical.from_codes(columns["answer"], columns.pop("answers"))
    scenario.par = DEFAULT_PAR
    scenario._hold(Runs(performance.index, performance.columns, **columns))
    agrees = np.isclose(scenario.performance, performance.to_numpy(float), rtol=1e-12, atol=0, equal_nan=True)
    scenario.performance = scenario.performance.where(agrees, performance)


def _table(frame: pd.DataFrame) -> format_1.Table:
    return format_1.Table(list(frame.index), {str(name): column.to_numpy() for name, column in frame.items()})


def _completion(completion: Completion) -> None:
    old = _taken(completion, "belief_", "expected_", "sign_")
    completion.belief_ = format_1.belief_of(old, maximize=old["sign_"] < 0)


def _forest(forest: Forest) -> None:
    old = _taken(forest, "roots_", "children_", "feature_", "threshold_", "leaf_", "members_", "factors_")
    entries = format_1.tree_entries(old, old["members_"].indices, old["members_"].indptr)
    forest.trees_ = Trees(**entries, training_factors=old["factors_"])
    forest.locator_ = forest.trees_


def _nearest(cold_start: NeuralNetwork | Regressor, regression: Any) -> None:
    cold_start.locator_ = Nearest(regression, _taken(cold_start, "factors_")["factors_"], keeps_ties=False)


def _alors(estimator: Alors) -> None:
    old = _taken(estimator, "_predictor", "_kernel", "_policy")
    belief = estimator.completion_.belief_
    objective = belief.scale.objective
    parts = format_1.learnt_parts(old, objective)

    def entries(part: str) -> dict[str, Any]:
        return {entry: parts[part][entry] for entry in LAYOUT[part]}

    predictor = Predictor(
        rows=belief[belief.has_runs],
        locator=getattr(old["_predictor"]["cold_start"], "locator_", None),
        calibration=Calibration(**entries("calibration")),
        **entries("predictor"),
    )
    estimator.model_ = Model(
        estimator._names(),
        Encoder(**entries("encoder")),
        predictor,
        Deviation(**entries("deviation")),
        Policy(objective, **entries("policy")) if objective.is_runtime else None,
    )


def _baseline(selector: FeatureSelector) -> None:
    selector.encoder_ = Encoder(**format_1.encoder_entries(vars(selector.encoder_)))
    if isinstance(selector, PairwiseForests) and selector.encoder_.names:
        selector.forests_ = list(vars(selector)["forests_"].values())


def _evaluation(evaluation: Evaluation) -> None:
    """The scores stand. The first release knew no copies or stopped runs, and took each instance for a family."""
    old = _taken(evaluation, "_ours", "_single_best", "_unscored")
    scenario = evaluation.scenario
    tested = old["_ours"].index
    alone = scenario.instances.to_series()
    references = References.__new__(References)
    references.split = Split(scenario, scenario, old["_ours"]["fold"], copies=alone, groups=alone)
    references.without_runs = old["_unscored"]
    references.loss = scenario.loss.loc[tested]
    references.virtual_best = references.loss.min(axis=1)
    references.stopped = pd.Series(0, tested)
    references.sign_of_bias = None
    references.single_best = old["_single_best"]
    references._scorer = Scorer(scenario)
    vars(evaluation).update(cores=1, _scores=old["_ours"], _references=references)


def _completion_evaluation(evaluation: CompletionEvaluation) -> None:
    """The picks of column means were not kept, so the verdict can claim no more than a win over the single best."""
    old = _taken(evaluation, "picks", "_unknown")
    note = f"{old['_unknown']} runs were never made. They cannot be scored, so no pick could fall on one."
    instances = pd.Index(old["picks"]["instance"].unique())
    vars(evaluation).update(
        notes=[note] if old["_unknown"] else [],
        _picks=old["picks"],
        _groups=instances.to_series(),
        _doubt="beats the single best",
    )
