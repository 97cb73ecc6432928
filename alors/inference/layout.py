"""What a model file holds, and how a `Model` is put together from it. docs/model-file.md explains it.

The names here are the format. They stay as they are when a class or an attribute of the code is renamed.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from alors.data.encoder import Encoder
from alors.data.objective import Objective
from alors.inference.belief import Belief
from alors.inference.kernel import Blend, Kernel
from alors.inference.locators import Locator, Nearest, Network, Trees
from alors.inference.model import Model, Names
from alors.inference.predictor import Calibration, Predictor
from alors.inference.scale import Scale
from alors.inference.warm_start import Deviation
from alors.scheduling.policy import Policy

Contents = dict[str, Any]  # from "part.entry" to an array or a JSON value

JSON = ""
_CELLS = ("loss", "chance", "mean", "sd", "floor")
_KINDS = {"float": "f", "int": "iu", "bool": "b"}

# Each array's type and axes. Axes with the same name have the same length.
LAYOUT: dict[str, dict[str, str]] = {
    "names": dict.fromkeys(
        ["algorithms", "given_algorithms", "features", "categories", "steps", "measure", "label_columns"], JSON
    ),
    "model": dict.fromkeys(["configurations", "source"], JSON),
    "objective": dict.fromkeys(["cutoff", "maximize", "par", "worst", "relative"], JSON),
    "scale": {
        "losses": "float knots",
        "scores": "float knots",
        **dict.fromkeys(["failure_score", "can_fail", "horizon", "frailty"], JSON),
    },
    "encoder": {
        **dict.fromkeys(["numbers", "categories"], JSON),
        **dict.fromkeys(["median", "spread", "missing", "lowest", "highest"], "float numbers"),
    },
    "rows": {**dict.fromkeys(_CELLS, "float rows algorithms"), "widening": JSON},
    "predictor": {
        "risk": "float rows algorithms",
        "regret": "float rows algorithms",
        "mean_loss": "float algorithms",
        "instance_factors": "float rows factors",
        "algorithm_factors": "float algorithms factors",
        "by_factors": JSON,
    },
    "calibration": {
        **dict.fromkeys(["risks", "losses", "chances"], "float curve"),
        **dict.fromkeys(["trust", "widening"], JSON),
    },
    "trees": {
        "roots": "int trees",
        "children": "int nodes two",
        "feature": "int nodes",
        "threshold": "float nodes",
        "leaf": "int nodes",
        "members": "int members",
        "starts": "int starts",
    },
    "kernel": {"features": "float rows inputs", "relevance": "float inputs", "inverse": "float rows rows"},
    "network": {
        "hidden_weights": "float inputs hidden",
        "hidden_biases": "float hidden",
        "output_weights": "float hidden factors",
        "output_biases": "float factors",
    },
    "deviation": {"loadings": "float algorithms directions", "contrast": JSON, "noise": "float algorithms"},
    "policy": {
        "rows": "int sample",
        "times": "float sample algorithms",
        "static_lanes": "int openings",
        "presolvers": "int openings presolvers",
        "presolve_budgets": "float openings presolvers",
        "left": "float openings",
        "held_out_gap": JSON,
    },
    # The parts below are only read by `Alors.load`.
    "estimator": dict.fromkeys(["parameters", "completion"], JSON),
    "idle_rows": {**dict.fromkeys(_CELLS, "float idle algorithms"), "instance_factors": "float idle factors"},
    "scenario": {
        **dict.fromkeys(["name", "instances", "given_instances", "steps", "default_steps", "folds", "groups"], JSON),
        "overhead": JSON,
        "has_runs": "bool instances",
        "feature_costs": "float instances steps",
        "presolved": "bool instances steps",
    },
    "runs": {
        **dict.fromkeys(["row", "column", "status", "answer", "repetition"], "int runs"),
        **dict.fromkeys(["value", "limit"], "float runs"),
        "answers": JSON,
    },
    "features": {"columns": JSON, "numbers": "float instances numeric", "words": JSON},
    "algorithm_features": {"columns": JSON, "numbers": "float algorithms algorithm_numeric", "words": JSON},
}


def stored(part: str, source: Any) -> Contents:
    """A part's entries, from a mapping or an object that has them by name. None is a part that is absent."""
    if source is None:
        return {}
    values = source if isinstance(source, Mapping) else {entry: getattr(source, entry) for entry in LAYOUT[part]}
    return {f"{part}.{entry}": values[entry] for entry in LAYOUT[part]}


def entries(part: str, contents: Contents) -> dict[str, Any]:
    """The reverse of `stored`."""
    return {entry: contents[f"{part}.{entry}"] for entry in LAYOUT[part]}


def has(part: str, contents: Contents) -> bool:
    return any(f"{part}.{entry}" in contents for entry in LAYOUT[part])


def is_array(name: str) -> bool:
    part, entry = name.split(".")
    return LAYOUT[part][entry] != JSON


def check_arrays(contents: Contents) -> None:
    """Refuse arrays of another type or shape than the layout declares."""
    lengths = {"algorithms": len(contents["names.algorithms"]), "two": 2}
    for name in filter(is_array, contents):
        part, entry = name.split(".")
        kind, *axes = LAYOUT[part][entry].split()
        array = contents[name]
        shape = tuple(lengths.setdefault(axis, length) for axis, length in zip(axes, array.shape, strict=False))
        if array.dtype.kind not in _KINDS[kind] or array.ndim != len(axes) or array.shape != shape:
            raise ValueError(f"its array {name} has the wrong type or shape")


def contents_of(model: Model) -> Contents:
    predictor = model.predictor
    locator = predictor.locator
    trees = locator.trees if isinstance(locator, Blend) else locator
    parts = {
        "names": model.names,
        "model": model,
        "objective": model.objective,
        "scale": predictor.rows.scale,
        "encoder": model.encoder,
        "rows": predictor.rows,
        "predictor": predictor,
        "calibration": predictor.calibration,
        "trees": trees if isinstance(trees, Trees) else None,
        "kernel": locator.kernel if isinstance(locator, Blend) else None,
        "network": locator.regression if isinstance(locator, Nearest) else None,
        "deviation": model.deviation,
        "policy": model.policy,
    }
    return {name: value for part, source in parts.items() for name, value in stored(part, source).items()}


def model_of(contents: Contents) -> Model:
    check_arrays(contents)
    objective = Objective(**entries("objective", contents))
    encoder = Encoder(**entries("encoder", contents))
    predictor = Predictor(
        rows=Belief(Scale(objective, **entries("scale", contents)), **entries("rows", contents)),
        locator=_locator(contents, encoder),
        calibration=Calibration(**entries("calibration", contents)),
        **entries("predictor", contents),
    )
    model = Model(
        Names(**entries("names", contents)),
        encoder,
        predictor,
        Deviation(**entries("deviation", contents)),
        Policy(objective, **entries("policy", contents)) if objective.is_runtime else None,
        **entries("model", contents),
    )
    usual_features = dict(zip(encoder.numbers, encoder.median, strict=True))
    model.plan(usual_features)  # Parts that do not fit together fail here, and not in use.
    return model


def _locator(contents: Contents, encoder: Encoder) -> Locator | None:
    factors: np.ndarray = contents["predictor.instance_factors"]
    if not encoder.names:
        return None
    if has("network", contents):
        return Nearest(Network(**entries("network", contents)), factors)
    trees = Trees(**entries("trees", contents), training_factors=factors)
    trees.check(len(encoder.numbers) + sum(map(len, encoder.categories.values())))
    return Blend(trees, Kernel(**entries("kernel", contents))) if has("kernel", contents) else trees
