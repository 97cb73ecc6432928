"""Algorithm features from the hyperparameters of configurations."""

import ast
import json
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import Any

import pandas as pd

from alors.data.frames import as_ids
from alors.errors import InputError


def hyperparameter_features(configurations: Mapping[str, Mapping[str, Any]] | Iterable[str]) -> pd.DataFrame:
    """Describe configurations by their hyperparameters, for `algorithm_features`.

    Parameters
    ----------
    configurations : mapping of str to dict, or iterable of str
        Each algorithm's hyperparameters; or algorithm names that spell a dict, in Python or in JSON.

    Returns
    -------
    DataFrame
        Algorithms × hyperparameters, NaN where one is absent; nested names are joined by a dot. A hyperparameter is
        numeric or categorical; one that is a number here and a word or None there gets a column for each.
    """
    if not isinstance(configurations, Mapping):
        configurations = {name: _parsed_name(name) for name in configurations}
    rows = [dict(_flat(settings)) for settings in configurations.values()]
    columns: dict[str, Any] = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        columns |= _columns(name, {i: row[name] for i, row in enumerate(rows) if name in row})
    return pd.DataFrame(columns, range(len(rows))).set_axis(as_ids(configurations).rename("algorithm"))


def _parsed_name(name: str) -> Mapping[str, Any]:
    for parse in (json.loads, ast.literal_eval):
        try:
            settings = parse(name)
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            continue
        if isinstance(settings, dict):
            return settings
    raise InputError(f"the algorithm name {name!r} does not spell a dict of hyperparameters")


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _columns(name: str, values: dict[int, Any]) -> dict[str, pd.Series]:
    numbers = pd.Series({i: value for i, value in values.items() if isinstance(value, Real)}, dtype=float)
    words = pd.Series({i: str(value) for i, value in values.items() if not isinstance(value, Real)}, dtype="category")
    if words.empty or numbers.empty:
        return {name: numbers if words.empty else words}
    return {name: numbers, f"{name} (word)": words}
