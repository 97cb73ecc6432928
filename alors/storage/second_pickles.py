"""From the attributes that an object had in the release a316482 to those that it has today.

Each function changes its object in place, and leaves alone whatever a user's subclass has added.
"""

from typing import Any

import numpy as np

from alors.data.run_tables import wide_runs
from alors.data.scenario import Scenario
from alors.inference.model import Model
from alors.scheduling.policy import Policy


def migrate(instance: Any) -> None:
    """Do nothing to an object of another release."""
    match instance, vars(instance):
        case Scenario(), {"performance": _}:
            _scenario(instance)
        case Policy(), attributes:  # Its caches are made again.
            attributes.pop("_static_plans", None)
            attributes.pop("_optimisers", None)
        case Model(), attributes if "source" not in attributes:
            attributes.update(configurations={}, source={})


def _scenario(scenario: Scenario) -> None:
    """Users could write to `performance`. A cell that they changed is one run of that value."""
    table = vars(scenario).pop("performance")
    vars(scenario).update(relative=False, overhead=0.0, configurations={}, source={})
    scenario._hold(scenario.runs)
    written = wide_runs(table, scenario.objective)
    runs = scenario.runs.reindexed(written.instances, written.algorithms)
    unchanged = np.isclose(runs.performance(scenario.objective), table.to_numpy(float), rtol=1e-12, atol=0)
    scenario._hold(runs.without(~unchanged).joined(written.without(unchanged)))
