"""The built-in features, and how the output of any feature command is read."""

import importlib.util
import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path

Features = dict[str, float | None]

# Each runs as a program, so that its cost is measured, and its crash is survived, like that of a user's command.
BUILT_IN = {
    "file": "alors.running.file_features",
    "cnf": "alors.running.cnf_features",
    "dataset": "aslib_loaders.dataset_file",
}
_PROGRAM = "import sys; sys.path.append(sys.argv[1]); from {} import main; main(sys.argv[2])"
LONGEST_OUTPUT = 1 << 20


@dataclass(frozen=True)
class BuiltIn:
    """Built-in features, with the methods of a `Command`."""

    name: str
    reads_stdin = False

    @property
    def words(self) -> tuple[str, ...]:
        return (self.name,)

    def filled(self, instance: Path, seed: int) -> list[str]:
        flags = ["-I", "-S"] if self.name == "file" else ["-P"]  # Python starts sooner without its site packages.
        program = _PROGRAM.format(BUILT_IN[self.name])
        return [sys.executable, *flags, "-c", program, str(Path(__file__).parents[2]), str(instance.absolute())]

    def own_files(self) -> list[Path]:
        return []

    def fault(self) -> str | None:
        if self.name == "cnf" and not importlib.util.find_spec("gbdc"):
            return "'cnf' needs the 'cnf' extra: install alors with it, as in pip install '.[cnf]'"
        return None


def read_features(text: str) -> Features:
    """The JSON object that a feature command printed. Raise ValueError, with the reason, if it printed anything else.

    A value that is null, NaN or infinite is missing, and true and false are 1 and 0.
    """
    if len(text) >= LONGEST_OUTPUT:
        raise ValueError("it printed more than 1 MB")
    try:
        features = json.loads(text, parse_int=float)
    except (ValueError, RecursionError):
        features = None
    if not isinstance(features, dict):
        raise ValueError("it did not print exactly one JSON object")
    return {name: _number(name, value) for name, value in features.items()}


def _number(name: str, value: object) -> float | None:
    if not name.strip():
        raise ValueError("a feature has no name")
    if value is None:
        return None
    if not isinstance(value, float | bool):
        raise ValueError(f"the feature {name!r} is not a number")
    return float(value) if math.isfinite(value) else None
