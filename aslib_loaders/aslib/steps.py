"""The feature steps of an ASlib folder, with their costs and statuses."""

from typing import Any

import pandas as pd

from alors.data.steps import FeatureStep
from alors.errors import listing, warn
from alors.tables.archives import Entry
from aslib_loaders.aslib.description import Description
from aslib_loaders.aslib.files import aligned, read_by_name

_UNLISTED = "unlisted"  # The step of features that the description does not mention.


def read_steps(folder: Entry, description: Description, features: pd.DataFrame) -> dict[str, Any]:
    """The arguments of `Scenario` that concern feature steps."""
    steps = _steps_for(features.columns, description)
    defaults = _default_steps(description, steps)
    status = _read_by_step(folder / "feature_runstatus.arff", steps, features.index).astype(object)
    costs = _read_by_step(folder / "feature_costs.arff", steps, features.index)
    _note_gaps(folder, status, costs.isna(), "no cost; it counts as 0")
    _note_gaps(folder, status, _empty_steps(features, steps), "no values; they count as missing")
    return {"steps": steps, "default_steps": defaults, "feature_costs": costs, "presolved": status == "presolved"}


def _steps_for(features: pd.Index, description: Description) -> dict[str, FeatureStep]:
    """The description's steps, made to agree with the features that there are."""
    steps = description.steps
    # In today's format any one step that lists a feature gives it, so it goes to a default step if possible.
    defaults_last = sorted(steps, key=set(description.default_steps).__contains__)
    owner = {feature: name for name in defaults_last for feature in steps[name].provides}
    if absent := [feature for feature in owner if feature not in features]:
        warn(f"{description.file} lists the features {listing(absent)}, which have no values and were left out")

    def provided_by(name: str) -> tuple[str, ...]:
        listed = [feature for feature in dict.fromkeys(steps[name].provides) if feature in features]
        return tuple(feature for feature in listed if description.joint_steps or owner[feature] == name)

    fitted = {name: FeatureStep(provided_by(name), step.requires) for name, step in steps.items()}
    if unlisted := tuple(feature for feature in features if feature not in owner):
        warn(f"{description.file} has no step for the features {listing(unlisted)}; they form the step {_UNLISTED!r}")
        fitted[_UNLISTED] = FeatureStep(unlisted)
    return fitted


def _default_steps(description: Description, steps: dict[str, FeatureStep]) -> list[str] | None:
    """The defaults among the instances' steps. The description lists those of the algorithms with them."""
    unknown = [name for name in description.default_steps if name not in (*steps, *description.algorithm_steps)]
    if unknown:
        warn(f"{description.file}: the default steps {listing(unknown)} are not defined and were left out")
    return [name for name in description.default_steps if name in steps] if description.steps else None


def _read_by_step(file: Entry, steps: dict[str, FeatureStep], instances: pd.Index) -> pd.DataFrame:
    if not file.exists():
        return pd.DataFrame(index=instances)
    table = aligned(read_by_name(file), instances, file)
    if strays := [name for name in table if name not in steps]:
        warn(f"{file}: {listing(strays)} are not feature steps and were left out")
    elif absent := [name for name in steps if name not in table and name != _UNLISTED]:
        warn(f"{file} has no attribute for the steps {listing(absent)}")
    return table.drop(columns=strays)


def _empty_steps(features: pd.DataFrame, steps: dict[str, FeatureStep]) -> pd.DataFrame:
    """Instances × steps: whether the step has features, and all of them are missing."""
    missing = features.isna()
    empty = {name: bool(step.provides) and missing[list(step.provides)].all(axis=1) for name, step in steps.items()}
    return pd.DataFrame(empty, features.index, dtype=bool)


def _note_gaps(folder: Entry, status: pd.DataFrame, gaps: pd.DataFrame, fault: str) -> None:
    is_ok = status.reindex(index=gaps.index, columns=gaps.columns) == "ok"
    if count := (gaps & is_ok).to_numpy().sum():
        warn(f"{folder}: {count:,} of the feature steps' runs are ok but have {fault}")
