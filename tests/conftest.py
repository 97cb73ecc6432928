import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from alors.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=20, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which are not part of the project."""
    if not os.environ.get("ALORS_DATA"):
        pytest.skip("ALORS_DATA is not set")
    return Path(os.environ["ALORS_DATA"])


@pytest.fixture
def alors():
    """Run the command. A crash fails the test; a refusal comes back as a result with a non-zero exit code."""
    return lambda *arguments: CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)


@pytest.fixture
def answer(alors):
    """The JSON that a command prints."""

    def run(*arguments):
        result = alors(*arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return run
