"""The modules of the first release that are gone, as far as its pickles name them."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

# For each module, the classes that it held and the module that has each now.
_MOVED = {
    "alors.diagnostics._diagnosis": {"Diagnosis": "alors.diagnostics"},
    "alors.scenario": {"FeatureStep": "alors", "Scenario": "alors"},
    "alors.scheduling.schedule": {"Schedule": "alors"},
}
# The classes that have no successor with the same attributes.
_RETIRED = {
    "alors._belief": ["Belief", "Scale"],
    "alors.coldstart.encoding": ["Encoder"],
    "alors.selectors._predictor": ["Predictor", "Training"],
    "alors.selectors._warm": ["Kernel"],
}


class Retired:
    """The attributes of an object of a retired class, until the object that holds it is migrated."""


class _OldModules:
    """An importer of those modules. It comes last, so Python asks it only for what it has found nowhere else."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _MOVED or name in _RETIRED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for name, home in _MOVED.get(module.__name__, {}).items():
            setattr(module, name, getattr(importlib.import_module(home), name))
        for name in _RETIRED.get(module.__name__, []):
            setattr(module, name, Retired)


def make_importable() -> None:
    sys.meta_path.append(_OldModules())
