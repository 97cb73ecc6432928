"""The logs of the configurator SMAC: runhistory.json of version 3, and runs_and_results.csv of version 2."""

import json
from dataclasses import replace
from typing import Any

import pandas as pd

from alors.errors import InputError
from alors.tables.files import Content, record_cells
from alors.tables.table import Table
from aslib_loaders.tables.formats.proposal import ProposedReading, named_format
from aslib_loaders.tables.names import Role
from aslib_loaders.tables.reading import Reading

# Some releases write a trial as a list, which has these entries, with or without the CPU time.
_FIELDS = ["config_id", "instance", "seed", "budget", "cost", "time", "cpu_time", "status", "start", "end", "info"]
_STATUSES = {0: "running", 1: "ok", 2: "crash", 3: "timeout", 4: "memout"}
_HISTORY_ROLES = {
    "instance": Role.INSTANCE,
    "config_id": Role.ALGORITHM,
    "budget": Role.ALGORITHM,
    "seed": Role.REPETITION,
    "status": Role.STATUS,
}
_RESULT_ROLES = {
    "Instance ID": Role.INSTANCE,
    "Run History Configuration ID": Role.ALGORITHM,
    "Seed": Role.REPETITION,
    "Cutoff Time Used": Role.LIMIT,
    "Censored?": Role.FAILURE,
    "Run Result": Role.STATUS,
}


def cells(content: Content) -> pd.DataFrame | None:
    """A row for each trial, with its configuration's parameters. A trial without an instance has the one problem."""
    document = content.document or {}
    if not isinstance(document.get("data"), list) or not {"stats", "configs"} & document.keys():
        return None
    configurations = document.get("configs") or {}
    records = {}
    for number, entry in enumerate(document["data"], 1):
        trial = _trial(entry, f"{content.name}, entry {number},")
        costs = trial["cost"] if isinstance(trial["cost"], list) else [trial["cost"]]
        records[number] = trial | {
            "instance": "problem" if trial.get("instance") is None else trial["instance"],
            "budget": f"budget {trial['budget']}" if trial.get("budget") else "",
            "parameters": configurations.get(str(trial["config_id"]), {}),
            **{f"cost {rank}" if rank > 1 else "cost": cost for rank, cost in enumerate(costs, 1)},
        }
    return record_cells(records, content.name)


def _trial(entry: Any, where: str) -> dict[str, Any]:
    if isinstance(entry, list) and len(entry) in (len(_FIELDS), len(_FIELDS) - 1):
        names = [name for name in _FIELDS if name != "cpu_time" or len(entry) == len(_FIELDS)]
        entry = dict(zip(names, entry, strict=True))
    if not isinstance(entry, dict) or not {"config_id", "cost", "time", "status"} <= entry.keys():
        raise InputError(f"{where} is not a trial as SMAC 3 writes it from release 2.0 on")
    return entry


def recognise_history(table: Table, given: Reading) -> ProposedReading | None:
    """The measure is the time if there is a cutoff, and else the cost, which SMAC minimises."""
    if not {"config_id", "instance", "budget", "cost", "status", "parameters"} <= set(table.header):
        return None
    rules: dict[str, Any] = {"words": {f"status:{code}": said for code, said in _STATUSES.items()}}
    measure = "cost" if given.cutoff is None else "time"
    found = named_format(table, given, "SMAC 3", _HISTORY_ROLES, measure, keep_failed_values=False, **rules)
    return replace(found, configurations=table["parameters"].each(json.loads).tolist())


def recognise_results(table: Table, given: Reading) -> ProposedReading | None:
    if not {"Run History Configuration ID", "Instance ID", "Run Result"} <= set(table.header):
        return None
    return named_format(table, given, "SMAC 2", _RESULT_ROLES, "Runtime", distrust=["all"])
