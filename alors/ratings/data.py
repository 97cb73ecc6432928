"""Ratings, and what is known of the users and items."""

import copy

import numpy as np
import pandas as pd

from alors.data.frames import as_ids, feature_table, numeric, refuse_cells
from alors.errors import InputError, listing, require_known, warn

PAIR = ["user", "item"]


class Ratings:
    """Users' ratings of items.

    Parameters
    ----------
    table : DataFrame
        One row per rating, with the columns user, item and rating. Repeated ratings of a pair are averaged.
    users, items : DataFrame, optional
        Content features, numeric or categorical, indexed by id.
    name : str
        A label for output.

    Attributes
    ----------
    values : Series
        The ratings, indexed by user and item and sorted, so that the order of the rows given changes no result.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        users: pd.DataFrame | None = None,
        items: pd.DataFrame | None = None,
        *,
        name: str = "",
    ) -> None:
        require_known([*PAIR, "rating"], list(table.columns), "column of ratings")
        self.values = by_pair(table[[*PAIR, "rating"]], name or "the table of ratings")["rating"]
        self.users = _content(users, "user", self.pairs)
        self.items = _content(items, "item", self.pairs)
        self.name = name

    @property
    def pairs(self) -> pd.MultiIndex:
        """The user and the item of each rating."""
        return self.values.index

    @property
    def levels(self) -> list[str]:
        """What ratings can be grouped by."""
        return [*PAIR, *self.users, *self.items]

    def groups(self, pairs: pd.MultiIndex, level: str) -> pd.Index:
        """The group of each pair: its "user", its "item", or its value of a content feature."""
        require_known([level], self.levels, "level")
        if level in PAIR:
            return pairs.get_level_values(level)
        side = "user" if level in self.users else "item"
        labels = content_of(self, side)[level].dropna()
        named = pd.Series(as_ids(labels), labels.index)
        return pd.Index(named.reindex(pairs.get_level_values(side), fill_value="unknown"), name=level)

    def subset(self, mask: np.ndarray) -> "Ratings":
        """The ratings where the mask is true, with all content features."""
        part = copy.copy(self)
        part.values = self.values[mask]
        return part

    def split(self, share: float, random_state: int | None = 0) -> tuple["Ratings", "Ratings"]:
        """A random share of the ratings, and the rest."""
        first = np.random.default_rng(random_state).permutation(len(self)) < round(share * len(self))
        if first.all() or not first.any():
            raise InputError(f"a share of {share:g} of {len(self)} ratings leaves one part of the split empty")
        return self.subset(first), self.subset(~first)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        users, items = count_ids(self)
        return f"<Ratings {self.name!r}: {len(self):,} ratings, {users:,} users, {items:,} items>"


def count_ids(ratings: Ratings) -> tuple[int, int]:
    """The numbers of users and of items that have a rating."""
    return len(ratings.pairs.unique("user")), len(ratings.pairs.unique("item"))


def content_of(ratings: Ratings, side: str) -> pd.DataFrame:
    """The content features of one side of a pair, which is "user" or "item"."""
    return ratings.users if side == "user" else ratings.items


def as_pairs(table: pd.DataFrame | pd.MultiIndex, what: str) -> pd.MultiIndex:
    """The columns, or index levels, user and item as an index of string ids."""
    frame = table.to_frame(index=False) if isinstance(table, pd.MultiIndex) else table
    require_known(PAIR, list(frame.columns), f"column of {what}")
    codes = []
    levels = []
    for side in PAIR:
        label_of_row, labels = frame[side].factorize()
        if (label_of_row < 0).any():
            raise InputError(f"{what}: row {frame.index[label_of_row.argmin()]} has no {side}")
        # Only the distinct labels are turned into text, for speed. Two of them, such as 7 and "7", may be one id.
        id_of_label, ids = as_ids(labels).factorize(sort=True)
        codes.append(id_of_label[label_of_row])
        levels.append(ids)
    return pd.MultiIndex(levels, codes, names=PAIR)


def by_pair(table: pd.DataFrame, what: str) -> pd.DataFrame:
    """The other columns as finite numbers, indexed by sorted and distinct pairs of user and item."""
    if table.empty:
        raise InputError(f"{what} has no rows")
    pairs = as_pairs(table, what)
    frame = numeric(table.drop(columns=PAIR).set_axis(pairs), what)
    refuse_cells(frame, ~np.isfinite(frame.to_numpy()), f"{what} must hold finite numbers")
    if pairs.has_duplicates:
        repeated = (f"{user}, {item}" for user, item in pairs[pairs.duplicated()].unique())
        warn(f"{what}: the rows of a repeated user and item were averaged: {listing(repeated)}")
        return frame.groupby(level=PAIR).mean()
    return frame.sort_index()


def _content(table: pd.DataFrame | None, side: str, pairs: pd.MultiIndex) -> pd.DataFrame:
    if table is None:
        return pd.DataFrame(index=pd.Index([], dtype=str, name=side))
    frame = feature_table(table, f"the table of {side}s", side)
    absent = pairs.unique(side).difference(frame.index)
    if len(absent):
        warn(f"the table of {side}s has no row for {listing(absent)}; their features count as missing")
    return frame
