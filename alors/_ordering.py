"""Models see instances, algorithms and features sorted by name, so that their order in a file changes nothing."""

import copy

from alors.scenario import Scenario


def by_name(scenario: Scenario) -> Scenario:
    ordered = copy.copy(scenario)
    ordered.performance = scenario.performance.sort_index(axis=1)
    ordered.features = scenario.features.sort_index(axis=1)
    if scenario.algorithm_features is not None:
        ordered.algorithm_features = scenario.algorithm_features.sort_index().sort_index(axis=1)
    return ordered.subset(scenario.instances.sort_values())
