"""The base of the classes whose attributes have changed since the first release."""

import functools
from collections.abc import Callable
from typing import Any

from alors.old_pickles.paths import Retired

# Attributes that today's objects lack: of a scenario, a cold start, and the results.
_OLD_ATTRIBUTES = {"repetitions", "factors_", "_unscored", "_unknown"}


class OpensOldPickles:
    """Migrates an object of the first release as it is unpickled. Its parts have been migrated by then."""

    def __setstate__(self, state: Any) -> None:
        attributes, slots = state if isinstance(state, tuple) else (state, {})  # A subclass may have slots.
        vars(self).update(attributes or {})
        for name, value in slots.items():
            setattr(self, name, value)
        _migrate_if_old(self)

    def __init_subclass__(cls, **options: Any) -> None:
        """A user's subclass may restore its attributes without calling `super`."""
        super().__init_subclass__(**options)
        if "__setstate__" in vars(cls):
            cls.__setstate__ = _then_migrating(cls.__setstate__)  # type: ignore[method-assign]


def _then_migrating(restore: Callable[[Any, Any], None]) -> Callable[..., None]:
    @functools.wraps(restore)
    def restore_and_migrate(instance: Any, state: Any) -> None:
        restore(instance, state)
        _migrate_if_old(instance)

    return restore_and_migrate


def _migrate_if_old(instance: Any) -> None:
    attributes = vars(instance)
    if _OLD_ATTRIBUTES & attributes.keys() or any(isinstance(value, Retired) for value in attributes.values()):
        from alors.old_pickles.migration import migrate

        migrate(instance)
