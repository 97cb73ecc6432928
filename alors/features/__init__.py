"""The built-in features: a module for each kind of instance, which gives named steps with versions.

A kind's module has a function `read`, and for each step a function of the same name that takes what `read` returned.
Importing this package loads none of them, and no library.
"""

from alors.features.computing import Features, compute, instance_features, preload
from alors.features.kinds import KINDS, RELEASED_STEPS, BuiltInStep, kind_of, missing_library, steps_of

__all__ = [
    "KINDS",
    "RELEASED_STEPS",
    "BuiltInStep",
    "Features",
    "compute",
    "instance_features",
    "kind_of",
    "missing_library",
    "preload",
    "steps_of",
]
