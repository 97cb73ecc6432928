"""Feature steps: groups of features that are computed, and paid for, together."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from alors.errors import InputError, listing, require_known


@dataclass(frozen=True)
class FeatureStep:
    """Features that are computed together, and the steps that must run before them."""

    provides: tuple[str, ...]
    requires: tuple[str, ...] = ()


def checked_steps(steps: Mapping[str, FeatureStep] | None, features: Collection[str]) -> dict[str, FeatureStep]:
    """Steps that provide exactly these features and can be put in an order. By default there is one step."""
    if steps is None:
        return {"features": FeatureStep(tuple(features))} if len(features) else {}
    provided = [name for step in steps.values() for name in step.provides]
    require_known(provided, features, "feature")
    require_known((name for step in steps.values() for name in step.requires), steps, "feature step")
    if orphans := sorted(set(features) - set(provided)):
        raise InputError(f"no feature step provides {listing(orphans)}")
    try:
        TopologicalSorter({name: step.requires for name, step in steps.items()}).prepare()
    except CycleError as error:
        raise InputError(f"feature steps require each other in a circle: {listing(error.args[1])}") from None
    return {name: FeatureStep(tuple(step.provides), tuple(step.requires)) for name, step in steps.items()}


def with_prerequisites(wanted: Iterable[str], steps: Mapping[str, FeatureStep]) -> list[str]:
    """The wanted steps and all that they require, prerequisites first."""
    pending = list(wanted)[::-1]
    require_known(reversed(pending), steps, "feature step")
    ordered: dict[str, None] = {}
    while pending:
        if unmet := [step for step in steps[pending[-1]].requires if step not in ordered]:
            pending += reversed(unmet)
        else:
            ordered[pending.pop()] = None
    return list(ordered)


def known_after(paid: Iterable[str], steps: Mapping[str, FeatureStep]) -> set[str]:
    """The features that are known once the paid steps have run. One that several steps provide needs all of them."""
    paid = set(paid)
    provided = {name for step in paid for name in steps[step].provides}
    waiting = {name for step in steps.keys() - paid for name in steps[step].provides}
    return provided - waiting
