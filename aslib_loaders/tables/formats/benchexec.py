"""The CSV of BenchExec's table-generator. Its header has three rows, and each result set a block of columns:

    tool               alder    alder       birch    birch
    run set            default  default     default  default
    tasks/             status   cputime (s) status   cputime (s)
    p1.yml     true    true     4.5         TIMEOUT  900.3

A row leaves off its last cells if the last result sets lack its task.
"""

import re
from collections import Counter

import numpy as np
import pandas as pd

from alors.tables.files import Content
from alors.tables.grid import as_grid, from_header
from alors.tables.table import Table
from aslib_loaders.tables.formats.fields import stacked
from aslib_loaders.tables.formats.proposal import ProposedReading, named_format
from aslib_loaders.tables.names import Role
from aslib_loaders.tables.reading import Reading

_HEADER_ROWS = 3
_VERDICT = re.compile(r"(true|false)(\(.*\))?|", re.IGNORECASE)
_ROLES = {
    "task": Role.INSTANCE,
    "tool": Role.ALGORITHM,
    "run set": Role.ALGORITHM,
    "status": Role.ANSWER,
    "category": Role.STATUS,
    "expected verdict": Role.EXPECTED,
}


def cells(content: Content) -> pd.DataFrame | None:
    """A row for each task and result set."""
    rows = from_header(content.rows, ["tool", "runset"])
    if len(rows) < _HEADER_ROWS:
        return None
    grid = as_grid(rows)
    head, body = grid[:_HEADER_ROWS].astype(str), pd.DataFrame(grid, list(rows)).iloc[_HEADER_ROWS:]
    leading = 1 + int((head[0, 1:] != "").argmax())
    tasks = _tasks(body.iloc[:, :leading].astype(str))
    blocks = [
        tasks.assign(**{"tool": tool, "run set": run_set}, **{field: body[at] for field, at in fields.items()})
        for (tool, run_set), fields in _result_sets(head, leading).items()
    ]
    return stacked(blocks)


def _result_sets(head: np.ndarray, leading: int) -> dict[tuple[str, str], dict[str, int]]:
    """The position of each result set's columns. Two sets may share a name, and the later one is then numbered."""
    sets: dict[tuple[str, str], dict[str, int]] = {}
    seen: Counter[tuple[str, str]] = Counter()
    current, fields = ("", ""), dict[str, int]()
    for position in np.flatnonzero(head[2] != "").tolist():
        tool, run_set, field = head[:, position].tolist()
        if position < leading:
            continue
        if (tool, run_set) != current or field in fields:
            current, fields = (tool, run_set), {}
            seen[current] += 1
            sets[tool, run_set if seen[current] == 1 else f"{run_set} ({seen[current]})"] = fields
        fields[field] = position
    return sets


def _tasks(leading: pd.DataFrame) -> pd.DataFrame:
    """After a task's name come its property and its expected verdict, each only if the tasks differ in it."""
    task, *others = (leading[column] for column in leading)
    verdicts = [column for column in others if column.str.fullmatch(_VERDICT).all()]
    properties = [column for column in others if not column.str.fullmatch(_VERDICT).all()]
    checked = properties[0] if properties else pd.Series("", task.index)
    expected = verdicts[0] if verdicts else list(map(_verdict_in_name, task, checked))
    return pd.DataFrame({"task": task, "property": checked, "expected verdict": expected})


def _verdict_in_name(task: str, checked: str) -> str:
    """Tasks without a definition file have it in their names, as in "loop_false-unreach-call.c"."""
    found = set(re.findall(rf"_(true|false)-{re.escape(checked)}", task.rpartition("/")[2]))
    return found.pop() if len(found) == 1 else ""


def recognise(table: Table, given: Reading) -> ProposedReading | None:
    if table.header[:5] != ["task", "property", "expected verdict", "tool", "run set"]:
        return None
    roles = _ROLES | ({"property": Role.INSTANCE} if table.tells_apart(["task"], "property") else {})
    words = {"status:done": "ok", "status:*": "failed", "category:*": "missing"}
    return named_format(table, given, "BenchExec", roles, "cputime", words=words, distrust=["all"])
