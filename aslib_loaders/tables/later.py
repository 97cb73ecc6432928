"""A table that comes after the one which a model learnt from. It is read alike, and must hold the same measure."""

from collections.abc import Collection
from dataclasses import replace

from alors.data.objective import Objective
from alors.errors import listing
from alors.tables.labels import bare, is_named, names
from aslib_loaders.tables.directions import usually_maximised
from aslib_loaders.tables.judging.qualities import measure_names
from aslib_loaders.tables.names import KNOWN_NAMES, USUAL_VALUES, Role, names_penalised_time, names_time
from aslib_loaders.tables.reading import Reading
from aslib_loaders.tables.runs import RunTable

_ANY_MEASURE = USUAL_VALUES + names("result, quality")
_ANY_TIME = names("runtime, time, seconds, secs, ms")
_ANSWERS = ("unit", "decimal", "header", "blank_timeouts", "piled_timeouts", "keep_failed_values", "distrust")


def inherited(given: Reading, earlier: Reading, objective: Objective, algorithms: Collection[str]) -> Reading:
    """What is given, and for the rest what held for the earlier table."""
    kept = {
        column: role
        for column, role in earlier.roles.items()
        if role != Role.VALUE and (role != Role.IGNORE or column in earlier.declared or not _could_be_key(column))
    }
    known = dict.fromkeys(algorithms, Role.VALUE)
    answers = {name: getattr(earlier, name) for name in _ANSWERS if getattr(given, name) in (None, "", [])}
    reading = replace(given, **answers)
    return replace(
        reading,
        roles=known | kept | earlier.row_roles | given.roles,
        words=earlier.words | given.words,
        name_parts=earlier.name_parts,
        earlier_measure=earlier.measure or ("runtime" if objective.is_runtime else "quality"),
        metrics=earlier.metrics,
        common_unit=earlier.common_unit or given.unit,
        cutoff=objective.cutoff,
        maximize=objective.maximize,
        relative=objective.relative,
        blank_timeouts=bool(reading.blank_timeouts),
    )


def _could_be_key(column: str) -> bool:
    """A column that was passed over for a better one may be the only one of its kind in a later table."""
    return is_named(column, *(KNOWN_NAMES[role] for role in (Role.INSTANCE, Role.ALGORITHM, Role.VALUE)))


def ask_about_differences(found: RunTable, given: Reading, earlier: Reading, algorithms: Collection[str]) -> None:
    if not given.measure:
        _ask_about_measure(found, earlier)
    if not given.unit:
        _ask_about_unit(found, earlier)
    _ask_about_names(found, given, earlier, algorithms)


def _ask_about_measure(found: RunTable, earlier: Reading) -> None:
    reading = found.reading
    own = list(earlier.metrics) or [reading.earlier_measure]
    named = measure_names(found) if reading.is_long or "metric" in found.runs else []
    if len(own) > 1 and "metric" in found.runs:  # Each instance has a metric of its own anyway.
        return
    if others := [name for name in named if not any(_is_same(name, measure, reading) for measure in own)]:
        found.table.ask(
            f"it holds {listing(others)}, but the model's measure is {listing(own)}; for another measure, fit anew",
            {"that is the same measure": {"measure": others[0]}},
        )


def _is_same(name: str, measure: str, reading: Reading) -> bool:
    """A general name such as "value" or "time" stands for any measure of its kind."""
    if bare(name) == bare(measure) or is_named(name, _ANY_MEASURE):
        return True
    is_time = names_time(name) or names_penalised_time(name)
    if reading.cutoff is not None:
        is_general = is_named(name, _ANY_TIME) or is_named(measure, _ANY_TIME, _ANY_MEASURE)
        return is_time and is_general
    is_contrary = usually_maximised(name) is (not reading.maximize)
    return (is_named(measure, _ANY_MEASURE) and not is_contrary) or (is_named(name, _ANY_TIME) and names_time(measure))


def _ask_about_unit(found: RunTable, earlier: Reading) -> None:
    """Nothing is converted between a table that states its unit and one that does not."""
    own = found.reading.common_unit if found.reading.units else ""
    if not earlier.common_unit and own not in ("", "s"):
        found.table.ask(
            f"its values are in {own}, but the unit of the model's is not known",
            {f"the model's are in {unit}": {"unit": unit} for unit in ("s", own)},
        )
    written = earlier.units.get(earlier.measure, earlier.common_unit)
    if not own and written != earlier.common_unit:
        found.table.ask(
            f"it states no unit, and the model turned times in {written} into {earlier.common_unit}",
            {f"these are in {unit}": {"unit": unit} for unit in (written, earlier.common_unit)},
        )


def _ask_about_names(found: RunTable, given: Reading, earlier: Reading, algorithms: Collection[str]) -> None:
    """A further part in the algorithms' names would make new algorithms of those that the model knows."""
    parts = found.reading.name_parts[Role.ALGORITHM]
    known = set(algorithms)
    if len(parts) < 2 or not known.isdisjoint(found.names("algorithm")):
        return
    bases = [column for column in parts if not known.isdisjoint(found.table[column].distinct)]
    further = [
        name for name in parts if name not in (*bases, *given.roles, *earlier.name_parts.get(Role.ALGORITHM, []))
    ]
    if bases and further:
        found.table.ask(
            f"the model knows these algorithms without {listing(further)}",
            {
                "they are the same ones": {"roles": dict.fromkeys(further, "ignore")},
                "they are new ones": {"roles": dict.fromkeys(further, "algorithm")},
            },
        )
