"""How one table of runs is understood."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from alors.errors import InputError, require_known
from alors.tables.table import DECIMAL_MARKS
from aslib_loaders.tables.names import Role, Roles, columns_with
from aslib_loaders.tables.units import duration, known_unit
from aslib_loaders.tables.words import known_meaning


@dataclass(frozen=True)
class Reading:
    """Everything that it takes to turn a table into runs.

    It starts as what the user has stated, with None or nothing for the rest. A recogniser fills in what the header
    shows, and the judging of the runs what they show. A model keeps it, to read later tables alike.

    Attributes
    ----------
    format : str
        Such as "wide", "long" or "BenchExec".
    roles : dict of str to Role
        The role of each column.
    declared : list of str
        The columns whose role was given, not inferred.
    name_parts : dict of str to list of str
        For "instance" and "algorithm", the columns whose cells are joined into the name, in that order.
    row_roles : dict of str to Role
        Roles that belong to a name in the rows, as when the algorithm "VBS" or the instance "total" is ignored.
    feature_roles : dict of str to Role
        The columns of the features' table that are no features.
    measure : str
        The name of the values, or "".
    earlier_measure : str
        That of the table which a model learnt from. It is preferred, if this table has it.
    metrics : dict of str to int
        If the rows name their metrics: for each one 1, or -1 if it is negated to share the others' direction.
    units : dict of str to str
        The unit of each column of values or limits that has one.
    common_unit : str
        The unit that they are turned into, which is also that of the cutoff.

    The other attributes are the options of `load_tables`.
    """

    format: str = ""
    header: list[str] = field(default_factory=list)
    roles: Roles = field(default_factory=dict)
    declared: list[str] = field(default_factory=list)
    name_parts: dict[str, list[str]] = field(default_factory=dict)
    row_roles: Roles = field(default_factory=dict)
    feature_roles: Roles = field(default_factory=dict)
    measure: str = ""
    earlier_measure: str = ""
    metrics: dict[str, int] = field(default_factory=dict)
    cutoff: float | None = None
    maximize: bool | None = None
    relative: bool | None = None
    unit: str = ""
    units: dict[str, str] = field(default_factory=dict)
    common_unit: str = ""
    decimal: str | None = None
    words: dict[str, str] = field(default_factory=dict)
    blank_timeouts: bool | None = None
    piled_timeouts: bool | None = None
    keep_failed_values: bool | None = None
    distrust: list[str] = field(default_factory=list)

    @classmethod
    def stated(
        cls,
        *,
        cutoff: float | str | None = None,
        maximize: bool | None = None,
        relative: bool | None = None,
        measure: str | None = None,
        header: Sequence[str] | None = None,
        roles: Mapping[str, str] | None = None,
        words: Mapping[Any, str] | None = None,
        unit: str | None = None,
        decimal: str | None = None,
        blank_timeouts: bool | None = None,
        piled_timeouts: bool | None = None,
        keep_failed_values: bool | None = None,
        distrust: Sequence[str] | None = None,
    ) -> "Reading":
        """What the options of `load_tables` say."""
        require_known([decimal] if decimal else [], DECIMAL_MARKS, "decimal mark")
        for said in (words or {}).values():
            known_meaning(said)
        return cls(
            cutoff=_seconds(cutoff) if isinstance(cutoff, str) else cutoff or None,
            common_unit="s" if isinstance(cutoff, str) else "",
            maximize=maximize,
            relative=relative,
            measure=measure or "",
            header=_listed(header),
            roles=as_roles(roles),
            words={str(written): said for written, said in (words or {}).items()},
            unit=known_unit(unit) if unit else "",
            decimal=decimal,
            blank_timeouts=blank_timeouts,
            piled_timeouts=piled_timeouts,
            keep_failed_values=keep_failed_values,
            distrust=_listed(distrust),
        )

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Reading":
        known = {part.name: stored[part.name] for part in fields(cls) if part.name in stored}
        known |= {name: as_roles(stored.get(name)) for name in ("roles", "row_roles", "feature_roles")}
        return cls(**known)

    def to_json(self) -> dict[str, Any]:
        """The reading as plain dicts, lists, text and numbers."""
        stored = asdict(self) | {"shape": "long" if self.is_long else "wide"}
        del stored["earlier_measure"]
        return json.loads(json.dumps(stored, default=lambda scalar: scalar.item()))

    @property
    def is_long(self) -> bool:
        return Role.ALGORITHM in self.roles.values()

    @property
    def ignored(self) -> list[str]:
        """The columns that were declared to mean nothing."""
        return [column for column in self.declared if self.roles.get(column) == Role.IGNORE]

    def columns(self, *roles: Role) -> list[str]:
        """The columns that have one of these roles."""
        return columns_with(self.roles, *roles)


def as_roles(roles: Mapping[str, str] | None) -> Roles:
    require_known((roles or {}).values(), [role.value for role in Role], "role")
    return {str(name): Role(role) for name, role in (roles or {}).items()}


def _listed(names: Sequence[str] | None) -> list[str]:
    return [name.strip() for name in (names.split(",") if isinstance(names, str) else map(str, names or []))]


def _seconds(cutoff: str) -> float:
    if seconds := duration(cutoff.strip()):
        return seconds
    raise InputError(f"the cutoff must be a positive time, such as 90 (seconds), '20m' or '2h', not {cutoff!r}")
