"""The typed records of a journal. docs/portfolio-file.md gives the meaning of each field."""

import json
import math
from typing import Any, NamedTuple, get_origin

from alors.collecting.strategy import Request, Result, RunKey
from alors.portfolios.known import Finding

RECORDED = "solve"  # The origin of what was made in use, and not in collecting.
_STATUSES = ("ok", "timeout", "memout", "crash", "other")
_SEARCH_FACTS = {"members", "defaults", "seen", "progress", "best"}


class InstanceRecord(NamedTuple):
    name: str
    hash: str
    stamp: str = ""
    origin: str = "collect"


class ConfigurationRecord(NamedTuple):
    name: str
    member: str
    parameters: dict[str, Any]
    origin: str = "search"


class RunRecord(NamedTuple):
    """One run of an algorithm. Its status, reason and answer are judged again from the other fields when it is read."""

    instance: str
    instance_hash: str
    algorithm: str
    repetition: int
    origin: str
    status: str
    time: float
    limit: float
    command_hash: str
    files: dict[str, str]
    answer: str | None = None
    value: float | None = None
    reason: str = ""
    wall: float = 0.0
    end: str = "exit"
    exit_code: int | None = None
    printed_answer: str | None = None
    complaint: str = ""
    is_silent: bool | None = None
    memory: int = 0
    memory_limit: int | None = None
    deadline: float | None = None
    output: str = ""

    @property
    def key(self) -> RunKey:
        return self.instance, self.algorithm, self.repetition

    @property
    def finding(self) -> Finding:
        return Finding(self.printed_answer, self.value, self.complaint)

    @property
    def result(self) -> Result:
        request = Request(self.instance, self.algorithm, self.limit, self.repetition, self.origin)
        return Result(request, self.status, self.time, self.value)

    @property
    def cost(self) -> float:
        return self.result.cost


class StepRecord(NamedTuple):
    """One feature step on one instance."""

    instance: str
    instance_hash: str
    step: str
    origin: str
    status: str
    time: float
    limit: float
    command_hash: str
    files: dict[str, str]
    features: dict[str, float | None]
    presolved: bool = False
    reason: str = ""
    wall: float = 0.0
    memory: int = 0
    memory_limit: int | None = None
    output: str = ""

    @property
    def cost(self) -> float:
        return max(self.time, self.limit) if self.status == "timeout" else self.time


class CheckRecord(NamedTuple):
    """The check of the latest run before it with the same key. `accepted` is None if it came to no verdict."""

    instance: str
    instance_hash: str
    algorithm: str
    repetition: int
    accepted: bool | None
    time: float
    command_hash: str
    files: dict[str, str]
    output: str = ""

    @property
    def key(self) -> RunKey:
        return self.instance, self.algorithm, self.repetition


class StartUpRecord(NamedTuple):
    """The CPU time that `alors solve` needs in order to start on the collecting machine."""

    time: float


class SearchRecord(NamedTuple):
    """The end of a search, as in a scenario's source["search"]. Its "members" name the configurations to keep."""

    facts: dict[str, Any]


Record = InstanceRecord | ConfigurationRecord | RunRecord | StepRecord | CheckRecord | StartUpRecord | SearchRecord


def _field_types(kind: type) -> list[Any]:
    """JSON does not tell 60 from 60.0."""
    declared = [dict if get_origin(each) is dict else each for each in kind.__annotations__.values()]
    return [each | int if isinstance(0.0, each) else each for each in declared]


_TYPES: dict[str, Any] = {
    "instance": InstanceRecord,
    "configuration": ConfigurationRecord,
    "run": RunRecord,
    "features": StepRecord,
    "check": CheckRecord,
    "start-up": StartUpRecord,
    "search": SearchRecord,
}
_TYPE_NAMES = {kind: name for name, kind in _TYPES.items()}
_FIELD_TYPES = {kind: _field_types(kind) for kind in _TYPES.values()}


def line_of(record: Record) -> bytes:
    return json.dumps({"type": _TYPE_NAMES[type(record)], **record._asdict()}, allow_nan=False).encode() + b"\n"


def record_on(line: bytes) -> Record | None:
    """None if the line is damaged."""
    try:
        fields = json.loads(line)
        kind = _TYPES[fields["type"]]
        record = kind(**{name: fields[name] for name in kind._fields if name in fields})
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return record if is_sound(record) else None


def is_sound(record: Any) -> bool:
    if not all(map(isinstance, record, _FIELD_TYPES[type(record)])):
        return False
    if isinstance(record, StepRecord) and not all(isinstance(v, int | float | None) for v in record.features.values()):
        return False
    if isinstance(record, SearchRecord) and not record.facts.keys() >= _SEARCH_FACTS:
        return False
    if isinstance(record, RunRecord | StepRecord) and not (record.status in _STATUSES and 0 < record.limit < math.inf):
        return False
    return 0 <= getattr(record, "time", 0) < math.inf
