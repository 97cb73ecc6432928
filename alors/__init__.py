"""Algorithm selection as collaborative filtering."""

from alors.acquisition import suggest
from alors.errors import DataWarning, InputError
from alors.evaluation import compare, evaluate, evaluate_completion, evaluate_plans
from alors.scenario import FeatureStep, Scenario
from alors.scheduling import Schedule
from alors.selectors import Alors

__version__ = "0.1.0"
__all__ = [
    "Alors",
    "DataWarning",
    "FeatureStep",
    "InputError",
    "Scenario",
    "Schedule",
    "compare",
    "evaluate",
    "evaluate_completion",
    "evaluate_plans",
    "suggest",
]
