"""Features of a user-item pair, from content and from other ratings."""

import numpy as np
import pandas as pd

from alors.data.frames import check_size
from alors.ratings.data import PAIR, Ratings, content_of

_STATISTICS = ["mean", "std", "min", "max", "median"]
_ADDED_FEATURES = [f"{side}_{name}" for side in [*PAIR, "pair"] for name in ("log_count", "bias", "affinity")]
_OTHER_SIDE = {"user": "item", "item": "user"}

# Each flag is a column for every rating, so their number is bounded. MovieLens has 21 occupations.
MOST_CATEGORIES = 30
# Both penalties count in ratings: an estimate from this many is shrunk about half way to zero. An affinity has many
# coefficients to learn from the same ratings as the one bias, so it is shrunk more.
_BIAS_PENALTY = 5
_AFFINITY_PENALTY = 20
# Users and items are only weakly coupled, so their biases settle in a few alternating rounds.
_BIAS_ROUNDS = 3


class PairFeatures:
    """Describes any pair by what a history of ratings says of its user and its item.

    The features of Collins et al. are the content, with categories one-hot, and five statistics of each side's ratings.
    We add each side's number of ratings, its bias, and its affinity: how much more than the biases predict this user
    likes items with such content, and this item is liked by such users. What is unknown of an id is NaN.

    Attributes
    ----------
    profiles : dict
        For "user" and for "item", ids × the features that depend on that id alone.
    traits : dict
        For each side, the standardised part of the profiles that the other side may like or dislike.
    tastes : dict
        For each side, ids × regression coefficients on the other side's traits. An affinity is tastes · traits.
    """

    def __init__(self, history: Ratings) -> None:
        table = history.values.reset_index()
        biases, residuals = _biases(table)
        self.profiles = {}
        self.traits = {}
        self.tastes = {}
        for side, other in _OTHER_SIDE.items():
            content = _one_hot(content_of(history, side)).add_prefix(f"{side}.")
            statistics = _statistics(table, side).assign(bias=biases[side]).add_prefix(f"{side}_")
            self.profiles[side] = content.join(statistics, how="outer")
            trait_names = [*content, f"{side}_mean", f"{side}_log_count"]
            self.traits[side] = _standardised(self.profiles[side][trait_names], table[side])
            self.tastes[other] = _ridge_per_id(table[other], self.traits[side], table[side], residuals)

    def __call__(self, pairs: pd.MultiIndex) -> pd.DataFrame:
        """Pairs × features."""
        width = sum(profile.shape[1] for profile in self.profiles.values())
        check_size(len(pairs), width, "the features of ratings")
        profiles = [self.profiles[side].reindex(pairs.get_level_values(side)).set_axis(pairs) for side in PAIR]
        features = pd.concat(profiles, axis=1).copy()  # The copy joins pandas' many blocks into one.
        for side in PAIR:
            features[f"{side}_affinity"] = self._affinity(pairs, side)
            features = features.fillna({f"{side}_log_count": 0.0, f"{side}_bias": 0.0})
        # Trees split on one feature at a time, so they cannot form these sums themselves.
        return features.assign(
            pair_bias=features["user_bias"] + features["item_bias"],
            pair_affinity=features["user_affinity"] + features["item_affinity"],
        )

    def _affinity(self, pairs: pd.MultiIndex, side: str) -> np.ndarray:
        other = _OTHER_SIDE[side]
        tastes = self.tastes[side].reindex(pairs.get_level_values(side), fill_value=0.0)
        traits = self.traits[other].reindex(pairs.get_level_values(other), fill_value=0.0)
        return np.einsum("ij,ij->i", tastes.to_numpy(), traits.to_numpy())


def of_the_paper(features: pd.DataFrame) -> pd.DataFrame:
    """The content and the ten statistics alone."""
    return features.drop(columns=_ADDED_FEATURES, errors="ignore")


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
    return counts[counts > 1].nlargest(MOST_CATEGORIES).index


def _statistics(table: pd.DataFrame, side: str) -> pd.DataFrame:
    ratings = table.groupby(side)["rating"]
    return ratings.agg(_STATISTICS).assign(std=ratings.std(ddof=0), log_count=np.log1p(ratings.size()))


def _biases(table: pd.DataFrame) -> tuple[dict[str, pd.Series], np.ndarray]:
    """Shrunken offsets of users and items from the mean rating, fitted in turn, and what they leave unexplained."""
    residuals = (table["rating"] - table["rating"].mean()).to_numpy()
    coded = {side: table[side].factorize() for side in PAIR}
    biases = {side: np.zeros(len(ids)) for side, (_, ids) in coded.items()}
    for side in _BIAS_ROUNDS * ["item", "user"]:
        codes, _ = coded[side]
        residuals = residuals + biases[side][codes]
        biases[side] = np.bincount(codes, residuals) / (np.bincount(codes) + _BIAS_PENALTY)
        residuals = residuals - biases[side][codes]
    return {side: pd.Series(biases[side], ids) for side, (_, ids) in coded.items()}, residuals


def _standardised(traits: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
    """Centre over the ratings, and put numbers on the scale of flags by dividing by two standard deviations."""
    per_rating = traits.reindex(ids)
    is_flag = (traits.isin([0, 1]) | traits.isna()).all()
    is_constant = per_rating.max() == per_rating.min()
    scale = (2 * per_rating.std()).mask(is_flag | is_constant, 1.0)
    return ((traits - per_rating.mean()) / scale).fillna(0.0)


def _ridge_per_id(ids: pd.Series, traits: pd.DataFrame, other_ids: pd.Series, residuals: np.ndarray) -> pd.DataFrame:
    """For each user (or item), a ridge regression of its residuals on the traits of the other side."""
    trait_rows = traits.index.get_indexer(other_ids)
    trait_values = traits.to_numpy()
    penalty = _AFFINITY_PENALTY * np.eye(traits.shape[1])
    ratings_of_id = ids.groupby(ids).indices
    coefficients = np.empty((len(ratings_of_id), traits.shape[1]))
    for position, rows in enumerate(ratings_of_id.values()):
        inputs = trait_values[trait_rows[rows]]
        coefficients[position] = np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ residuals[rows])
    return pd.DataFrame(coefficients, pd.Index(list(ratings_of_id), dtype=str))
