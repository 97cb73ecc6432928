"""From a file of any kind to its cells, labelled by the header and by the line that each row came from."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from alors.data.frames import as_ids, check_size
from alors.errors import InputError, import_extra
from alors.support.text import unescaped
from aslib_loaders.archives import decoded, unpack
from aslib_loaders.tables.excel import sheet_rows
from aslib_loaders.tables.grid import labelled_cells

_WORKBOOKS = (".xlsx", ".xlsm")
_PARQUET = (".parquet", ".pq")
NOT_CSV = (*_WORKBOOKS, *_PARQUET, ".arff", ".json", ".jsonl", ".ndjson")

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


def read_cells(path: Path, sheet: str | None) -> tuple[pd.DataFrame, str]:
    """The cells of a file, and what their index counts: lines or rows. The suffix tells a binary format."""
    name = str(path)
    is_zip = path.suffix.lower() == ".zip"
    inner_name, content = unpack(path, sheet)
    suffix = PurePath(inner_name).suffix.lower()
    if suffix in _WORKBOOKS and not content.startswith(b"\xd0\xcf"):
        return labelled_cells(sheet_rows(content, name, None if is_zip else sheet), name), "row"
    if sheet is not None and not is_zip:
        raise InputError(f"{name} is not a workbook or a zip file, so it has no sheet {sheet!r}")
    if suffix in _PARQUET:
        return _parquet_cells(content, name), "row"
    return _text_cells(content, name, suffix)


def _text_cells(content: bytes, name: str, suffix: str) -> tuple[pd.DataFrame, str]:
    for start, kind in _FOREIGN.items():
        if re.match(start, content[:300], re.DOTALL):
            raise InputError(f"{name} is {kind}")
    text = decoded(content, name)
    if suffix == ".arff":
        from aslib_loaders.arff_files import parse_arff

        return parse_arff(text, name), "line"
    text = unicodedata.normalize("NFC", text)
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        return _json_cells(text, name)
    return labelled_cells(_csv_rows(text, name), name, rows_are_whole=True), "line"


def _csv_rows(text: str, name: str) -> Iterator[tuple[int, list[str]]]:
    separator, quote = _dialect(text)
    lines = text.count("\n") + 1
    if separator != " ":  # Spaces also pad columns, so their number tells nothing.
        check_size(lines, text.count(separator) // lines + 1, name)
    file = io.StringIO(text, newline="")
    reader = csv.reader(file, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
    has_escapes = "'" in text
    line = 1
    try:
        for row in reader:
            cells = list(map(str.strip, row))
            yield line, list(map(unescaped, cells)) if has_escapes else cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: a quote is left open or out of place ({error})") from error


def _dialect(text: str) -> tuple[str, str]:
    """The separator and the quote."""
    lines = [line for line in text[:_SAMPLE_CHARACTERS].splitlines() if not line.startswith("# ")]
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


def _json_cells(text: str, name: str) -> tuple[pd.DataFrame, str]:
    """The cells of JSON lines, or of one JSON list of objects."""
    if text.lstrip().startswith("["):
        unit = "row"
        records = dict(enumerate(_parsed_json(text, name), 1))
    else:
        unit = "line"
        lines = enumerate(io.StringIO(text, newline=None), 1)
        records = {line: _parsed_json(record, f"{name}, line {line},") for line, record in lines if record.strip()}
    rows = [_flat_record(record, f"{name}, {unit} {line},") for line, record in records.items()]
    check_size(len(rows), len(set().union(*rows)), name)
    return pd.DataFrame(rows, list(records), dtype=object), unit


def _parsed_json(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{where} is JSON of another form than is read ({getattr(error, 'msg', error)}); a table of runs in JSON "
            'has an object on each line, such as {"instance": "p1", "algorithm": "a", "time": 1.5}'
        ) from None


def _flat_record(record: Any, where: str) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise InputError(f"{where} is JSON, but not an object with a value for each column")
    return {key.strip(): _json_cell(cell) for key, cell in record.items()}


def _json_cell(cell: Any) -> Any:
    """Lists and objects become text, so that a configuration can be a name."""
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.strip())
    return json.dumps(cell) if isinstance(cell, dict | list) else cell


def _parquet_cells(content: bytes, name: str) -> pd.DataFrame:
    parquet = import_extra("pyarrow.parquet", "parquet")
    try:
        with parquet.ParquetFile(io.BytesIO(content)) as file:
            check_size(file.metadata.num_rows, file.metadata.num_columns, name)
            return frame_cells(file.read().to_pandas(), name)
    except InputError:
        raise
    except (ValueError, OSError) as error:
        raise InputError(f"{name} is not a readable Parquet file: {error}") from error


def frame_cells(frame: pd.DataFrame, name: str) -> pd.DataFrame:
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
    return cells.set_axis(pd.RangeIndex(1, len(cells) + 1))
