"""The files of each MovieLens edition as ratings."""

import csv
import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from alors.errors import InputError, listing
from alors.ratings import Ratings
from alors.support.files import PathLike
from alors.tables.archives import Entry, open_folder, read_text
from alors.tables.table import Table

DEFAULT_URL = "https://files.grouplens.org/datasets/movielens"
CHECKSUMS = {
    "ml-100k": "md5:0e33842e24a9c977be4e0107933c0723",
    "ml-1m": "md5:c4d9eecfca2ab87c1945afe126590906",
    "ml-10m": "md5:ce571fd55effeba0271552578f2648bd",
    "ml-25m": "md5:6b51fb2759a8657d3bfcbfc42b592ada",
    "ml-latest-small": "holds:ratings.csv",  # GroupLens may change it.
}

_RATINGS = ["userId", "movieId", "rating", "timestamp"]
_MOVIES = ["movieId", "title", "genres"]
_GENRES_100K = [
    *("unknown", "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary", "Drama"),
    *("Fantasy", "Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller", "War", "Western"),
]


def load_movielens(source: PathLike) -> Ratings:
    """Read MovieLens 100K, 1M, 10M or a CSV edition, with the users' and films' content where it has them.

    `source` is a folder, a zip, or one of the names ml-100k, ml-1m, ml-10m, ml-25m and ml-latest-small.
    A name is downloaded once, checked, and kept in the cache.
    """
    path = _locate(source)
    with open_folder(path, *_EDITIONS) as folder:
        marker = next(name for name in _EDITIONS if (folder / name).exists())
        edition = _EDITIONS[marker]
        content = {}
        for side, (file, read) in edition.content.items():
            if (folder / file).exists():
                content[side] = read(folder / file)
        name = path.stem if path.is_file() else Path(str(folder)).resolve().name
        return Ratings(_ratings(folder / marker, edition.separator), **content, name=name)


def is_movielens(source: PathLike) -> bool:
    """Whether this is for `load_movielens`, and not a table."""
    path = Path(source).expanduser()
    return path.is_dir() or path.suffix.lower() == ".zip" or path.name in _HEADERLESS or not path.exists()


def _locate(source: PathLike) -> Path:
    path = Path(source).expanduser()
    if path.exists():
        return path.parent if path.name in _HEADERLESS else path
    name = str(source).lower()
    if not isinstance(source, str) or name not in CHECKSUMS:
        raise InputError(f"{source} does not exist, and is none of the names {listing(CHECKSUMS)}")
    from aslib_loaders.downloads import fetch  # Its HTTP libraries take long to import.

    url = os.environ.get("ALORS_MOVIELENS_URL") or DEFAULT_URL
    return fetch(url, "movielens", {f"{name}.zip": CHECKSUMS[name]}) / f"{name}.zip"


def _rows(file: Entry, separator: str, names: list[str], **options: Any) -> Table:
    """A file's rows by line. Only the CSV editions have a header and quotes."""
    text = read_text(file)
    is_csv = separator == ","
    header = ",".join(names)
    if separator == "::":  # The quick parser splits on one character, and titles hold single colons.
        separator = "\x1f"
        text = text.replace("::", separator)
    if is_csv and not text.startswith(header):
        raise InputError(f"{file} does not start with {header}; give a table of your own as a file, not a folder")
    options |= {"sep": separator, "skiprows": int(is_csv), "quoting": csv.QUOTE_MINIMAL if is_csv else csv.QUOTE_NONE}
    try:
        cells = pd.read_csv(io.BytesIO(text.encode()), header=None, skip_blank_lines=False, low_memory=False, **options)
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise InputError(f"{file} is not in MovieLens's format: {str(error).strip()}") from error
    table = Table(str(file), cells.set_axis(cells.index + 1 + is_csv).dropna(how="all"))
    if cells.shape[1] != len(names):
        table.refuse(1 + is_csv, f"expected {len(names)} fields, and found {cells.shape[1]}")
    table.cells.columns = pd.Index(names)
    return table


def _ratings(file: Entry, separator: str) -> pd.DataFrame:
    table = _rows(file, separator, _RATINGS)
    values = table.numbers(_RATINGS)
    incomplete = ~np.isfinite(values).all(axis=1)
    if incomplete.any():
        table.refuse(incomplete.idxmax(), "a user, a film, a rating and a time are needed")
    return values.iloc[:, :3].set_axis(["user", "item", "rating"], axis=1)


def _users(file: Entry, separator: str, names: list[str]) -> pd.DataFrame:
    table = _rows(file, separator, names, dtype=object)
    # 1M writes occupations as numbers, which have no order.
    users = table.numbers(["age"]).join(table.cells[["gender", "occupation"]].astype("category"))
    return users.set_axis(_ids(table))


def _users_100k(file: Entry) -> pd.DataFrame:
    return _users(file, "|", ["id", "age", "gender", "occupation", "zip"])


def _users_1m(file: Entry) -> pd.DataFrame:
    return _users(file, "::", ["id", "gender", "age", "occupation", "zip"])


def _films_100k(file: Entry) -> pd.DataFrame:
    table = _rows(file, "|", ["id", "title", "date", "video", "url", *_GENRES_100K], dtype=object)
    return table.numbers(_GENRES_100K).assign(year=_year(table.cells["date"], r"(\d{4})$")).set_axis(_ids(table))


def _films(file: Entry) -> pd.DataFrame:
    table = _rows(file, "," if file.name.endswith(".csv") else "::", _MOVIES, dtype=object)
    genres = table.cells["genres"].fillna("").str.get_dummies("|").drop(columns="(no genres listed)", errors="ignore")
    return genres.assign(year=_year(table.cells["title"], r"\((\d{4})\)\s*$")).set_axis(_ids(table))


def _ids(table: Table) -> pd.Index:
    """The first column, read as numbers like the ids of the ratings, so that 10.0 is 10."""
    ids = table.numbers(table.cells.columns[:1]).iloc[:, 0]
    if ids.hasnans:
        table.refuse(ids.isna().idxmax(), "an id is needed")
    return pd.Index(ids)


def _year(texts: pd.Series, pattern: str) -> pd.Series:
    return texts.fillna("").str.extract(pattern, expand=False).astype(float)


class _Edition(NamedTuple):
    separator: str
    content: dict[str, tuple[str, Callable[[Entry], pd.DataFrame]]]


# By the name of the file of ratings.
_EDITIONS = {
    "u.data": _Edition("\t", {"users": ("u.user", _users_100k), "items": ("u.item", _films_100k)}),
    "ratings.dat": _Edition("::", {"users": ("users.dat", _users_1m), "items": ("movies.dat", _films)}),
    "ratings.csv": _Edition(",", {"items": ("movies.csv", _films)}),
}
_HEADERLESS = ("u.data", "ratings.dat")
