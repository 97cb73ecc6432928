"""The ARFF files of an ASlib folder, each as a table labelled by name."""

import re
from collections import Counter

import pandas as pd

from alors.data.frames import as_ids
from alors.data.runs import Status
from alors.errors import InputError, listing, warn
from alors.tables.archives import Entry
from alors.tables.arff_files import read_arff
from aslib_loaders.assembly import numbered, one_row_each

RUN_KEYS = ["instance_id", "repetition", "algorithm", "runstatus"]
RUN_STATUSES = {status.name.lower(): status for status in (Status.OK, Status.TIMEOUT, Status.MEMOUT, Status.CRASH)}

# Our additions to the format.
GROUPS_FILE = "instance_groups.arff"
STOPPED_FILE = "stopped_runs.arff"


def read_rows(file: Entry, *keys: str) -> pd.DataFrame:
    """The rows of a file by line, with these columns as string ids; the format's own columns may be in any case."""
    own = {*keys, "repetition"}
    rows = read_arff(file).rename(columns=lambda name: name.lower() if name.lower() in own else name)
    for key in keys:
        if list(rows.columns).count(key) != 1:
            raise InputError(f"{file} needs one attribute named {key!r}; it has {listing(rows.columns)}")
        absent = rows[key].isna()
        if absent.any():
            raise InputError(f"{file}, line {absent.idxmax()}: the {key} is missing")
        rows[key] = as_ids(rows[key])
    return rows


def read_by_name(file: Entry, key: str = "instance_id") -> pd.DataFrame:
    """The rows of a file by name, repetitions merged."""
    rows = read_rows(file, key)
    repeated = rows.duplicated(rows.columns.intersection([key, "repetition"]))
    if repeated.any():
        warn(f"{file} lists {listing(rows[key][repeated].unique())} more than once; the lines count as repetitions")
    return one_row_each(rows.drop(columns="repetition", errors="ignore").set_index(key))


def read_labels(file: Entry, label: str, instances: pd.Index) -> pd.Series | None:
    """Each instance's fold or group, from its first repetition; None without the file."""
    if not file.exists():
        return None
    rows = read_rows(file, "instance_id", label)
    rows = rows.sort_values("repetition", kind="stable") if "repetition" in rows else rows
    labels = respelt(rows.drop_duplicates("instance_id").set_index("instance_id"), instances, file)[label]
    absent = instances.difference(labels.index)
    if len(absent):
        raise InputError(f"{file} has no {label} for {listing(absent)}")
    return numbered(labels) if label == "fold" else labels


def aligned(table: pd.DataFrame, names: pd.Index, file: Entry) -> pd.DataFrame:
    """The rows for these names, empty where the file has none."""
    table = respelt(table, names, file)
    absent = names.difference(table.index)
    if len(absent):
        warn(f"{file} has no line for {listing(absent)}; their values count as missing")
    return table.reindex(names)


def respelt(table: pd.DataFrame, names: pd.Index, file: Entry) -> pd.DataFrame:
    """Rename rows that match exactly one of these names once the changes of R's make.names are set aside."""
    strays = _by_letters(table.index.difference(names))
    lacking = _by_letters(names.difference(table.index))
    renames = {stray: lacking[letters] for letters, stray in strays.items() if letters in lacking}
    if renames:
        stray, name = next(iter(renames.items()))
        warn(
            f"{file} spells {len(renames)} of the runs' names with other punctuation or an X in front, as R's "
            f"make.names does; they were matched, as in {stray!r} for {name!r}"
        )
    return table.rename(index=renames)


def _by_letters(names: pd.Index) -> dict[str, str]:
    """The names by what make.names leaves unchanged in them, without those that it cannot tell apart."""
    letters = {name: re.sub(r"^X(?![A-Za-z])|\W", "", name) for name in names}
    counts = Counter(letters.values())
    return {kept: name for name, kept in letters.items() if counts[kept] == 1}
