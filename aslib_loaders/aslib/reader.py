"""Scenarios in the format of the Algorithm Selection Library (Bischl et al., 2016)."""

import difflib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from alors.data.scenario import Scenario
from alors.data.steps import FeatureStep
from alors.errors import InputError, listing, require_known, warn
from alors.support.files import PathLike
from aslib_loaders.archives import Entry, open_folder
from aslib_loaders.aslib._description import Description
from aslib_loaders.aslib._files import GROUPS_FILE, RUN_KEYS, aligned, read_by_name, read_labels, read_rows, respelt
from aslib_loaders.aslib.catalogue import example_path, locate
from aslib_loaders.assembly import empty_steps, with_instances, with_status

_UNLISTED = "unlisted"  # The step of features that the description does not mention.


def load_aslib(source: PathLike, *, measure: str | None = None) -> Scenario:
    """Read an ASlib scenario.

    Parameters
    ----------
    source : path or str
        A folder, a zip file, or one of `aslib_names()`, which is downloaded once.
    measure : str, optional
        One of the scenario's performance measures. By default, its first.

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
        goal = _goal(description, measure)
        runs = _read_runs(folder / "algorithm_runs.arff", description, measure)
        features = _read_features(folder / "feature_values.arff", pd.Index(runs["instance"].unique()))
        runs = with_instances(runs, features.index, folder / "algorithm_runs.arff")
        return Scenario.from_runs(
            runs,
            features,
            name=description.name or folder.name or Path(source).stem,
            folds=read_labels(folder / "cv.arff", "fold", features.index),
            groups=read_labels(folder / GROUPS_FILE, "group", features.index),
            algorithm_features=_read_algorithm_features(folder, pd.Index(runs["algorithm"].unique())),
            **goal,
            **_read_steps(folder, description, features),
        )


def load_example() -> Scenario:
    """Measured times of SciPy's sparse linear solvers on generated systems; `benchmarks/make_example.py` made it."""
    return load_aslib(example_path())


def aslib_features(source: PathLike) -> pd.DataFrame:
    """The features alone, as in a test folder of the 2017 challenge."""
    with open_folder(locate(source), "feature_values.arff") as folder:
        return read_by_name(folder / "feature_values.arff").rename_axis("instance")


def _goal(description: Description, measure: str) -> dict[str, Any]:
    kind = description.measures[measure]
    if kind.is_runtime and not description.cutoff:
        warn(f"{description.file} gives no cutoff, so a failed run counts as the worst {measure} in the table")
    return {"measure": measure, "maximize": kind.maximize, "cutoff": description.cutoff if kind.is_runtime else None}


def _read_runs(file: Entry, description: Description, measure: str) -> pd.DataFrame:
    rows = read_rows(file, "instance_id", "algorithm", "runstatus")
    values = rows[_measure_column(rows, description, measure, file)]
    ok, is_runtime = rows["runstatus"].str.lower() == "ok", description.measures[measure].is_runtime
    repeated = rows.duplicated(rows.columns.intersection(RUN_KEYS[:3]))
    _warn_of(file, repeated, "repeat an earlier instance, algorithm and repetition; they count as repetitions")
    if not description.has_unknown_runs:
        _warn_of(file, ok & values.isna(), "are ok but have no value; they count as never run")
    if is_runtime:
        _warn_of(file, ok & (values > (description.cutoff or np.inf)), "are ok past the cutoff; they count as failed")
    runs = pd.DataFrame({"instance": rows["instance_id"], "algorithm": rows["algorithm"], "value": values})
    return with_status(runs, ok, is_runtime)


def _warn_of(file: Entry, lines: pd.Series, fault: str) -> None:
    if lines.any():
        warn(f"{file}: {lines.sum():,} of the runs, the first on line {lines.idxmax()}, {fault}")


def _measure_column(rows: pd.DataFrame, description: Description, measure: str, file: Entry) -> str:
    column = measure
    if measure not in rows:
        undeclared = rows.columns.difference([*RUN_KEYS, *description.measures])
        if not (similar := difflib.get_close_matches(measure, undeclared, n=1)):
            raise InputError(f"{file} has no attribute for the measure {measure!r}; it has {listing(rows.columns, 10)}")
        column = similar[0]
        warn(f"{file} has no attribute {measure!r}; {column!r} was read in its place")
    if rows[column].dtype != float:
        raise InputError(f"{file}: the attribute {column!r} must be declared NUMERIC")
    return column


def _read_features(file: Entry, instances: pd.Index) -> pd.DataFrame:
    features = respelt(read_by_name(file), instances, file)
    return aligned(features, instances.union(features.index, sort=False), file)


def _read_algorithm_features(folder: Entry, algorithms: pd.Index) -> pd.DataFrame | None:
    if not (file := folder / "algorithm_feature_values.arff").exists():
        return None
    features = respelt(read_by_name(file, "algorithm"), algorithms, file)
    if len(idle := features.index.difference(algorithms)):
        warn(f"{file} describes {listing(idle)}, which have no runs; they count as never run")
    return aligned(features, algorithms.union(features.index, sort=False), file)


def _read_steps(folder: Entry, description: Description, features: pd.DataFrame) -> dict[str, Any]:
    steps = _steps_for(features.columns, description)
    defaults = [name for name in description.default_steps if name in steps or name not in description.algorithm_steps]
    if unknown := [name for name in defaults if name not in steps]:
        warn(f"{description.file}: the default steps {listing(unknown)} are not defined and were left out")
    status = _read_by_step(folder / "feature_runstatus.arff", steps, features.index).astype(object)
    costs = _read_by_step(folder / "feature_costs.arff", steps, features.index)
    empty = empty_steps(features, steps)
    for gaps, fault in [(costs.isna(), "no cost; it counts as 0"), (empty, "no values; they count as missing")]:
        if count := (gaps & (status.reindex(index=gaps.index, columns=gaps.columns) == "ok")).to_numpy().sum():
            warn(f"{folder}: {count:,} of the feature steps' runs are ok but have {fault}")
    return {
        "steps": steps,
        "default_steps": [name for name in defaults if name in steps] if description.steps else None,
        "feature_costs": costs,
        "presolved": status == "presolved",
    }


def _steps_for(features: pd.Index, description: Description) -> dict[str, FeatureStep]:
    """The description's steps, made to agree with the features that there are."""
    steps, defaults = description.steps, set(description.default_steps)
    # In today's format any one step that lists a feature gives it, so it goes to a default step if possible.
    preferred_last = sorted(steps, key=defaults.__contains__)
    owner = {feature: name for name in preferred_last for feature in steps[name].provides}
    if absent := [feature for feature in owner if feature not in features]:
        warn(f"{description.file} lists the features {listing(absent)}, which have no values and were left out")

    def provided_by(name: str) -> tuple[str, ...]:
        listed = dict.fromkeys(steps[name].provides)
        return tuple(f for f in listed if f in features and (description.joint_steps or owner[f] == name))

    fitted = {name: FeatureStep(provided_by(name), step.requires) for name, step in steps.items()}
    if unlisted := tuple(feature for feature in features if feature not in owner):
        warn(f"{description.file} has no step for the features {listing(unlisted)}; they form the step {_UNLISTED!r}")
        fitted[_UNLISTED] = FeatureStep(unlisted)
    return fitted


def _read_by_step(file: Entry, steps: dict[str, FeatureStep], instances: pd.Index) -> pd.DataFrame:
    if not file.exists():
        return pd.DataFrame(index=instances)
    table = aligned(read_by_name(file), instances, file)
    if strays := [name for name in table if name not in steps]:
        warn(f"{file}: {listing(strays)} are not feature steps and were left out")
    elif absent := [name for name in steps if name not in table and name != _UNLISTED]:
        warn(f"{file} has no attribute for the steps {listing(absent)}")
    return table.drop(columns=strays)
