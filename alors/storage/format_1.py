"""Model files of format 1. Their training data and parameters are read, and the model is fitted again."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from alors.data.runs import Runs, Status
from alors.data.scenario import Scenario
from alors.data.steps import FeatureStep
from alors.errors import DataWarning
from alors.inference.layout import Contents
from alors.selectors.recommender import Alors
from alors.selectors.storage import estimator_contents, unfitted

_CLASSES = {
    *("Alors", "Scenario", "FeatureStep", "Belief", "Scale", "Predictor", "Training", "Encoder", "Kernel", "Policy"),
    *("Bayesian", "LeastSquares", "Neighbours", "Ranking", "Forest", "NeuralNetwork"),
}
Object = dict[str, Any]  # the attributes, and the name of the class under "class"


def upgraded(description: dict[str, Any], arrays: dict[str, np.ndarray]) -> Contents:
    """A model without a seed is fitted with the seed 0, so that its file always gives the same answers."""
    old = _decoded(description["model"], arrays)
    if old["class"] != "Alors":
        raise ValueError("it holds no model")
    model = unfitted(Alors, _described(old)["parameters"])
    seed = model.random_state
    with warnings.catch_warnings(action="ignore", category=DataWarning):  # The first fit gave them.
        model.set_params(random_state=seed or 0).fit(_scenario(old))
    return estimator_contents(model.set_params(random_state=seed))


def _decoded(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """Whatever was not a JSON scalar or a list was stored as `{kind: content}`."""
    if isinstance(value, list):
        return [_decoded(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if isinstance(content, dict):
        attributes = {name: _decoded(item, arrays) for name, item in content.items()}
        if kind != "dict" and kind not in _CLASSES:
            raise ValueError(f"it holds a part of the unknown kind {kind!r}")
        return attributes if kind == "dict" else attributes | {"class": kind}
    match kind, _decoded(content, arrays):
        case "float", str(text):
            return float(text)
        case "array", int(number):
            return arrays[str(number)]
        case "tuple" | "sparse", list(items):
            return items
        case "text", list(words):
            return np.array(words, object)
        case "index" | "series", [values, *_]:
            return values.tolist()
        case "table", [cells, index, columns]:
            return pd.DataFrame(dict(zip(columns, cells if isinstance(cells, list) else cells.T, strict=True)), index)
    raise ValueError(f"it holds a malformed {kind!r}")


def _described(estimator: Any) -> Any:
    """An estimator's class and parameters, which are the attributes that neither begin nor end with an underscore."""
    if not isinstance(estimator, dict):
        return estimator
    names = [name for name in estimator if name != "class" and name == name.strip("_")]
    return {"class": estimator["class"], "parameters": {name: _described(estimator[name]) for name in names}}


def _scenario(model: Object) -> Scenario:
    """The training data, in the order in which the user gave it."""
    old = model["scenario_"]
    performance = old["performance"]
    runs = single_runs(performance, old["repetitions"], old["cutoff"])
    labels = {name: pd.Series(old[name], performance.index) for name in ("folds", "groups") if old[name] is not None}
    as_they_are = ["maximize", "cutoff", "default_steps", "feature_costs", "presolved", "name", "measure"]
    return Scenario(
        runs.reindexed(pd.Index(model["instances_"]), pd.Index(model["algorithms_"])),
        _features(old["features"][model["feature_names_"]]),
        steps={name: FeatureStep(step["provides"], step["requires"]) for name, step in old["steps"].items()},
        algorithm_features=_features(old["algorithm_features"]),
        **labels,
        **{name: old[name] for name in as_they_are},
    )


def _features(table: pd.DataFrame | None) -> pd.DataFrame | None:
    """Categories were stored as text, and stay categories even if they look like numbers."""
    if table is None or table.columns.empty:
        return table
    return table.astype(dict.fromkeys(table.select_dtypes(exclude="number").columns, "category"))


def single_runs(performance: pd.DataFrame, repetitions: pd.DataFrame, cutoff: float | None) -> Runs:
    """A cell was one run, unless the table of repetitions listed its single runs."""
    instances, algorithms = performance.axes
    listed = repetitions[repetitions["instance"].isin(instances) & repetitions["algorithm"].isin(algorithms)]
    repeated = instances.get_indexer(listed["instance"]), algorithms.get_indexer(listed["algorithm"])
    values = performance.to_numpy(float, copy=True)
    values[repeated] = np.nan
    row, column = np.nonzero(~np.isnan(values))
    value = np.append(values[row, column], listed["value"].to_numpy(float))
    return Runs(
        instances,
        algorithms,
        row=np.append(row, repeated[0]),
        column=np.append(column, repeated[1]),
        value=value,
        limit=np.full(len(value), cutoff or np.inf, float),
        status=np.where(np.isfinite(value), Status.OK, Status.TIMEOUT if cutoff else Status.OTHER),
        answer=pd.Categorical([None] * len(value)),
        repetition=np.append(np.ones(len(row), int), listed.groupby(["instance", "algorithm"]).cumcount() + 1),
    )
