"""From a file of any kind to what it holds: rows of cells, a frame that has its header already, or a JSON document."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from alors.data.frames import as_ids, check_size
from alors.errors import InputError, import_extra
from alors.support.files import PathLike
from alors.support.text import unescaped
from alors.tables.archives import decoded, existing, unpack
from alors.tables.excel import sheet_rows
from alors.tables.grid import Rows, filled_rows
from alors.tables.labels import visible

Source: TypeAlias = PathLike | pd.DataFrame

_WORKBOOKS = (".xlsx", ".xlsm")
_PARQUET = (".parquet", ".pq")
_NOT_CSV = (*_WORKBOOKS, *_PARQUET, ".arff", ".json", ".jsonl", ".ndjson")

_SEPARATORS = ",;\t|"
_SAMPLE_LINES = 30
_SAMPLE_CHARACTERS = 50_000
_READABLE = "CSV, Excel (.xlsx), Parquet, ARFF or JSON lines"
# Files that are not read, by the bytes that they start with.
_FOREIGN = {
    rb"\xd0\xcf\x11\xe0": "an old Excel workbook (.xls) or an encrypted one; save it as .xlsx or CSV",
    rb"PK\x03\x04.{26}mimetypeapplication/vnd\.oasis": "an OpenDocument file; save it as .xlsx or CSV",
    rb"PK\x03\x04": "a zip file or a workbook; give it a name that ends in .zip or .xlsx",
    rb"PAR1[\0-\x1f]": "a Parquet file; give it a name that ends in .parquet",
    rb"\x1f\x8b|\xfd7zXZ|BZh\d1AY": "compressed, and so not text; unpack it, or end its name in .gz, .xz or .bz2",
    rb".{257}ustar[\0 ]": "a tar archive; unpack it",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a 7z, RAR or Zstandard archive; unpack it",
    rb"SQLite format 3": "an SQLite database; export its table as CSV",
    rb"\x80[\x02-\x05]|\x93NUMPY|\x89HDF|ARROW1": f"a pickle, NumPy, HDF5 or Arrow file; save it as {_READABLE}",
    rb"%PDF-": f"a PDF document; a table must be {_READABLE}",
    rb"(?i:\s*<(\?xml|!doctype|html|table))": f"an XML or HTML document; a table must be {_READABLE}",
    rb"version https://git-lfs": "a Git LFS pointer, not the file that it stands for; fetch that with git lfs pull",
}


@dataclass(frozen=True)
class Content:
    """What a file holds, in one of three forms.

    Attributes
    ----------
    name : str
        The file, for messages.
    row_noun : str
        What the numbers of the rows count: "line" or "row".
    rows : dict of int to list
        The rows of a text file or a sheet, without comments and empty rows. Their header has yet to be found.
    frame : DataFrame, optional
        The cells of a format that has a header of its own.
    document : dict, optional
        One JSON object that holds a list.
    """

    name: str
    row_noun: str
    rows: Rows = field(default_factory=dict)
    frame: pd.DataFrame | None = None
    document: dict[str, Any] | None = None


def read_content(source: Source, what: str, sheet: str | None = None) -> Content:
    """Read a file, or take a DataFrame, which messages then call `what`. `sheet` may also be a member of a zip file."""
    if not isinstance(source, pd.DataFrame):
        return _file_content(existing(source), sheet)
    if sheet is not None:
        raise InputError(f"{what} is a DataFrame, so it has no sheet {sheet!r}")
    return Content(what, "row", frame=_frame_cells(source, what))


def is_csv(path: Path) -> bool:
    """Whether a file of this name is read as CSV."""
    return path.suffix.lower() not in _NOT_CSV


def _file_content(path: Path, sheet: str | None) -> Content:
    """The suffix tells a binary format."""
    name = str(path)
    is_zip = path.suffix.lower() == ".zip"
    inner_name, content = unpack(path, sheet)
    suffix = PurePath(inner_name).suffix.lower()
    if suffix in _WORKBOOKS and not content.startswith(b"\xd0\xcf"):
        return Content(name, "row", filled_rows(sheet_rows(content, name, None if is_zip else sheet), name))
    if sheet is not None and not is_zip:
        raise InputError(f"{name} is not a workbook or a zip file, so it has no sheet {sheet!r}")
    if suffix in _PARQUET:
        return Content(name, "row", frame=_parquet_cells(content, name))
    return _text_content(content, name, suffix)


def _text_content(content: bytes, name: str, suffix: str) -> Content:
    for start, kind in _FOREIGN.items():
        if re.match(start, content[:300], re.DOTALL):
            raise InputError(f"{name} is {kind}")
    text = decoded(content, name)
    if suffix == ".arff":
        from alors.tables.arff_files import parse_arff

        return Content(name, "line", frame=_visible_cells(parse_arff(text, name)))
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        return _json_content(text, name)
    return Content(name, "line", filled_rows(_csv_rows(text, name), name))


def _csv_rows(text: str, name: str) -> Iterator[tuple[int, list[str]]]:
    separator, quote = _dialect(text)
    lines = text.count("\n") + 1
    if separator != " ":  # Spaces also pad columns, so their number tells nothing.
        check_size(lines, text.count(separator) // lines + 1, name)
    file = io.StringIO(text, newline="")
    reader = csv.reader(file, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
    has_escapes = "'" in text
    tidied = str.strip if text.isascii() else visible
    line = 1
    try:
        for row in reader:
            cells = list(map(tidied, row))
            yield line, list(map(unescaped, cells)) if has_escapes else cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: a quote is left open or out of place ({error})") from error


def _dialect(text: str) -> tuple[str, str]:
    """The separator and the quote."""
    lines = [line for line in text[:_SAMPLE_CHARACTERS].splitlines() if not line.startswith(("# ", "* "))]
    sample = re.sub(" +", " ", "\n".join(line.strip(" ") for line in lines[:_SAMPLE_LINES])).lstrip("\n")
    # Names have spaces in them, so a space can separate only if the first line has nothing better.
    is_spaced = set(_SEPARATORS).isdisjoint(sample.partition("\n")[0])
    separators = [mark for mark in _SEPARATORS + " " * is_spaced if mark in sample]
    if separators == [","] and "'" not in sample:
        return ",", '"'
    import clevercsv  # It takes half as long to import as pandas, so it is left alone where there is no choice.

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=separators or [","])
    separator = (dialect and dialect.delimiter) or ","
    # A lone apostrophe is no quote: it keeps a spreadsheet from running a name as a formula.
    is_single_quoted = dialect and dialect.quotechar == "'" and re.search(r"^'[^'\n]+'\W", sample, re.MULTILINE)
    return separator, "'" if is_single_quoted else '"'


def _json_content(text: str, name: str) -> Content:
    """JSON lines, one list of objects, or one object that holds a list."""
    if re.match(r"\s*\{.*\}[ \t]*[\r\n]\s*\{", text):
        lines = enumerate(io.StringIO(text, newline=None), 1)
        records = {line: _parsed_json(record, f"{name}, line {line},") for line, record in lines if record.strip()}
        return Content(name, "line", frame=record_cells(records, name))
    parsed = _parsed_json(text, name)
    if isinstance(parsed, dict) and any(isinstance(part, list) for part in parsed.values()):
        return Content(name, "row", document=parsed)
    listed = parsed if isinstance(parsed, list) else [parsed]
    return Content(name, "row", frame=record_cells(dict(enumerate(listed, 1)), name))


def _parsed_json(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where} is not valid JSON: {error}") from None


def record_cells(records: dict[int, Any], name: str) -> pd.DataFrame:
    """A row for each of these numbered JSON objects."""
    rows = [_flat_record(record, f"{name}, entry {number},") for number, record in records.items()]
    check_size(len(rows), len(set().union(*rows)), name)
    return pd.DataFrame(rows, list(records), dtype=object)


def _flat_record(record: Any, where: str) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise InputError(f"{where} is JSON, but not an object with a value for each column")
    return {visible(key): _json_cell(cell) for key, cell in record.items()}


def _json_cell(cell: Any) -> Any:
    """Lists and objects become text, so that a configuration can be a name."""
    if isinstance(cell, str):
        return visible(cell)
    return json.dumps(cell) if isinstance(cell, dict | list) else cell


def _parquet_cells(content: bytes, name: str) -> pd.DataFrame:
    parquet = import_extra("pyarrow.parquet", "parquet")
    try:
        with parquet.ParquetFile(io.BytesIO(content)) as file:
            check_size(file.metadata.num_rows, file.metadata.num_columns, name)
            return _frame_cells(file.read().to_pandas(), name)
    except InputError:
        raise
    except (ValueError, OSError) as error:
        raise InputError(f"{name} is not a readable Parquet file: {error}") from error


def _frame_cells(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """The frame as if it were saved and read again: its index becomes the first column, and rows count from 1."""
    check_size(len(frame), len(frame.columns), name)
    cells = frame.set_axis(as_ids(frame.columns), axis=1).reset_index(drop=True)
    for position in np.flatnonzero(cells.dtypes == np.dtype(object)):
        column = cells.iloc[:, position]
        if not all(map(pd.api.types.is_hashable, column)):  # As in a file, a list or a dict is text.
            cells.isetitem(position, column.map(str, na_action="ignore"))
    for level, label in reversed(list(enumerate(frame.index.names))):
        ids = frame.index.get_level_values(level)
        is_taken = str(label) in cells
        if not (is_taken and ids.equals(pd.Index(cells[str(label)].to_numpy().ravel()))):
            cells.insert(0, "" if label is None or is_taken else str(label), ids, allow_duplicates=True)
    return _visible_cells(cells.set_axis(pd.RangeIndex(1, len(cells) + 1)))


def _visible_cells(cells: pd.DataFrame) -> pd.DataFrame:
    for position in np.flatnonzero([not pd.api.types.is_numeric_dtype(kind) for kind in cells.dtypes]):
        column = cells.iloc[:, position]
        if any(isinstance(cell, str) and not cell.isascii() for cell in column.unique().tolist()):
            cells.isetitem(position, column.map(lambda cell: visible(cell) if isinstance(cell, str) else cell))
    return cells.rename(columns=visible)
