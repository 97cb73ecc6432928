"""GAMS trace files. Lines that start with * define the columns, and may state settings such as the time limit."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from alors.data.frames import check_size
from alors.tables.files import Content
from alors.tables.labels import as_text, bare
from alors.tables.numbers import any_number
from alors.tables.table import Table
from aslib_loaders.tables.formats.proposal import ProposedReading, named_format
from aslib_loaders.tables.names import Role, names_time
from aslib_loaders.tables.reading import Reading

_DEFINITION = "Trace Record Definition"
_NO_NUMBER = ("UNDF", "NA")
_ROLES = {
    "InputFileName": Role.INSTANCE,
    "SolverName": Role.ALGORITHM,
    "OptionFile": Role.ALGORITHM,
    "SolverStatus": Role.STATUS,
    "ModelStatus": Role.STATUS,
    "TIMELIMIT": Role.LIMIT,
}
# What GAMS's codes mean. A solver's status of 1 is a normal completion, and 2 and 3 are limits on iterations and time.
_CODES: dict[str, dict[str, Iterable[int | str]]] = {
    "SolverStatus": {"ok": [1], "unfinished": [2, 4, 8], "timeout": [3], "crash": [9, 10, 11, 13], "failed": ["*"]},
    "ModelStatus": {"feasible": [1, 2, 8], "infeasible": [4, 10, 19], "failed": [11, 12, 13, 14], "done": ["*"]},
}


def cells(content: Content) -> pd.DataFrame | None:
    """The records, each under the last definition above it, since traces are often joined."""
    if _DEFINITION not in as_text(next(iter(content.rows.values()), [""])[0]):
        return None
    records = {}
    columns: list[str] = []
    settings: dict[str, str] = {}
    is_defining = False
    for line, row in content.rows.items():
        words = [as_text(cell).removeprefix("*").strip() for cell in row]
        if _DEFINITION in words[0]:
            columns, settings, is_defining = [], {}, True
        elif not as_text(row[0]).startswith("*"):
            is_defining = False
            records[line] = dict(zip(columns, words, strict=False)) | settings
        elif words[0] == "TIMELIMIT" and len(words) > 1:
            settings["TIMELIMIT"] = words[1]
        elif is_defining:
            is_defining = any(words)
            columns += [name for name in words if name and not name.startswith(("GamsSolve", "GamsExit", "GAMS/"))]
    names = list(dict.fromkeys([*columns, *(name for record in records.values() for name in record)]))
    check_size(len(records), len(names), content.name)
    return pd.DataFrame(list(records.values()), list(records), names, dtype=object).fillna("").replace(_NO_NUMBER, "")


def recognise(table: Table, given: Reading) -> ProposedReading | None:
    """The stated time limit is the cutoff, unless another is given. An objective has the direction of its model."""
    if not {"InputFileName", "SolverName", "SolverStatus"} <= set(table.header):
        return None
    roles = dict(_ROLES)
    measure = given.measure or given.earlier_measure or "SolverTime"
    if "OptionFile" in table.cells:
        table = table.with_cells(table.cells.assign(OptionFile=table["OptionFile"].each(_option_file)))
    if bare(measure).startswith("objectivevalue") and "Direction" in table.cells:
        directions = table["Direction"].each(lambda cell: "max" if any_number(cell) == 1 else "min")
        table = table.with_cells(table.cells.assign(Direction=directions))
        roles["Direction"] = Role.METRIC
    if "TIMELIMIT" in table.cells and names_time(measure) and given.cutoff is None and given.maximize is None:
        given = replace(given, cutoff=max(table["TIMELIMIT"].sample_numbers, default=None))
    words = {f"{name}:{code}": said for name in _CODES for said, codes in _CODES[name].items() for code in codes}
    return named_format(table, given, "GAMS trace", roles, "SolverTime", words=words, distrust=["all"])


def _option_file(cell: object) -> str:
    return "" if as_text(cell) in ("0", *_NO_NUMBER) else as_text(cell)
