"""Any scenario as an ASlib folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from alors.data.scenario import Scenario
from alors.data.steps import FeatureStep
from alors.errors import InputError, listing
from alors.support.files import PathLike, atomic
from aslib_loaders.arff_files import write_arff
from aslib_loaders.aslib._description import JOINT_STEPS, UNKNOWN_RUNS
from aslib_loaders.aslib._files import GROUPS_FILE, RUN_KEYS
from aslib_loaders.assembly import empty_steps, long_form

_RUN_STATUS = pd.CategoricalDtype(["ok", "timeout", "memout", "not_applicable", "crash", "other"])
_STEP_STATUS = pd.CategoricalDtype(["ok", "timeout", "memout", "presolved", "crash", "other", "unknown"])
_ALGORITHM_STEP = "algorithm_features"


def write_aslib(scenario: Scenario, folder: PathLike) -> None:
    """Write a scenario in ASlib's format, so that `load_aslib` gives it back.

    The folder must be new or empty, and it appears whole or not at all.
    """
    target = Path(folder)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{folder} already exists; give a new or empty folder")
    description = yaml.safe_dump(_description(scenario, target.resolve().name), sort_keys=False, allow_unicode=True)
    with atomic(target) as scratch:
        scratch.mkdir()
        (scratch / "description.txt").write_text(description, encoding="utf-8")
        (scratch / "readme.txt").write_text("Written by alors. A run that is absent, or ok with '?', was never made.\n")
        for name, table in _tables(scenario):
            write_arff(table, scratch / name)


def _description(scenario: Scenario, folder_name: str) -> dict[str, Any]:
    fields = {
        "scenario_id": scenario.name or folder_name,
        "performance_measures": [_measure(scenario)],
        "maximize": [scenario.maximize],
        "performance_type": ["runtime" if scenario.cutoff else "solution_quality"],
        "algorithm_cutoff_time": scenario.cutoff or "?",
        **dict.fromkeys(["algorithm_cutoff_memory", "features_cutoff_time", "features_cutoff_memory"], "?"),
        "features_deterministic": list(scenario.features),
        "features_stochastic": None,
        "number_of_feature_steps": len(scenario.steps),
        "feature_steps": {name: _step_facts(step) for name, step in scenario.steps.items()},
        "default_steps": list(scenario.default_steps),
        "metainfo_algorithms": _algorithm_facts(scenario),
    }
    if sum(len(step.provides) for step in scenario.steps.values()) > scenario.features.shape[1]:
        fields[JOINT_STEPS] = True
    if scenario.performance.isna().any(axis=None):
        fields[UNKNOWN_RUNS] = True
    if scenario.algorithm_features is not None:
        fields["algorithm_feature_steps"] = {_ALGORITHM_STEP: {"provides": list(scenario.algorithm_features)}}
    return fields


def _measure(scenario: Scenario) -> str:
    return f"{scenario.measure}_value" if scenario.measure.lower() in RUN_KEYS else scenario.measure


def _step_facts(step: FeatureStep) -> dict[str, list[str]]:
    return {"provides": list(step.provides)} | ({"requires": list(step.requires)} if step.requires else {})


def _algorithm_facts(scenario: Scenario) -> dict[str, Any]:
    distinct = scenario.repetitions.groupby(["algorithm", "instance"])["value"].nunique()
    varying = {algorithm for algorithm, _ in distinct.index[distinct > 1]}
    return {name: {"configuration": "", "deterministic": name not in varying} for name in scenario.algorithms}


def _tables(scenario: Scenario) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "algorithm_runs.arff", _runs(scenario)
    yield "feature_values.arff", _keyed(scenario.features)
    yield "feature_runstatus.arff", _keyed(_step_status(scenario))
    if scenario.feature_costs.to_numpy().any():
        yield "feature_costs.arff", _keyed(scenario.feature_costs)
    if scenario.folds is not None:
        yield "cv.arff", _keyed(_fold_numbers(scenario.folds).to_frame("fold"))
    if scenario.groups is not None:
        yield GROUPS_FILE, _keyed(scenario.groups.map(str).to_frame("group"))
    if (described := scenario.algorithm_features) is not None:
        status = pd.DataFrame({_ALGORITHM_STEP: "ok"}, described.index).astype(_STEP_STATUS)
        yield "algorithm_feature_values.arff", _keyed(described, "algorithm")
        yield "algorithm_feature_runstatus.arff", _keyed(status, "algorithm")


def _runs(scenario: Scenario) -> pd.DataFrame:
    """One row per single run. Cells never run are left out, but for those that keep every name, in its order."""
    singles = scenario.repetitions.astype({"instance": str, "algorithm": str, "value": float})
    runs = long_form(scenario.performance).merge(singles, "left", ["instance", "algorithm"], suffixes=("_mean", ""))
    values = runs["value"].fillna(runs["value_mean"])
    failed = np.isinf(values)
    status = np.where(failed, "timeout" if scenario.cutoff else "crash", "ok")
    return pd.DataFrame(
        {
            "instance_id": runs["instance"],
            "repetition": runs.groupby(["instance", "algorithm"]).cumcount() + 1,
            "algorithm": runs["algorithm"],
            _measure(scenario): values.mask(failed, scenario.cutoff or np.nan),
            "runstatus": pd.Categorical(status, dtype=_RUN_STATUS),
        }
    )


def _step_status(scenario: Scenario) -> pd.DataFrame:
    status = pd.DataFrame("ok", scenario.instances, list(scenario.steps))
    status = status.mask(empty_steps(scenario.features, scenario.steps), "unknown")
    return status.mask(scenario.presolved, "presolved").astype(_STEP_STATUS)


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
    return pd.concat([pd.DataFrame({key: table.index, "repetition": 1}, table.index), table.astype(words)], axis=1)
