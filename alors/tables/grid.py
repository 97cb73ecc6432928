"""From the rows of a text file or a sheet to a table: the header is found, and what is no data is left out."""

import itertools
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from alors.data.frames import check_size
from alors.errors import InputError, warn
from alors.tables.labels import is_named, names, plain
from alors.tables.numbers import is_number

Rows = dict[int, list[Any]]  # By line.

_RULE = re.compile(r"[-:+=]{3,}")  # A cell of the line below the header of a Markdown table.
_MOST_TITLE_ROWS = 10
_IDS = names("instance, instance id, dataset, problem, benchmark, task, name, id, hash, file, filename, user")


def filled_rows(numbered: Iterable[tuple[int, list[Any]]], name: str) -> Rows:
    """The rows that are neither empty nor comments."""
    rows = {}
    width = 0
    for line, row in numbered:
        if row.count("") < len(row):
            rows[line] = row
            if len(row) > width or line % 1000 == 0:
                width = max(width, len(row))
                check_size(len(rows), width, name)
    check_size(len(rows), width, name)
    rows = _without_comments(rows)
    if not rows:
        raise InputError(f"{name} is empty")
    return rows


def as_grid(rows: Rows) -> np.ndarray:
    """The rows as a rectangle; short ones end in empty cells."""
    width = max(map(len, rows.values()))
    return np.array([row + [""] * (width - len(row)) for row in rows.values()], dtype=object)


def from_header(rows: Rows, first_cells: list[str]) -> Rows:
    """The rows from a header on, whose lines begin with these plain words. Without that header there are none."""
    top = [plain(row[0]) for row in itertools.islice(rows.values(), _MOST_TITLE_ROWS + len(first_cells))]
    for start in range(len(top)):
        if top[start : start + len(first_cells)] == first_cells:
            return dict(itertools.islice(rows.items(), start, None))
    return {}


def labelled_cells(rows: Rows, name: str, rows_are_whole: bool) -> pd.DataFrame:
    """The cells below the header, by line. `rows_are_whole` says that even the empty cells at a row's end are there."""
    if rows_are_whole:
        rows = _with_named_row_labels(rows, name)
    cells = _with_header(as_grid(rows), np.array(list(rows)), name)
    if rows_are_whole and len(cells):
        _check_lengths(rows, cells.index.tolist(), name)
    return cells


def _without_comments(rows: Rows) -> Rows:
    """The rows without comments, and without the fences and the rule of Markdown."""
    comments = {line for line, row in rows.items() if _is_comment(row)}
    above = list(itertools.takewhile(comments.__contains__, rows))
    first = next((row for line, row in rows.items() if line not in comments), [])
    if above and len(rows[above[-1]]) == len(first) and any(map(is_number, first[1:])):
        comments.remove(above[-1])  # It is the header, which NumPy and gnuplot write as a comment.
    rules = [line for line in list(rows)[:3] if all(_RULE.fullmatch(str(cell)) for cell in rows[line] if cell != "")]
    return {line: row for line, row in rows.items() if line not in comments and line not in rules}


def _is_comment(row: list[Any]) -> bool:
    """A name may start with # too, as in "#12", but it is then followed by more cells and not by a space."""
    first = row[0]
    if not isinstance(first, str) or not first.startswith(("#", "```")):
        return False
    return first.startswith("# ") or not any(row[1:])


def _with_named_row_labels(rows: Rows, name: str) -> Rows:
    """R writes no cell of the header above the rows' names. Give the header that cell."""
    line, header = next(iter(rows.items()))
    if len(header) < 2 or "" in header or any(is_named(cell, _IDS) for cell in header):
        return rows
    body = list(rows.values())[1:]
    is_one_short = all(len(row) == len(header) + 1 for row in body)
    if is_one_short and any(row[-1] for row in body) and any(map(is_number, body[0])):
        warn(f"{name}: the header on line {line} is one cell short, so the first column is taken for the rows' names")
        return rows | {line: ["", *header]}
    return rows


def _with_header(grid: np.ndarray, lines: np.ndarray, name: str) -> pd.DataFrame:
    """The cells below a header of one row, without titles, empty columns and repeats of the header."""
    filled = grid != ""
    top = _header_position(grid[:, filled.any(axis=0)])
    if top and lines[top - 1] == lines[top] - 1 and filled[top - 1].sum() > 1:
        warn(f"{name}: line {lines[top]} is taken for the header, since line {lines[top - 1]} leaves a column unnamed")
    used = np.flatnonzero(filled[top:].any(axis=0))
    for column in used[1:]:
        if not filled[top, column]:
            line = lines[top + filled[top:, column].argmax()]
            raise InputError(
                f"{name}, line {line}: column {column + 1} has a value, but no name in the header on line {lines[top]}"
            )
    header = grid[top, used]
    body = grid[top + 1 :, used]
    is_data = (body != header).any(axis=1)
    return pd.DataFrame(body[is_data], lines[top + 1 :][is_data], [str(label) for label in header], dtype=object)


def _header_position(grid: np.ndarray) -> int:
    """The first row that names every column but the first, provided that what is above it can be a title."""
    named = grid[:, 1:] != ""
    first = int(named.any(axis=1).argmax())
    complete = int(named.all(axis=1).argmax())
    return first if any(map(is_number, grid[complete])) else max(first, complete)


def _check_lengths(rows: Rows, body: list[int], name: str) -> None:
    """In a short row nothing tells which cell was left out, unless it ends in empty cells anyway."""
    header = rows[max(itertools.takewhile(lambda line: line < body[0], rows))]
    width = max(position for position, cell in enumerate(header, 1) if cell)
    short = [line for line in body if len(rows[line]) < width]
    if not short or all(len(rows[line]) == 1 for line in body):  # The latter is a bare list of names.
        return
    line = next((line for line in short if rows[line][-1]), short[0])
    fault = f"{name}, line {line}: the row has {len(rows[line])} of the header's {width} cells"
    if rows[line][-1]:
        raise InputError(fault)
    warn(f"{fault}; it ends in an empty one, so the rest are taken to be empty too")
