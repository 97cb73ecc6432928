"""ARFF files as DataFrames."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

import arff
import pandas as pd

from alors.data.frames import check_size
from alors.errors import InputError
from aslib_loaders.archives import Entry, read_text

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_NULL = re.compile(rf"({_QUOTED})|(?<=,)null(?=,|$)")  # How OpenML's exports write a missing value.
_FAULTS = {
    arff.BadDataFormat: "the row does not have one value for each attribute",
    arff.BadNumericalValue: "a numeric attribute has a value that is not a number",
    arff.BadNominalValue: "a value is not among those that its attribute declares",
    arff.BadAttributeName: "the attribute is declared twice",
    arff.BadAttributeType: "the attribute's type is not numeric, string or a list of values",
}


class _Lines:
    """The lines of a text, remembering the last one: liac-arff does not say where a row came from."""

    def __init__(self, text: str) -> None:
        self.text, self.number, self.line = text, 0, ""

    def __iter__(self) -> Iterator[str]:
        for self.number, self.line in enumerate(io.StringIO(self.text, newline=None), 1):  # noqa: B020
            if self.line.lstrip()[:10].lower() == "@attribute":
                yield _declaration(self.line)
            else:
                yield _NULL.sub(lambda match: match[1] or "?", self.line) if ",null" in self.line else self.line


def _declaration(line: str) -> str:
    """An attribute as liac-arff can take it: it refuses tabs, truncates integers and can hang on a faulty list."""
    _, brace, values = re.sub(_QUOTED, "_", line).partition("{")
    if brace and not re.fullmatch(r"(\s*+[^\s,{}]*+\s*+,)*+\s*+[^\s,{}]*+\s*+\}\s*", values):
        raise arff.BadAttributeType
    return re.sub(r"(?i) integer\s*$", " numeric", line.replace("\t", " "))


def read_arff(file: Entry) -> pd.DataFrame:
    """The rows by line number: numeric attributes as floats, strings as objects, nominal ones as categories."""
    lines = _Lines(read_text(file))
    try:
        content = arff.load(lines, return_type=arff.DENSE_GEN)
        check_size(lines.text.count("\n"), len(content["attributes"]), str(file))
        rows = {lines.number: row for row in content["data"]}  # noqa: B035 (the number moves with each row)
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError, OverflowError) as error:
        fault = _FAULTS.get(type(error), "this is not valid ARFF")
        raise InputError(f"{file}, line {lines.number}: {fault}: {lines.line.strip()[:200]!r}") from error
    types = {name: _dtype(kind) for name, kind in content["attributes"]}
    return pd.DataFrame(list(rows.values()), list(rows), list(types), dtype=object).astype(types)


def _dtype(kind: str | list[str]) -> str:
    return "category" if isinstance(kind, list) else "object" if kind == "STRING" else "float"


def write_arff(frame: pd.DataFrame, path: Path) -> None:
    """Write the columns of a table, with the types that `read_arff` gives."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"@RELATION {path.stem}\n\n")
        file.writelines(f"@ATTRIBUTE {_name(name)} {_type(column)}\n" for name, column in frame.items())
        file.write("\n@DATA\n")
        columns = [[_value(value) for value in column.tolist()] for _, column in frame.items()]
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
    text = arff.encode_string(value)
    return f"'{text}'" if text == value and (value in ("", "?", "null") or "{" in value or "}" in value) else text
