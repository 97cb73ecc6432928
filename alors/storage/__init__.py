"""The migrations of earlier releases' model files, journals and pickles. The core never imports this folder."""

from typing import Any

from alors.inference.earlier_formats import READERS
from alors.portfolios.earlier_journals import MIGRATIONS
from alors.storage import format_2


def register_formats() -> None:
    """Let `Alors.load`, and all else that reads a model file, open the earlier formats."""
    READERS.update({1: _format_1, 2: format_2.upgraded})
    MIGRATIONS[1] = _journal_1


def _format_1(description: dict, arrays: dict) -> dict:
    from alors.storage import format_1  # It imports the training code, which no other file needs.

    return format_1.upgraded(description, arrays)


def _journal_1(*arguments: Any) -> list[bytes]:
    from alors.storage import journal_1

    return journal_1.upgraded(*arguments)
