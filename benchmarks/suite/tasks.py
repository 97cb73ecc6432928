"""The suite's sources, the tasks that are derived from them, and the part that each belongs to.

This module and `measure` also run against older commits, so they use only names that commit 5ee19eb has.
"""

import copy
import functools
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from alors import DataWarning, FeatureStep, Scenario
from aslib_loaders import hyperparameter_features, load_aslib

FEW_INSTANCES = "100 instances"
FEW_ALGORITHMS = "4 algorithms"
FEW_FEATURES = "a third of the features"
WHOLE = "whole"
_MOST_DERIVED_INSTANCES = 400


@dataclass(frozen=True)
class Source:
    """A data set. It is `tuned` if the defaults of commit 5ee19eb were developed on it."""

    path: str
    part: str
    tuned: bool
    variants: tuple[str, ...]

    @property
    def name(self) -> str:
        return Path(self.path).stem


SOURCES = [
    Source("aslib/ASP-POTASSCO", "development", True, (FEW_INSTANCES, FEW_ALGORITHMS)),
    Source("aslib/BNSL-2016", "development", True, (FEW_INSTANCES, FEW_FEATURES)),
    Source("aslib/CPMP-2015", "development", True, (FEW_INSTANCES,)),
    Source("aslib/CSP-2010", "development", True, (FEW_FEATURES,)),
    Source("aslib/CSP-Minizinc-Obj-2016", "development", True, (FEW_FEATURES,)),
    Source("aslib/CSP-Minizinc-Time-2016", "development", True, (FEW_FEATURES,)),
    Source("aslib/GRAPHS-2015", "development", True, (FEW_FEATURES,)),
    Source("aslib/MAXSAT-WPMS-2016", "development", True, (FEW_INSTANCES, FEW_ALGORITHMS)),
    Source("aslib/MAXSAT12-PMS", "development", True, (FEW_INSTANCES, FEW_FEATURES)),
    Source("aslib/MIP-2016", "development", True, (FEW_FEATURES,)),
    Source("aslib/OPENML-WEKA-2017", "development", True, (FEW_ALGORITHMS,)),
    Source("aslib/QBF-2016", "development", True, (FEW_INSTANCES, FEW_ALGORITHMS)),
    Source("aslib/SAT11-HAND", "development", True, (FEW_INSTANCES, FEW_ALGORITHMS)),
    Source("aslib/SAT11-INDU", "development", True, (FEW_ALGORITHMS,)),
    Source("aslib/SAT16-MAIN", "development", True, (FEW_FEATURES,)),
    Source("automl", "development", True, (FEW_ALGORITHMS,)),
    Source("instance-space/colouring.csv", "development", False, (FEW_INSTANCES,)),
    Source("instance-space/test-generation.csv", "development", False, (FEW_INSTANCES, FEW_ALGORITHMS)),
    Source("configurations/poppler-time", "development", False, (FEW_INSTANCES,)),
    Source("configurations/xz-time", "development", False, (FEW_ALGORITHMS,)),
    Source("aslib/MAXSAT15-PMS-INDU", "test", True, (FEW_INSTANCES, FEW_ALGORITHMS)),
    Source("aslib/QBF-2011", "test", True, (FEW_INSTANCES, FEW_FEATURES)),
    Source("aslib/SAT12-INDU", "test", True, (FEW_INSTANCES, FEW_ALGORITHMS)),
    Source("aslib/SAT12-ALL", "test", False, (FEW_INSTANCES, FEW_ALGORITHMS, FEW_FEATURES)),
    Source("aslib-irregular/MACHINE-LEARNING-UCI-WEKA-DEFAULTS", "test", False, (FEW_ALGORITHMS,)),
    Source("aslib-irregular/OPENML", "test", False, (FEW_INSTANCES,)),
    Source("instance-space/bin-packing.csv", "test", False, (FEW_INSTANCES, FEW_FEATURES)),
    Source("instance-space/classification.csv", "test", False, (FEW_ALGORITHMS,)),
    Source("instance-space/timetabling.csv", "test", False, (FEW_INSTANCES, FEW_FEATURES)),
    Source("instance-space/tsp.csv", "test", False, (FEW_INSTANCES, FEW_FEATURES)),
    Source("configurations/x264-size", "test", False, (FEW_INSTANCES,)),
]


@dataclass(frozen=True)
class Task:
    source: Source
    variant: str

    @property
    def name(self) -> str:
        return f"{self.source.name}, {self.variant}"

    def scenario(self, data: Path, seed: int) -> Scenario:
        """The task's data. A derived task is drawn anew for each seed."""
        scenario = _load(data / self.source.path)
        rng = np.random.default_rng(seed)
        if self.variant == WHOLE:
            return scenario
        if self.variant == FEW_INSTANCES:
            return scenario.subset(_draw(scenario.instances, 100, rng))
        scenario = scenario.subset(_draw(scenario.instances, _MOST_DERIVED_INSTANCES, rng))
        if self.variant == FEW_ALGORITHMS:
            # They come from the better half, since there is little to choose between a good algorithm and a poor one.
            leaders = scenario.loss.mean().nsmallest(max(4, len(scenario.algorithms) // 2)).index
            return _restricted(scenario, _draw(leaders, 4, rng), scenario.features.columns)
        features = scenario.features.columns
        return _restricted(scenario, scenario.algorithms, _draw(features, len(features) // 3, rng))


def tasks(part: str) -> list[Task]:
    sources = [source for source in SOURCES if source.part == part]
    return [Task(source, variant) for source in sources for variant in (WHOLE, *source.variants)]


def with_folds(scenario: Scenario, count: int, seed: int) -> Scenario:
    """The suite draws the folds itself, so that every commit gets the same ones."""
    folded = copy.copy(scenario)
    order = np.random.default_rng(seed).permutation(len(scenario.instances))
    folded.folds = pd.Series(order % count + 1, scenario.instances.sort_values()).loc[scenario.instances]
    return folded


def _draw(names: pd.Index, size: int, rng: np.random.Generator) -> list[str]:
    return sorted(rng.permutation(sorted(names))[:size].tolist())


def _restricted(scenario: Scenario, algorithms: list[str], features: list[str]) -> Scenario:
    steps = {
        name: FeatureStep(tuple(feature for feature in step.provides if feature in features), step.requires)
        for name, step in scenario.steps.items()
    }
    return Scenario(
        scenario.performance[algorithms],
        scenario.features[features],
        scenario.maximize,
        scenario.cutoff,
        steps=steps,
        default_steps=scenario.default_steps,
        feature_costs=scenario.feature_costs,
        presolved=scenario.presolved,
    )


@functools.cache
def _load(path: Path) -> Scenario:
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        if path.suffix == ".csv":
            scenario = _instance_space(path)
        elif path.name == "automl":
            scenario = load_automl(path)
        elif path.parent.name == "configurations":
            scenario = Scenario(*(pd.read_csv(path / name, index_col=0) for name in ("runs.csv", "features.csv")))
        else:
            scenario = load_aslib(path)
    return scenario.subset(scenario.instances[scenario.performance.notna().any(axis=1)])


def load_automl(folder: Path) -> Scenario:
    """The error matrix of the Oboe project (Yang et al. 2019), with the data sets' sizes as features."""
    errors = pd.read_csv(folder / "error_matrix.csv", index_col=0)
    sizes = pd.read_csv(folder / "dataset_sizes.csv", index_col=0)
    sizes = sizes.set_axis(["rows", "columns"], axis=1).reindex(errors.index)
    return Scenario(errors, sizes, algorithm_features=hyperparameter_features(errors.columns), name=folder.name)


def _instance_space(path: Path) -> Scenario:
    table = pd.read_csv(path)
    table.index = [f"{row:05}" for row in range(len(table))]
    maximize = path.stem == "test-generation"
    return Scenario(table.filter(regex="^algo_"), table.filter(regex="^feature_"), maximize)
