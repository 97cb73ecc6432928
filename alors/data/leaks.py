"""Features that are really the results of runs. A selector would read each test instance's answer from them."""

import re

import numpy as np
import pandas as pd

from alors.data.scenario import Scenario
from alors.errors import InputError, listing

_MOST_ROWS = 200  # A leak shows in any sample, and this bounds the time.
_FEWEST_VALUES = 10  # Fewer different values can agree by chance.
_ROUNDING = 1e-3  # As a share of the runs' spread. No measured run follows a real feature so closely.
_CLOSE = 0.95  # This much agreement is enough where the feature's name says what it is.
_BEST = re.compile("best|vbs|oracle|winner|fastest|label|target", re.IGNORECASE)
# The landmarks of a data set are the errors of simple learners, which are computed for a new one too.
LANDMARK = re.compile("(?i).*landmark.*|(naive_bayes|nearest_neighbour|one_rule|decision_stump)_error")


def refuse_runs_among_features(scenario: Scenario) -> None:
    """Refuse features that repeat an algorithm's runs or give the best one, unless their step pays for that."""
    sample = scenario.subset(np.random.default_rng(0).permutation(scenario.instances.sort_values())[:_MOST_ROWS])
    runs = sample.performance.replace(np.inf, np.nan)
    leaks = [
        *(name for algorithm in runs for name in _repeating(sample, runs, algorithm)),
        *(name for name in filter(_BEST.search, sample.features) if _gives_the_best(sample, sample.features[name])),
    ]
    if leaks:
        raise InputError(
            f"the features {listing(dict.fromkeys(leaks))} hold the results of the runs, which a new instance will not "
            "have. Remove them from the features; or, if they are probing runs, give their time as the feature cost"
        )


def _repeating(sample: Scenario, runs: pd.DataFrame, algorithm: str) -> list[str]:
    """The features that are this algorithm's runs: in any unit, as logarithms or, under its name, measured again."""
    own = runs[algorithm].dropna()
    if own.nunique() < _FEWEST_VALUES:
        return []
    features = sample.features.select_dtypes("number").loc[own.index]
    features = features.drop(columns=list(filter(LANDMARK.fullmatch, features)))
    in_its_name = re.compile(rf"(?<![a-z\d]){re.escape(algorithm)}(?![a-z\d])", re.IGNORECASE)
    named = [name for name in filter(in_its_name.search, features) if _ranks_agree(features[name], own)]
    equal = [name for name in _in_line_with(features, own) if _ranks_agree(features[name], own)]
    equal = [name for name in equal if not _determines_all(sample.features[name], runs)]
    if equal and _is_trivial(sample, runs, algorithm):
        equal = []
    return [name for name in [*named, *equal] if not _is_paid_for(sample, name, own)]


def _is_trivial(sample: Scenario, runs: pd.DataFrame, algorithm: str) -> bool:
    """Whether a quality is poor and hardly ever the best. A real feature may give that, as for a majority vote."""
    losses = (sample.sign * runs).dropna(subset=algorithm)
    own, others = losses[algorithm], losses.drop(columns=algorithm)
    is_poor = (own < others.median(axis=1)).mean() < 0.25
    return not sample.objective.is_runtime and is_poor and (own < others.min(axis=1)).mean() < 1 - _CLOSE


def _in_line_with(features: pd.DataFrame, values: pd.Series) -> pd.Index:
    """The features that are a linear function of the values, or of their logarithm."""
    forms = [values, np.log(values), np.log1p(values)] if (values > 0).all() else [values]
    table = features.to_numpy(float)
    return features.columns[np.any([_is_linear(table, form.to_numpy()) for form in forms], axis=0)]


def _is_linear(table: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each column, whether a line through it gives the values up to rounding. NaN in the table is left out."""
    known = np.isfinite(table)
    count = known.sum(axis=0)
    with np.errstate(all="ignore"):
        x, y = (np.where(known, part, 0) for part in (table, values[:, None]))
        x, y = (known * (part - part.sum(axis=0) / count) for part in (x, y))
        misses = np.abs(y - x * (x * y).sum(axis=0) / (x * x).sum(axis=0)).sum(axis=0) / count
    return (count >= _FEWEST_VALUES) & (misses < _ROUNDING * np.median(np.abs(values - np.median(values))))


def _determines_all(feature: pd.Series, runs: pd.DataFrame) -> bool:
    """A feature with which every algorithm's runs rise or fall is their cause, as in a table made from formulas."""
    return all(column.nunique() < _FEWEST_VALUES or _ranks_agree(feature, column) for _, column in runs.items())


def _ranks_agree(feature: pd.Series, values: pd.Series) -> bool:
    pairs = pd.concat([feature, values], axis=1).dropna()
    return pairs.nunique().min() >= _FEWEST_VALUES and abs(pairs.rank().corr().iat[0, 1]) > _CLOSE


def _is_paid_for(sample: Scenario, feature: str, values: pd.Series) -> bool:
    """Whether the steps that give the feature take as long as the runs that it repeats."""
    steps = sample.with_prerequisites(name for name, step in sample.steps.items() if feature in step.provides)
    cost = sample.feature_costs.loc[values.index, steps].to_numpy().sum()
    return bool(cost >= _CLOSE * values.sum() if sample.objective.is_runtime else cost > 0)


def _gives_the_best(sample: Scenario, feature: pd.Series) -> bool:
    """Whether the feature is the value of each instance's best run, or the name of its algorithm."""
    losses = (sample.sign * sample.performance).replace([np.inf, -np.inf], np.nan).dropna(how="all")
    if pd.api.types.is_numeric_dtype(feature):
        return _ranks_agree(feature, losses.min(axis=1))
    named = feature.loc[losses.index].dropna()
    is_best = losses.eq(losses.min(axis=1), axis=0)
    hits = [name in is_best.columns and is_best.at[instance, name] for instance, name in named.items()]
    return len(named) >= _FEWEST_VALUES and named.nunique() > 1 and bool(np.mean(hits) > _CLOSE)
