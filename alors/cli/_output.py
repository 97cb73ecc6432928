"""Results go to standard output; progress and warnings go to standard error."""

import json
import math
from collections.abc import Iterator
from typing import Any

import click
import numpy as np
import pandas as pd
from tqdm import tqdm


def progress_bar(results: Iterator[Any], total: int, label: str) -> Iterator[Any]:
    return iter(tqdm(results, desc=label, total=total, leave=False, delay=0.5, disable=None))


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    note(f"Warning: {message}")


def note(text: str) -> None:
    click.echo(text, err=True)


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
