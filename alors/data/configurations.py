"""How the configurations that a search found differ from their members' defaults."""

from collections.abc import Mapping
from typing import Any

Parameters = Mapping[str, Any]


def changes_from_defaults(configurations: Mapping[str, Parameters], source: Mapping[str, Any]) -> dict[str, Parameters]:
    """For each tuned algorithm of a scenario or a model, those of its parameters that differ from the default."""
    search = source.get("search", {})
    changes: dict[str, Parameters] = {}
    for algorithm, parameters in configurations.items():
        default = search.get("defaults", {}).get(search.get("members", {}).get(algorithm), {})
        if changed := {name: value for name, value in parameters.items() if default.get(name) != value}:
            changes[algorithm] = changed
    return changes


def as_words(parameters: Parameters) -> str:
    """Such as "noise=0.25 restart=none"."""
    return " ".join(f"{name}={value}" for name, value in parameters.items())
