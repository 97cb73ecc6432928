"""One column of a table, and what kind of cells it holds."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from alors.tables.labels import BOOLEANS, as_text, is_missing
from alors.tables.numbers import any_number

_SAMPLE = 100  # So many distinct cells show what kind of column it is. Reading it then checks every one.


class Column:
    """A column's cells as they were written.

    Attributes
    ----------
    name : str
    distinct : list
        Each cell once, in the order of the rows.
    codes : ndarray
        Each row's position in `distinct`.
    """

    def __init__(self, name: str, cells: pd.Series) -> None:
        self.name = name
        values = cells.to_numpy() if cells.dtype.kind in "iuf" else cells.to_numpy(object)
        self.codes, distinct = pd.factorize(values, use_na_sentinel=False)
        self.distinct: list[Any] = distinct.tolist()

    def each(self, function: Callable[[Any], Any], dtype: Any = object) -> np.ndarray:
        """The function of each row's cell, computed once for each distinct one."""
        return np.array([function(cell) for cell in self.distinct], dtype)[self.codes]

    @cached_property
    def sample(self) -> list[Any]:
        """The first distinct cells, without the missing ones."""
        return [cell for cell in self.distinct[:_SAMPLE] if not is_missing(cell)]

    @cached_property
    def sample_numbers(self) -> list[float]:
        """Those of the sample that are numbers. True and false are none."""
        numbers = (any_number(cell) for cell in self.sample if not isinstance(cell, bool))
        return [number for number in numbers if number is not None]

    @cached_property
    def rough_numbers(self) -> np.ndarray:
        """Each row's number under either decimal mark, or NaN. Unlike reading the column, this refuses nothing."""
        return self.each(any_number, float)

    @property
    def is_text(self) -> bool:
        """Whether it has words and no number."""
        return bool(self.sample) and not self.sample_numbers

    @property
    def has_decimals(self) -> bool:
        """Whether some numbers have decimals, which names and counts do not have."""
        return any(number % 1 > 0 for number in self.sample_numbers)

    @property
    def is_whole(self) -> bool:
        """Whether it has whole numbers and nothing else."""
        return 0 < len(self.sample) == sum(number % 1 == 0 for number in self.sample_numbers)

    @property
    def is_boolean(self) -> bool:
        """Whether it has true or false, in some spelling, and nothing else."""
        if self.is_whole:
            return set(self.sample_numbers) <= {0, 1}
        return bool(self.sample) and all(as_text(cell).lower() in BOOLEANS for cell in self.sample)

    @property
    def is_unique(self) -> bool:
        return len(self.distinct) == len(self.codes)
