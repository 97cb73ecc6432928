"""Which format a file has."""

from dataclasses import replace

from alors.errors import InputError
from alors.tables.files import Content
from alors.tables.labels import as_text, is_missing, is_named
from alors.tables.numbers import is_number
from alors.tables.questions import Inquiry
from alors.tables.table import Table, content_cells
from aslib_loaders.tables.formats import benchexec, exports, gams, hyperfine, smac, sparkle
from aslib_loaders.tables.formats.fields import with_fields_as_columns
from aslib_loaders.tables.formats.header_rows import as_long_table, with_header_rows
from aslib_loaders.tables.formats.long import plain_long
from aslib_loaders.tables.formats.naming import algorithm_columns, given_roles
from aslib_loaders.tables.formats.proposal import ProposedReading
from aslib_loaders.tables.formats.wide import instance_space, plain_wide
from aslib_loaders.tables.names import KNOWN_NAMES, Role
from aslib_loaders.tables.reading import Reading
from aslib_loaders.tables.words import is_value

# These formats have a layout of their own, which is first made a table.
_LAYOUTS = (benchexec.cells, sparkle.cells, gams.cells, smac.cells, hyperfine.cells)
_RECOGNISERS = (
    benchexec.recognise,
    sparkle.recognise,
    gams.recognise,
    smac.recognise_history,
    smac.recognise_results,
    hyperfine.recognise,
    exports.optuna,
    exports.starexec,
    exports.automl_benchmark,
    instance_space,
)


def recognise(content: Content, given: Reading, inquiry: Inquiry) -> ProposedReading:
    """The table in a file, and its reading, which agrees with all that is `given`."""
    table = _table(content, given, inquiry)
    written = table.header
    proposal = next(filter(None, (recogniser(table, given) for recogniser in _RECOGNISERS)), None)
    return replace(proposal or _plain(table, given), written=written)


def _plain(table: Table, given: Reading) -> ProposedReading:
    if not algorithm_columns(table, given_roles(table, given.roles)):
        long = with_fields_as_columns(table, given_roles(table, given.roles))
        if long is None:
            return plain_wide(table, given)
        table = long
    return plain_long(table, given)


def _table(content: Content, given: Reading, inquiry: Inquiry) -> Table:
    cells = next((found for layout in _LAYOUTS if (found := layout(content)) is not None), None)
    if cells is None:
        content = _with_header(content, given, inquiry)
        levels = with_header_rows(content.rows)
        cells = content_cells(content) if levels is None else as_long_table(levels, content.name)
    first, *others = next(iter(content.rows.values()), [""])
    return Table(content.name, cells, content.row_noun, given.decimal, inquiry, "" if any(others) else as_text(first))


def _with_header(content: Content, given: Reading, inquiry: Inquiry) -> Content:
    """The given header goes above the first row, unless the file has that very header."""
    first = next(iter(content.rows.values()), None)
    if first is None or first == given.header:
        return content
    header = given.header
    if header and len(header) != len(first):
        raise InputError(f"{content.name} has {len(first)} columns, but the given header names {len(header)}")
    if not header and starts_with_run(content) and given.roles.keys().isdisjoint(first):
        header = _usual_header(first)
        inquiry.ask(
            f"{content.name} seems to have no header, since its first {content.row_noun} looks like a run.",
            {
                "it has none, name its columns, as in": {"header": header},
                "that is its header": {"roles": {as_text(first[0]): "instance"}},
            },
        )
    return replace(content, rows={0: list(header)} | content.rows) if header else content


def starts_with_run(content: Content) -> bool:
    """Whether the first row has numbers and no known name, and its cells are of the same kinds as the second's."""
    rows = iter(content.rows.values())
    first = next(rows, [""])
    second = next(rows, first)
    is_known = any(is_named(cell, KNOWN_NAMES[Role.INSTANCE], KNOWN_NAMES[Role.ALGORITHM]) for cell in first)
    if is_known or first[0] == "" or len(first) != len(second) or not any(map(is_number, first[1:])):
        return False
    pairs = [pair for pair in zip(first, second, strict=True) if not any(map(is_missing, pair))]
    return all((is_value(above) and is_value(below)) or is_number(above) == is_number(below) for above, below in pairs)


def _usual_header(row: list[object]) -> list[str]:
    header = ["instance", *(f"column{number}" for number in range(2, len(row) + 1))]
    if not is_value(row[1]):
        header[1] = "algorithm"
    return header
