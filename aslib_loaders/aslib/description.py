"""An ASlib scenario's description.txt, in YAML or in the `key: a, b` lines of releases before 2.0."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from alors.data.objective import DEFAULT_PAR
from alors.data.steps import FeatureStep
from alors.errors import InputError
from alors.tables.archives import Entry, read_text

MAX_CHARACTERS = 5_000_000
MAX_DEPTH = 20
MAX_ENTRIES = 1_000_000

# Our additions to the format. The first keeps the rule of the old releases.
JOINT_STEPS = "features_need_every_listing_step"
UNKNOWN_RUNS = "runs_without_value_were_never_made"
IMPUTED_FAILURES = "failed_runs_have_imputed_values"
NO_FEATURES = "features_are_a_placeholder"
RELATIVE = "loss_is_relative"
PAR = "failures_cost_cutoffs"

# The base loader keeps every scalar a string, so that features named `no` or `1.10` keep their names.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NOTHING = ("", "?", "~", "null")
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_IS_RUNTIME = {"runtime": True, "solution_quality": False}


@dataclass(frozen=True)
class Measure:
    maximize: bool
    is_runtime: bool


class Description:
    """What the loader needs of a description, checked."""

    def __init__(self, file: Entry) -> None:
        self.file = file
        self._fields = _parse(file)
        self.name = "".join(self.names("scenario_id"))
        self.joint_steps = self._fields.get(JOINT_STEPS) == "true"
        self.has_unknown_runs = self._fields.get(UNKNOWN_RUNS) == "true"
        self.has_imputed_failures = self._fields.get(IMPUTED_FAILURES) == "true"
        self.is_relative = self._fields.get(RELATIVE) == "true"
        self.has_features = self._fields.get(NO_FEATURES) != "true"
        self.steps = self._steps("feature_steps")
        self.algorithm_steps = self._steps("algorithm_feature_steps")

    def names(self, key: str, fields: dict[str, Any] | None = None) -> list[str]:
        """A field as a list, though it may be written as one value or left out."""
        value = (self._fields if fields is None else fields).get(key, "")
        if value in _NOTHING:
            return []
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            raise InputError(f"{self.file}: {key} must be a value or a list of values")
        return items

    @property
    def default_steps(self) -> list[str]:
        return self.names("default_steps") if "default_steps" in self._fields else list(self.steps)

    @property
    def measures(self) -> dict[str, Measure]:
        names = self.names("performance_measures")
        maximize = self._choices("maximize", _TRUTH)
        is_runtime = self._choices("performance_type", _IS_RUNTIME)
        if not 0 < len(names) == len(maximize) == len(is_runtime):
            raise InputError(f"{self.file} must give performance_measures, with maximize and performance_type for each")
        return dict(zip(names, map(Measure, maximize, is_runtime), strict=True))

    @property
    def algorithms(self) -> list[str]:
        listed = self._fields.get("metainfo_algorithms")
        return list(listed) if isinstance(listed, dict) else []

    @property
    def cutoff(self) -> float | None:
        return self._number("algorithm_cutoff_time") or None

    @property
    def par(self) -> float:
        return self._number(PAR) or DEFAULT_PAR

    def _number(self, key: str) -> float:
        """A field as a number, which is 0 if it is left out."""
        text = ",".join(self.names(key))
        try:
            return float(text or 0)
        except ValueError:
            raise InputError(f"{self.file}: {key} must be a number or '?', not {text!r}") from None

    def _choices(self, key: str, meanings: dict[str, bool]) -> list[bool]:
        try:
            return [meanings[word.lower()] for word in self.names(key)]
        except KeyError as error:
            raise InputError(f"{self.file}: {key} must be {' or '.join(meanings)}, not {error}") from None

    def _steps(self, key: str) -> dict[str, FeatureStep]:
        steps = {} if self._fields.get(key, "") in _NOTHING else self._fields[key]
        if not isinstance(steps, dict) or not all(isinstance(step, dict) for step in steps.values()):
            raise InputError(f"{self.file}: each of {key} must have a name and a list under 'provides'")
        return {
            name: FeatureStep(tuple(self.names("provides", step)), tuple(self.names("requires", step)))
            for name, step in steps.items()
        }


def _parse(file: Entry) -> dict[str, Any]:
    text = read_text(file)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{file} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    text = re.sub(r"\r\n?", "\n", text)
    fields = _parse_lines(text) if re.search(r"^feature_step ", text, re.MULTILINE) else _parse_yaml(text, file)
    if not isinstance(fields, dict):
        raise InputError(f"{file} is not an ASlib description: it has no fields")
    return fields


def _parse_lines(text: str) -> dict[str, Any]:
    fields = {}
    for line in text.splitlines():
        key, _, values = line.partition(":")
        fields[key.strip()] = [value for value in map(str.strip, values.split(",")) if value not in _NOTHING]
    steps = {key.split(None, 1)[1]: {"provides": fields[key]} for key in fields if key.startswith("feature_step ")}
    return {**fields, "feature_steps": steps, JOINT_STEPS: "true"}


def _parse_yaml(text: str, file: Entry) -> Any:
    text = re.sub(r": +\?(?= *$)", ": '?'", text, flags=re.MULTILINE)  # ASlib's mark for "none" is syntax in YAML.
    try:
        _check_limits(text, file)
        return yaml.load(text, _LOADER)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{file}{line}: this is not valid YAML: {getattr(error, 'problem', error)}") from error


def _check_limits(text: str, file: Entry) -> None:
    """Measure the document, with each alias as large as what it stands for, before anything is built."""
    entries = 0
    sizes: dict[str | None, int] = {}
    unclosed: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _LOADER):
        entries += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor, entries))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = unclosed.pop()
            sizes[anchor] = entries - start
        if len(unclosed) > MAX_DEPTH:
            raise InputError(f"{file} is nested too deeply; the limit is {MAX_DEPTH} levels")
        if entries > MAX_ENTRIES:
            raise InputError(f"{file} has too many entries, aliases expanded; the limit is {MAX_ENTRIES:,}")
