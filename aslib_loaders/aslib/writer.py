"""Any scenario as an ASlib folder that follows the specification (coseal/aslib-spec)."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from alors.data.objective import DEFAULT_PAR
from alors.data.runs import Status
from alors.data.scenario import Scenario
from alors.data.steps import FeatureStep
from alors.errors import InputError, listing, warn
from alors.support.files import PathLike, atomic, is_empty_folder
from alors.tables.arff_files import write_arff
from aslib_loaders.aslib.description import IMPUTED_FAILURES, JOINT_STEPS, NO_FEATURES, PAR, RELATIVE, UNKNOWN_RUNS
from aslib_loaders.aslib.files import GROUPS_FILE, RUN_KEYS, RUN_STATUSES, STOPPED_FILE

_RUN_STATUS = pd.CategoricalDtype(["ok", "timeout", "memout", "not_applicable", "crash", "other"])
_STEP_STATUS = pd.CategoricalDtype(["ok", "timeout", "memout", "presolved", "crash", "other", "unknown"])
_ALGORITHM_STEP = "algorithm_features"
_PLACEHOLDER = "constant"  # The feature and step of a scenario that has none: the format needs one of each.
_NO_CUTOFF = 1.0  # ASlib's checker crashes on the "?" that the specification allows, and refuses 0.
_README = f"""\
Written by alors.

A run that is absent from algorithm_runs.arff was never made, or is in {STOPPED_FILE}: it was stopped at a limit
below the cutoff, so its end is unknown. A failed run of a quality measure is given the worst value that is known.
A quality measure has no cutoff; the one in description.txt is there only because ASlib's checker needs it.
A feature step has the status 'other' where some of its features are missing, and 'unknown' where all are.
"""


def write_aslib(scenario: Scenario, folder: PathLike) -> None:
    """Write a scenario in ASlib's format, so that `load_aslib` gives it back.

    Parameters
    ----------
    scenario : Scenario
    folder : path
        It must be new or empty. The files appear all together or not at all.

    Warns
    -----
    DataWarning
        For what the format cannot express, such as runs that were stopped or never made.
    """
    target = Path(folder)
    if target.exists() and not is_empty_folder(target):
        raise InputError(f"{folder} already exists; give a new or empty folder")
    name = scenario.name or target.resolve().name
    description = yaml.safe_dump(_description(scenario, name), sort_keys=False, allow_unicode=True)
    with atomic(target) as scratch:
        scratch.mkdir()
        (scratch / "description.txt").write_text(description, encoding="utf-8")
        (scratch / "readme.txt").write_text(_README, encoding="utf-8")
        for file, table in _tables(scenario):
            write_arff(table, scratch / file, f"{Path(file).stem.upper()}_{name}")
    for gap in _inexpressible(scenario):
        warn(f"{folder}: {gap}")


def _inexpressible(scenario: Scenario) -> Iterator[str]:
    if stopped := scenario.runs.stopped.sum():
        yield f"ASlib has no status for a stopped run, so {stopped:,} are in {STOPPED_FILE}, which only alors reads"
    if unknown := scenario.loss.isna().to_numpy().sum():
        yield f"ASlib needs every run, and {unknown:,} cells have none that ended; other tools will refuse the folder"
    if scenario.steps and not scenario.default_steps:
        yield "ASlib needs a default feature step, and there is none; its checker will refuse the folder"
    names = [*scenario.instances, *scenario.algorithms, *scenario.features]
    if foreign := [name for name in names if not name.isascii()]:
        yield f"ASlib allows only ASCII in names, and other tools may refuse {listing(foreign)}"


def _features(scenario: Scenario) -> tuple[pd.DataFrame, dict[str, FeatureStep]]:
    if scenario.steps:
        return scenario.features, scenario.steps
    return pd.DataFrame({_PLACEHOLDER: 1.0}, scenario.instances), {_PLACEHOLDER: FeatureStep((_PLACEHOLDER,))}


def _description(scenario: Scenario, name: str) -> dict[str, Any]:
    features, steps = _features(scenario)
    varying = _stochastic_algorithms(scenario)
    cutoff = scenario.cutoff or _NO_CUTOFF
    fields = {
        "scenario_id": name,
        "performance_measures": [_measure(scenario)],
        "maximize": [scenario.maximize],
        "performance_type": ["runtime" if scenario.cutoff else "solution_quality"],
        "algorithm_cutoff_time": int(cutoff) if cutoff.is_integer() else cutoff,
        **dict.fromkeys(["algorithm_cutoff_memory", "features_cutoff_time", "features_cutoff_memory"], "?"),
        "features_deterministic": list(features),
        "features_stochastic": None,
        "number_of_feature_steps": len(steps),
        "feature_steps": {name: _step_fields(step) for name, step in steps.items()},
        "default_steps": list(scenario.default_steps if scenario.steps else steps),
        # The specification has the two lists, while the library's scenarios and its reader have the mapping.
        "algorithms_deterministic": [name for name in scenario.algorithms if name not in varying],
        "algorithms_stochastic": [name for name in scenario.algorithms if name in varying],
        "metainfo_algorithms": {
            name: {"configuration": "", "deterministic": name not in varying} for name in scenario.algorithms
        },
    }
    if scenario.algorithm_features is not None:
        fields |= _algorithm_feature_fields(list(scenario.algorithm_features))
        fields["default_steps"] = [*(scenario.default_steps if scenario.steps else steps), _ALGORITHM_STEP]
    return fields | _own_fields(scenario)


def _algorithm_feature_fields(names: list[str]) -> dict[str, Any]:
    return {
        "algorithm_features_cutoff_time": "?",
        "algorithm_features_cutoff_memory": "?",
        "algorithm_features_deterministic": list(names),
        "algorithm_features_stochastic": None,
        "algorithm_feature_steps": {_ALGORITHM_STEP: {"provides": list(names)}},
    }


def _own_fields(scenario: Scenario) -> dict[str, Any]:
    """Our additions to the description, each only where it is needed."""
    provided = sum(len(step.provides) for step in scenario.steps.values())
    fields = {
        JOINT_STEPS: provided > scenario.features.shape[1],
        UNKNOWN_RUNS: bool(scenario.loss.isna().any(axis=None)),
        IMPUTED_FAILURES: not scenario.cutoff and not scenario.runs.finished.all(),
        RELATIVE: scenario.relative,
        NO_FEATURES: not scenario.steps,
        PAR: scenario.par != DEFAULT_PAR and scenario.par,
    }
    return {name: value for name, value in fields.items() if value}


def _measure(scenario: Scenario) -> str:
    return f"{scenario.measure}_value" if scenario.measure.lower() in RUN_KEYS else scenario.measure


def _step_fields(step: FeatureStep) -> dict[str, list[str]]:
    return {"provides": list(step.provides)} | ({"requires": list(step.requires)} if step.requires else {})


def _stochastic_algorithms(scenario: Scenario) -> set[str]:
    distinct = scenario.repetitions.groupby(["algorithm", "instance"])["value"].nunique()
    return {algorithm for algorithm, _ in distinct.index[distinct > 1]}


def _tables(scenario: Scenario) -> Iterator[tuple[str, pd.DataFrame]]:
    features, steps = _features(scenario)
    yield "algorithm_runs.arff", _ended_runs(scenario)
    yield "feature_values.arff", _keyed(features)
    yield "feature_runstatus.arff", _keyed(_step_status(features, steps, scenario.presolved))
    if scenario.feature_costs.to_numpy().any():
        yield "feature_costs.arff", _keyed(scenario.feature_costs)
    if scenario.folds is not None:
        yield "cv.arff", _keyed(_fold_numbers(scenario.folds).to_frame("fold"))
    if scenario.groups is not None:
        yield GROUPS_FILE, _keyed(scenario.groups.map(str).to_frame("group"))
    if scenario.runs.stopped.any():
        yield STOPPED_FILE, _stopped_runs(scenario)
    described = scenario.algorithm_features
    if described is not None:
        status = _step_status(described, {_ALGORITHM_STEP: FeatureStep(tuple(described))}, pd.DataFrame())
        yield "algorithm_feature_values.arff", _keyed(described, "algorithm")
        yield "algorithm_feature_runstatus.arff", _keyed(status, "algorithm")


def _ended_runs(scenario: Scenario) -> pd.DataFrame:
    """The format allows no missing value, so a failure without a time gets the cutoff, or else the worst quality."""
    all_runs = scenario.runs
    runs = all_runs[~all_runs.stopped]
    runs = runs[np.argsort(runs.cell, kind="stable")]
    objective = scenario.objective.seeing(runs.outcome)
    if objective.is_runtime:
        values = np.where(np.isfinite(runs.value) & (runs.value >= 0), runs.value, objective.time_limit)
    else:
        values = np.where(runs.finished, runs.value, objective.value(objective.penalty))
    words = {status: word for word, status in RUN_STATUSES.items()}
    statuses = np.array([words.get(status, "other") for status in Status])[runs.status]
    columns = {_measure(scenario): values, "runstatus": pd.Categorical(statuses, dtype=_RUN_STATUS)}
    return _run_keys(runs.to_frame()).assign(**columns)


def _stopped_runs(scenario: Scenario) -> pd.DataFrame:
    runs = scenario.runs
    stopped = runs[runs.stopped].to_frame()
    return _run_keys(stopped).assign(limit=stopped["limit"])


def _run_keys(runs: pd.DataFrame) -> pd.DataFrame:
    """The format counts each cell's repetitions from 1."""
    repetition = runs.groupby(["instance", "algorithm"]).cumcount() + 1
    return pd.DataFrame({"instance_id": runs["instance"], "repetition": repetition, "algorithm": runs["algorithm"]})


def _step_status(features: pd.DataFrame, steps: dict[str, FeatureStep], presolved: pd.DataFrame) -> pd.DataFrame:
    """The format allows a missing feature only under a status other than ok."""
    status = pd.DataFrame("ok", features.index, list(steps))
    for name, step in steps.items():
        missing = features[list(step.provides)].isna()
        status.loc[missing.any(axis=1), name] = "other"
        status.loc[missing.any(axis=1) & missing.all(axis=1), name] = "unknown"
        if name in presolved:
            status.loc[presolved[name], name] = "presolved"
    return status.astype(_STEP_STATUS)


def _fold_numbers(folds: pd.Series) -> pd.Series:
    """The format counts folds from 1."""
    if pd.api.types.is_integer_dtype(folds) and folds.min() >= 1:
        return folds
    return pd.Series(folds.factorize(sort=True)[0] + 1, folds.index)


def _keyed(table: pd.DataFrame, key: str = "instance_id") -> pd.DataFrame:
    if reserved := [name for name in table if name.lower() in (key, "repetition")]:
        raise InputError(f"ASlib keeps the name {listing(reserved)} for itself; rename that feature or step")
    # As a list of values, categories such as "1" and "2" do not turn into numbers.
    words = {name: "category" for name in table.select_dtypes(exclude="number") if table[name].notna().any()}
    keys = pd.DataFrame({key: table.index, "repetition": 1}, table.index)
    return pd.concat([keys, table.astype(words)], axis=1)
