"""Why this pick."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from alors.diagnostics.latent import single_best
from alors.diagnostics.results import best_algorithms
from alors.errors import DataWarning, InputError, require_known, require_type
from alors.selectors import Alors
from alors.selectors.advice import Advice, checked_features

_STAND_INS = 20  # training instances whose values a feature takes; enough to order the larger effects
_FEATURES_AT_ONCE = 50  # It bounds the memory.


@dataclass(frozen=True)
class Explanation:
    """What drove the pick on one instance.

    Attributes
    ----------
    instance, pick, rival : str
        The rival is the one asked for, or else the single best. Where that is the pick, it is the runner-up.
    expected : Series
        Each algorithm's expected performance, in the order of the ranking.
    neighbours : DataFrame
        The training instances that stand for this one, heaviest first: their `weight`, the algorithm with their `best`
        known run ("" if none solves them), and how the `pick` and the `rival` did there, on the completed table.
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


def explain(model: Alors, features: Any, *, rival: str | None = None, random_state: int | None = 0) -> Explanation:
    """The training instances and the features behind a fitted model's pick for one instance's features."""
    require_type(model, Alors, "a fitted Alors")
    check_is_fitted(model)
    frame = checked_features(model.model_, features)
    if len(frame) != 1:
        raise InputError(f"explain takes the features of one instance, not of {len(frame)}")
    advice = Advice.of(model.model_, frame)
    order = advice.rank().iloc[0].sort_values().index
    pick = order[0]
    rival = rival or single_best(model.scenario_)
    require_known([rival], order, "algorithm")
    if rival == pick:
        rival = str(order[:2][-1])
    return Explanation(
        instance=frame.index[0],
        pick=pick,
        rival=rival,
        expected=advice.predict().iloc[0][order].rename("expected"),
        neighbours=_neighbours(model, advice, pick, rival),
        features=_effects(model, frame, pick, rival, random_state),
    )


def _neighbours(model: Alors, advice: Advice, pick: str, rival: str) -> pd.DataFrame:
    scenario = model.scenario_
    rows = model.completion_.belief_
    trained_on = ~rows.never_run.all(axis=1)
    loss = pd.DataFrame(rows.loss, scenario.instances, scenario.algorithms)[trained_on]
    ((_, prediction),) = advice.model.predictions(advice.query)
    table = pd.DataFrame({"weight": prediction.weights[0], "best": best_algorithms(scenario)[trained_on]})
    table["pick"] = scenario.objective.value(loss[pick])
    table["rival"] = scenario.objective.value(loss[rival])
    return table[table["weight"] > 0].sort_values("weight", ascending=False, kind="stable")


def _effects(model: Alors, frame: pd.DataFrame, pick: str, rival: str, seed: int | None) -> pd.DataFrame:
    training = model.scenario_.features
    names = model.model_.encoder.names
    others = training.sample(min(_STAND_INS, len(training)), random_state=seed)

    def leads(rows: pd.DataFrame) -> np.ndarray:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)  # The instance's own features have had their warnings.
            expected = model.predict(rows)
        return model.scenario_.sign * (expected[rival] - expected[pick]).to_numpy()

    own_lead = leads(frame)[0]
    effects: list[float] = []
    for start in range(0, len(names), _FEATURES_AT_ONCE):
        rows = _with_values_swapped(frame, others, names[start : start + _FEATURES_AT_ONCE])
        effects += list((own_lead - leads(rows)).reshape(-1, len(others)).mean(axis=1))
    values = [frame[name].iloc[0] for name in names]
    percentiles = [_percentile(training[name], value) for name, value in zip(names, values, strict=True)]
    columns = {"value": values, "percentile": percentiles, "effect": effects}
    table = pd.DataFrame(columns, pd.Index(names, name="feature"))
    return table.sort_values("effect", key=abs, ascending=False, kind="stable")


def _with_values_swapped(frame: pd.DataFrame, others: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """For each of these features in turn, a copy of the instance with each other instance's value of it."""
    swapped = np.repeat(names, len(others))
    rows = frame.iloc[[0] * len(swapped)].reset_index(drop=True)
    for name in names:
        rows[name] = np.where(swapped == name, np.tile(others[name], len(names)), rows[name])
    return rows


def _percentile(column: pd.Series, value: Any) -> float:
    if pd.isna(value) or not pd.api.types.is_numeric_dtype(column):
        return np.nan
    return 50 + 50 * float(np.sign(float(value) - column).mean())
