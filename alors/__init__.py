"""Algorithm selection as collaborative filtering."""

from alors import storage as _storage
from alors.support.lazy import lazy_members

TYPE_CHECKING = False  # Type checkers take it for that of `typing`, which is slow to import.
if TYPE_CHECKING:
    from alors.collecting.suggestions import suggest as suggest
    from alors.data.scenario import Scenario as Scenario
    from alors.data.steps import FeatureStep as FeatureStep
    from alors.errors import DataWarning as DataWarning
    from alors.errors import InputError as InputError
    from alors.evaluation import benchmark as benchmark
    from alors.evaluation import compare as compare
    from alors.evaluation import evaluate as evaluate
    from alors.evaluation import evaluate_completion as evaluate_completion
    from alors.evaluation import evaluate_plans as evaluate_plans
    from alors.features import instance_features as instance_features
    from alors.scheduling import Schedule as Schedule
    from alors.selectors import Alors as Alors
    from alors.solving.functions import collect as collect
    from alors.solving.functions import configure as configure
    from alors.solving.solver import Solver as Solver
    from alors.storage.pickles import load_pickle as load_pickle

_HOMES = {
    "Alors": "alors.selectors",
    "DataWarning": "alors.errors",
    "FeatureStep": "alors.data.steps",
    "InputError": "alors.errors",
    "Scenario": "alors.data.scenario",
    "Schedule": "alors.scheduling",
    "Solver": "alors.solving.solver",
    "benchmark": "alors.evaluation",
    "collect": "alors.solving.functions",
    "compare": "alors.evaluation",
    "configure": "alors.solving.functions",
    "evaluate": "alors.evaluation",
    "evaluate_completion": "alors.evaluation",
    "evaluate_plans": "alors.evaluation",
    "instance_features": "alors.features",
    "load_pickle": "alors.storage.pickles",
    "suggest": "alors.collecting.suggestions",
}

__version__ = "0.2.0"
__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_members(__name__, _HOMES)
_storage.register_formats()
