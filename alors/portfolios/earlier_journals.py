"""The place where the journal looks for the migrations of its earlier versions, which `alors.storage` puts here."""

from collections.abc import Callable

# By version: a function from the lines after the header, and the portfolio file, to the lines of today's version.
MIGRATIONS: dict[int, Callable[..., list[bytes]]] = {}
