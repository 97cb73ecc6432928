"""Tables with a row for each instance or algorithm: their features, and the costs of computing those."""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from alors.errors import InputError
from aslib_loaders.assembly import one_row_each
from aslib_loaders.tables.names import (
    ALGORITHM_PREFIX,
    FEATURE_PREFIX,
    KNOWN_NAMES,
    SUMMARIES,
    Role,
    Roles,
    columns_with,
    plain,
)
from aslib_loaders.tables.naming import given_roles, joined_names, key_column, unassigned
from aslib_loaders.tables.table import Table

# A feature whose computation failed is missing. Words such as "unknown" and "other" are categories instead.
_FAILURES = (
    *("timeout", "time out", "time-out", "timed out", "time limit", "to", "t/o", "dnf", "unsolved"),
    *("memout", "mo", "oom", "out of memory", "crash", "crashed", "error", "fail", "failed", "failure"),
)
_COMPRESSION = re.compile(r"\.(gz|xz|bz2|lzma)$")


def feature_roles(table: Table, key: Role = Role.INSTANCE, roles: Mapping[str, str] | None = None) -> Roles:
    """A role for every column of a table whose rows are named by `key`, an instance or an algorithm."""
    possible = (key, Role.REPETITION, Role.FEATURE, Role.IGNORE)
    found = {column: role for column, role in given_roles(table, roles or {}).items() if role in possible}
    if key not in found.values():
        found[key_column(unassigned(table, found), KNOWN_NAMES[key])] = key
    if repetition := unassigned(table, found).find("repetition"):
        found[repetition] = Role.REPETITION
    # The runs of an instance space table are no features: they would give the picks away.
    prefixes = (FEATURE_PREFIX, ALGORITHM_PREFIX)
    has_runs = all(any(prefix.match(column) for column in table.cells) for prefix in prefixes)
    for column in unassigned(table, found).cells:
        is_feature = FEATURE_PREFIX.match(column) if has_runs else column
        found[column] = Role.FEATURE if is_feature else Role.IGNORE
    return {column: found[column] for column in table.cells}


def row_names(table: Table, roles: Roles, key: Role = Role.INSTANCE) -> pd.Index:
    """The name of each row."""
    return joined_names(table, columns_with(roles, key)).rename(key.value)


def read_features(
    table: Table,
    roles: Roles,
    key: Role = Role.INSTANCE,
    labels: Collection[str] = (),
    categorical: Collection[str] = (),
) -> pd.DataFrame:
    """The features by name, with repetitions averaged. The columns in `labels` are read as ids, whatever their role."""
    columns = [column for column, role in roles.items() if role == Role.FEATURE or column in labels]
    if table.cells.empty or (not columns and key == Role.INSTANCE):
        raise InputError(f"{table.name} needs rows, and columns beside the names, split by commas, semicolons or tabs")
    texts = {column: table.categories(column) for column in columns if column in categorical}
    texts |= {column: table.ids(column) for column in labels}
    features = table.features([column for column in columns if column not in texts], dict.fromkeys(_FAILURES, np.nan))
    names = row_names(table, roles, key)
    _check_names(table, roles, names)
    return one_row_each(features.assign(**texts)[columns].set_axis(names))


def _check_names(table: Table, roles: Roles, names: pd.Index) -> None:
    if Role.VALUE in roles.values():  # It is a table of runs, whose rows were checked as such.
        return
    if plain(names[-1]) in SUMMARIES:
        table.note(f"the last row, {names[-1]!r}, is read like any other; remove it if it sums them up")
    if names.has_duplicates and Role.REPETITION not in roles.values():
        position = names.duplicated().argmax()
        table.refuse(table.cells.index[position], f"{names[position]!r} appears more than once")


def read_costs(table: Table, roles: Mapping[str, str]) -> pd.DataFrame:
    """Instances × the columns of a table of feature costs, with repetitions averaged."""
    found = feature_roles(table, roles=roles)
    costs = table.numbers(columns_with(found, Role.FEATURE)).set_axis(row_names(table, found))
    return one_row_each(costs) if Role.REPETITION in found.values() else costs


def named_like(described: pd.DataFrame, instances: pd.Index, table: Table) -> pd.DataFrame:
    """Give rows the names of the runs' instances, if they match one to one without folders and compression."""
    lacking = instances.difference(described.index, sort=False)
    spare = described.index.difference(instances, sort=False)
    lacking_files = lacking.map(_file_name)
    spare_files = spare.map(_file_name)
    if lacking.empty or lacking_files.has_duplicates or spare_files.has_duplicates:
        return described
    matches = spare_files.get_indexer(lacking_files)
    if (matches < 0).any() or not all(map(_could_be_one_file, lacking, spare[matches])):
        return described
    table.note(
        f"its ids are joined to those of the runs by the file's name alone, as {spare[matches[0]]!r} to {lacking[0]!r}"
    )
    return described.rename(index=dict(zip(spare[matches], lacking, strict=True)))


def _path_parts(name: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", _COMPRESSION.sub("", name)) if part != "."]


def _file_name(name: str) -> str:
    return "".join(_path_parts(name)[-1:])


def _could_be_one_file(one: str, other: str) -> bool:
    """One path must be the end of the other: train/1.cnf is not test/1.cnf."""
    return all(a == b for a, b in zip(reversed(_path_parts(one)), reversed(_path_parts(other)), strict=False))
