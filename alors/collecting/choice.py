"""The strategy for each goal."""

from alors.collecting.catalogue import Catalogue
from alors.collecting.spending import Allowance, InRounds, Spending
from alors.collecting.tuning import WIDE, Tuning
from alors.collecting.workload import Workload
from alors.data.scenario import Scenario
from alors.errors import require_known

GOALS = ("selector", "workload")


def strategy_for(
    goal: str, scenario: Scenario, catalogue: Catalogue, allowance: Allowance, random_state: int | None
) -> InRounds:
    """The scenario gives the instances, the members, and any runs that the budget does not cover."""
    require_known([goal], GOALS, "goal")
    if goal == "workload":
        return Workload(scenario, catalogue, allowance, random_state)
    if catalogue.variations or len(catalogue.members) > WIDE:
        return Tuning(scenario, catalogue, allowance, random_state)
    return Spending(scenario, allowance, random_state)
