"""Results go to standard output; progress and warnings go to standard error."""

import json
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from alors.cli.messages import note
from alors.data.scenario import Scenario
from alors.support.text import figure, write_table


@contextmanager
def working(label: str) -> Iterator[None]:
    """Show a running clock during work that has no parts to count."""
    from tqdm import tqdm  # Quick commands do not pay for it.

    done = threading.Event()
    with tqdm(desc=label, bar_format="{desc}: {elapsed}", leave=False, delay=0.5, disable=None) as clock:

        def tick() -> None:
            while not done.wait(1):
                clock.update()

        thread = threading.Thread(target=tick, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()


def objective(scenario: Scenario) -> str:
    return scenario.objective.describe(scenario.measure)


def _as_text(rows: pd.DataFrame) -> str:
    """Names flush left, and numbers flush right."""
    columns = []
    for name, column in rows.items():
        cells = [str(name), *column.map(figure if column.dtype == float else str)]
        pad = str.rjust if pd.api.types.is_numeric_dtype(column) else str.ljust
        width = max(map(len, cells))
        columns.append([pad(cell, width) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def give_rows(rows: pd.DataFrame, hidden: list[str], as_json: bool, output: Path | None) -> None:
    """Write rows as CSV, or print them as JSON, or print them for reading, without the `hidden` columns."""
    if output:
        write_table(rows.set_index(rows.columns[0]), output)
        note(f"Wrote {len(rows):,} rows to {output}")
    if as_json:
        echo_json(rows)
    elif not output and len(rows):
        click.echo(_as_text(rows.drop(columns=hidden)))


def echo_json(content: Any) -> None:
    """Print strict JSON: a table is a list of its rows without the index, and NaN or infinity is null."""
    click.echo(json.dumps(_plain(content), indent=2, allow_nan=False))


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return _plain(value.to_dict("records"))
    if isinstance(value, dict | pd.Series):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray | pd.Index):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
