"""Files of parameters: ConfigSpace's YAML and JSON, both dialects of PCS, and irace's format."""

import json
import re
from pathlib import Path

from alors.errors import InputError
from alors.portfolios.spaces.document import Document, allows_defaults, categorical, choices_of, numerical
from alors.portfolios.spaces.expressions import number
from alors.portfolios.spaces.irace import read_irace
from alors.portfolios.spaces.pcs import read_pcs


def read_file(path: Path) -> Document:
    """ConfigSpace's files are known by their ending, and irace's by the quoted switch on their first line."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"cannot read the parameters: {error.strerror}") from error
    if path.suffix.lower() in (".json", ".yaml", ".yml"):
        return _read_configspace(text, is_json=path.suffix.lower() == ".json")
    stripped = (re.sub(r'("[^"]*")|#.*', r"\1", line).strip() for line in text.split("\n"))
    lines = [(place, line) for place, line in enumerate(stripped, 1) if line]
    return read_irace(lines) if lines and re.match(r'\S+\s+"', lines[0][1]) else read_pcs(lines)


def _read_configspace(text: str, is_json: bool) -> Document:
    import yaml

    try:  # ConfigSpace tags some of its lists as tuples, which a safe loader refuses.
        written = json.loads(text) if is_json else yaml.safe_load(text.replace("!!python/tuple", ""))
        document = {key: written.get(key) or [] for key in ("conditions", "forbiddens")}
        document["hyperparameters"] = [_completed(entry) for entry in written["hyperparameters"]]
        allows_defaults(document)  # It reads the rules, and so shows what they lack.
    except (ValueError, KeyError, TypeError, AttributeError, yaml.YAMLError) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"this is not a space as ConfigSpace writes it: {reason}") from error
    return document


def _completed(entry: Document) -> Document:
    """With a default, under the name that it has since ConfigSpace 1.0."""
    name, default = entry["name"], entry.pop("default", entry.get("default_value"))
    entry.pop("q", None)
    if entry["type"] in ("categorical", "ordinal"):
        weights = {"weights": entry.pop("probabilities")} if "probabilities" in entry else {}
        ordered = entry["type"] == "ordinal"
        return entry | weights | categorical(name, choices_of(entry) or [], ordered=ordered, default=default)
    if entry["type"] == "constant":
        return entry
    options = {"integer": entry["type"].endswith("int"), "log": entry.get("log", False), "default": default}
    return entry | numerical(name, number(entry["lower"]), number(entry["upper"]), **options) | {"type": entry["type"]}
