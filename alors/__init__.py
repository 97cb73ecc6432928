"""Algorithm selection as collaborative filtering."""

from alors.errors import DataWarning, InputError
from alors.scenario import FeatureStep, Scenario

__version__ = "0.1.0"
__all__ = ["DataWarning", "FeatureStep", "InputError", "Scenario"]
