"""The bundled scenario."""

from pathlib import Path

from alors.data.scenario import Scenario
from aslib_loaders.aslib import load_aslib


def load_example() -> Scenario:
    """Measured times of SciPy's sparse linear solvers on generated systems; `benchmarks/make_example.py` made it."""
    return load_aslib(example_path())


def example_path() -> Path:
    return Path(__file__).parent / "data" / "example.zip"
