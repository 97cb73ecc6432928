"""ARFF files as DataFrames."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

import arff
import pandas as pd

from alors.data.frames import check_size
from alors.errors import InputError
from alors.tables.archives import Entry, read_text

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_NULL = re.compile(rf"({_QUOTED})|(?<=,)null(?=,|$)")  # How OpenML's exports write a missing value.
_LIST_OF_VALUES = re.compile(r"(\s*+[^\s,{}]*+\s*+,)*+\s*+[^\s,{}]*+\s*+\}\s*")
_FAULTS = {
    arff.BadDataFormat: "the row does not have one value for each attribute",
    arff.BadNumericalValue: "a numeric attribute has a value that is not a number",
    arff.BadNominalValue: "a value is not among those that its attribute declares",
    arff.BadAttributeName: "the attribute is declared twice",
    arff.BadAttributeType: "the attribute's type is not numeric, string or a list of values",
}


class _Lines:
    """The lines of a text as liac-arff can take them. It does not say where a row came from, so the last is kept."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.number = 0
        self.line = ""

    def __iter__(self) -> Iterator[str]:
        attributes = 0
        for line in io.StringIO(self.text, newline=None):
            self.number += 1
            self.line = line
            if line.lstrip()[:10].lower() == "@attribute":
                attributes += 1
                yield _declaration(line)
            else:
                yield _row(line, attributes)


def _declaration(line: str) -> str:
    """liac-arff refuses tabs, truncates integers and can hang on a faulty list."""
    _, brace, values = re.sub(_QUOTED, "_", line).partition("{")
    if brace and not _LIST_OF_VALUES.fullmatch(values):
        raise arff.BadAttributeType
    return re.sub(r"(?i) integer\s*$", " numeric", line.replace("\t", " "))


def _row(line: str, attributes: int) -> str:
    """liac-arff refuses null, and a comma after the last value."""
    row = line.rstrip()
    if row.endswith(",") and re.sub(_QUOTED, "_", row).count(",") == attributes:
        row = row[:-1]
    return _NULL.sub(lambda match: match[1] or "?", row) if ",null" in row else row


def read_arff(file: Entry) -> pd.DataFrame:
    """The rows of a file; see `parse_arff`."""
    return parse_arff(read_text(file), str(file))


def parse_arff(text: str, name: str) -> pd.DataFrame:
    """The rows by line number: numeric attributes as floats, strings as objects, nominal ones as categories."""
    lines = _Lines(text)
    rows = {}
    try:
        content = arff.load(lines, return_type=arff.DENSE_GEN)
        check_size(text.count("\n"), len(content["attributes"]), name)
        for row in content["data"]:
            rows[lines.number] = row
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError, OverflowError) as error:
        fault = _FAULTS.get(type(error), "this is not valid ARFF")
        raise InputError(f"{name}, line {lines.number}: {fault}: {lines.line.strip()[:200]!r}") from error
    types = {attribute: _dtype(kind) for attribute, kind in content["attributes"]}
    return pd.DataFrame(list(rows.values()), list(rows), list(types), dtype=object).astype(types)


def _dtype(kind: str | list[str]) -> str:
    if isinstance(kind, list):
        return "category"
    return "object" if kind == "STRING" else "float"


def write_arff(frame: pd.DataFrame, path: Path, relation: str) -> None:
    """Write the columns of a table, with the types that `read_arff` gives."""
    columns = [[_value(value) for value in column.tolist()] for _, column in frame.items()]
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"@RELATION {re.sub(r'[^A-Za-z0-9_.-]', '_', relation)}\n\n")
        file.writelines(f"@ATTRIBUTE {_name(name)} {_type(column)}\n" for name, column in frame.items())
        file.write("\n@DATA\n")
        file.writelines(",".join(row) + "\n" for row in zip(*columns, strict=True))


def _name(name: str) -> str:
    # liac-arff strips a name's quotes and undoes no escapes.
    if not name.isprintable() or not name or name != name.strip("\"'"):
        raise InputError(f"ARFF cannot hold a column named {name!r}; rename it")
    quote = "'" if '"' in name else '"'
    return name if _value(name) == name else quote + name + quote


def _type(column: pd.Series) -> str:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "{" + ", ".join(map(_value, column.cat.categories)) + "}"
    return "NUMERIC" if pd.api.types.is_numeric_dtype(column) else "STRING"


def _value(value: object) -> str:
    if not isinstance(value, str):
        return "?" if pd.isna(value) else repr(value)
    # Left bare, as liac-arff leaves them, these would come back as a missing value or a sparse row.
    is_misread = value in ("", "?", "null") or "{" in value or "}" in value
    text = arff.encode_string(value)
    return f"'{text}'" if text == value and is_misread else text
