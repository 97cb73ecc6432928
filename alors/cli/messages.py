"""What goes to standard error. Every command imports this, so it imports nothing slow."""

from collections.abc import Iterator
from typing import Any

import click


def note(text: str) -> None:
    click.echo(text, err=True)


def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    note(f"Warning: {message}")


def progress_bar(results: Iterator[Any], total: int, label: str) -> Iterator[Any]:
    from tqdm import tqdm

    return iter(tqdm(results, desc=label, total=total, leave=False, delay=0.5, disable=None))
