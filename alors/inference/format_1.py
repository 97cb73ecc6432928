"""The migration of model files from format 1, which stored the attributes of the first release's classes.

The answers stay the same because the first release's constants and tables become entries of format 2.
That release's pickles hold the same attributes, so `alors.old_pickles` uses the functions for the single parts.
"""

from typing import Any, NamedTuple

import numpy as np

from alors.data.objective import DEFAULT_PAR, Objective
from alors.inference.belief import Belief
from alors.inference.layout import Contents, stored
from alors.inference.scale import Scale

_CONTRAST = 0.4
_OK = 0
_TIMEOUT = 2
_OTHER_FAILURE = 6
_CLASSES = {
    *("Alors", "Scenario", "FeatureStep", "Belief", "Scale", "Predictor", "Training", "Encoder", "Kernel", "Policy"),
    *("Bayesian", "LeastSquares", "Neighbours", "Ranking", "Forest", "NeuralNetwork"),
}
Object = dict[str, Any]  # the attributes, and the name of the class under "class"


class Table(NamedTuple):
    """What was a DataFrame."""

    rows: list[str]
    columns: dict[str, np.ndarray]

    def matrix(self, dtype: type = float) -> np.ndarray:
        return np.array(list(self.columns.values()), dtype).reshape(len(self.columns), len(self.rows)).T


def migrated(description: Any, arrays: dict[str, np.ndarray]) -> Contents:
    """The contents in format 2 of a file with this "model" and these numbered arrays."""
    model = _decoded(description, arrays)
    if model["class"] != "Alors":
        raise ValueError("it holds no model")
    scenario = model["scenario_"]
    has_runs = ~np.isnan(scenario["performance"].matrix()).all(axis=1)
    belief = belief_of(model["completion_"], scenario["maximize"])
    cold_start = model["_predictor"]["cold_start"]
    fitted_class = cold_start["class"] if "factors_" in cold_start else None
    parts = {
        "names": _names(model),
        "objective": belief.scale.objective,
        "scale": belief.scale,
        "rows": belief[has_runs],
        **learnt_parts(model, belief.scale.objective),
        "trees": tree_entries(cold_start, *cold_start["members_"][1:3]) if fitted_class == "Forest" else None,
        "network": network_entries(cold_start) if fitted_class == "NeuralNetwork" else None,
        "nearest": {"keeps_ties": False} if fitted_class == "NeuralNetwork" else None,
        "estimator": {"parameters": _estimator(model)["parameters"], "completion": _estimator(model["completion_"])},
        "idle_rows": vars(belief[~has_runs])
        | {"instance_factors": model["completion_"]["instance_factors_"].matrix()[~has_runs]},
        "scenario": _scenario(scenario) | {"given_instances": model["instances_"], "has_runs": has_runs},
        "runs": run_entries(scenario),
        "features": _features(scenario["features"]),
        "algorithm_features": _features(scenario["algorithm_features"]),
    }
    return {name: value for part, source in parts.items() for name, value in stored(part, source).items()}


def learnt_parts(model: Object, objective: Objective) -> dict[str, Any]:
    """What an `Alors` has learnt beside its completion and its cold start."""
    predictor = model["_predictor"]
    return {
        "encoder": encoder_entries(predictor["encoder"]),
        "predictor": predictor | predictor["training"] | {"regret": predictor["training"]["risk"]},
        "calibration": _calibration(predictor, objective),
        "deviation": model["_kernel"] | {"contrast": _CONTRAST},
        "policy": _policy(model["_policy"], predictor["trust"]),
    }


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
            return Table(index, dict(zip(columns, cells if isinstance(cells, list) else cells.T, strict=True)))
    raise ValueError(f"it holds a malformed {kind!r}")


def _policy(policy: Object | None, trust: float) -> dict[str, Any] | None:
    """Format 1 planned for one core, with a linear penalty on hedges, counted in cutoffs under PAR10."""
    if policy is None:
        return None
    return {
        "rows": policy["rows"],
        "times": policy["times"],
        "static_lanes": np.array([policy["static"]], int),
        "presolvers": np.array([[algorithm for algorithm, _ in policy["presolve"]]], int),
        "presolve_budgets": np.array([[budget for _, budget in policy["presolve"]]], float),
        "left": np.array([policy["left"]], float),
        "sharpness": 1.0,
        "background": 1 - 0.95 * trust,
        "linear_penalty": policy["toll"] / 10,
        "square_penalty": 0.0,
        "main_first": False,
    }


def _names(model: Object) -> dict[str, Any]:
    scenario = model["scenario_"]
    words = {name: column for name, column in scenario["features"].columns.items() if column.dtype == object}
    return {
        "algorithms": list(scenario["performance"].columns),
        "given_algorithms": model["algorithms_"],
        "features": model["feature_names_"],
        "categories": {name: sorted(set(column) - {None}) for name, column in words.items()},
        "steps": model["feature_steps_"],
        "measure": scenario["measure"],
        "label_columns": (scenario["folds"] is not None) + (scenario["groups"] is not None),
    }


def belief_of(completion: Object, maximize: bool) -> Belief:
    old = completion["belief_"]
    knots = old["scale"]
    objective = Objective(knots["cutoff"], maximize, DEFAULT_PAR, knots["penalty"])
    scale = Scale(objective, knots["losses"], knots["scores"], knots["limit"], knots["can_fail"], True)
    guessed = Belief.gaussian(scale, old["mean"], old["sd"])
    unknown = np.isnan(old["known"])
    chance = np.where(unknown, guessed.chance, old["mean"] <= scale.failure_score)
    sd = np.where(unknown, guessed.sd, 0.0)
    return Belief(scale, completion["expected_"], chance, old["mean"], sd, guessed.floor, old["widening"])


def encoder_entries(encoder: Object) -> dict[str, Any]:
    """The training range was not kept, and so no value counts as far outside it."""
    unbounded = np.full(len(encoder["numbers"]), np.inf)
    return encoder | {"lowest": -unbounded, "highest": unbounded}


def _calibration(predictor: Object, objective: Objective) -> dict[str, Any]:
    """The two curves had knots of their own, and for a quality they were not used."""
    curves = {"losses": predictor["loss_curve"], "chances": predictor["chance_curve"]}
    risks = np.union1d(*(curve[0] for curve in curves.values()))
    if not (len(risks) and (objective.is_runtime or predictor["by_factors"])):
        return predictor | dict.fromkeys(["risks", *curves], np.empty(0))
    return predictor | {"risks": risks} | {name: np.interp(risks, *curve) for name, curve in curves.items()}


def tree_entries(forest: Object, members: np.ndarray, starts: np.ndarray) -> dict[str, np.ndarray]:
    nodes = {name: forest[f"{name}_"] for name in ("roots", "children", "feature", "threshold", "leaf")}
    return nodes | {"members": members, "starts": starts}


def network_entries(network: Object) -> dict[str, np.ndarray]:
    names = "hidden_weights", "output_weights", "hidden_biases", "output_biases"
    return dict(zip(names, [*network["weights_"], *network["biases_"]], strict=True))


def _estimator(estimator: Any) -> Any:
    """An estimator's class and parameters, which are the attributes that neither begin nor end with an underscore."""
    if not isinstance(estimator, dict):
        return estimator
    names = [name for name in estimator if name != "class" and name == name.strip("_")]
    return {"class": estimator["class"], "parameters": {name: _estimator(estimator[name]) for name in names}}


def _scenario(scenario: Object) -> dict[str, Any]:
    return scenario | {
        "instances": scenario["performance"].rows,
        "steps": {name: [step["provides"], step["requires"]] for name, step in scenario["steps"].items()},
        "feature_costs": scenario["feature_costs"].matrix(),
        "presolved": scenario["presolved"].matrix(bool),
    }


def run_entries(scenario: Object) -> dict[str, Any]:
    """A cell was one run, unless the table of repetitions listed its single runs."""
    table = scenario["performance"]
    singles = scenario["repetitions"].columns
    repeated_rows = _positions(singles["instance"], table.rows)
    repeated_columns = _positions(singles["algorithm"], list(table.columns))
    values = table.matrix()
    values[repeated_rows, repeated_columns] = np.nan
    row, column = np.nonzero(~np.isnan(values))
    value = np.append(values[row, column], singles["value"].astype(float))
    repetition = np.append(np.ones(len(row), int), _counted(repeated_rows * values.shape[1] + repeated_columns))
    return {
        "row": np.append(row, repeated_rows),
        "column": np.append(column, repeated_columns),
        "value": value,
        "limit": np.full(len(value), scenario["cutoff"] or np.inf),
        "status": np.where(np.isfinite(value), _OK, _TIMEOUT if scenario["cutoff"] else _OTHER_FAILURE),
        "answer": np.full(len(value), -1),
        "answers": [],
        "repetition": repetition,
    }


def _positions(names: np.ndarray, among: list[str]) -> np.ndarray:
    position = {name: i for i, name in enumerate(among)}
    return np.array([position[name] for name in names], int)


def _counted(labels: np.ndarray) -> np.ndarray:
    """For each label, how often it has come up so far."""
    order = np.argsort(labels, kind="stable")
    counts = np.empty(len(labels), int)
    counts[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order]) + 1
    return counts


def _features(table: Table | None) -> dict[str, Any] | None:
    if table is None:
        return None
    words = {name: column.tolist() for name, column in table.columns.items() if column.dtype == object}
    numbers = Table(table.rows, {name: column for name, column in table.columns.items() if name not in words})
    return {"columns": list(table.columns), "numbers": numbers.matrix(), "words": words}
