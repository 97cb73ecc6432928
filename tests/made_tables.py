"""Tables on disk for the commands to read, and what every command must do with a mistake."""

from pathlib import Path

import numpy as np
import pandas as pd

TIMED = ["runs.csv", "--features", "features.csv", "--cutoff", 100]
SPARSE = ["sparse.csv", *TIMED[1:]]


def write_tables(folder):
    """`left` is quick where x is negative and `=right` where it is positive; `steady` is always middling."""
    x = pd.Series(np.linspace(1, 2, 40) * np.tile([-1, 1], 20), ["007", "@home", *(f"i{i}" for i in range(38))])
    runs = pd.DataFrame({"left": np.where(x < 0, 2, 100), "=right": np.where(x > 0, 2, 100), "steady": 40}, x.index)
    runs = runs * np.random.default_rng(0).uniform(1, 1.2, runs.shape)
    sparse = runs.mask(np.arange(40)[:, None] % 3 == np.arange(3))
    for name, table in {"runs": runs, "sparse": sparse, "scores": 1 - runs / 200, "features": x.to_frame("x")}.items():
        table.rename_axis("instance").to_csv(folder / f"{name}.csv")


def assert_refused(alors, line, given, message):
    """The command ends with one message and changes no file. It may read the file `given`, and write to `kept`."""
    Path("given").write_text(given)
    Path("kept").write_text("an earlier output")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    result = alors(*line.split())
    assert result.exit_code in (1, 2), result.stderr
    assert result.stdout == ""
    assert sum(text.startswith("Error: ") for text in result.stderr.splitlines()) == 1, result.stderr
    assert message in result.stderr.partition("Error: ")[2], result.stderr
    assert {file: file.read_bytes() for file in Path().iterdir()} == before
