"""Which features to keep."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from alors.data.encoding import encoded, encoder_of
from alors.data.frames import feature_table, rows_for
from alors.diagnostics.distortions import ShuffleTest, neighbour_weights
from alors.diagnostics.latent import Latent, Source, as_ranks, held_out_masks, quick_forest
from alors.errors import InputError
from alors.support.parallel import run_all

_ERRORS = 3  # standard errors; with two, several of a hundred useless features would pass
_LEAST_AGREEMENT = 0.05  # On a large table, less than these two may be certain but does not matter.
_LEAST_IMPORTANCE = 0.005
_SAME_ORDER = 0.99  # a rank correlation
_FEWEST_CORRELATED = 5  # instances; on fewer, two features have the same order by chance
_NEARLY_AS_KNOWN = 0.95
_FEWEST_SHUFFLED = 300  # rows for each fold and feature; a small fold is shuffled several times
_TREES = 40  # Each feature needs a walk through all trees, so their number sets the time.


def feature_relevance(source: Source, *, random_state: int | None = 0, n_jobs: int | None = None) -> pd.DataFrame:
    """Judge each feature of a scenario, or of a fitted `Alors`, against the latent factors.

    Returns
    -------
    DataFrame
        A row per feature, those to keep first, by falling `importance`: how much the held-out error of the cold start
        rises when the feature is shuffled, as a share of the factors' variance. It is NaN for a constant or redundant
        feature. The other columns are those of `score_features`. Here, "no signal" also needs an importance that does
        not exceed its `importance_threshold`: three standard errors, and at least 0.005. A feature whose step the
        fitted model has not chosen is flagged "step does not pay", and is not kept.
    """
    latent = Latent.of(source)
    features = latent.features
    paid = latent.scenario.features_of(latent.paying_steps(random_state))
    paid_first = features[[*paid, *features.columns.drop(paid)]]  # Of two that are alike, the later is redundant.
    table = _agreements(latent, features, random_state)
    table["repeats"] = _repeated(paid_first, earlier=features.iloc[:, :0])
    distinct = features.columns.isin(encoder_of(features).names) & (table["repeats"] == "")
    rises = _importances(latent, features.loc[:, distinct], random_state, n_jobs)
    table.insert(0, "importance", rises.mean())
    table["importance_threshold"] = np.maximum(_ERRORS * rises.sem(), _LEAST_IMPORTANCE)
    has_signal = _agrees(table) | (table["importance"] > table["importance_threshold"])
    table = _flagged(table, has_signal, features, unpaid=~features.columns.isin(paid))
    table.loc[table["flags"].str.contains("constant"), ["importance", "importance_threshold"]] = np.nan
    return table.sort_values(["keep", "importance", "rank_agreement"], ascending=False, kind="stable")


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
        `agreement`, 1 − distortion / shuffled. `rank_agreement` is the same for the feature's ranks, which no outlier
        can rule. Its `agreement_threshold` is three standard deviations of shuffled copies, and at least 0.05.
        Then the share `missing`, and the `flags`: "constant", "redundant" (with the earlier feature that it
        `repeats`), "no signal" (not above the threshold) and "mostly missing". `keep` is false for the first three.
    """
    latent = Latent.of(source)
    what = "the table of candidates"
    candidates = rows_for(feature_table(candidates, what), latent.scenario.instances, what)
    if candidates.empty:
        raise InputError(f"{what} has no columns")
    table = _agreements(latent, candidates, random_state)
    table["repeats"] = _repeated(candidates, earlier=latent.scenario.features)
    table = _flagged(table, _agrees(table), candidates)
    return table.sort_values(["keep", "rank_agreement"], ascending=False, kind="stable")


def _agreements(latent: Latent, features: pd.DataFrame, seed: int | None) -> pd.DataFrame:
    weights = neighbour_weights(latent.factors)
    rows = [_agreement(weights, column, seed) for _, column in features.items()]
    return pd.DataFrame(rows, features.columns).rename_axis("feature")


def _agreement(weights: csr_array, column: pd.Series, seed: int | None) -> dict[str, float]:
    values = ShuffleTest.of(weights, column, seed)
    ranks = ShuffleTest.of(weights, as_ranks(column), seed)
    return {
        "agreement": values.agreement,
        "distortion": values.own.mean(),
        "shuffled": values.shuffled.mean(),
        "rank_agreement": ranks.agreement,
        "agreement_threshold": np.maximum(_ERRORS * ranks.error, _LEAST_AGREEMENT),
    }


def _agrees(table: pd.DataFrame) -> pd.Series:
    return table["rank_agreement"] > table["agreement_threshold"]


def _flagged(
    table: pd.DataFrame, has_signal: pd.Series, features: pd.DataFrame, unpaid: np.ndarray | bool = False
) -> pd.DataFrame:
    constant = (features.nunique() < 2) & ~has_signal  # With one value, it may yet tell something by being missing.
    redundant = table["repeats"] != ""
    faults = pd.DataFrame({"constant": constant, "redundant": redundant})
    faults["no signal"] = ~has_signal & ~constant & ~redundant
    faults["step does not pay"] = unpaid
    keep = ~faults.any(axis=1)
    missing = features.isna().mean()
    faults["mostly missing"] = missing > 0.5
    flags = [", ".join(faults.columns[row]) for row in faults.to_numpy()]
    return table.drop(columns="repeats").assign(missing=missing, keep=keep, flags=flags, repeats=table["repeats"])


def _repeated(features: pd.DataFrame, earlier: pd.DataFrame) -> pd.Series:
    """For each feature, an earlier one that orders the instances alike and is known on as many, or ""."""
    columns = [column for table in (earlier, features) for _, column in table.items()]
    ranks = pd.DataFrame({place: _order(column) for place, column in enumerate(columns)})
    known = ranks.notna().to_numpy(float)
    same_order = ranks.corr(min_periods=_FEWEST_CORRELATED).abs().to_numpy() >= _SAME_ORDER
    stands_in = same_order & (known.T @ known >= _NEARLY_AS_KNOWN * known.sum(axis=0))

    originals = list(range(earlier.shape[1]))
    repeats = pd.Series("", features.columns)
    for place, name in enumerate(features, earlier.shape[1]):
        twins = [original for original in originals if stands_in[original, place]]
        if twins:
            repeats.loc[name] = str(columns[twins[0]].name)
        else:
            originals.append(place)
    return repeats


def _order(column: pd.Series) -> pd.Series:
    """Ranks. Categories are numbered as they appear, so that a renamed copy gets the same numbers."""
    if pd.api.types.is_numeric_dtype(column):
        return column.rank()
    codes, _ = column.factorize()
    return pd.Series(codes, column.index).where(column.notna())


def _importances(latent: Latent, features: pd.DataFrame, seed: int | None, n_jobs: int | None) -> pd.DataFrame:
    """Each feature's importance on each instance."""
    jobs = [(features, latent.factors, test, seed) for test in held_out_masks(latent.scenario, seed)]
    return pd.concat(run_all(error_rises, jobs, n_jobs, "features")) / (latent.factors.var(axis=0).sum() or 1)


def error_rises(features: pd.DataFrame, factors: np.ndarray, test: np.ndarray, seed: int | None) -> pd.DataFrame:
    """For each held-out instance and feature, how much shuffling it raises the squared error of the factors."""
    rises = pd.DataFrame(0.0, features.index[test], features.columns)
    encoder = encoder_of(features[~test])
    if not encoder.names:
        return rises
    forest = quick_forest(_TREES, seed).fit(encoded(encoder, features[~test]), factors[~test])
    copies = _FEWEST_SHUFFLED // test.sum() + 1
    rows = np.tile(np.flatnonzero(test), copies)

    def errors(values: np.ndarray) -> np.ndarray:
        squared = ((forest.predict(values) - factors[rows]) ** 2).sum(axis=1)
        return squared.reshape(copies, -1).mean(axis=0)

    original = encoded(encoder, features.iloc[rows])
    shuffled = np.random.default_rng(seed).permutation(original)
    one_hot = [name for name, categories in encoder.categories.items() for _ in categories]
    feature_of_column = np.array([*encoder.numbers, *one_hot])
    before = errors(original)
    for name in encoder.names:
        rises[name] = errors(np.where(feature_of_column == name, shuffled, original)) - before
    return rises
