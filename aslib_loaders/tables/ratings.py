"""Users' own tables of ratings, and of their algorithms' predictions or errors."""

from pathlib import Path

import numpy as np
import pandas as pd

from alors.errors import InputError, listing, warn
from alors.ratings import ErrorTable, Ratings
from alors.tables.files import Source
from alors.tables.table import Table, read_table

_NAMES = {
    "user": ("user", "user id", "uid", "customer", "customer id"),
    "item": ("item", "item id", "iid", "movie id", "movie", "product id", "product"),
    "rating": ("rating", "true rating", "r_ui", "stars", "score"),
}
_NOT_ALGORITHMS = ("timestamp", "time", "date", "fold", "split", "seed", "repetition", "id", "index")


def load_ratings(source: Source, *, users: Source | None = None, items: Source | None = None) -> Ratings:
    """Read ratings from tables: CSV, Excel, Parquet or ARFF files, or DataFrames.

    Parameters
    ----------
    source : path or DataFrame
        The columns user, item and rating; others are ignored. A row without a rating is left out, with a warning.
    users, items : path or DataFrame, optional
        Content features: a row for each id, which is in the column user (or item), or else in the first.
    """
    table = read_table(source, "the table of ratings")
    rows = _by_pair(table, {table.require(*_NAMES["rating"]): "rating"})
    name = "" if isinstance(source, pd.DataFrame) else Path(source).stem
    return Ratings(rows, _content(users, "user"), _content(items, "item"), name=name)


def load_predictions(source: Source, ratings: Ratings | None = None) -> ErrorTable:
    """Read a table with the columns user, item, rating, and one of predicted ratings for each algorithm.

    The column rating may be left out if `ratings` has them. See `alors.ratings.ErrorTable` for what else they give.
    """
    return ErrorTable.from_predictions(_by_algorithm(read_table(source, "the table of predictions")), ratings)


def load_errors(source: Source, ratings: Ratings | None = None) -> ErrorTable:
    """Like `load_predictions`, for errors (prediction − rating); the true ratings are not needed."""
    return ErrorTable(_by_algorithm(read_table(source, "the table of errors")), ratings)


def _by_algorithm(table: Table) -> pd.DataFrame:
    rating = table.find(*_NAMES["rating"])
    pair = [table.require(*_NAMES[side]) for side in ("user", "item")]
    others = ["", rating, *pair, *map(table.find, _NOT_ALGORITHMS)]
    candidates = table.features(column for column in table.cells if column not in others)
    algorithms = {column: column for column in candidates.select_dtypes("number")}
    if not algorithms or table.find("algorithm"):
        raise InputError(f"{table.name} needs a row for each rating, and a column of numbers for each algorithm")
    if texts := [column for column in candidates if column not in algorithms]:
        warn(f"{table.name}: {listing(texts)} holds text, so it is not taken for an algorithm")
    return _by_pair(table, algorithms | ({rating: "rating"} if rating else {}))


def _by_pair(table: Table, columns: dict[str, str]) -> pd.DataFrame:
    """The users, the items and these columns of numbers under new names, without the rows that lack a number."""
    ids = {side: table.ids(table.require(*_NAMES[side])) for side in ("user", "item")}
    values = table.numbers(columns).rename(columns=columns)
    infinite = np.isinf(values).any(axis=1)
    if infinite.any():
        table.refuse(infinite.idxmax(), "a value is infinite")
    empty = values.isna().all()
    if empty.any():
        raise InputError(f"{table.name} has no number in the column {empty.idxmax()!r}")
    gaps = values.isna().any(axis=1)
    if gaps.any():
        warn(
            f"{table.name}: rows that lack a value are left out ({gaps.sum():,}, from {table.row_noun} {gaps.idxmax()})"
        )
    return values.assign(**ids)[~gaps]


def _content(source: Source | None, side: str) -> pd.DataFrame | None:
    if source is None:
        return None
    table = read_table(source, f"the table of {side}s")
    key = table.find(*_NAMES[side], "id") or table.cells.columns[0]
    ids = table.ids(key)
    if ids.has_duplicates:
        position = ids.duplicated().argmax()
        table.refuse(table.cells.index[position], f"the {side} {ids[position]!r} appears more than once")
    return table.features(column for column in table.cells if column not in (key, "")).set_axis(ids)
