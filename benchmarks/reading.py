"""Time the reading of a table of runs at two sizes, beside pandas' own reader. See docs/own-data.md."""

import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from alors import DataWarning
from aslib_loaders import load_tables

ALGORITHMS = 20
CUTOFF = 1200


def starexec_table(rows: int) -> pd.DataFrame:
    """A long table with StarExec's columns."""
    run = pd.Series(np.arange(rows))
    times = np.exp(np.random.default_rng(0).normal(4, 3, rows)).round(4)
    solved = times < CUTOFF
    return pd.DataFrame(
        {
            "pair id": run,
            "benchmark": "family/problem-" + (run // ALGORITHMS).astype(str),
            "solver": "solver-" + (run % ALGORITHMS).astype(str),
            "configuration": "default",
            "status": np.where(solved, "complete", "timeout (wallclock)"),
            "wallclock time": np.minimum(times, CUTOFF),
            "result": np.where(solved, "sat", "starexec-unknown"),
            "expected": "sat",
        }
    )


def cpu_seconds(read: Callable[[Path], object], path: Path) -> float:
    start = time.process_time()
    read(path)
    return time.process_time() - start


def main() -> None:
    warnings.simplefilter("ignore", DataWarning)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "runs.csv")
        for rows in (100, 100_000, 1_000_000):  # The first pays for the imports.
            starexec_table(rows).to_csv(path, index=False)
            ours = cpu_seconds(lambda path: load_tables(path, cutoff=CUTOFF), path)
            plain = cpu_seconds(pd.read_csv, path)
            if rows > 100:
                print(f"{rows:>9,} rows: {ours:.2f} CPU s, {ours / plain:.0f} times pandas.read_csv")


if __name__ == "__main__":
    main()
