"""How a scenario's tables were read, in words."""

from collections.abc import Mapping

from alors.data.scenario import Scenario
from alors.errors import listing
from aslib_loaders.tables.names import Role
from aslib_loaders.tables.reading import Reading

_SHOWN_COLUMNS = 8


def reading_paragraphs(scenario: Scenario) -> list[str]:
    """A paragraph on the reading, and one on the columns of each table. Other sources have none."""
    columns = [f"Columns of the {table}:\n{_by_role(roles)}" for table, roles in scenario.column_roles.items()]
    stored = scenario.source.get("reading")
    return [_reading(Reading.from_json(stored)), *columns] if stored else columns


def _reading(reading: Reading) -> str:
    converted = sorted({*reading.units.values()} - {reading.common_unit})
    lines = {
        "unit": reading.common_unit + (f", from {', '.join(converted)}" if converted else ""),
        "words": ", ".join(f"{written}={said}" for written, said in reading.words.items()),
        "negated": listing(name for name, sign in reading.metrics.items() if sign < 0),
        "left out": listing(name for name, role in reading.row_roles.items() if role == Role.IGNORE),
        "timeouts": " and ".join(["blanks"] * bool(reading.blank_timeouts) + ["piles"] * bool(reading.piled_timeouts)),
    }
    title = f"Read as {reading.format!r}, with a row for each {'run' if reading.is_long else 'instance'}"
    return "\n".join([title, *(f"  {label:<12}{text}" for label, text in lines.items() if text)])


def _by_role(roles: Mapping[str, str]) -> str:
    """A line for each role. Values and features can be thousands, but every other column is named."""
    lines = []
    for role in Role:
        columns = [column for column in roles if roles[column] == role]
        most = _SHOWN_COLUMNS if role in (Role.VALUE, Role.FEATURE) else len(columns)
        if columns:
            lines.append(f"  {role:<12}{listing(columns, most)}")
    return "\n".join(lines)
