"""Tables with a row for each instance or algorithm: their features, and the costs of computing those."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from alors.data.frames import rows_for
from alors.errors import InputError
from alors.tables.files import Source, read_content
from alors.tables.questions import Inquiry
from alors.tables.table import Table, content_cells
from aslib_loaders.assembly import one_row_each
from aslib_loaders.tables.formats.header_rows import with_flat_header, with_header_rows
from aslib_loaders.tables.formats.naming import free_columns, given_roles, joined_names, key_column
from aslib_loaders.tables.formats.recognition import starts_with_run
from aslib_loaders.tables.judging.summaries import summary_methods, sums_up
from aslib_loaders.tables.names import ALGORITHM_PREFIX, FEATURE_PREFIX, KNOWN_NAMES, Role, Roles, columns_with
from aslib_loaders.tables.units import SECONDS, factor, stated_unit

# A feature whose computation failed is missing. Words such as "unknown" and "other" are categories instead.
_FAILURES = (
    *("timeout", "time out", "time-out", "timed out", "time limit", "to", "t/o", "dnf", "unsolved"),
    *("memout", "mo", "oom", "out of memory", "crash", "crashed", "error", "fail", "failed", "failure"),
)
_COMPRESSION = re.compile(r"\.(gz|xz|bz2|lzma)$")


def read_feature_table(
    source: Source,
    what: str = "the feature table",
    sheet: str | None = None,
    decimal: str | None = None,
    inquiry: Inquiry | None = None,
    roles: Roles | None = None,
) -> Table:
    """Read a table whose header may have several rows, as Sparkle's has."""
    content = read_content(source, what, sheet)
    if starts_with_run(content) and not (roles or {}).keys() & set(next(iter(content.rows.values()))):
        raise InputError(f"{content.name} seems to have no header; if it has, name its first column 'instance'")
    levels = with_header_rows(content.rows)
    cells = content_cells(content) if levels is None else with_flat_header(levels)
    return Table(content.name, cells, content.row_noun, decimal, inquiry)


def feature_roles(table: Table, key: Role = Role.INSTANCE, roles: Roles | None = None) -> Roles:
    """A role for every column of a table whose rows are named by `key`, an instance or an algorithm."""
    given = given_roles(table, roles or {})
    found = {
        column: role for column, role in given.items() if role in (key, Role.REPETITION, Role.FEATURE, Role.IGNORE)
    }
    found |= dict.fromkeys(columns_with(given, Role.VALUE), Role.IGNORE)
    if key not in found.values():
        found[key_column(table, found, KNOWN_NAMES[key])] = key
    if repetition := table.find("repetition", among=free_columns(table, found)):
        found[repetition] = Role.REPETITION
    # The runs of an instance space table are no features: they would give the picks away.
    prefixes = (FEATURE_PREFIX, ALGORITHM_PREFIX)
    has_runs = all(any(prefix.match(column) for column in table.cells) for prefix in prefixes)
    for column in free_columns(table, found):
        is_feature = FEATURE_PREFIX.match(column) if has_runs else column
        found[column] = Role.FEATURE if is_feature else Role.IGNORE
    return {column: found[column] for column in table.cells}


def row_names(table: Table, roles: Roles, key: Role = Role.INSTANCE) -> pd.Index:
    """The name of each row."""
    return pd.Index(np.asarray(joined_names(table, columns_with(roles, key))), dtype=str, name=key.value)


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
    return _without_summaries(one_row_each(features.assign(**texts)[columns].set_axis(names)), table)


def _check_names(table: Table, roles: Roles, names: pd.Index) -> None:
    if Role.VALUE in roles.values():  # It is a table of runs, whose rows were checked as such.
        return
    if names.has_duplicates and Role.REPETITION not in roles.values():
        position = names.duplicated().argmax()
        table.refuse(table.cells.index[position], f"{names[position]!r} appears more than once")


def _without_summaries(features: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Leave out the last rows, as far as they are named like summaries and equal them."""
    end = len(features)
    while end and summary_methods(features.index[end - 1]) is not None:
        end -= 1
    numbers = features.select_dtypes(float)
    last = numbers.iloc[end:].iterrows()
    summaries = [name for name, row in last if sums_up(row.to_numpy(), numbers[:end], summary_methods(name) or ())]
    if summaries:
        table.note(f"the row {summaries[0]!r} sums up the others, and is left out")
    return features.drop(index=summaries)


def read_costs(table: Table, roles: Roles, instances: pd.Index, unit: str) -> pd.DataFrame:
    """Instances × the columns of a table of feature costs, in this unit. A blank takes its column's median."""
    found = feature_roles(table, roles={name: role for name, role in roles.items() if role == Role.INSTANCE})
    costs = table.numbers(columns_with(found, Role.FEATURE)).set_axis(row_names(table, found))
    costs *= [factor(own, unit) if (own := stated_unit(name)) in SECONDS else 1 for name in costs]
    if Role.REPETITION in found.values():
        costs = one_row_each(costs)
    costs = named_like(costs, instances, table)
    rows_for(costs.index.unique().to_series(), instances, table.name)
    if len(empty := costs.columns[costs.isna().all()]):
        raise InputError(f"{table.name} has no cost in the column {empty[0]!r}; write 0 if that step is free")
    if gaps := costs.isna().to_numpy().sum():
        table.note(f"{gaps:,} of the costs are blank; each takes the median of its column")
    return costs.fillna(costs.median())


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
