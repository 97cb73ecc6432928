"""Under a limit on address space a fit ends, with a result or a message."""

import os
import subprocess
import sys

import pytest

LIMITED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv.pop(1)) * 2**20, resource.RLIM_INFINITY))
from alors.__main__ import main
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
@pytest.mark.parametrize(("megabytes", "message"), [(250, "raise ulimit -v"), (390, "Error: ")])
def test_a_fit_under_a_tight_limit_ends_with_a_message(tmp_path, megabytes, message):
    command = [sys.executable, "-c", LIMITED, str(megabytes), "fit", "example", "-o", tmp_path / "model"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=100)
    assert result.returncode == 1
    assert message in result.stderr
