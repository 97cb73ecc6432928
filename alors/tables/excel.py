"""The rows of one sheet of an Excel workbook."""

import io
import warnings
from collections.abc import Iterator
from typing import Any

from alors.errors import InputError, listing, require_known, warn
from alors.tables.archives import open_zip
from alors.tables.labels import visible

_MAX_ROWS = 2**20  # Excel's own limit.


def sheet_rows(content: bytes, name: str, title: str | None) -> Iterator[tuple[int, list[Any]]]:
    """The numbered rows of the sheet with this title, or else of the first visible one that holds a table."""
    import openpyxl  # Slow to import.

    with open_zip(io.BytesIO(content), name):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", UserWarning)  # They are about styles and charts.
                sheets = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
            yield from _rows(_first_table(sheets, name) if title is None else _titled(sheets, title, name))
        except (InputError, MemoryError, Warning):
            raise
        except Exception as error:  # openpyxl has no error of its own: a damaged part can raise nearly anything.
            raise InputError(f"{name} is not a readable Excel workbook: {error}") from error


def _titled(sheets: list[Any], title: str, name: str) -> Any:
    by_title = {sheet.title: sheet for sheet in sheets}
    require_known([title], by_title, f"sheet in {name}:")
    return by_title[title]


def _first_table(sheets: list[Any], name: str) -> Any:
    tables = [sheet for sheet in sheets if any(len(row) - row.count("") > 1 for _, row in _rows(sheet))]
    tables.sort(key=lambda sheet: sheet.sheet_state != "visible")
    if len(tables) > 1:
        others = listing(sheet.title for sheet in tables[1:])
        warn(f"{name}: the sheet {tables[0].title!r} was read, not {others}; choose with --sheet or sheet=")
    return (tables or sheets)[0]


def _rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    sheet.reset_dimensions()  # The size that a file declares is often wrong.
    for line, row in enumerate(sheet.values, 1):
        if line > _MAX_ROWS:
            raise ValueError(f"a sheet has at most {_MAX_ROWS:,} rows")
        yield line, [_cell(cell) for cell in row]


def _cell(cell: Any) -> Any:
    if type(cell) in (int, float):
        return cell
    return "" if cell is None else visible(str(cell))
