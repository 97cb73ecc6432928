"""What the core reads of a scenario's or a model's `source`, which tells how its runs were obtained."""

from collections.abc import Collection, Mapping
from typing import Any


def seen_by_the_search(source: Mapping[str, Any]) -> list[str]:
    """The instances that helped to choose the configurations."""
    return source.get("search", {}).get("seen", [])


def start_up(source: Mapping[str, Any]) -> float:
    """The seconds that the command `alors solve` adds to each call."""
    return source.get("portfolio", {}).get("start_up", 0.0)


def shown_wrong(source: Mapping[str, Any]) -> list[str]:
    """The algorithms that gave wrong answers, and whose answers no check vouches for."""
    return source.get("portfolio", {}).get("distrusted", [])


def distrusted(source: Mapping[str, Any], algorithms: Collection[str]) -> list[str]:
    """Those of the algorithms that were shown wrong and are not to be used, unless that would leave none."""
    found = [name for name in shown_wrong(source) if name in algorithms]
    return found if len(found) < len(algorithms) else []


def replaced_algorithms(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """The algorithms of the old source whose member is another program in the new one."""
    before, after = (_programs(source) for source in (old, new))
    members = old.get("portfolio", {}).get("configurations", {})
    replaced = {member for member in before.keys() & after.keys() if before[member] != after[member]}
    return [name for name, member in members.items() if member in replaced]


def _programs(source: Mapping[str, Any]) -> dict[str, tuple[str, set[str]]]:
    members = source.get("portfolio", {}).get("members", {})
    return {name: (hashes["command"], set(hashes["files"])) for name, hashes in members.items()}


def merged_sources(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """The source of both one's runs. Later files are still read as the first was."""
    merged = _merged(old, new, replaced_algorithms(old, new))
    return merged | {key: value for key, value in old.items() if key == "reading"}


def _merged(old: Any, new: Any, forgotten: Collection[str]) -> Any:
    """Mappings are merged and lists of names are united, without what the old one says of the forgotten names."""
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        kept = {key: value for key, value in old.items() if key not in forgotten}
        return kept | {key: _merged(kept.get(key), value, forgotten) for key, value in new.items()}
    if isinstance(old, list) and isinstance(new, list) and all(isinstance(name, str) for name in old + new):
        return list(dict.fromkeys([*(name for name in old if name not in forgotten), *new]))
    return new
