"""From a CSV or Excel file to its header and rows, with the line that each row came from."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from alors.data.frames import check_size
from alors.errors import InputError, listing, warn
from alors.support.text import unescaped
from aslib_loaders.archives import open_zip, read_text
from aslib_loaders.tables._numbers import is_number

_SAMPLE_LINES = 30
_SHEET_ROWS = 2**20
Rows = Iterable[tuple[int, list[Any]]]


def read_csv(path: Path) -> pd.DataFrame:
    text = unicodedata.normalize("NFC", read_text(path))
    rows = _filled(_csv_rows(text, path), path)
    header, cells = _split(rows, path)
    width = len(rows[header]) - next(i for i, cell in enumerate(reversed(rows[header])) if cell)
    # In a short row nothing tells which cell was left out, unless the table is a bare list of names.
    short = [line for line in cells.index if len(rows[line]) < width]
    if short and any(len(rows[line]) > 1 for line in cells.index):
        raise InputError(f"{path}, line {short[0]}: the row has {len(rows[short[0]])} of the header's {width} cells")
    return cells


def _csv_rows(text: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    import clevercsv  # Slow to import.

    sample = "\n".join(text[:50_000].splitlines()[:_SAMPLE_LINES])
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=[",", ";", "\t", "|"])
    separator = (dialect and dialect.delimiter) or ","
    lines = text.count("\n") + 1
    check_size(lines, text.count(separator) // lines + 1, str(path))
    reader, line = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True), 1
    try:
        for row in reader:
            yield line, [unescaped(cell.strip()) for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: a quote is left open or out of place ({error})") from error


def read_xlsx(path: Path) -> pd.DataFrame:
    return _split(_filled(_sheet_rows(path), path), path)[1]


def _sheet_rows(path: Path) -> Iterator[tuple[int, list[Any]]]:
    import openpyxl  # Slow to import.

    with open_zip(path), path.open("rb") as file:
        try:
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            tables = [sheet for sheet in sheets if any(len(row) - row.count("") > 1 for _, row in _cells(sheet))]
            if len(tables) > 1:
                warn(f"{path}: the sheet {tables[0].title!r} was read, not {listing(s.title for s in tables[1:])}")
            yield from _cells((tables or sheets)[0])
        except (LookupError, ValueError, SyntaxError, OSError) as error:
            raise InputError(f"{path} is not a readable Excel workbook: {error}") from error


def _cells(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    sheet.reset_dimensions()  # The size that a file declares is often wrong.
    for line, row in enumerate(sheet.values, 1):
        if line > _SHEET_ROWS:
            raise ValueError(f"a sheet has at most {_SHEET_ROWS:,} rows")
        yield line, [_sheet_cell(cell) for cell in row]


def _sheet_cell(cell: Any) -> Any:
    if type(cell) in (int, float):
        return cell
    return "" if cell is None else unicodedata.normalize("NFC", str(cell).strip())


def _filled(rows: Rows, path: Path) -> dict[int, list[Any]]:
    kept, width = {}, 0
    for line, row in rows:
        if row.count("") < len(row):
            kept[line], width = row, max(width, len(row))
            check_size(len(kept), width, str(path))
    if not kept:
        raise InputError(f"{path} is empty")
    return kept


def _split(rows: dict[int, list[Any]], path: Path) -> tuple[int, pd.DataFrame]:
    """The header's line and the cells below it, without titles, empty columns and repeats of the header."""
    lines, width = np.array(list(rows)), max(map(len, rows.values()))
    grid = np.array([row + [""] * (width - len(row)) for row in rows.values()], dtype=object)
    top = _header_position(grid[:, (grid != "").any(axis=0)])
    if top and lines[top - 1] == lines[top] - 1 and (grid[top - 1] != "").sum() > 1:
        warn(f"{path}: line {lines[top]} is taken for the header, since line {lines[top - 1]} leaves a column unnamed")
    used = np.flatnonzero((grid[top:] != "").any(axis=0))
    header, body, below = grid[top, used], grid[top + 1 :, used], lines[top + 1 :]
    for j in np.flatnonzero(header[1:] == "") + 1:
        raise InputError(
            f"{path}, line {below[(body[:, j] != '').argmax()]}: column {used[j] + 1} has a value, "
            f"but no name in the header on line {lines[top]}"
        )
    is_data = (body != header).any(axis=1)
    return lines[top], pd.DataFrame(body[is_data], below[is_data], [str(name) for name in header], dtype=object)


def _header_position(grid: np.ndarray) -> int:
    """The first row that names every column but the first, provided that what is above it can be a title."""
    named = grid[:, 1:] != ""
    first, complete = int(named.any(axis=1).argmax()), int(named.all(axis=1).argmax())
    return first if any(map(is_number, grid[complete])) else max(first, complete)
