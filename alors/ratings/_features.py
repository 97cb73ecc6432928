"""Features of a user-item pair, from content and from other ratings."""

import numpy as np
import pandas as pd

from alors.data.frames import check_size
from alors.ratings._data import PAIR, Ratings, content_of

_STATISTICS = ["mean", "std", "min", "max", "median"]
_OURS = [f"{side}_{name}" for side in [*PAIR, "pair"] for name in ("log_count", "bias", "affinity")]
_MOST_CATEGORIES = 30
_BIAS_PRIOR = 5  # Both priors count in ratings: a user with this many is trusted half way.
_AFFINITY_PRIOR = 20


class PairFeatures:
    """Describes any pair by what a history of ratings says of its user and its item.

    The features of Collins et al. are the content, with categories one-hot, and five statistics of each side's ratings.
    We add each side's number of ratings, its bias, and its affinity: how much more than the biases predict this user
    likes items with such content, and this item is liked by such users. What is unknown of an id is NaN.
    """

    def __init__(self, history: Ratings) -> None:
        table = history.values.reset_index()
        biases, residuals = _biases(table)
        self.profiles, self.traits, self.tastes = {}, {}, {}
        for side, other in (PAIR, PAIR[::-1]):
            content = _one_hot(content_of(history, side)).add_prefix(f"{side}.")
            statistics = _statistics(table, side).assign(bias=biases[side]).add_prefix(f"{side}_")
            self.profiles[side] = content.join(statistics, how="outer")
            traits = [*content, f"{side}_mean", f"{side}_log_count"]
            self.traits[side] = _centred(self.profiles[side][traits], table[side])
            self.tastes[other] = _tastes(table[other], self.traits[side], table[side], residuals)

    def __call__(self, pairs: pd.MultiIndex) -> pd.DataFrame:
        check_size(len(pairs), sum(profile.shape[1] for profile in self.profiles.values()), "the features of ratings")
        ids = {side: pairs.get_level_values(side) for side in PAIR}
        features = pd.concat([self.profiles[side].reindex(ids[side]).set_axis(pairs) for side in PAIR], axis=1).copy()
        for side, other in (PAIR, PAIR[::-1]):
            tastes, traits = _rows(self.tastes[side], ids[side]), _rows(self.traits[other], ids[other])
            features[f"{side}_affinity"] = np.einsum("ij,ij->i", tastes, traits)
            features = features.fillna({f"{side}_log_count": 0.0, f"{side}_bias": 0.0})
        # Trees split on one feature at a time, so they cannot form these sums themselves.
        sums = {f"pair_{name}": features[f"user_{name}"] + features[f"item_{name}"] for name in ("bias", "affinity")}
        return features.assign(**sums)


def of_the_paper(features: pd.DataFrame) -> pd.DataFrame:
    """The content and the ten statistics alone."""
    return features.drop(columns=_OURS, errors="ignore")


def _one_hot(content: pd.DataFrame) -> pd.DataFrame:
    numbers = content.select_dtypes("number")
    flags = {
        f"{name}={value}": (column == value).where(column.notna()).astype(float)
        for name, column in content.drop(columns=numbers.columns).items()
        for value in _common(column)
    }
    return pd.concat([numbers, pd.DataFrame(flags, content.index)], axis=1)


def _common(column: pd.Series) -> pd.Index:
    """The categories worth a flag; a title or a name, which nothing shares, gets none."""
    counts = column.value_counts().sort_index()
    return counts[counts > 1].nlargest(_MOST_CATEGORIES).index


def _statistics(table: pd.DataFrame, side: str) -> pd.DataFrame:
    ratings = table.groupby(side)["rating"]
    return ratings.agg(_STATISTICS).assign(std=ratings.std(ddof=0), log_count=np.log1p(ratings.size()))


def _biases(table: pd.DataFrame) -> tuple[dict[str, pd.Series], np.ndarray]:
    """Shrunken offsets of users and items from the mean rating, fitted in turn, and what they leave unexplained."""
    residuals = (table["rating"] - table["rating"].mean()).to_numpy()
    coded = {side: table[side].factorize() for side in PAIR}
    biases = {side: np.zeros(len(ids)) for side, (_, ids) in coded.items()}
    for side in 3 * PAIR[::-1]:
        codes = coded[side][0]
        residuals = residuals + biases[side][codes]
        biases[side] = np.bincount(codes, residuals) / (np.bincount(codes) + _BIAS_PRIOR)
        residuals = residuals - biases[side][codes]
    return {side: pd.Series(biases[side], coded[side][1]) for side in PAIR}, residuals


def _centred(traits: pd.DataFrame, rated: pd.Series) -> pd.DataFrame:
    """Centre over the ratings, and put numbers on the scale of flags by dividing by two deviations."""
    seen = traits.reindex(rated)
    is_flag = (traits.isin([0, 1]) | traits.isna()).all()
    scale = (2 * seen.std()).mask(is_flag | (seen.max() == seen.min()), 1.0)
    return ((traits - seen.mean()) / scale).fillna(0.0)


def _tastes(raters: pd.Series, traits: pd.DataFrame, rated: pd.Series, residuals: np.ndarray) -> pd.DataFrame:
    """For each user (or item), a ridge regression of its residuals on the traits of the other side."""
    positions, values, prior = traits.index.get_indexer(rated), traits.to_numpy(), np.eye(traits.shape[1])
    groups = raters.groupby(raters).indices
    weights = np.empty((len(groups), traits.shape[1]))
    for i, rows in enumerate(groups.values()):
        x = values[positions[rows]]
        weights[i] = np.linalg.solve(x.T @ x + _AFFINITY_PRIOR * prior, x.T @ residuals[rows])
    return pd.DataFrame(weights, pd.Index(list(groups), dtype=str))


def _rows(table: pd.DataFrame, ids: pd.Index) -> np.ndarray:
    return table.reindex(ids, fill_value=0.0).to_numpy()
