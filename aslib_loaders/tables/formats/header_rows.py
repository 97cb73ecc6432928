"""Headers of several rows, as pandas and spreadsheets write them.

The upper rows name an algorithm, and the lowest names what each of its columns holds:

              alder    alder     birch    birch
    instance  status   time      status   time

The leading columns, such as that of the instances, belong to no algorithm.
"""

import itertools

import numpy as np
import pandas as pd

from alors.errors import warn
from alors.tables.grid import Rows, as_grid
from alors.tables.labels import is_named
from alors.tables.numbers import is_number
from aslib_loaders.tables.formats.fields import stacked
from aslib_loaders.tables.formats.naming import names_measure
from aslib_loaders.tables.names import INSTANCE_PROPER, KNOWN_NAMES, NAME_PARTS, Role

_MOST_ROWS = 5  # Sparkle's header has four rows; a user's own may have one more.


def with_header_rows(rows: Rows) -> pd.DataFrame | None:
    """The cells with a level of labels for each row of the header, or None if the header has one row.

    A leading column has a label at the lowest level alone.
    """
    if not rows:
        return None
    start = as_grid(dict(itertools.islice(rows.items(), 2 * _MOST_ROWS)))
    used = np.flatnonzero((start != "").any(axis=0))
    top = int(((start[:_MOST_ROWS, used[1:]] != "").any(axis=1)).argmax())  # A title fills only the first column.
    head = start[top : top + _MOST_ROWS, used].astype(str)
    found = _pandas_header(head) or _header_with_fields(head)
    if found is None:
        return None
    labels, depth = found
    return pd.DataFrame(as_grid(rows)[top + depth :, used], list(rows)[top + depth :], labels, dtype=object)


def _pandas_header(head: np.ndarray) -> tuple[pd.MultiIndex, int] | None:
    """pandas ends the header with a row that names the leading columns and nothing else."""
    for position, row in enumerate(head[2:], 2):
        leading = int((row == "").argmax())
        names_instances = any(is_named(cell, INSTANCE_PROPER) for cell in row[:leading])
        if names_instances and (head[position - 1, leading:] != "").all():
            return _labels(head[:position], row[:leading]), position + 1
    return None


def _header_with_fields(head: np.ndarray) -> tuple[pd.MultiIndex, int] | None:
    """The lowest row has a name such as "time" or "status". A repeated name shows that one row cannot be all."""
    for position, row in enumerate(head[1:], 1):
        if any(map(is_number, row)) or any(map(_heads_long_table, head[: position + 1])):
            continue
        has_repeats = any(_has_repeats(names) for names in head[: position + 1])
        if has_repeats and _has_fields(row[1:]):
            leading = 1 + int((head[0, 1:] != "").argmax())
            return _labels(head[: position + 1], row[:leading]), position + 1
    return None


def _heads_long_table(row: np.ndarray) -> bool:
    return all(any(is_named(name, KNOWN_NAMES[role]) for name in row) for role in (Role.INSTANCE, Role.ALGORITHM))


def _has_repeats(row: np.ndarray) -> bool:
    return pd.Index(row[row != ""]).has_duplicates


def _has_fields(names: np.ndarray | pd.Index) -> bool:
    return any(names_measure(name) or is_named(name, ("status",)) for name in names)


def _labels(head: np.ndarray, leading: np.ndarray) -> pd.MultiIndex:
    levels = pd.DataFrame(head[:, len(leading) :], dtype=object)
    levels.iloc[0] = levels.iloc[0].mask(levels.iloc[0] == "").ffill()  # A merged cell has its text on the left.
    blanks = [""] * (len(head) - 1)
    labels = [(*blanks, str(name)) for name in leading] + [tuple(map(str, column)) for _, column in levels.items()]
    return pd.MultiIndex.from_tuples(labels, names=[f"{level}:{name}" for level, name in enumerate(head[:, 0])])


def _is_leading(cells: pd.DataFrame) -> np.ndarray:
    return np.asarray(cells.columns.get_level_values(0) == "")


def with_flat_header(cells: pd.DataFrame) -> pd.DataFrame:
    """Name the columns by the lowest row of the header that tells them apart, or else by all its rows."""
    is_leading = _is_leading(cells)
    labels = cells.columns[~is_leading]
    levels = [labels.get_level_values(level) for level in range(labels.nlevels)]
    named = [level for level in levels if is_named(level.name.partition(":")[2], ("featurename",))]
    joined = [" ".join(filter(None, parts)) for parts in labels]
    names = next((level for level in [*named, *reversed(levels)] if level.is_unique), joined)
    return cells.set_axis([*cells.columns[is_leading].get_level_values(-1), *names], axis=1)


def as_long_table(cells: pd.DataFrame, name: str) -> pd.DataFrame:
    """A row for each row and algorithm, with a column for each row of the header and for each field."""
    is_leading = _is_leading(cells)
    runs = cells.loc[:, ~is_leading]
    if not _has_fields(runs.columns.get_level_values(-1)) or runs.columns.has_duplicates:
        return with_flat_header(cells)
    leading = _leading_columns(cells.loc[:, is_leading])
    titles = _level_titles(runs.columns)
    algorithms = [label[:-1] for label in runs.columns]
    blocks = []
    for algorithm in dict.fromkeys(algorithms):
        fields = runs.loc[:, [other == algorithm for other in algorithms]]
        if not _has_fields(fields.columns.get_level_values(-1)):
            warn(f"{name}: the columns under {algorithm[0]!r} are not used, since none has a value or a status")
            continue
        block = leading.assign(**dict(zip(titles, algorithm, strict=True)))
        blocks.append(block.assign(**{label[-1]: column for label, column in fields.items()}))
    return stacked(blocks).replace("{}", "")  # A configuration without parameters adds nothing to a name.


def _level_titles(labels: pd.MultiIndex) -> list[str]:
    """Names for the upper rows of the header, by which they are known as the parts of an algorithm's name."""
    own = [name.partition(":")[2] for name in labels.names[:-1]]
    is_known = all(is_named(name, KNOWN_NAMES[Role.ALGORITHM], NAME_PARTS[Role.ALGORITHM]) for name in own)
    return own if is_known else ["algorithm", "configuration", "variant", "version"][: len(own)]


def _leading_columns(cells: pd.DataFrame) -> pd.DataFrame:
    names = list(cells.columns.get_level_values(-1))
    if not any(is_named(name, KNOWN_NAMES[Role.INSTANCE]) for name in names):
        names[0] = "instance"
    return cells.set_axis([name or f"column {number}" for number, name in enumerate(names, 1)], axis=1)
