"""What `alors collect` tells of a search: the configurations that it kept, ready to paste."""

import json
import re
from collections.abc import Mapping
from typing import Any

from alors.portfolios.history import History


def search_facts(history: History) -> dict[str, Any]:
    """The member and settings of each tuned configuration that was kept, and the best or each instance's algorithm."""
    if not history.search:
        return {}
    algorithms = history.algorithms
    kept = {name: _described(history, name) for name in algorithms if name not in history.portfolio.members}
    if "workload" in history.search:
        picks = {name: pick for name, pick in history.search["workload"].items() if pick in algorithms}
        return {"configurations": kept, "workload": picks}
    return {"configurations": kept, "best": history.search["best"] if history.search["best"] in algorithms else None}


def search_paragraphs(history: History) -> list[str]:
    facts = search_facts(history)
    if "workload" in facts:
        return [_workload_text(history, facts["workload"])]
    if not (kept := facts.get("configurations")):
        tried = len(history.configurations) - len(history.portfolio.members)
        return [f"Of {tried:,} configurations, none was confirmed to beat the defaults."] if facts and tried else []
    lines = [f"{name}  {_inline(_changed(history, name))}" for name in kept]
    return ["\n".join(["Kept beside the defaults:", *lines]), *_best_text(facts["best"], kept)]


def _described(history: History, name: str) -> dict[str, Any]:
    member = history.member_of(name)
    return {"member": member.name, "settings": member.values(history.configurations[name].parameters)}


def _changed(history: History, name: str) -> dict[str, Any]:
    defaults = history.member_of(name).defaults()
    return {key: value for key, value in history.configurations[name].parameters.items() if defaults.get(key) != value}


def _best_text(best: str | None, kept: Mapping[str, Mapping[str, Any]]) -> list[str]:
    if best is None:
        return []
    if best not in kept:
        return [f"The one best for all instances is the default of {best}."]
    return [
        f"The one best for all instances is {best}. To use it alone, give {kept[best]['member']} this in place of its "
        f"parameters:\nsettings = {_inline(kept[best]['settings'])}"
    ]


def _workload_text(history: History, picks: Mapping[str, str]) -> str:
    default = next(iter(history.portfolio.members))
    text = f"{sum(pick != default for pick in picks.values()):,} of {len(picks):,} instances have a confirmed gain"
    if not (progress := history.search["progress"]) or history.portfolio.quality:
        return f"{text} over {default}."
    return f"{text} over {default}. The mean PAR10 of those that were run is {progress[-1][1]:.4g}."


def _inline(values: Mapping[str, Any]) -> str:
    """A TOML table on one line. TOML writes numbers, booleans and strings as JSON does."""
    keys = (key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else json.dumps(key, ensure_ascii=False) for key in values)
    texts = (json.dumps(value, ensure_ascii=False) for value in values.values())
    return "{ " + ", ".join(f"{key} = {text}" for key, text in zip(keys, texts, strict=True)) + " }"
