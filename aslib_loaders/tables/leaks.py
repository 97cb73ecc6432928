"""Features that are the runs themselves, and would give every pick away."""

import numpy as np
import pandas as pd

from alors.data.leaks import LANDMARK
from alors.errors import InputError, listing
from alors.tables.labels import names, plain, terms
from alors.tables.table import Table
from aslib_loaders.tables.judging.summaries import summary_methods
from aslib_loaders.tables.names import SUCCESS_TERMS
from aslib_loaders.tables.words import failure_of

_OF_A_RUN = SUCCESS_TERMS | frozenset(
    names("is, was, run, status, result, outcome, rank, wins, best, faster, par10, par2")
)
_FEW_ROWS = 5
_CLOSE = 0.9  # A rank correlation.


def without_leaks(
    features: pd.DataFrame, values: pd.DataFrame, table: Table, declared: set[str], are_columns: bool
) -> pd.DataFrame:
    """The features without those that tell how the algorithms did.

    Parameters
    ----------
    features : DataFrame
        What was read from `table`.
    values : DataFrame
        Instances × algorithms.
    declared : set of str
        The columns that the user gave a role.
    are_columns : bool
        Whether the algorithms are the columns of a wide table, one of which may really be a feature.
    """
    shared = features.reindex(values.index)
    algorithms = {plain(name): name for name in values}
    open_features = [name for name in features if name not in declared and not LANDMARK.fullmatch(name)]
    leaks = [name for name in open_features if _is_named_after_runs(shared[name], values, algorithms)]
    namesakes = {name: algorithms[plain(name)] for name in leaks if plain(name) in algorithms}
    if are_columns and len(namesakes) < values.notna().any().sum():
        for name in (name for name in namesakes.values() if name not in declared):
            answers = {"it describes the instances": "feature", "it is an algorithm": "value"}
            table.ask(
                f"{name!r} is a column of the runs too",
                {said: {"roles": {name: role}} for said, role in answers.items()},
            )
    numbers = shared[[name for name in open_features if name not in leaks]].select_dtypes(float)
    for name, algorithm in _copies(numbers, values).items():
        _ask_about_copy(table, name, algorithm, are_columns)
        leaks.append(name)
    return _without(features, leaks, table)


def _is_named_after_runs(feature: pd.Series, values: pd.DataFrame, algorithms: dict[str, str]) -> bool:
    """Whether it bears an algorithm's name and follows its runs, or gives the best algorithm or value."""
    words = terms(str(feature.name))
    spans = [(start, end) for start in range(len(words)) for end in range(start + 1, len(words) + 1)]
    for start, end in spans:
        if algorithm := algorithms.get("".join(words[start:end])):
            rest = words[:start] + words[end:]
            is_distinctive = len(algorithm) > 1 and not algorithm.isdecimal()
            tells_ending = bool(rest) and all(term in _OF_A_RUN or failure_of(term) for term in rest)
            if (is_distinctive and not rest) or tells_ending or _follows(feature, values[algorithm]):
                return True
    if feature.dtype != float:
        return _names_winners(feature, values)
    if summary_methods(str(feature.name)) is None and "vbs" not in words:
        return False
    finite = values.where(np.isfinite(values))
    return any(_follows(feature, getattr(finite, method)(axis=1), 0.999) for method in ("min", "max", "mean"))


def _follows(feature: pd.Series, runs: pd.Series, least: float = _CLOSE) -> bool:
    if feature.dtype != float:
        return False
    both = np.isfinite(feature) & np.isfinite(runs)
    one, other = feature[both], runs[both]
    if both.sum() < _FEW_ROWS or min(one.nunique(), other.nunique()) < 2:
        return bool(both.any() and np.allclose(one, other))
    return abs(one.rank().corr(other.rank())) >= least


def _names_winners(feature: pd.Series, values: pd.DataFrame) -> bool:
    position = values.columns.get_indexer(feature.astype(object))
    rows = np.flatnonzero(position >= 0)
    if len(np.unique(position[rows])) < 2:
        return False
    table = np.where(np.isfinite(values), values, np.nan)[rows]
    named = table[np.arange(len(rows)), position[rows]]
    return any((named == best.reduce(table, axis=1)).mean() >= _CLOSE for best in (np.fmin, np.fmax))


def _copies(features: pd.DataFrame, values: pd.DataFrame) -> dict[str, str]:
    """For each feature that equals an algorithm's values, that algorithm. One row sifts the features for each."""
    numbers = features.to_numpy()
    copies = {}
    for algorithm, own in zip(values, values.to_numpy().T, strict=True):
        rows = np.flatnonzero(np.isfinite(own))
        if len(rows) < _FEW_ROWS:
            continue
        for position in np.flatnonzero(np.isclose(numbers[rows[0]], own[rows[0]], 1e-3)):
            is_even = len(np.unique(np.diff(np.unique(own[rows])))) < 2  # Two such series may agree by chance.
            if not is_even and np.allclose(numbers[rows, position], own[rows], 1e-3):
                copies[features.columns[position]] = algorithm
    return copies


def _ask_about_copy(table: Table, name: str, algorithm: str, are_columns: bool) -> None:
    answers = {f"{name!r} holds those runs": {"roles": {name: "ignore"}}}
    if are_columns:
        answers[f"{algorithm!r} is no algorithm"] = {"roles": {algorithm: "ignore"}}
    answers["it is a probing run, whose time --feature-costs gives"] = {"roles": {name: "feature"}}
    table.ask(f"the feature {name!r} has the very values of the algorithm {algorithm!r}", answers)


def _without(features: pd.DataFrame, leaks: list[str], table: Table) -> pd.DataFrame:
    if not leaks:
        return features
    if len(leaks) == len(features.columns):
        raise InputError(
            f"{table.name} has no features beside {listing(leaks)}, which are read as runs. If one file holds both, "
            "say which columns describe the instances, with --role COLUMN=feature or roles="
        )
    table.note_left_out(leaks, "results of the runs, which would give the picks away")
    return features.drop(columns=leaks)
