"""A fitted `Alors` as the contents of a model file, and back. Beside the model they hold its training data."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from alors.coldstart import Forest, NeuralNetwork
from alors.completion import Bayesian, Completion, LeastSquares, Neighbours, Ranking
from alors.data.objective import Objective
from alors.data.runs import Runs
from alors.data.scenario import Scenario
from alors.data.steps import FeatureStep
from alors.errors import InputError
from alors.inference.belief import CELL_TABLES
from alors.inference.layout import Contents, contents_of, entries, has, model_of, stored
from alors.inference.model import Model

# The only classes that a file can name. The names on the left never change.
_CLASSES: dict[str, type] = {
    "Bayesian": Bayesian,
    "LeastSquares": LeastSquares,
    "Neighbours": Neighbours,
    "Ranking": Ranking,
    "Forest": Forest,
    "NeuralNetwork": NeuralNetwork,
}


def estimator_contents(estimator: Any) -> Contents:
    parameters = {name: _described(value) for name, value in estimator.get_params(deep=False).items()}
    completion = estimator.completion_
    scenario = estimator.scenario_
    idle = ~completion.belief_.has_runs
    idle_rows = vars(completion.belief_[idle]) | {"instance_factors": completion.instance_factors_.to_numpy()[idle]}
    return {
        **stored("estimator", {"parameters": parameters, "completion": _described(completion)}),
        **contents_of(estimator.model_),
        **stored("idle_rows", idle_rows),
        **stored(
            "scenario", _scenario_entries(scenario) | {"given_instances": list(estimator.instances_), "has_runs": ~idle}
        ),
        **stored("runs", _run_entries(scenario.runs)),
        **stored("features", _feature_entries(scenario.features)),
        **stored("algorithm_features", _feature_entries(scenario.algorithm_features)),
    }


def unfitted(estimator_class: type, parameters: dict[str, Any]) -> Any:
    return estimator_class(**{name: _built(value) for name, value in parameters.items()})


def restored(estimator_class: type, contents: Contents) -> Any:
    model = model_of(contents)
    estimator = unfitted(estimator_class, contents["estimator.parameters"])
    estimator.model_ = model
    estimator.scenario_ = stored_scenario(contents)
    estimator.completion_ = _completion(contents, model, estimator.scenario_)
    estimator.instances_ = pd.Index(contents["scenario.given_instances"], name="instance")
    estimator.algorithms_ = pd.Index(model.names.given_algorithms, name="algorithm")
    estimator.feature_names_ = pd.Index(model.names.features)
    estimator.feature_steps_ = model.names.steps
    return estimator


def refuse_own_class(value: object) -> InputError:
    name = type(value).__name__
    return InputError(f"a model file holds only built-in parts, and {name} is none: save this model with pickle")


def _described(value: Any) -> Any:
    """A parameter as JSON. A `RandomState` has done its work in fitting, and is stored as no seed."""
    if isinstance(value, np.random.RandomState):
        return None
    if not isinstance(value, BaseEstimator):
        return list(value) if isinstance(value, tuple | pd.Index | np.ndarray) else value
    parameters = value.get_params()
    if type(value) not in _CLASSES.values():
        raise refuse_own_class(value)
    parameters = {name: _described(item) for name, item in parameters.items()}
    return {"class": type(value).__name__, "parameters": parameters}


def _built(value: Any) -> Any:
    return _CLASSES[value["class"]](**value["parameters"]) if isinstance(value, dict) else value


def _completion(contents: Contents, model: Model, scenario: Scenario) -> Completion:
    has_runs = contents["scenario.has_runs"]
    idle = entries("idle_rows", contents)
    predictor = model.predictor

    def all_rows(with_runs: np.ndarray, name: str) -> np.ndarray:
        table = np.empty((len(has_runs), with_runs.shape[1]))
        table[has_runs] = with_runs
        table[~has_runs] = idle[name]
        return table

    belief = predictor.rows
    if not has_runs.all():
        tables: dict[str, Any] = {name: all_rows(getattr(belief, name), name) for name in CELL_TABLES}
        belief = replace(belief, **tables)
    factors = all_rows(predictor.instance_factors, "instance_factors")
    return _built(contents["estimator.completion"]).holding(scenario, belief, factors, predictor.algorithm_factors)


def _scenario_entries(scenario: Scenario) -> dict[str, Any]:
    return {
        "name": scenario.name,
        "overhead": scenario.overhead,
        "instances": list(scenario.instances),
        "steps": {name: [step.provides, step.requires] for name, step in scenario.steps.items()},
        "default_steps": scenario.default_steps,
        "folds": _label_entries(scenario.folds),
        "groups": _label_entries(scenario.groups),
        "feature_costs": scenario.feature_costs.to_numpy(float),
        "presolved": scenario.presolved.to_numpy(bool),
    }


def _label_entries(labels: pd.Series | None) -> list[Any] | None:
    if labels is None:
        return None
    return labels.tolist() if pd.api.types.is_numeric_dtype(labels) else labels.map(str).tolist()


def stored_scenario(contents: Contents) -> Scenario:
    facts = entries("scenario", contents)
    instances = pd.Index(facts["instances"], name="instance")
    algorithms = pd.Index(contents["names.algorithms"], name="algorithm")
    objective = Objective(**entries("objective", contents))
    return Scenario(
        _runs(entries("runs", contents), instances, algorithms),
        _features("features", contents, instances),
        objective.maximize,
        objective.cutoff,
        par=objective.par,
        steps={name: FeatureStep(*step) for name, step in facts["steps"].items()},
        default_steps=facts["default_steps"],
        feature_costs=pd.DataFrame(facts["feature_costs"], instances, list(facts["steps"])),
        presolved=pd.DataFrame(facts["presolved"], instances, list(facts["steps"])),
        folds=None if facts["folds"] is None else pd.Series(facts["folds"], instances),
        groups=None if facts["groups"] is None else pd.Series(facts["groups"], instances),
        algorithm_features=_features("algorithm_features", contents, algorithms),
        name=facts["name"],
        measure=contents["names.measure"],
        relative=objective.relative,
        overhead=facts["overhead"],
        **entries("model", contents),
    )


def _run_entries(runs: Runs) -> dict[str, Any]:
    return vars(runs) | {"answer": runs.answer.codes, "answers": [str(answer) for answer in runs.answer.categories]}


def _runs(columns: dict[str, Any], instances: pd.Index, algorithms: pd.Index) -> Runs:
    answer = pd.Categorical.from_codes(columns.pop("answer"), columns.pop("answers"))
    return Runs(instances, algorithms, answer=answer, **columns)


def _feature_entries(features: pd.DataFrame | None) -> dict[str, Any] | None:
    if features is None:
        return None
    numbers = features.select_dtypes("number")
    words = features.drop(columns=numbers.columns)
    return {
        "columns": list(features.columns),
        "numbers": numbers.to_numpy(float),
        "words": {name: [None if pd.isna(word) else str(word) for word in column] for name, column in words.items()},
    }


def _features(part: str, contents: Contents, names: pd.Index) -> pd.DataFrame | None:
    if not has(part, contents):
        return None
    table = entries(part, contents)
    numeric = [name for name in table["columns"] if name not in table["words"]]
    numbers = pd.DataFrame(table["numbers"], names, numeric)
    words = pd.DataFrame({name: pd.Categorical(column) for name, column in table["words"].items()}, names)
    return pd.concat([numbers, words], axis=1)[table["columns"]]
