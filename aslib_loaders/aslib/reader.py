"""An ASlib folder as a scenario."""

import difflib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from alors.data.runs import Status
from alors.data.scenario import Scenario
from alors.errors import InputError, listing, require_known, warn
from alors.support.files import PathLike
from alors.tables.archives import Entry, open_folder
from aslib_loaders.aslib.catalogue import example_path, locate
from aslib_loaders.aslib.description import Description
from aslib_loaders.aslib.files import (
    GROUPS_FILE,
    RUN_KEYS,
    RUN_STATUSES,
    STOPPED_FILE,
    aligned,
    read_by_name,
    read_labels,
    read_rows,
    respelt,
)
from aslib_loaders.aslib.steps import read_steps
from aslib_loaders.assembly import with_instances
from aslib_loaders.notes import note_high_cutoff


def load_aslib(source: PathLike, *, measure: str | None = None, par: float | None = None) -> Scenario:
    """Read an ASlib scenario.

    Parameters
    ----------
    source : path or str
        A folder, a zip file, or one of `aslib_names()`, which is downloaded once.
    measure : str, optional
        One of the scenario's performance measures. By default, its first.
    par : float, optional
        The number of cutoffs that a failure costs. By default 10, or what `write_aslib` noted in the folder.

    Returns
    -------
    Scenario
        With all features, of which `default_steps` name the usual ones. What is inconsistent in the files is
        reported as a `DataWarning`.
    """
    with open_folder(locate(source), "description.txt") as folder:
        description = Description(folder / "description.txt")
        measure = measure or next(iter(description.measures))
        require_known([measure], description.measures, "measure")
        objective = _objective(description, measure, par)
        runs, features = _read_runs_and_features(folder, description, measure)
        scenario = Scenario.from_runs(
            runs,
            name=description.name or folder.name or Path(source).stem,
            folds=read_labels(folder / "cv.arff", "fold", features.index),
            groups=read_labels(folder / GROUPS_FILE, "group", features.index),
            algorithm_features=_read_algorithm_features(folder, pd.Index(runs["algorithm"].unique())),
            **objective,
            **(read_steps(folder, description, features) | {"features": features} if description.has_features else {}),
        )
    note_high_cutoff(scenario, source)
    return scenario


def load_example() -> Scenario:
    """Measured times of SciPy's sparse linear solvers on generated systems; `benchmarks/make_example.py` made it."""
    return load_aslib(example_path())


def aslib_features(source: PathLike) -> pd.DataFrame:
    """The features alone, as in a test folder of the 2017 challenge."""
    with open_folder(locate(source), "feature_values.arff") as folder:
        return read_by_name(folder / "feature_values.arff").rename_axis("instance")


def _objective(description: Description, measure: str, par: float | None) -> dict[str, Any]:
    kind = description.measures[measure]
    if kind.is_runtime and not description.cutoff:
        warn(f"{description.file} gives no cutoff, so a failed run counts as the worst {measure} in the table")
    return {
        "measure": measure,
        "maximize": kind.maximize,
        "relative": description.is_relative,
        "cutoff": description.cutoff if kind.is_runtime else None,
        "par": description.par if par is None else par,
    }


def _read_runs_and_features(folder: Entry, description: Description, measure: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    runs_file = folder / "algorithm_runs.arff"
    features_file = folder / "feature_values.arff"
    runs = _read_runs(runs_file, description, measure)
    if (folder / STOPPED_FILE).exists():
        runs = pd.concat([runs, _read_stopped_runs(folder / STOPPED_FILE)], ignore_index=True)
    instances = pd.Index(runs["instance"].unique(), dtype=str)
    features = respelt(read_by_name(features_file), instances, features_file)
    if description.has_unknown_runs:
        runs = pd.concat([_names_in_order(features.index, description), runs], ignore_index=True)
        instances = pd.Index(runs["instance"].unique(), dtype=str)
    features = aligned(features, instances.union(features.index, sort=False), features_file)
    return with_instances(runs, features.index, runs_file), features


def _names_in_order(instances: pd.Index, description: Description) -> pd.DataFrame:
    """Rows without a value that name every instance and algorithm, which the runs of a sparse scenario may not."""
    algorithms = description.algorithms
    if instances.empty or not algorithms:
        raise InputError(f"{description.file} needs metainfo_algorithms, and its folder the instances' features")
    by_instance = pd.DataFrame({"instance": instances, "algorithm": algorithms[0]})
    by_algorithm = pd.DataFrame({"instance": instances[0], "algorithm": algorithms})
    return pd.concat([by_instance, by_algorithm]).assign(value=np.nan, repetition=1.0)


def _read_runs(file: Entry, description: Description, measure: str) -> pd.DataFrame:
    """Any status but ok is a failure, however early. A quality that was recorded stands all the same."""
    rows = read_rows(file, "instance_id", "algorithm", "runstatus")
    values = rows[_measure_column(rows, description, measure, file)]
    status = rows["runstatus"].str.lower()
    ok = status == "ok"
    is_runtime = description.measures[measure].is_runtime
    repeated = rows.duplicated(rows.columns.intersection(RUN_KEYS[:3]))
    _note_runs(file, repeated, "repeat an earlier instance, algorithm and repetition; they count as repetitions")
    if not description.has_unknown_runs:
        _note_runs(file, ok & values.isna(), "are ok but have no value; they count as never run")
    if is_runtime:
        _note_runs(file, ok & (values > (description.cutoff or np.inf)), "are ok past the cutoff; they count as failed")
    elif not description.has_imputed_failures:
        status = status.mask(values.notna(), "ok")
    status = status.where(status.isin(RUN_STATUSES), "other")
    runs = pd.DataFrame({"instance": rows["instance_id"], "algorithm": rows["algorithm"], "value": values})
    return runs.assign(status=status, repetition=rows.get("repetition", np.nan))


def _read_stopped_runs(file: Entry) -> pd.DataFrame:
    rows = read_rows(file, "instance_id", "algorithm").rename(columns={"instance_id": "instance"})
    require_known(["limit"], list(rows.columns), f"attribute of {file}:")
    return rows.assign(value=rows["limit"], status=Status.STOPPED.name)


def _note_runs(file: Entry, lines: pd.Series, fault: str) -> None:
    if lines.any():
        warn(f"{file}: {lines.sum():,} of the runs, the first on line {lines.idxmax()}, {fault}")


def _measure_column(rows: pd.DataFrame, description: Description, measure: str, file: Entry) -> str:
    column = measure
    if measure not in rows:
        undeclared = rows.columns.difference([*RUN_KEYS, *description.measures])
        similar = difflib.get_close_matches(measure, undeclared, n=1)
        if not similar:
            raise InputError(f"{file} has no attribute for the measure {measure!r}; it has {listing(rows.columns, 10)}")
        column = similar[0]
        warn(f"{file} has no attribute {measure!r}; {column!r} was read in its place")
    if rows[column].dtype != float:
        raise InputError(f"{file}: the attribute {column!r} must be declared NUMERIC")
    return column


def _read_algorithm_features(folder: Entry, algorithms: pd.Index) -> pd.DataFrame | None:
    file = folder / "algorithm_feature_values.arff"
    if not file.exists():
        return None
    features = respelt(read_by_name(file, "algorithm"), algorithms, file)
    idle = features.index.difference(algorithms)
    if len(idle):
        warn(f"{file} describes {listing(idle)}, which have no runs; they count as never run")
    return aligned(features, algorithms.union(features.index, sort=False), file)
