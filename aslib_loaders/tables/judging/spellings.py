"""One name that a long table spells in several ways, such as "Kissat" and "kissat"."""

from dataclasses import replace

import pandas as pd

from alors.errors import listing
from alors.tables.labels import as_text, loosely_spelt
from alors.tables.table import Table
from aslib_loaders.tables.formats.proposal import ProposedReading
from aslib_loaders.tables.names import Role


def with_one_spelling(proposal: ProposedReading) -> ProposedReading:
    """Each such name under its commonest spelling. A name that was given a role stays as it is."""
    table, reading = proposal.table, proposal.reading
    keys = reading.columns(Role.INSTANCE, Role.ALGORITHM, Role.REPETITION)
    for column in reading.columns(Role.INSTANCE, Role.ALGORITHM) if reading.is_long else []:
        names = pd.Index([as_text(cell) for cell in table[column].distinct], dtype=str).unique()
        names = names.difference(list(reading.row_roles))
        similar = names[loosely_spelt(names).duplicated(keep=False)]
        if len(similar):
            table = _respelt(table, column, similar, [key for key in keys if key != column])
    return replace(proposal, table=table)


def _respelt(table: Table, column: str, similar: pd.Index, other_keys: list[str]) -> Table:
    """Spellings are one name if each has only runs that the others lack, and together they have most of the runs."""
    rows = pd.DataFrame({"name": table[column].each(as_text), "run": table.groups(other_keys)})
    runs = rows[rows["name"].isin(similar)].drop_duplicates()
    most = rows["run"].nunique() / 2
    usual: dict[str, str] = {}
    for _, own in runs.groupby(loosely_spelt(pd.Index(runs["name"]))):
        if own["run"].is_unique and len(own) > most:
            usual |= dict.fromkeys(own["name"], own["name"].value_counts().index[0])
    if rare := [name for name in usual if usual[name] != name]:
        table.note(
            f"{listing(rare)} is read as {listing([usual[name] for name in rare])}; "
            "--role NAME=value or roles= keeps a name apart"
        )
    return table.with_cells(table.cells.assign(**{column: [usual.get(name, name) for name in rows["name"]]}))
