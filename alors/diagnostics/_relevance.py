"""Which features to keep."""

import numpy as np
import pandas as pd

from alors.coldstart.encoding import Encoder
from alors.coldstart.forest import Forest
from alors.data.frames import feature_table, rows_for
from alors.diagnostics._distortion import against_shuffles, neighbour_weights
from alors.diagnostics._latent import TREES, Latent, Source, held_out_masks
from alors.errors import InputError
from alors.support.parallel import run_all

_SAME_ORDER = 0.99
_LEAST_AGREEMENT = 0.05
_LEAST_IMPORTANCE = 0.005
_LEAST_SHUFFLED = 500  # rows per fold and feature; a small fold is shuffled several times
_FLAGS = ("constant", "redundant", "no signal", "mostly missing")


def feature_relevance(source: Source, *, random_state: int | None = 0, n_jobs: int | None = None) -> pd.DataFrame:
    """Judge each feature of a scenario, or of a fitted `Alors`, against the latent factors.

    Returns
    -------
    DataFrame
        A row per feature, the most important first and the dispensable ones last. `importance` is how much the
        held-out error of the cold start rises when the feature is shuffled, as a share of the factors' variance.
        The other columns are those of `score_features`; "no signal" here also needs a low importance.
    """
    latent = Latent.of(source)
    features, factors = latent.features, latent.factors
    jobs = [(features, factors, test, random_state) for test in held_out_masks(latent.scenario, random_state)]
    rises = pd.concat(run_all(_error_rises, jobs, n_jobs, "features")) / (factors.var(axis=0).sum() or 1)
    table = _scored(latent, features, features.iloc[:, :0], random_state)
    table.insert(0, "importance", rises.mean())
    table["clear"] |= rises.mean() > np.maximum(3 * rises.sem(), _LEAST_IMPORTANCE)
    return _flagged(table, "importance")


def score_features(source: Source, candidates: pd.DataFrame, *, random_state: int | None = 0) -> pd.DataFrame:
    """Judge new features against a fitted `Alors`, without fitting anything again; a scenario is completed first.

    Parameters
    ----------
    candidates : DataFrame or Series
        The new features of the training instances, joined by name.

    Returns
    -------
    DataFrame
        A row per candidate, the best first: its mean `distortion`, that of the same values `shuffled`, and their
        `agreement`, 1 − distortion / shuffled; the share `missing`; and its `flags`: "constant", "redundant" (with the
        earlier feature that it `repeats`), "no signal" and "mostly missing". `keep` is false for the first three.
    """
    latent, what = Latent.of(source), "the table of candidates"
    candidates = rows_for(feature_table(candidates, what), latent.scenario.instances, what)
    if candidates.empty:
        raise InputError(f"{what} has no columns")
    return _flagged(_scored(latent, candidates, latent.scenario.features, random_state), "agreement")


def _scored(latent: Latent, features: pd.DataFrame, earlier: pd.DataFrame, seed: int | None) -> pd.DataFrame:
    weights = neighbour_weights(latent.factors)
    table = pd.DataFrame([against_shuffles(weights, column, seed) for _, column in features.items()], features.columns)
    table["clear"] &= table["agreement"] > _LEAST_AGREEMENT
    constant = ~features.columns.isin(Encoder.of(features).names)
    return table.assign(missing=features.isna().mean(), constant=constant, repeats=_repeated(features, earlier))


def _flagged(table: pd.DataFrame, merit: str) -> pd.DataFrame:
    constant = table.pop("constant")
    faults = [constant, table["repeats"] != "", ~table.pop("clear") & ~constant, table["missing"] > 0.5]
    flags = [
        ", ".join(name for name, holds in zip(_FLAGS, row, strict=True) if holds) for row in zip(*faults, strict=True)
    ]
    keep = ~np.any(faults[:3], axis=0)
    table = table.assign(keep=keep, flags=flags, repeats=table.pop("repeats")).rename_axis("feature")
    return table.sort_values(["keep", merit], ascending=False, kind="stable")


def _repeated(features: pd.DataFrame, earlier: pd.DataFrame) -> list[str]:
    """For each feature, an earlier one that orders the instances alike and is known on as many, or ""."""
    columns = [column for table in (earlier, features) for _, column in table.items()]
    ranks = pd.DataFrame({place: _ranks(column) for place, column in enumerate(columns)})
    known = ranks.notna().to_numpy(float)
    alike = (ranks.corr(min_periods=5).abs().to_numpy() >= _SAME_ORDER) & (known.T @ known >= 0.95 * known.sum(axis=0))
    kept, repeats = list(range(earlier.shape[1])), []
    for place in range(earlier.shape[1], len(columns)):
        twins = [other for other in kept if alike[other, place]]
        repeats.append(str(columns[twins[0]].name) if twins else "")
        kept += [] if twins else [place]
    return repeats


def _ranks(column: pd.Series) -> pd.Series:
    """Categories are numbered as they appear, so that a renamed copy gets the same numbers."""
    if pd.api.types.is_numeric_dtype(column):
        return column.rank()
    return pd.Series(column.factorize()[0], column.index).where(column.notna())


def _error_rises(features: pd.DataFrame, factors: np.ndarray, test: np.ndarray, seed: int | None) -> pd.DataFrame:
    """For each held-out instance and feature, how much shuffling it raises the squared error of the factors."""
    rises, encoder = pd.DataFrame(0.0, features.index[test], features.columns), Encoder.of(features[~test])
    if not encoder.names:
        return rises
    forest = Forest(n_trees=TREES, random_state=seed).fit(encoder(features[~test]), factors[~test])
    rows, rng = np.tile(np.flatnonzero(test), _LEAST_SHUFFLED // test.sum() + 1), np.random.default_rng(seed)
    encoded = encoder(features.iloc[rows])

    def errors(values: np.ndarray) -> np.ndarray:
        return ((forest.predict(values) - factors[rows]) ** 2).sum(axis=1).reshape(-1, test.sum()).mean(axis=0)

    owners = np.array([*encoder.numbers, *(name for name, values in encoder.categories.items() for _ in values)])
    before, shuffled = errors(encoded), rng.permutation(encoded)
    for name in encoder.names:
        rises[name] = errors(np.where(owners == name, shuffled, encoded)) - before
    return rises
