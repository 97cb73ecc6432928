"""The CPU time of the command's quick jobs, as ratios to the imports that they cannot do without.

Usage: python benchmarks/startup.py
"""

import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from sweep import show

from alors import Alors
from aslib_loaders import load_example

REPEATS = 11


def cpu_seconds(arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measured(arguments, library):
    """Medians of runs that take turns, so that a change in the machine's load hits both alike."""
    pairs = [
        (cpu_seconds(["-m", "alors", *arguments]), cpu_seconds(["-c", f"import {library}"])) for _ in range(REPEATS)
    ]
    command, reference = map(statistics.median, zip(*pairs, strict=True))
    return {"CPU seconds": command, "reference": f"import {library}", "ratio": command / reference}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "example.alors")
        features = Path(folder, "new.csv")
        scenario = load_example()
        Alors(random_state=0).fit(scenario).save(model)
        scenario.features.head(1).to_csv(features)
        rows = {
            "alors --help": measured(["--help"], "numpy"),
            "alors recommend": measured(["recommend", model, features], "pandas"),
        }
    show(pd.DataFrame(rows).T, digits=2)
