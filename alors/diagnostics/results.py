"""What the runs really gave. Nothing here is a guess of the completion."""

import numpy as np
import pandas as pd

from alors.data.runs import Status
from alors.data.scenario import Scenario

NEVER_RUN = "never run"
UNKNOWN_ENDS = (NEVER_RUN, "stopped")


def time_unit(scenario: Scenario) -> str:
    """Seconds, unless the runs came from a table that states another unit; "" for a quality."""
    if not scenario.objective.is_runtime:
        return ""
    return scenario.source.get("reading", {}).get("common_unit") or "s"


def best_runs(scenario: Scenario) -> pd.DataFrame:
    """Whether a cell is its instance's best known one. A failure never is, even where every run failed."""
    loss = scenario.loss.where(scenario.solved > 0)
    return loss.eq(loss.min(axis=1), axis=0)


def best_algorithms(scenario: Scenario) -> pd.Series:
    """For each instance, the first algorithm by name that has its best run, or "" if nothing is known to solve it."""
    is_best = best_runs(scenario).sort_index(axis=1)
    return is_best.idxmax(axis=1).where(is_best.any(axis=1), "")


def statuses(scenario: Scenario) -> pd.DataFrame:
    """How each cell's runs ended: "ok" if one finished, or else as in `Scenario.from_runs`, or "never run"."""
    runs = scenario.runs
    codes = np.full(runs.shape, -1)
    np.maximum.at(codes, (runs.row, runs.column), runs.status)
    codes[(scenario.solved > 0).to_numpy()] = Status.OK
    words = np.array([*(status.name.lower() for status in Status), NEVER_RUN], object)
    return pd.DataFrame(words[codes], scenario.instances, scenario.algorithms)


def cells(table: pd.DataFrame, columns: pd.Series) -> pd.Series:
    """For each instance of `columns`, the table's cell in the column that it names; NaN if it names none."""
    places = table.columns.get_indexer(columns)
    values = table.to_numpy()[table.index.get_indexer(columns.index), places]
    return pd.Series(values, columns.index).where(places >= 0)
