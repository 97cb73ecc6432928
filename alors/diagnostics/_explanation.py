"""Why this pick."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from alors.errors import InputError, require_type
from alors.selectors import Alors

_STAND_INS = 40


@dataclass(frozen=True)
class Explanation:
    """What drove the pick on one instance.

    Attributes
    ----------
    instance, pick, rival : str
        The rival is the single best or, where that is the pick, the runner-up.
    expected : Series
        Each algorithm's expected performance, in the order of the ranking.
    neighbours : DataFrame
        The training instances that stand for this one, heaviest first: their `weight`, their `best` algorithm, and
        how the `pick` and the `rival` did there, on the completed table.
    features : DataFrame
        For each feature that the model reads: its `value`, its `percentile` in training, and its `effect`: how much
        of the pick's expected lead over the rival goes when it takes other instances' values, in the measure's units.
    """

    instance: str
    pick: str
    rival: str
    expected: pd.Series
    neighbours: pd.DataFrame
    features: pd.DataFrame


def explain(model: Alors, features: Any, *, random_state: int | None = 0) -> Explanation:
    """The training instances and the features behind a fitted model's pick for one instance's features."""
    require_type(model, Alors, "a fitted Alors")
    frame = model._features(features)
    if len(frame) != 1:
        raise InputError(f"explain takes the features of one instance, not of {len(frame)}")
    order = model.rank(frame).iloc[0].sort_values().index
    pick, single_best = order[0], model.recommend().iloc[0]
    rival = single_best if single_best != pick else order[:2][-1]
    expected = model.predict(frame).iloc[0][order].rename("expected")
    effects = _effects(model, frame, [pick, rival], random_state)
    return Explanation(frame.index[0], pick, rival, expected, _neighbours(model, frame, pick, rival), effects)


def _neighbours(model: Alors, frame: pd.DataFrame, pick: str, rival: str) -> pd.DataFrame:
    scenario, predictor = model.scenario_, model._predictor
    taught = scenario.instances[scenario.performance.notna().any(axis=1)]
    loss = pd.DataFrame(predictor.training.belief.expected(), taught, scenario.algorithms)
    weights = predictor.neighbourhoods(frame).weights().toarray()[0]
    outcomes = {"pick": scenario.sign * loss[pick], "rival": scenario.sign * loss[rival]}
    table = pd.DataFrame({"weight": weights, "best": loss.idxmin(axis=1), **outcomes})
    return table[weights > 0].sort_values("weight", ascending=False, kind="stable")


def _effects(model: Alors, frame: pd.DataFrame, pair: list[str], seed: int | None) -> pd.DataFrame:
    training, names, rows = model.scenario_.features, model._needed(), []
    others = training.sample(min(_STAND_INS, len(training)), random_state=seed).reset_index(drop=True)
    copies = frame.iloc[[0] * len(others)].reset_index(drop=True)

    def lead(features: pd.DataFrame) -> float:
        return model.scenario_.sign * np.diff(model.predict(features)[pair].mean())[0]

    own = lead(copies)
    for name in names:
        changed, value = copies.copy(), frame[name].iloc[0]
        changed[name] = others[name]
        rows.append((value, _percentile(training[name], value), own - lead(changed)))
    table = pd.DataFrame(rows, pd.Index(names, name="feature"), ["value", "percentile", "effect"])
    return table.sort_values("effect", key=abs, ascending=False, kind="stable")


def _percentile(column: pd.Series, value: Any) -> float:
    if pd.isna(value) or not pd.api.types.is_numeric_dtype(column):
        return np.nan
    return 50 + 50 * float(np.sign(float(value) - column).mean())
