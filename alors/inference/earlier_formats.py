"""The place where the model file looks for the readers of earlier formats.

They may need any part of the core, so they stand above it, in `alors.storage`. `alors/__init__.py` joins the two.
"""

from collections.abc import Callable

# By version: a function from a file's description and arrays to its contents in the current format.
READERS: dict[int, Callable[[dict, dict], dict]] = {}
